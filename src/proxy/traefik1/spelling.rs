//! Guards, redirects and rewrites as the annotations of Traefik 1.7.
//!
//! Ingresses for Traefik 2 and 3 get these too. While a cluster moves from 1.7 to its successor, both serve the class,
//! and each ignores the other's annotations.

use super::annotations::{ANNOTATIONS, DOMAINS, GENERIC_DOMAIN};
use crate::api::{Kind, Object};
use crate::model::{Mount, PathRule, escape};
use crate::proxy::traefik::annotations::DOMAIN;
use crate::proxy::traefik::redirect::redirect_rule;
use crate::proxy::{Draft, Input};
use crate::served::{Keys, Purpose};

/// Writes the guards of the route's policy.
pub fn guards(input: &Input, draft: &mut Draft) {
    let policy = &input.route.policy;
    if let Some(ranges) = &policy.allow_from {
        draft.set(GENERIC_DOMAIN, "whitelist-source-range", ranges.0.join(","));
    }
    if let Some(login) = &policy.basic_auth {
        draft.set(GENERIC_DOMAIN, "auth-type", "basic");
        draft.set(GENERIC_DOMAIN, "auth-secret", &login.secret);
    }
    if let Some(login) = &policy.forward_auth {
        draft.set(GENERIC_DOMAIN, "auth-type", "forward");
        draft.set(GENERIC_DOMAIN, "auth-url", login.url.to_string());
        if !login.response_headers.is_empty() {
            draft.set(
                GENERIC_DOMAIN,
                "auth-response-headers",
                login.response_headers.join(","),
            );
        }
    }
}

/// Writes the redirect for the hosts in `redirectFrom`.
pub fn redirect(input: &Input, draft: &mut Draft) {
    let PathRule { regex, replacement } = redirect_rule(input);
    // Traefik 1.7 takes only one redirect. Any of these would be that one, so that requests reached the back end.
    let rivals = Keys(Purpose::Other, DOMAINS, &["redirect-*", "app-root"]);
    draft.annotations.retain(|key, _| !rivals.has(key));
    draft.set(GENERIC_DOMAIN, "redirect-regex", regex);
    draft.set(GENERIC_DOMAIN, "redirect-replacement", replacement);
    draft.set(GENERIC_DOMAIN, "redirect-permanent", true);
}

/// The `request-modifier` that leads from a mount to `target`.
pub fn modifier(mount: &Mount, target: &str) -> String {
    match mount {
        root if root.is_root() => format!("AddPrefix: {target}"),
        Mount::Exact(_) => format!("ReplacePath: {target}"),
        other => format!(
            "ReplacePathRegex: (?s)^({})?(/.*)?$ {target}$2",
            escape(other.path()).replace(':', r"\x3a")
        ),
    }
}

/// Adds the rewrite of 1.7 to an Ingress for its successor, if 1.7 may run. Once written it stays, so that a cluster's
/// upgrade rewrites no Ingress.
pub fn rewrite_beside_successor(input: &Input, draft: &mut Draft) {
    let key = format!("{DOMAIN}/request-modifier");
    let old = Object::find(input.resolved.own, Kind::Ingress, input.ingress_name);
    let may_run = input.context.serves_beta_ingress
        || old.is_some_and(|old| old.meta.annotations.contains_key(&key));
    if let Some(target) = &input.route.target
        && may_run
        && input.spec.rewrite
        && ANNOTATIONS.rewrites(&draft.annotations).next().is_none()
    {
        draft
            .annotations
            .insert(key, modifier(&input.route.mount, target).into());
    }
}
