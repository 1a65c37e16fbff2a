//! Traefik 1.7, which k3s shipped up to 1.20. It ignores `pathType`.
//!
//! Its `rewrite-target` joins the target and the rest with no slash, which can name another function. A
//! `request-modifier` does as it is told, but may hold no second colon.

mod read;
mod refusal;

use self::refusal::Refusal;
use super::rewrite::{Rewrite, Turn};
use super::traefik::priority::Priorities;
use super::traefik::{self, DOMAIN, PUBLIC_ENTRY_POINTS, redirect_rule, template};
use super::{Draft, Input, Proxy};
use crate::api::{Capabilities, Kind, Object, PathType};
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw, escape};
use crate::policy::Field;
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::served::{Features, Keys, Matching, OlderThan, Profile, Purpose};

/// Where both are set, the second wins.
const DOMAINS: &[&str] = &[DOMAIN, "ingress.kubernetes.io"];

/// The default counts the modifier too, so a long function name would outrank a longer mount.
const PRIORITIES: Priorities = Priorities {
    annotation: "priority",
    rule_length: "Host:PathPrefix:".len(),
};

pub struct Traefik1;

static PROFILE: Profile = Profile {
    name: "traefik1",
    title: "Traefik 1.7",
    older_than: Some(OlderThan {
        newer: &traefik::PROFILE,
        is_meant,
    }),
    keys: &[
        Keys(
            Purpose::Rewrite,
            DOMAINS,
            &["rewrite-target", "request-modifier"],
        ),
        Keys(Purpose::Guard, DOMAINS, &["auth-type"]),
        Keys(
            Purpose::Policy(Field::AllowFrom),
            DOMAINS,
            &["whitelist-source-range"],
        ),
        Keys(Purpose::Policy(Field::RateLimit), DOMAINS, &["rate-limit"]),
        Keys(Purpose::Policy(Field::BasicAuth), DOMAINS, &["auth-secret"]),
        Keys(Purpose::Policy(Field::ForwardAuth), DOMAINS, &["auth-url"]),
        Keys(
            Purpose::PrivateUnless(PUBLIC_ENTRY_POINTS),
            DOMAINS,
            &["frontend-entry-points"],
        ),
        Keys(Purpose::MayGuard, DOMAINS, &["allowed-hosts"]),
        Keys(
            Purpose::SameAs("spec.tls.redirect"),
            DOMAINS,
            &["redirect-entry-point", "ssl-redirect"],
        ),
        Keys(
            Purpose::Other,
            DOMAINS,
            &[
                "auth-*",
                "whitelist-*",
                "redirect-*",
                "ssl-*",
                "*hsts*",
                "custom-*",
                "pass-*",
            ],
        ),
        Keys(
            Purpose::Other,
            DOMAINS,
            &[
                "rule-type",
                "priority",
                "buffering",
                "error-pages",
                "app-root",
            ],
        ),
        Keys(
            Purpose::Other,
            DOMAINS,
            &[
                "preserve-host",
                "protocol",
                "service-weights",
                "proxy-headers",
                "public-key",
            ],
        ),
        Keys(
            Purpose::Other,
            DOMAINS,
            &[
                "frame-deny",
                "content-*",
                "browser-xss-filter",
                "referrer-policy",
            ],
        ),
    ],
    reroutes: &[
        "priority",
        "rule-type",
        "app-root",
        "error-pages",
        "service-weights",
    ],
    features: Features {
        timeout: false,
        takes_misspelt_rest: true,
        policy: &[
            Field::AllowFrom,
            Field::RateLimit,
            Field::BasicAuth,
            Field::ForwardAuth,
        ],
        redirect_from: true,
        ..Features::USUAL
    },
    matching: Matching {
        serves_classless: true,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
};

/// It has no CRDs, and cannot run once the beta Ingress is gone.
fn is_meant(cluster: &Capabilities) -> bool {
    !cluster.served.contains(&MIDDLEWARE) && cluster.has_beta_ingress
}

impl Proxy for Traefik1 {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn splits_hosts(&self, input: &Input) -> bool {
        input.route.target.is_some() || input.route.path_type.is_some() || !is_named(input)
    }

    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
        let mount = input.route.mount.path();
        let rule = match value
            .split_once(':')
            .map(|(kind, rest)| (kind.trim(), rest.trim()))
        {
            _ if key.ends_with("target") => PathRule::set(
                mount,
                &format!("{}${{1}}", value.trim().trim_end_matches('/')),
            ),
            Some((_, rest)) if rest.contains([':', ';']) => {
                return Err(Refusal::SecondModifier.into());
            }
            Some(("AddPrefix", prefix)) => PathRule::add_prefix(prefix),
            Some(("ReplacePath", path)) => PathRule::set(mount, path),
            Some(("ReplacePathRegex", rest)) if let Some((regex, path)) = rest.split_once(' ') => {
                PathRule::replace(regex, path.trim())
            }
            _ => return Err(Refusal::UnknownModifier.into()),
        };
        Ok((Turn::Instead, vec![rule]))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let mount = &input.route.mount;
        match input.rewrite {
            Rewrite::Ours(_) if mount.path().contains(':') => {
                return Err(Refusal::ColonInPath.into());
            }
            Rewrite::Ours(target) => {
                draft.suggest(DOMAIN, "request-modifier", modifier(mount, target));
                whole_segments(input, draft)?;
            }
            Rewrite::None
                if input.route.path_type.is_some() && !matches!(mount, Mount::Regex(_)) =>
            {
                whole_segments(input, draft)?;
            }
            Rewrite::None | Rewrite::Theirs => draft.paths = input.as_typed_plain(),
        }
        // By default a bypass route would come before every route on a wildcard that has a priority.
        if input.rewrite == Rewrite::Theirs || !is_named(input) {
            PRIORITIES.set(input, draft)?;
        }
        if input.spec.redirect() == Some(true) {
            // Unlike `ssl-redirect`, this restores the path that was asked for.
            draft.suggest(DOMAIN, "redirect-entry-point", "https");
        }
        Ok(())
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let has_login = |domain: &&str| {
            input
                .spec
                .annotations
                .contains_key(&format!("{domain}/auth-type"))
        };
        if DOMAINS.iter().any(has_login)
            && input
                .route
                .policy
                .guards()
                .iter()
                .any(|guard| *guard != Field::AllowFrom)
        {
            return Err(Refusal::TwoLogins.into());
        }
        guard_too(input, draft);
        if let Some(limit) = input.route.policy.rate_limit {
            let period = format!("1{}", limit.per.unit());
            let rate = format!(
                "{{period: {period}, average: {}, burst: {}}}",
                limit.requests, limit.burst
            );
            draft.set(
                DOMAINS[1],
                "rate-limit",
                format!("{{extractorfunc: client.ip, rateset: {{all: {rate}}}}}"),
            );
        }
        Ok(())
    }

    fn spell_redirect(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        redirect(input, draft);
        draft.paths = input.as_typed_plain();
        if !is_named(input) {
            PRIORITIES.set(input, draft)?;
        }
        Ok(())
    }
}

