//! A policy as ingress-nginx's annotations. It ignores a value that it does not like, so none is left to its defaults.

use super::DOMAIN;
use crate::api::Labels;
use crate::model::Field;
use crate::model::policy::Period;
use crate::proxy::{Draft, Input};

pub fn spell(input: &Input, draft: &mut Draft) -> Result<(), String> {
    let policy = &input.route.policy;
    if let Some(ranges) = &policy.allow_from {
        // Every release reads the first. From 1.9 the second beats it, so one that is added by hand must not stand.
        draft.set(DOMAIN, "whitelist-source-range", ranges.0.join(","));
        draft.set(DOMAIN, "allowlist-source-range", ranges.0.join(","));
    }
    if let Some(limit) = &policy.rate_limit {
        let multiplier = limit.burst.div_ceil(limit.requests);
        draft.set(
            DOMAIN,
            if limit.per == Period::Second {
                "limit-rps"
            } else {
                "limit-rpm"
            },
            limit.requests,
        );
        draft.set(DOMAIN, "limit-burst-multiplier", multiplier);
        draft.check_burst(
            limit,
            multiplier * limit.requests,
            "ingress-nginx takes only a multiple of the rate",
        );
    }
    if let Some(cors) = &policy.cors {
        draft.set(DOMAIN, "enable-cors", true);
        draft.set(DOMAIN, "cors-allow-origin", cors.origins.join(", "));
        draft.set(DOMAIN, "cors-allow-methods", cors.methods.join(", "));
        draft.set(DOMAIN, "cors-allow-headers", cors.headers.join(", "));
        draft.set(DOMAIN, "cors-allow-credentials", cors.credentials);
        draft.set(DOMAIN, "cors-max-age", cors.max_age_seconds);
        if !cors.expose_headers.is_empty() {
            draft.set(
                DOMAIN,
                "cors-expose-headers",
                cors.expose_headers.join(", "),
            );
        }
    }
    if let Some(login) = &policy.basic_auth {
        draft.set(DOMAIN, "auth-type", "basic");
        draft.set(DOMAIN, "auth-secret", &login.secret);
    }
    if let Some(login) = &policy.forward_auth {
        if let Some(c) = login.path.chars().find(|c| "%+@".contains(*c)) {
            return Err(format!(
                "ingress-nginx refuses {c:?} in the url of {}; remove it",
                Field::ForwardAuth
            ));
        }
        check_companions(&draft.annotations)?;
        draft.set(DOMAIN, "auth-url", login.url());
        if !login.response_headers.is_empty() {
            draft.set(
                DOMAIN,
                "auth-response-headers",
                login.response_headers.join(","),
            );
        }
    }
    if let Some(size) = &policy.max_body_size {
        draft.set(DOMAIN, "proxy-body-size", size.bytes);
        // This is nginx's default. Traefik's provider for these Ingresses has a limit only with it.
        draft.suggest(DOMAIN, "proxy-request-buffering", "on");
    }
    let guards = policy.guards();
    if guards.len() > 1 {
        draft.set(DOMAIN, "satisfy", "all");
    }
    match guards.iter().find(|guard| **guard != Field::AllowFrom) {
        Some(login)
            if input
                .route
                .mount
                .path()
                .starts_with("/.well-known/acme-challenge") =>
        {
            Err(format!(
                "ingress-nginx skips {login} under this path; choose another"
            ))
        }
        _ => Ok(()),
    }
}

/// If it does not like the value of one of these, it drops the whole login and serves the route.
fn check_companions(annotations: &Labels) -> Result<(), String> {
    let has_only = |value: &str, marks: &str| {
        value
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    for (key, value) in annotations {
        let is_valid = match key.strip_prefix(DOMAIN) {
            Some("/auth-request-redirect") => has_only(value, "-._~/:,?&="),
            Some("/auth-cache-duration") => has_only(value, "-._~/:, "),
            Some("/auth-always-set-cookie") => ["true", "false"].contains(&value.as_str()),
            _ => true,
        };
        if !is_valid {
            return Err(format!(
                "ingress-nginx refuses the value of {key}, and would then skip {}; correct it",
                Field::ForwardAuth
            ));
        }
    }
    Ok(())
}
