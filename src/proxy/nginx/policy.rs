//! A policy as ingress-nginx's annotations. ingress-nginx ignores a value that it does not like, so none is left to its
//! defaults.

use std::collections::BTreeSet;

use super::annotations::{DOMAIN, setting};
use super::refusal::Refusal;
use crate::model::{Mount, Obstacle};
use crate::policy::{Cors, ForwardAuth, Period, Policy, PolicyField, RateLimit, Url};
use crate::proxy::{Draft, Input};

pub fn spell(input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    let policy = &input.route.policy;
    // Every field is named here, so that a new one does not compile until it is spelt.
    let Policy {
        allow_from,
        rate_limit,
        cors,
        basic_auth,
        forward_auth,
        max_body_size,
    } = policy;
    if let Some(ranges) = allow_from {
        // Every release reads the first name. From 1.9 the second beats it, so one added by hand must not stand.
        draft.set(DOMAIN, "whitelist-source-range", ranges.0.join(","));
        draft.set(DOMAIN, "allowlist-source-range", ranges.0.join(","));
    }
    if let Some(limit) = rate_limit {
        spell_rate_limit(limit, draft);
    }
    if let Some(cors) = cors {
        spell_cors(cors, draft);
    }
    if let Some(login) = basic_auth {
        draft.set(DOMAIN, "auth-type", "basic");
        draft.set(DOMAIN, "auth-secret", &login.secret);
    }
    if let Some(login) = forward_auth {
        spell_forward_auth(login, &input.spec.cluster_domain, draft)?;
    }
    if let Some(size) = max_body_size {
        draft.set(DOMAIN, "proxy-body-size", size.bytes);
        // Buffering is nginx's default, but Traefik's provider for these Ingresses has a limit only if it is set.
        draft.suggest(DOMAIN, "proxy-request-buffering", "on");
    }
    let guards = policy.guards();
    if guards.len() > 1 {
        draft.set(DOMAIN, "satisfy", "all");
    }
    check_no_login_is_skipped(&guards, &input.route.mount)
}

fn spell_rate_limit(limit: &RateLimit, draft: &mut Draft) {
    let rate_annotation = match limit.per {
        Period::Second => "limit-rps",
        Period::Minute => "limit-rpm",
    };
    let multiplier = limit.burst.div_ceil(limit.requests);
    draft.set(DOMAIN, rate_annotation, limit.requests);
    draft.set(DOMAIN, "limit-burst-multiplier", multiplier);
    draft.check_burst(
        limit,
        multiplier * limit.requests,
        "ingress-nginx takes only a multiple of the rate",
    );
}

fn spell_cors(cors: &Cors, draft: &mut Draft) {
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

fn spell_forward_auth(
    login: &ForwardAuth,
    cluster_domain: &str,
    draft: &mut Draft,
) -> Result<(), Refusal> {
    if let Some(character) = login.url.path.chars().find(|c| "%+@".contains(*c)) {
        let field = PolicyField::ForwardAuth;
        return Err(Refusal::OddLoginUrl { character, field });
    }
    draft.set(
        DOMAIN,
        "auth-url",
        with_full_name(&login.url, cluster_domain),
    );
    make_room_for_cookies(draft);
    if !login.response_headers.is_empty() {
        draft.set(
            DOMAIN,
            "auth-response-headers",
            login.response_headers.join(","),
        );
    }
    Ok(())
}

/// ingress-nginx asks for no login under the path of ACME's challenges.
fn check_no_login_is_skipped(
    guards: &BTreeSet<PolicyField>,
    mount: &Mount,
) -> Result<(), Obstacle> {
    if mount.path().starts_with("/.well-known/acme-challenge")
        && let Some(login) = guards
            .iter()
            .find(|guard| **guard != PolicyField::AllowFrom)
    {
        let login = login.to_string();
        return Err(Refusal::LoginUnderChallenge { login }.into());
    }
    Ok(())
}

/// nginx looks a name up with no search domains, so it cannot find `NAME.NAMESPACE.svc`.
fn with_full_name(url: &Url, cluster_domain: &str) -> Url {
    let mut url = url.clone();
    if url.host.ends_with(".svc") {
        url.host = format!("{}.{cluster_domain}", url.host);
    }
    url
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
        .all(|(name, _)| setting(&draft.annotations, name).is_none())
    {
        for (name, value) in BUFFERS {
            draft.set(DOMAIN, name, value);
        }
    }
}
