//! F5 NGINX Ingress Controller. Its prefixes match any text, and `rewrites` replaces the text that matched.

mod annotations;
mod masters;
mod read;
mod redirect;
mod refusal;

use self::annotations::{ANNOTATIONS, DOMAIN, PATH_REGEX, ROLE};
use self::refusal::Refusal;
use super::input::{Paths, SharedHosts};
use super::nginx::rewrite::{read_snippet, read_target};
use super::rewrite::{Rewrite, RewriteOrder};
use super::{Draft, Input, Proxy};
use crate::api::{Object, PathType};
use crate::model::{Obstacle, PathRule, Report, RewriteFlaw};
use crate::policy::PolicyField;
use crate::resolve::{OnClass, Resolved};
use crate::served::{ExternalNames, Features, HostSharing, Matching, Profile, Purpose};

pub struct F5;

static PROFILE: Profile = Profile {
    name: "f5",
    title: "F5 NGINX",
    controllers: &["nginx.org/ingress-controller"],
    // A rewrite names the Service that it is for. F5's login takes no Secret of the kind that a policy names.
    features: Features {
        any_host: false,
        external_names: ExternalNames::Refused("F5 NGINX follows one only with NGINX Plus"),
        spares_challenges: true,
        policy: &[PolicyField::RateLimit, PolicyField::MaxBodySize],
        ..Features::USUAL
    },
    matching: Matching {
        exact_ties_with_prefix: true,
        host_sharing: Some(HostSharing {
            annotation: ROLE,
            remedy: "use another host, or make both minions of one master",
        }),
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..ANNOTATIONS
};

impl Proxy for F5 {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        if PROFILE.purpose_of(key) != Some(Purpose::Rewrite) {
            return read_snippet(value, input);
        }
        let rule = if key.ends_with("target") {
            read_target(value.trim(), input)?
        } else {
            read_rewrites(value.trim(), input)?
        };
        Ok((RewriteOrder::Instead, vec![rule]))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let Input { spec, route, .. } = input;
        draft.paths = spell_paths(input, draft)?;
        if draft.paths.iter().any(|(path, _)| is_forbidden(path)) {
            return Err(Refusal::ForbiddenPath.into());
        }
        if let Some(seconds) = spec.timeout_seconds {
            draft.suggest(DOMAIN, "proxy-read-timeout", format!("{seconds}s"));
            draft.suggest(DOMAIN, "proxy-send-timeout", format!("{seconds}s"));
        }
        if route.target.is_none() {
            // Every other proxy passes a WebSocket on without being asked.
            draft.suggest(DOMAIN, "websocket-services", &route.backend.service);
        }
        if masters::is_minion(input) {
            return masters::spell_minion(input, draft);
        }
        redirect::spell(spec, draft);
        Ok(())
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        if let Some(limit) = input.route.policy.rate_limit {
            let unit = limit.per.unit();
            draft.set(
                DOMAIN,
                "limit-req-rate",
                format!("{}r/{unit}", limit.requests),
            );
            // nginx lets in one request, and then as many more as its own burst.
            draft.set(DOMAIN, "limit-req-burst", limit.burst - 1);
            draft.set(DOMAIN, "limit-req-no-delay", true);
        }
        if let Some(size) = input.route.policy.max_body_size {
            draft.set(DOMAIN, "client-max-body-size", size.bytes);
        }
        Ok(())
    }

    fn share_hosts(
        &self,
        class: &OnClass,
        resolved: &Resolved,
        report: &mut Report,
    ) -> SharedHosts {
        masters::share_hosts(class, resolved, report)
    }

    /// A minion has one host.
    fn splits_hosts(&self, input: &Input) -> bool {
        masters::is_minion(input)
    }

    fn reads_tls_on(&self, ingress: &Object) -> bool {
        masters::Role::of(ingress) != masters::Role::Minion
    }
}

/// Reads a user's `rewrites`, which has to be one rule for the route's own Service.
fn read_rewrites(value: &str, input: &Input) -> Result<PathRule, Refusal> {
    let start = format!("serviceName={} rewrite=", input.route.backend.service);
    let target = match value.strip_prefix(&start) {
        Some(target) if !target.contains([' ', ';', '$', '{', '}']) => target,
        _ => return Err(Refusal::MalformedRewrites { start }),
    };
    if input.spec.annotations.contains_key(PATH_REGEX) {
        return Err(Refusal::RewritesUnderPathRegex { key: PATH_REGEX });
    }
    Ok(PathRule::set(
        input.route.mount.path(),
        &format!("{target}${{1}}"),
    ))
}

/// Gives the route's paths, and adds its rewrite to the draft.
fn spell_paths(input: &Input, draft: &mut Draft) -> Result<Paths, Refusal> {
    let route = input.route;
    let path = route.mount.path();
    if input.neighbours.prefix_twin && path.ends_with('/') {
        return Err(Refusal::ExactBesidePrefix { path: path.into() });
    }
    let has_path_regex = draft.annotations.contains_key(PATH_REGEX);
    let is_typed_prefix = route.path_type == Some(PathType::Prefix) && input.context.has_path_type;
    let paths = match input.rewrite {
        Rewrite::Ours(_) if has_path_regex => {
            return Err(Refusal::PathRegex { key: PATH_REGEX });
        }
        Rewrite::Ours(target) => {
            draft.suggest(
                DOMAIN,
                "rewrites",
                format!("serviceName={} rewrite={target}/", route.backend.service),
            );
            input.segments()
        }
        Rewrite::Users if has_path_regex => input.as_typed(),
        Rewrite::None if is_typed_prefix => input.segments(),
        Rewrite::None if route.path_type.is_some() || input.neighbours.has_exact => {
            input.bypass_segments()
        }
        Rewrite::None | Rewrite::Users => input.as_typed_plain(),
    };
    Ok(paths)
}

/// Whether F5 NGINX refuses an Ingress with this path.
fn is_forbidden(path: &str) -> bool {
    path.starts_with("/etc/") || path.contains("/var") || path.contains("/root")
}
