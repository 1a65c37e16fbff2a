//! The HAProxy Ingress project's controller. `rewrite-target` replaces the text of the path that matched.
//!
//! Before 0.14.12 and 0.15.2 the controller puts back a trailing slash only for the root, so `/a/` needs a target that
//! ends in one. On a named host a Prefix matches whole segments, and `/a` is enough. On a wildcard it matches any text.

mod read;
mod refusal;

use self::refusal::{Caveat, Refusal};
use super::haproxy_tech::{SCRIPT, read_script, source_ranges};
use super::rewrite::{Rewrite, RewriteOrder};
use super::{Draft, Input, Proxy};
use crate::api::PathType;
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw};
use crate::policy::{Cors, PolicyField};
use crate::served::{Features, Keys, Matching, Profile, Purpose, RespellTrigger};

/// The domains of the controller's annotations. Its release 0.12 reads only the second.
const DOMAINS: &[&str] = &["haproxy-ingress.github.io", "ingress.kubernetes.io"];
/// The annotations that the controller keeps for a whole back end.
const SHARED: &[&str] = &[
    "config-backend*",
    "limit-*",
    "timeout-*",
    "headers",
    "max*-server",
    "balance-algorithm",
    "secure-*",
    "backend-protocol",
    "blue-green-*",
    "affinity",
    "health-check-*",
    "proxy-protocol",
];

pub struct HaproxyIngress;

static PROFILE: Profile = Profile {
    name: "haproxy-ingress",
    title: "HAProxy Ingress",
    controllers: &["haproxy-ingress.github.io/controller"],
    keys: &[
        Keys(Purpose::Rewrite, DOMAINS, &["rewrite-target"]),
        Keys(Purpose::Script(&SCRIPT), DOMAINS, &["config-backend*"]),
        Keys(
            Purpose::Policy(PolicyField::AllowFrom),
            DOMAINS,
            &["allowlist-source-range", "whitelist-source-range"],
        ),
        Keys(
            Purpose::Policy(PolicyField::Cors),
            DOMAINS,
            &["cors-enable"],
        ),
        Keys(Purpose::PartOf(PolicyField::Cors), DOMAINS, &["cors-*"]),
        Keys(
            Purpose::Guard,
            DOMAINS,
            &[
                "auth-secret",
                "auth-url",
                "auth-tls-secret",
                "oauth",
                "denylist-source-range",
            ],
        ),
        Keys(Purpose::MayGuard, DOMAINS, &["http-header-match*", "waf"]),
        Keys(
            Purpose::SameAs("spec.timeout"),
            DOMAINS,
            &["timeout-server"],
        ),
        Keys(
            Purpose::SameAs("spec.tls.redirect"),
            DOMAINS,
            &["ssl-redirect"],
        ),
        Keys(Purpose::Other, DOMAINS, &["*"]),
    ],
    reroutes: &[
        "server-alias*",
        "redirect-from*",
        "path-type",
        "tcp-service-port",
        "config-*",
        "ssl-passthrough*",
        "use-resolver",
        "bind-*",
    ],
    // The other policy fields are left out: the controller skips its login if the Secret is missing, a client can forge
    // what `auth-url` passes on, and limits are shared.
    features: Features {
        unicode_paths: false,
        policy: &[PolicyField::AllowFrom, PolicyField::Cors],
        ..Features::USUAL
    },
    matching: Matching {
        exact_ties_with_prefix: true,
        respell_triggers: RespellTrigger::for_untyped,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
};

impl Proxy for HaproxyIngress {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// A wildcard needs another rewrite target than a named host. And a Prefix leaves its bare path to an Exact route
    /// only on the hosts that have that route.
    fn splits_hosts(&self, input: &Input) -> bool {
        if input.route.target.is_some() {
            matches_as_text(input)
        } else {
            input.neighbours.exact_twin
        }
    }

    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        if PROFILE.purpose_of(key) != Some(Purpose::Rewrite) {
            return read_script();
        }
        if value.contains(|c: char| c.is_whitespace() || "\"'".contains(c)) {
            return Err(Refusal::OddRewriteTarget.into());
        }
        let target = value.replace('\\', "$");
        let slash = if keeps_slash(input) { "/" } else { "" };
        let rule = PathRule::set(input.route.mount.path(), &format!("{target}{slash}${{1}}"));
        Ok((RewriteOrder::Instead, vec![rule]))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.warn_of_shared(input, DOMAINS, SHARED);
        draft.paths = match input.rewrite {
            Rewrite::Ours(target) if matches_as_text(input) => {
                suggest(draft, "rewrite-target", &format!("{target}/"));
                input.segments()
            }
            Rewrite::Ours(target) => {
                suggest(draft, "rewrite-target", target);
                input.native()
            }
            Rewrite::None => input.bypass_segments(),
            Rewrite::Users if is_set_by_user(input, "path-type") => input.as_typed(),
            Rewrite::Users => input.as_typed_plain(),
        };
        if let Some(seconds) = input.spec.timeout_seconds {
            if !is_set_by_user(input, "timeout-server") {
                suggest(draft, "timeout-server", &format!("{seconds}s"));
            }
            if input.route.target.is_some() {
                draft.warnings.push(Caveat::SharedTimeout.into());
            }
        }
        if let Some(redirect) = input.spec.redirect()
            && !is_set_by_user(input, "ssl-redirect")
        {
            suggest(draft, "ssl-redirect", &redirect.to_string());
        }
        Ok(())
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        if let Some(allowed) = &input.route.policy.allow_from {
            set(
                draft,
                "allowlist-source-range",
                &source_ranges(allowed).join(","),
            );
        }
        if let Some(cors) = &input.route.policy.cors {
            spell_cors(cors, draft);
        }
        Ok(())
    }
}