/// The guards of the route's policy. Its successors' Ingresses get them too, for as long as 1.7 may be serving those.
pub fn guard_too(input: &Input, draft: &mut Draft) {
    let (policy, domain) = (&input.route.policy, DOMAINS[1]);
    if let Some(ranges) = &policy.allow_from {
        draft.set(domain, "whitelist-source-range", ranges.0.join(","));
    }
    if let Some(login) = &policy.basic_auth {
        draft.set(domain, "auth-type", "basic");
        draft.set(domain, "auth-secret", &login.secret);
    }
    if let Some(login) = &policy.forward_auth {
        draft.set(domain, "auth-type", "forward");
        draft.set(domain, "auth-url", login.url.to_string());
        if !login.response_headers.is_empty() {
            draft.set(
                domain,
                "auth-response-headers",
                login.response_headers.join(","),
            );
        }
    }
}

pub fn redirect(input: &Input, draft: &mut Draft) {
    let PathRule { regex, replacement } = redirect_rule(input);
    // It takes only one redirect, and each of these would be that one, so that requests reached the back end.
    draft
        .annotations
        .retain(|key, _| !Keys(Purpose::Other, DOMAINS, &["redirect-*", "app-root"]).has(key));
    draft.set(DOMAINS[1], "redirect-regex", regex);
    draft.set(DOMAINS[1], "redirect-replacement", replacement);
    draft.set(DOMAINS[1], "redirect-permanent", true);
}

fn modifier(mount: &Mount, target: &str) -> String {
    match mount {
        root if root.is_root() => format!("AddPrefix: {target}"),
        Mount::Exact(_) => format!("ReplacePath: {target}"),
        other => format!(
            "ReplacePathRegex: (?s)^({})?(/.*)?$ {target}$2",
            escape(other.path()).replace(':', r"\x3a")
        ),
    }
}

/// While a cluster moves from 1.7 to its successor, both serve the class, and each ignores the other's annotations.
/// Once written it stays, so that a cluster's upgrade rewrites no Ingress.
pub fn rewrite_too(input: &Input, draft: &mut Draft) {
    let key = format!("{DOMAIN}/request-modifier");
    let old = Object::find(input.resolved.own, Kind::Ingress, input.ingress_name);
    let may_run = input.context.has_beta_ingress
        || old.is_some_and(|old| old.meta.annotations.contains_key(&key));
    let has_own = || PROFILE.rewrites(&draft.annotations).next().is_some();
    if let Some(target) = input
        .route
        .target
        .as_ref()
        .filter(|_| may_run && input.spec.rewrite && !has_own())
    {
        draft
            .annotations
            .insert(key, modifier(&input.route.mount, target).into());
    }
}

/// A `Path` rule would redirect `/a/` to `/a`, so these are prefixes that end where the path has to.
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

fn is_named(input: &Input) -> bool {
    input
        .hosts
        .iter()
        .all(|host| !host.is_any() && !host.is_wildcard())
}
