//! A policy as ingress-nginx's annotations. It ignores a value that it does not like, so none is left to its defaults.

use super::refusal::Refusal;
use super::{DOMAIN, values};
use crate::model::Obstacle;
use crate::policy::{Field, ForwardAuth, Period};
use crate::proxy::{Draft, Input};

pub fn spell(input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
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
        if let Some(c) = login.url.path.chars().find(|c| "%+@".contains(*c)) {
            return Err(Refusal::OddLoginUrl {
                character: c,
                field: Field::ForwardAuth,
            }
            .into());
        }
        draft.set(
            DOMAIN,
            "auth-url",
            with_full_name(login, &input.spec.cluster_domain).url,
        );
        make_room_for_cookies(draft);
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
            Err(Refusal::LoginUnderChallenge {
                login: login.to_string(),
            }
            .into())
        }
        _ => Ok(()),
    }
}

/// nginx looks a name up with no search domains, so it cannot find `NAME.NAMESPACE.svc`.
fn with_full_name(login: &ForwardAuth, cluster_domain: &str) -> ForwardAuth {
    let mut login = login.clone();
    if login.url.host.ends_with(".svc") {
        login.url.host = format!("{}.{cluster_domain}", login.url.host);
    }
    login
}

/// The headers of the login service's answer have to fit in one buffer, which by default a session cookie can fill.
/// nginx holds these three against each other, so none is left to the controller's ConfigMap. They are larger than
/// a cookie needs, since they also take the place of any larger ones there.
fn make_room_for_cookies(draft: &mut Draft) {
    const BUFFERS: [(&str, &str); 3] = [
        ("proxy-buffer-size", "64k"),
        ("proxy-buffers-number", "4"),
        ("proxy-busy-buffers-size", "128k"),
    ];
    if BUFFERS
        .iter()
        .all(|(name, _)| values::get(&draft.annotations, name).is_none())
    {
        for (name, value) in BUFFERS {
            draft.set(DOMAIN, name, value);
        }
    }
}