fn spell_cors(cors: &Cors, draft: &mut Draft) {
    set(draft, "cors-enable", "true");
    set(draft, "cors-allow-origin", &cors.origins.join(","));
    set(draft, "cors-allow-methods", &cors.methods.join(","));
    set(draft, "cors-allow-headers", &cors.headers.join(","));
    set(
        draft,
        "cors-allow-credentials",
        &cors.credentials.to_string(),
    );
    set(draft, "cors-max-age", &cors.max_age_seconds.to_string());
    if !cors.expose_headers.is_empty() {
        set(draft, "cors-expose-headers", &cors.expose_headers.join(","));
    }
}

/// Sets an annotation under each of [`DOMAINS`].
fn set(draft: &mut Draft, name: &str, value: &str) {
    for domain in DOMAINS {
        draft.set(domain, name, value);
    }
}

/// Sets an annotation under each of [`DOMAINS`] where the user has not.
fn suggest(draft: &mut Draft, name: &str, value: &str) {
    for domain in DOMAINS {
        draft.suggest(domain, name, value);
    }
}

/// Whether the FunctionIngress has an annotation under any of [`DOMAINS`].
fn is_set_by_user(input: &Input, name: &str) -> bool {
    let annotations = &input.spec.annotations;
    DOMAINS
        .iter()
        .any(|domain| annotations.contains_key(&format!("{domain}/{name}")))
}

/// Whether the slash after the mount is still there, once the user's `rewrite-target` has replaced the path that
/// matched.
fn keeps_slash(input: &Input) -> bool {
    let route = input.route;
    if route.mount.is_root() {
        return true;
    }
    let has_bare_path = route.path.as_ref().is_some_and(|path| !path.ends_with('/'));
    route.path_type == Some(PathType::Prefix) && has_bare_path && !matches_as_text(input)
}

/// Whether the controller would match the route's Prefix as any text, and not as whole segments.
fn matches_as_text(input: &Input) -> bool {
    let mount = &input.route.mount;
    let is_untyped = !input.context.has_path_type;
    matches!(mount, Mount::Prefix(_))
        && !mount.is_root()
        && (is_untyped || input.hosts.iter().any(|host| host.is_wildcard()))
}
