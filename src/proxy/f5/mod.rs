//! F5 NGINX Ingress Controller. Its prefixes match any text, and `rewrites` replaces the text that matched.

mod masters;
mod read;
mod refusal;

use self::refusal::Refusal;
use super::input::SharedHosts;
use super::nginx::{SERVER_SNIPPET, SNIPPET, read_snippet, read_target};
use super::rewrite::{Rewrite, Turn};
use super::{Draft, Input, Object, Proxy};
use crate::api::PathType;
use crate::model::{Obstacle, PathRule, Report, RewriteFlaw, ValidSpec};
use crate::policy::Field;
use crate::resolve::{OnClass, Resolved};
use crate::served::{ExternalNames, Features, HostSharing, Keys, Matching, Profile, Purpose};

const DOMAIN: &str = "nginx.org";
const DOMAINS: &[&str] = &[
    DOMAIN,
    "nginx.com",
    "appprotect.f5.com",
    "appprotectdos.f5.com",
];
const PATH_REGEX: &str = "nginx.org/path-regex";

pub struct F5;

static PROFILE: Profile = Profile {
    name: "f5",
    title: "F5 NGINX",
    controllers: &["nginx.org/ingress-controller"],
    keys: &[
        Keys(Purpose::Rewrite, &[DOMAIN], &["rewrites", "rewrite-target"]),
        Keys(Purpose::Script(&SNIPPET), &[DOMAIN], &["location-snippets"]),
        Keys(
            Purpose::Script(&SERVER_SNIPPET),
            &[DOMAIN],
            &["server-snippets"],
        ),
        Keys(Purpose::Guard, DOMAINS, &["basic-auth-secret", "jwt-key"]),
        Keys(
            Purpose::MayGuard,
            DOMAINS,
            &[
                "policies",
                "listen-ports*",
                "app-protect-enable",
                "app-protect-dos-resource",
            ],
        ),
        Keys(
            Purpose::SameAs("spec.timeout"),
            &[DOMAIN],
            &["proxy-read-timeout", "proxy-send-timeout"],
        ),
        Keys(
            Purpose::SameAs("spec.tls.redirect"),
            &[DOMAIN, "ingress.kubernetes.io"],
            &["ssl-redirect", "redirect-to-https"],
        ),
        Keys(
            Purpose::Policy(Field::RateLimit),
            &[DOMAIN],
            &["limit-req-rate"],
        ),
        Keys(
            Purpose::PartOf(Field::RateLimit),
            &[DOMAIN],
            &["limit-req-burst", "limit-req-key", "limit-req-delay"],
        ),
        Keys(
            Purpose::Policy(Field::MaxBodySize),
            &[DOMAIN],
            &["client-max-body-size"],
        ),
        Keys(Purpose::Other, DOMAINS, &["*"]),
    ],
    reroutes: &["path-regex", "mergeable-ingress-type", "policies"],
    // A rewrite names the Service that it is for. Its login takes no Secret of the kind that a policy names.
    features: Features {
        any_host: false,
        external_names: ExternalNames::Refused("F5 NGINX follows one only with NGINX Plus"),
        spares_challenges: true,
        policy: &[Field::RateLimit, Field::MaxBodySize],
        ..Features::USUAL
    },
    matching: Matching {
        exact_ties_with_prefix: true,
        host_sharing: Some(HostSharing {
            annotation: masters::ROLE,
            remedy: "use another host, or make both minions of one master",
        }),
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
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
    ) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
        if PROFILE.purpose_of(key) != Some(Purpose::Rewrite) {
            return read_snippet(value, input);
        }
        if key.ends_with("target") {
            return Ok((Turn::Instead, vec![read_target(value.trim(), input)?]));
        }
        let start = format!("serviceName={} rewrite=", input.route.backend.service);
        match value
            .trim()
            .strip_prefix(&start)
            .filter(|target| !target.contains([' ', ';', '$', '{', '}']))
        {
            Some(_) if input.spec.annotations.contains_key(PATH_REGEX) => {
                Err(Refusal::RewritesUnderPathRegex { key: PATH_REGEX }.into())
            }
            Some(target) => Ok((
                Turn::Instead,
                vec![PathRule::set(
                    input.route.mount.path(),
                    &format!("{target}${{1}}"),
                )],
            )),
            None => Err(Refusal::MalformedRewrites {
                start: start.to_string(),
            }
            .into()),
        }
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let Input { spec, route, .. } = input;
        let path = route.mount.path();
        if input.neighbours.prefix_twin && path.ends_with('/') {
            return Err(Refusal::ExactBesidePrefix {
                path: path.to_string(),
            }
            .into());
        }
        let is_typed_prefix =
            route.path_type == Some(PathType::Prefix) && input.context.has_path_type;
        draft.paths = match input.rewrite {
            Rewrite::Ours(_) if draft.annotations.contains_key(PATH_REGEX) => {
                return Err(Refusal::PathRegex { key: PATH_REGEX }.into());
            }
            Rewrite::Ours(target) => {
                draft.suggest(
                    DOMAIN,
                    "rewrites",
                    format!("serviceName={} rewrite={target}/", route.backend.service),
                );
                input.segments()
            }
            Rewrite::Theirs if draft.annotations.contains_key(PATH_REGEX) => input.as_typed(),
            Rewrite::None if is_typed_prefix => input.segments(),
            Rewrite::None if route.path_type.is_some() || input.neighbours.has_exact => {
                input.bypass_segments()
            }
            Rewrite::None | Rewrite::Theirs => input.as_typed_plain(),
        };
        let is_refused = |(path, _): &(String, _)| {
            path.starts_with("/etc/") || path.contains("/var") || path.contains("/root")
        };
        if draft.paths.iter().any(is_refused) {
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
        redirect(spec, draft);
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
            // nginx lets in one request, and then as many more as this.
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

/// The annotation was renamed in 5.4.
fn redirect(spec: &ValidSpec, draft: &mut Draft) {
    if let Some(redirect) = spec.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
        draft.suggest("ingress.kubernetes.io", "ssl-redirect", redirect);
    }
}
