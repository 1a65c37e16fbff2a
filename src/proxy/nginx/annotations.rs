//! The annotations that ingress-nginx reads, and what each is for.

use super::snippet::{SERVER_SNIPPET, SNIPPET};
use crate::api::Labels;
use crate::policy::PolicyField;
use crate::served::{Keys, Profile, Purpose};

pub const DOMAIN: &str = "nginx.ingress.kubernetes.io";
const DOMAINS: &[&str] = &[DOMAIN];

/// The part of the profile that declares annotations. Use it only to look those up: its other fields are defaults.
pub static ANNOTATIONS: Profile = Profile {
    keys: &[
        Keys(Purpose::Rewrite, DOMAINS, &["rewrite-target"]),
        Keys(
            Purpose::Script(&SNIPPET),
            DOMAINS,
            &["configuration-snippet"],
        ),
        Keys(
            Purpose::Script(&SERVER_SNIPPET),
            DOMAINS,
            &["server-snippet"],
        ),
        Keys(
            Purpose::Policy(PolicyField::AllowFrom),
            DOMAINS,
            &["allowlist-source-range", "whitelist-source-range"],
        ),
        Keys(
            Purpose::Policy(PolicyField::RateLimit),
            DOMAINS,
            &["limit-rps", "limit-rpm"],
        ),
        Keys(
            Purpose::PartOf(PolicyField::RateLimit),
            DOMAINS,
            &["limit-burst-multiplier"],
        ),
        Keys(
            Purpose::Policy(PolicyField::Cors),
            DOMAINS,
            &["enable-cors"],
        ),
        Keys(Purpose::PartOf(PolicyField::Cors), DOMAINS, &["cors-*"]),
        Keys(
            Purpose::Policy(PolicyField::BasicAuth),
            DOMAINS,
            &["auth-type"],
        ),
        Keys(
            Purpose::NameOf(PolicyField::BasicAuth),
            DOMAINS,
            &["auth-secret"],
        ),
        Keys(
            Purpose::PartOf(PolicyField::BasicAuth),
            DOMAINS,
            &["auth-secret-type"],
        ),
        Keys(
            Purpose::Policy(PolicyField::ForwardAuth),
            DOMAINS,
            &["auth-url"],
        ),
        Keys(
            Purpose::PartOf(PolicyField::ForwardAuth),
            DOMAINS,
            &["auth-response-headers"],
        ),
        Keys(
            Purpose::Policy(PolicyField::MaxBodySize),
            DOMAINS,
            &["proxy-body-size"],
        ),
        Keys(Purpose::AnyOneGuard, DOMAINS, &["satisfy"]),
        Keys(
            Purpose::Guard,
            DOMAINS,
            &["auth-tls-secret", "denylist-source-range"],
        ),
        Keys(
            Purpose::MayGuard,
            DOMAINS,
            &["enable-modsecurity", "enable-owasp-core-rules"],
        ),
        Keys(
            Purpose::MayGuard,
            DOMAINS,
            &[
                "enable-global-auth",
                "auth-tls-match-cn",
                "modsecurity-snippet",
            ],
        ),
        Keys(
            Purpose::Redirect,
            DOMAINS,
            &["permanent-redirect", "temporal-redirect"],
        ),
        Keys(Purpose::TakesShare, DOMAINS, &["canary"]),
        Keys(Purpose::Regexes, DOMAINS, &["use-regex"]),
        Keys(
            Purpose::SameAs("spec.timeout"),
            DOMAINS,
            &["proxy-read-timeout", "proxy-send-timeout"],
        ),
        Keys(
            Purpose::SameAs("spec.tls.redirect"),
            DOMAINS,
            &["*ssl-redirect"],
        ),
        Keys(
            Purpose::SameAs("spec.redirectFrom"),
            DOMAINS,
            &["from-to-www-redirect"],
        ),
        Keys(Purpose::Other, DOMAINS, &["*"]),
    ],
    reroutes: &[
        "server-alias",
        "from-to-www-redirect",
        "canary*",
        "mirror-*",
        "default-backend",
        "*-snippet",
        "ssl-passthrough",
        "fastcgi-*",
    ],
    ..Profile::INGRESS
};

/// The whole key of the annotation with this short name.
pub fn key(name: &str) -> String {
    format!("{DOMAIN}/{name}")
}

/// The value of the annotation with this short name. ingress-nginx takes an empty value for none.
pub fn setting<'a>(annotations: &'a Labels, name: &str) -> Option<&'a str> {
    let value = annotations.get(&key(name))?;
    if value.is_empty() {
        return None;
    }
    Some(value.as_str())
}

/// The short name and the value of each of ingress-nginx's annotations that has a value.
pub fn settings(annotations: &Labels) -> impl Iterator<Item = (&str, &str)> {
    annotations
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .filter_map(|(key, value)| Some((short_name(key)?, value.as_str())))
}

fn short_name(key: &str) -> Option<&str> {
    key.strip_prefix(DOMAIN)?.strip_prefix('/')
}
