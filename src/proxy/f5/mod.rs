//! F5 NGINX Ingress Controller. Its prefixes match any text, and `rewrites` replaces the text that matched.

mod refusal;

use self::refusal::Refusal;
use super::nginx::{SERVER_SNIPPET, SNIPPET, read_snippet, read_target};
use super::rewrite::{Rewrite, Turn};
use super::{Draft, Input, Proxy};
use crate::api::PathType;
use crate::model::{
    ExternalNames, Features, Keys, Matching, Obstacle, PathRule, Profile, Purpose, RewriteFlaw,
    ValidSpec, fits,
};
use crate::policy::{Field, Period};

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
        minion: Some(("nginx.org/mergeable-ingress-type", "minion")),
        is_for_master,
        ..Matching::USUAL
    },
    ..Profile::INGRESS
};

fn is_for_master(key: &str) -> bool {
    let patterns = [
        "*/server-snippets",
        "*/listen-ports*",
        "*/hsts*",
        "*/app-root",
        "*redirect*",
        "*/app-protect-*",
    ];
    PROFILE.purpose_of(key).is_some() && patterns.iter().any(|pattern| fits(pattern, key))
}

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
        if !input.is_minion() {
            redirect(spec, draft);
        }
        Ok(())
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        if let Some(limit) = input.route.policy.rate_limit {
            let unit = if limit.per == Period::Second {
                "s"
            } else {
                "m"
            };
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

    fn spell_master(&self, spec: &ValidSpec, draft: &mut Draft) {
        // These would apply to every minion, and the minions are not all this FunctionIngress's.
        let inherited = [
            "location-snippets",
            "rewrite",
            "limit-req",
            "timeout",
            "basic-auth",
            "jwt",
        ];
        draft
            .annotations
            .retain(|key, _| !inherited.iter().any(|word| key.contains(word)));
        draft.suggest(DOMAIN, "mergeable-ingress-type", "master");
        redirect(spec, draft);
    }
}

/// The annotation was renamed in 5.4.
fn redirect(spec: &ValidSpec, draft: &mut Draft) {
    if let Some(redirect) = spec.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
        draft.suggest("ingress.kubernetes.io", "ssl-redirect", redirect);
    }
}
