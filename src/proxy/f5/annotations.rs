//! The annotations that F5 NGINX reads, and what each is for.

use crate::policy::PolicyField;
use crate::proxy::nginx::snippet::{SERVER_SNIPPET, SNIPPET};
use crate::served::{Keys, Profile, Purpose};

pub const DOMAIN: &str = "nginx.org";
const DOMAINS: &[&str] = &[
    DOMAIN,
    "nginx.com",
    "appprotect.f5.com",
    "appprotectdos.f5.com",
];
pub const PATH_REGEX: &str = "nginx.org/path-regex";
/// The key of the annotation that makes an Ingress a master or a minion.
pub const ROLE: &str = "nginx.org/mergeable-ingress-type";

/// The part of the profile that declares annotations. Use it only to look those up: its other fields are defaults.
pub static ANNOTATIONS: Profile = Profile {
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
            Purpose::Policy(PolicyField::RateLimit),
            &[DOMAIN],
            &["limit-req-rate"],
        ),
        Keys(
            Purpose::PartOf(PolicyField::RateLimit),
            &[DOMAIN],
            &["limit-req-burst", "limit-req-key", "limit-req-delay"],
        ),
        Keys(
            Purpose::Policy(PolicyField::MaxBodySize),
            &[DOMAIN],
            &["client-max-body-size"],
        ),
        Keys(Purpose::Other, DOMAINS, &["*"]),
    ],
    reroutes: &["path-regex", "mergeable-ingress-type", "policies"],
    ..Profile::INGRESS
};
