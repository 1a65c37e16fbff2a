//! The annotations that Traefik 1.7 reads, and what each is for.

use crate::policy::PolicyField;
use crate::proxy::traefik::annotations::{DOMAIN, PUBLIC_ENTRY_POINTS};
use crate::served::{Keys, Profile, Purpose};

/// Traefik 1.7 reads each annotation in this domain too. Where one is set in both, this domain wins.
pub const GENERIC_DOMAIN: &str = "ingress.kubernetes.io";
pub const DOMAINS: &[&str] = &[DOMAIN, GENERIC_DOMAIN];

/// The part of the profile that declares annotations. Use it only to look those up: its other fields are defaults.
pub static ANNOTATIONS: Profile = Profile {
    keys: &[
        Keys(
            Purpose::Rewrite,
            DOMAINS,
            &["rewrite-target", "request-modifier"],
        ),
        Keys(Purpose::Guard, DOMAINS, &["auth-type"]),
        Keys(
            Purpose::Policy(PolicyField::AllowFrom),
            DOMAINS,
            &["whitelist-source-range"],
        ),
        Keys(
            Purpose::Policy(PolicyField::RateLimit),
            DOMAINS,
            &["rate-limit"],
        ),
        Keys(
            Purpose::Policy(PolicyField::BasicAuth),
            DOMAINS,
            &["auth-secret"],
        ),
        Keys(
            Purpose::Policy(PolicyField::ForwardAuth),
            DOMAINS,
            &["auth-url"],
        ),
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
    ..Profile::INGRESS
};
