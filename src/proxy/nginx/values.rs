//! The values of annotations for which ingress-nginx skips an Ingress.
//!
//! ingress-nginx meets a wrong value in one of three ways. For most it uses its default, and those are left to it. For
//! the ones here it skips the whole Ingress and goes on serving the last one, without any guard that has been added
//! since. And some it passes on to nginx, which then refuses the configuration of every host: `directives.rs` has
//! those. `tests/conformance/ingress-nginx-values.jsonl` has what release 1.15.1 does with each.

use super::annotations::{setting, settings};
use super::form::{Form, URL};
use super::refusal::Refusal;
use crate::api::Labels;
use crate::model::Obstacle;

const NAME: Form = Form::Text("-._~/: ");
const SERVER_NAME: Form = Form::Text(r"-._~/:^$[](){}*+?|&=\");
const LOAD_BALANCERS: &[&str] = &[
    "round_robin",
    "chash",
    "chashsubset",
    "sticky_balanced",
    "sticky_persistent",
    "ewma",
];

/// Each row has an annotation, the companion without which it is not read, and its form.
#[rustfmt::skip]
const FORMS: &[(&str, Option<&str>, Form)] = &[
    ("auth-type", None, Form::OneOf(&["basic", "digest"])),
    ("auth-realm", Some("auth-type"), NAME),
    ("auth-secret-type", Some("auth-type"), Form::OneOf(&["auth-file", "auth-map"])),
    ("auth-url", None, Form::Text("-._~/:,?&=$ ")),
    // For these three ingress-nginx drops only the login, and serves the route.
    ("auth-request-redirect", Some("auth-url"), URL),
    ("auth-cache-duration", Some("auth-url"), Form::Text("-._~/:, ")),
    ("auth-always-set-cookie", Some("auth-url"), Form::Boolean),
    ("auth-tls-secret", None, NAME),
    ("auth-tls-error-page", Some("auth-tls-secret"), Form::Text("-._/:@")),
    ("auth-tls-match-cn", Some("auth-tls-secret"), Form::CommonName),
    ("auth-tls-pass-certificate-to-upstream", Some("auth-tls-secret"), Form::Boolean),
    ("client-body-buffer-size", None, Form::Size),
    ("connection-proxy-header", None, Form::OneOf(&["close", "keep-alive"])),
    ("custom-http-errors", None, Form::ErrorCodes),
    ("default-backend", None, Form::ServiceName),
    ("fastcgi-index", None, Form::Text("-._")),
    ("fastcgi-params-configmap", None, NAME),
    ("from-to-www-redirect", None, Form::Boolean),
    ("http2-push-preload", None, Form::Boolean),
    ("limit-allowlist", None, Form::Addresses),
    ("limit-whitelist", None, Form::Addresses),
    ("limit-connections", None, Form::Integer),
    ("limit-rpm", None, Form::Integer),
    ("limit-rps", None, Form::Integer),
    ("load-balance", None, Form::OneOf(LOAD_BALANCERS)),
    ("permanent-redirect", None, URL),
    ("permanent-redirect-code", None, Form::Integer),
    ("temporal-redirect", None, URL),
    ("temporal-redirect-code", None, Form::Integer),
    ("relative-redirects", None, Form::Boolean),
    ("proxy-ssl-secret", None, NAME),
    ("server-alias", None, Form::Text(r"-._~/:^$[](){}*+?|&=\,")),
    ("ssl-ciphers", None, Form::Text("-_!:+@=")),
    ("ssl-passthrough", None, Form::Boolean),
    ("upstream-hash-by", None, Form::Text("-._${} ")),
    ("upstream-hash-by-subset", None, Form::Boolean),
    ("upstream-hash-by-subset-size", None, Form::Integer),
    ("upstream-vhost", None, SERVER_NAME),
    ("x-forwarded-prefix", None, Form::Text("-._~/:$ ")),
];

/// Refuses a value for which ingress-nginx would skip the Ingress.
pub fn check_forms(annotations: &Labels) -> Result<(), Obstacle> {
    for (name, value) in settings(annotations) {
        let Some((_, companion, form)) = FORMS.iter().find(|(known, ..)| *known == name) else {
            continue;
        };
        let is_read = companion.is_none_or(|companion| setting(annotations, companion).is_some());
        if is_read && !form.fits(value) {
            return Err(Refusal::SkipsIngress {
                name: name.into(),
                form: *form,
            }
            .into());
        }
    }
    Ok(())
}
