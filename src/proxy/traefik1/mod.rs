//! Traefik 1.7, which k3s shipped up to 1.20. It ignores `pathType`.
//!
//! Its `rewrite-target` joins the target and the rest with no slash, which can name another function. A
//! `request-modifier` does as it is told, but may hold no second colon.

mod annotations;
mod read;
mod refusal;
pub(super) mod spelling;

use self::annotations::{ANNOTATIONS, DOMAINS, GENERIC_DOMAIN};
use self::refusal::Refusal;
use super::rewrite::{Rewrite, RewriteOrder};
use super::traefik::annotations::DOMAIN;
use super::traefik::middleware::MIDDLEWARE;
use super::traefik::paths::template;
use super::traefik::priority::{Priorities, has_only_named_hosts};
use super::{Draft, Input, Proxy, traefik};
use crate::api::{Capabilities, Labels, PathType};
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw};
use crate::policy::PolicyField;
use crate::served::{Features, Matching, OlderThan, Profile};

/// The default priority counts the modifier too, so a long function name would outrank a longer mount.
const PRIORITIES: Priorities = Priorities {
    annotation: "priority",
    rule_length: read::RULE_LENGTH,
};

pub struct Traefik1;

static PROFILE: Profile = Profile {
    name: "traefik1",
    title: "Traefik 1.7",
    older_than: Some(OlderThan {
        newer: &traefik::PROFILE,
        is_meant,
    }),
    features: Features {
        timeout: false,
        takes_misspelt_rest: true,
        policy: &[
            PolicyField::AllowFrom,
            PolicyField::RateLimit,
            PolicyField::BasicAuth,
            PolicyField::ForwardAuth,
        ],
        redirect_from: true,
        ..Features::USUAL
    },
    matching: Matching {
        serves_classless: true,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..ANNOTATIONS
};

/// Traefik 1.7 has no CRDs, and cannot run once the beta Ingress is gone.
fn is_meant(cluster: &Capabilities) -> bool {
    !cluster.served.contains(&MIDDLEWARE) && cluster.serves_beta_ingress
}

impl Proxy for Traefik1 {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn splits_hosts(&self, input: &Input) -> bool {
        input.route.target.is_some()
            || input.route.path_type.is_some()
            || !has_only_named_hosts(input)
    }

    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        let mount = input.route.mount.path();
        let rule = if key.ends_with("target") {
            let target = value.trim().trim_end_matches('/');
            PathRule::set(mount, &format!("{target}${{1}}"))
        } else {
            read_modifier(value, mount)?
        };
        Ok((RewriteOrder::Instead, vec![rule]))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let mount = &input.route.mount;
        match input.rewrite {
            Rewrite::Ours(_) if mount.path().contains(':') => {
                return Err(Refusal::ColonInPath.into());
            }
            Rewrite::Ours(target) => {
                draft.suggest(
                    DOMAIN,
                    "request-modifier",
                    spelling::modifier(mount, target),
                );
                whole_segments(input, draft)?;
            }
            Rewrite::None
                if input.route.path_type.is_some() && !matches!(mount, Mount::Regex(_)) =>
            {
                whole_segments(input, draft)?;
            }
            Rewrite::None | Rewrite::Users => draft.paths = input.as_typed_plain(),
        }
        // By default a bypass route would come before every route on a wildcard that has a priority.
        if input.rewrite == Rewrite::Users || !has_only_named_hosts(input) {
            PRIORITIES.set(input, draft)?;
        }
        if input.spec.redirect() == Some(true) {
            // Unlike `ssl-redirect`, this restores the path that was asked for.
            draft.suggest(DOMAIN, "redirect-entry-point", "https");
        }
        Ok(())
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let guards = input.route.policy.guards();
        let has_login = guards.iter().any(|guard| *guard != PolicyField::AllowFrom);
        if has_login && has_annotated_login(&input.spec.annotations) {
            return Err(Refusal::TwoLogins.into());
        }
        spelling::guards(input, draft);
        if let Some(limit) = input.route.policy.rate_limit {
            let period = format!("1{}", limit.per.unit());
            let rate = format!(
                "{{period: {period}, average: {}, burst: {}}}",
                limit.requests, limit.burst
            );
            draft.set(
                GENERIC_DOMAIN,
                "rate-limit",
                format!("{{extractorfunc: client.ip, rateset: {{all: {rate}}}}}"),
            );
        }
        Ok(())
    }

    fn spell_redirect(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        spelling::redirect(input, draft);
        draft.paths = input.as_typed_plain();
        if !has_only_named_hosts(input) {
            PRIORITIES.set(input, draft)?;
        }
        Ok(())
    }
}

/// Reads a user's `request-modifier`.
fn read_modifier(value: &str, mount: &str) -> Result<PathRule, Refusal> {
    let Some((kind, argument)) = value.split_once(':') else {
        return Err(Refusal::UnknownModifier);
    };
    let argument = argument.trim();
    if argument.contains([':', ';']) {
        return Err(Refusal::SecondModifier);
    }
    match kind.trim() {
        "AddPrefix" => Ok(PathRule::add_prefix(argument)),
        "ReplacePath" => Ok(PathRule::set(mount, argument)),
        "ReplacePathRegex" if let Some((regex, path)) = argument.split_once(' ') => {
            Ok(PathRule::replace(regex, path.trim()))
        }
        _ => Err(Refusal::UnknownModifier),
    }
}

fn has_annotated_login(annotations: &Labels) -> bool {
    DOMAINS
        .iter()
        .any(|domain| annotations.contains_key(&format!("{domain}/auth-type")))
}

/// A `Path` rule would redirect `/a/` to `/a`, so a mount is spelt as a prefix that ends where the path has to.
fn whole_segments(input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    let path = match &input.route.mount {
        root if root.is_root() => "/".into(),
        Mount::Exact(path) => format!("{path}{{end:$}}"),
        prefix => template(prefix),
    };
    draft.paths = vec![(path, PathType::ImplementationSpecific)];
    draft.suggest(DOMAIN, "rule-type", "PathPrefix");
    PRIORITIES.set(input, draft)
}
