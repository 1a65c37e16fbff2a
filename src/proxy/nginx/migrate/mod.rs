//! ingress-nginx's annotations as fields, with its defaults spelt out.

mod canary;
mod policy;
mod routing;
mod user_annotations;

pub use self::canary::as_variants;
use self::user_annotations::{SettingsOrWhyNot, UserAnnotations};
use super::annotations::key;
use crate::proxy::migration::{AnnotationGroup, Migration, MigrationSource};

type ReadGroup = fn(&UserAnnotations) -> SettingsOrWhyNot;

/// The names of annotations that belong together, and how to read them.
#[rustfmt::skip]
const GROUPS: [(&[&str], ReadGroup); 14] = [
    (&["allowlist-source-range", "whitelist-source-range"], policy::allow_from),
    (&["limit-rps", "limit-rpm", "limit-burst-multiplier"], policy::rate_limit),
    (&["enable-cors", "cors-allow-origin", "cors-allow-methods", "cors-allow-headers", "cors-expose-headers", "cors-allow-credentials", "cors-max-age"], policy::cors),
    (&["auth-type", "auth-secret", "auth-secret-type"], policy::basic_auth),
    (&["auth-url", "auth-response-headers", "auth-method"], policy::forward_auth),
    (&["satisfy"], policy::satisfy),
    (&["proxy-body-size"], policy::body_size),
    (&["proxy-read-timeout", "proxy-send-timeout"], routing::timeout),
    (&["ssl-redirect", "force-ssl-redirect"], routing::redirect_to_https),
    (&["from-to-www-redirect"], routing::redirect_from),
    (&["permanent-redirect", "temporal-redirect"], routing::redirect_to_one_url),
    (&["rewrite-target"], routing::rewrite),
    (&["use-regex"], routing::use_regex),
    (&["canary", "canary-weight", "canary-by-header", "canary-by-header-value"], canary::read),
];

pub fn read(migration: &Migration) -> Vec<AnnotationGroup> {
    let annotations = UserAnnotations::of(migration);
    let mut groups = Vec::new();
    for (names, read_group) in GROUPS {
        let mut sources = Vec::new();
        for name in names {
            if annotations.get(name).is_some() {
                sources.push(MigrationSource::Annotation(key(name)));
            }
        }
        // A redirect to HTTPS is ingress-nginx's default, and no other proxy's.
        let loses_default = names.contains(&"ssl-redirect")
            && annotations.is_leaving_nginx
            && migration.spec.redirect().is_none();
        if !sources.is_empty() || loses_default {
            let settings = read_group(&annotations);
            groups.push(AnnotationGroup { sources, settings });
        }
    }
    groups
}
