//! The annotations that Traefik 2 and 3 read, and what each is for.

use crate::served::{Keys, Profile, Purpose};

pub const DOMAIN: &str = "traefik.ingress.kubernetes.io";
/// The key of the annotation that lists a route's Middlewares.
pub const MIDDLEWARES: &str = "traefik.ingress.kubernetes.io/router.middlewares";
/// The names that charts and docs give the entry points that face everyone.
pub const PUBLIC_ENTRY_POINTS: &[&str] = &["web", "websecure", "http", "https"];

/// The part of the profile that declares annotations. Use it only to look those up: its other fields are defaults.
pub static ANNOTATIONS: Profile = Profile {
    keys: &[
        Keys(Purpose::Filters, &[DOMAIN], &["router.middlewares"]),
        Keys(
            Purpose::PrivateUnless(PUBLIC_ENTRY_POINTS),
            &[DOMAIN],
            &["router.entrypoints", "router.entryPoints"],
        ),
        Keys(Purpose::MayGuard, &[DOMAIN], &["router.tls.options"]),
        Keys(Purpose::SameAs("spec.tls"), &[DOMAIN], &["router.tls"]),
        Keys(Purpose::Other, &[DOMAIN], &["router.*"]),
    ],
    reroutes: &[
        "router.priority",
        "router.pathmatcher",
        "router.rulesyntax",
        "router.tls.domains*",
    ],
    ..Profile::INGRESS
};
