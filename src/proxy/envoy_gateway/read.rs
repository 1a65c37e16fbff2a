//! What Envoy Gateway does with the HTTPRoutes and their policies.

use super::acceptance::{guarding_checks, silent_listener_set};
use super::kinds::{ON_GATEWAYS, ON_ROUTES, SECURITY_POLICY};
use super::spec::AttachedSpec;
use crate::api::Object;
use crate::model::acceptance::verdict_on_policy;
use crate::policy::PolicyField::{AllowFrom, BasicAuth, Cors, ForwardAuth, MaxBodySize, RateLimit};
use crate::served::guards::InForce;
use crate::served::{
    End, Entry, Journey, Lookup, ParsedObject, Reader, Request, RequestPart, Surroundings,
    http_route, listener, path,
};

/// What Envoy itself does, under any control plane.
pub static ENVOY: Reader = Reader {
    pass: |entry, request, journey, _| http_route::pass(entry, request, journey, replace_prefix),
    ..Reader::GATEWAY
};

pub static READER: Reader = Reader {
    screen: redirect_escaped_slash,
    prepare: normalise_path,
    read,
    order: &[
        Cors,
        BasicAuth,
        ForwardAuth,
        MaxBodySize,
        AllowFrom,
        RateLimit,
    ],
    guards_beside,
    pass,
    ..Reader::GATEWAY
};

fn normalise_path(sent: &str) -> String {
    path::clean(&path::decode_unreserved(sent))
}

/// Envoy swaps the prefix as text, so under `/` the slash after the replacement is lost.
fn replace_prefix(prefix: &str, replacement: &str, path: &str) -> String {
    path.replacen(
        prefix,
        replacement.strip_suffix('/').unwrap_or(replacement),
        1,
    )
}

/// By default, Envoy Gateway answers an escaped slash with a redirect to the same path with plain slashes.
fn redirect_escaped_slash(request: &Request) -> Option<End> {
    let unescaped = path::replace_all("(?i)%2f|%5c", "/", &request.path)?;
    if unescaped == request.path {
        return None;
    }
    Some(End::Redirect(
        request.with_query(&normalise_path(&unescaped)),
    ))
}

/// Ranks an entry by how many headers it matches, and then by how many query parameters. A method counts as one more
/// header.
fn read(entry: &mut Entry) {
    http_route::read(entry);
    let mut weight = 0;
    for condition in &entry.conditions {
        weight += match condition.part {
            RequestPart::Method | RequestPart::Header(_) => 100,
            RequestPart::Query(_) => 1,
        };
    }
    entry.rank[2] = weight;
}

/// Adds the guards of the SecurityPolicies that the route's record lists.
fn guards_beside(route: &ParsedObject, around: &dyn Surroundings, in_force: &mut InForce) {
    for (kind, name) in &route.record.attached {
        if kind != SECURITY_POLICY.name() {
            continue;
        }
        match around.get(SECURITY_POLICY, &route.object.key.sibling(name)) {
            Lookup::Found(policy) => in_force
                .checks
                .extend(guarding_checks(&policy, route.object)),
            Lookup::Missing => {}
            Lookup::Unknown(_) => in_force.is_incomplete = true,
        }
    }
}

/// Takes a request through the route's policies, then the Gateway's, and then the route's rule.
fn pass(entry: &Entry, request: &Request, journey: &mut Journey, around: &dyn Surroundings) {
    for kind in ON_ROUTES {
        for policy in around.labelled(kind, &entry.object.key.to_string()) {
            match silent_listener_set(&policy, &entry.object) {
                Some(set) if request.is_https => {
                    journey.doubts.push(format!(
                        "ListenerSet {set} has not accepted {policy}, which is taken not to apply"
                    ));
                }
                _ => meet(&policy, journey),
            }
        }
    }
    if let Some((gateway, name)) = journey.listener.clone() {
        for kind in ON_GATEWAYS {
            if let Some(policy) = listener::closest_policy(kind, &gateway, name.as_deref(), around)
            {
                meet(&policy, journey);
            }
        }
    }
    journey.sort_checks(READER.order);
    http_route::pass(entry, request, journey, replace_prefix);
}

/// Adds a policy's checks to the journey. A setting that has been met already takes the place of this policy's.
fn meet(policy: &Object, journey: &mut Journey) {
    if matches!(verdict_on_policy(policy), Some(Err(_))) {
        journey.doubts.push(format!(
            "the Gateway refused {policy}, and may answer with an error"
        ));
        return;
    }
    let Some(spec) = AttachedSpec::of(policy) else {
        return;
    };
    for check in spec.checks(policy) {
        if journey.checks.iter().all(|met| met.field != check.field) {
            journey.checks.push(check);
        }
    }
}
