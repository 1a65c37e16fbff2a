//! Reads the claims that one object makes.

use std::collections::BTreeSet;

use super::Claim;
use crate::api::gateway::HttpRouteSpec;
use crate::api::{IngressPath, Kind, PathType};
use crate::model::{ListenerSet, Location, Mount, SharedObject, Support};
use crate::served::{ParsedObject, Profile, Purpose, RespellTrigger};

/// Roughly the memory that a claim takes besides its text.
const CLAIM_BYTES: usize = 100;
/// Each match of an HTTPRoute is claimed on every host of every parent. The claims of a route that was made by
/// hand, with a forged record, could come to gigabytes.
const MAX_OUTRANKING_BYTES: usize = 16 << 20;

/// Claims, each with its detail.
type Claims = Vec<(Claim, String)>;

pub fn made_by(parsed: &ParsedObject) -> Claims {
    let mut claims = Vec::new();
    if let Some(spec) = parsed.object.http_route() {
        add_for_http_route(parsed, spec, &mut claims);
    } else {
        claims.extend(ingress_claims(parsed).into_iter().map(without_detail));
    }
    add_for_what_it_provides(parsed, &mut claims);
    add_for_what_it_needs(parsed, &mut claims);
    claims
}

fn without_detail(claim: Claim) -> (Claim, String) {
    (claim, String::new())
}

fn ingress_claims(parsed: &ParsedObject) -> Vec<Claim> {
    let locations = parsed.locations();
    let Some(proxy) = parsed.proxy else {
        return locations.into_iter().map(Claim::Serves).collect();
    };
    let mut claims = Vec::from_iter((proxy.reader.marks)(parsed).into_iter().map(Claim::Marked));
    for location in &locations {
        add_for_neighbours(parsed, proxy, location, &mut claims);
    }
    if !proxy.is_on(Purpose::TakesShare, &parsed.object.meta.annotations) {
        claims.extend(locations.into_iter().map(Claim::Serves));
    }
    claims
}

/// Adds how an Ingress's path bears on the spelling of other paths on its host, and theirs on it.
fn add_for_neighbours(
    parsed: &ParsedObject,
    proxy: &Profile,
    location: &Location,
    claims: &mut Vec<Claim>,
) {
    let mount = &location.mount;
    if proxy.makes_regexes(&parsed.object.meta.annotations, mount) {
        claims.push(on_host(Claim::Rewrites, location));
        claims.push(Claim::RewritesAt(location.clone()));
        if matches!(mount, Mount::Regex(_)) {
            claims.push(on_host(Claim::MatchesByRegex, location));
        }
    }
    if mount.is_root() {
        return;
    }

    let matching = proxy.matching;
    let paths = paths_on_host(parsed, location.host.as_str());
    let mut adapts_to = Vec::new();
    if let [path] = paths.as_slice() {
        for trigger in (matching.respell_triggers)(path, mount) {
            adapts_to.push(claim_that_triggers(trigger, location));
        }
    }
    if let Mount::Prefix(bare) = mount
        && matching.exact_ties_with_prefix
    {
        let exact_twin = location.with_mount(Mount::Exact(bare.clone()));
        match paths.iter().find(|path| path.text() == bare) {
            // An Exact path comes before a true Prefix, except where Ingresses share a host, and their paths are
            // compared as text.
            Some(path)
                if path.path_type == Some(PathType::Prefix) && matching.host_sharing.is_none() => {}
            Some(_) => claims.push(Claim::HasBarePath(exact_twin)),
            None if paths.iter().any(|path| path.is_untyped()) => {}
            None => adapts_to.push(Claim::Leaves(exact_twin)),
        }
    }
    for claim in adapts_to {
        claims.push(Claim::AdaptsTo(claim.into()));
    }
}

/// An Ingress's paths on one host, apart from ACME challenges.
fn paths_on_host<'a>(parsed: &'a ParsedObject, host: &str) -> Vec<&'a IngressPath> {
    let Some(spec) = parsed.object.ingress() else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for rule in &spec.rules {
        if rule.host == host {
            paths.extend(rule.paths.iter().filter(|path| !path.is_acme_challenge()));
        }
    }
    paths
}

/// The neighbour's claim for which the path at `location` would have to be respelt.
fn claim_that_triggers(trigger: RespellTrigger, location: &Location) -> Claim {
    match trigger {
        RespellTrigger::Prefix(path) => Claim::Serves(location.with_mount(Mount::Prefix(path))),
        RespellTrigger::RewrittenPrefix(path) => {
            Claim::RewritesAt(location.with_mount(Mount::Prefix(path)))
        }
        RespellTrigger::AnyRewrite => on_host(Claim::Rewrites, location),
        RespellTrigger::AnyRegex => on_host(Claim::MatchesByRegex, location),
    }
}

/// Makes a claim about the whole class and host of a location.
fn on_host(claim: fn(String, String) -> Claim, location: &Location) -> Claim {
    claim(
        location.entry_point.clone(),
        location.host.as_str().to_owned(),
    )
}

/// Adds an HTTPRoute's claims. Conflicts go by the Gateway that the spec names, whichever way the route attaches to it.
fn add_for_http_route(parsed: &ParsedObject, spec: &HttpRouteSpec, claims: &mut Claims) {
    let record = &parsed.record;
    let hosts = parsed.hosts();
    let mut partly_served = Vec::new();
    for mount in &record.mounts {
        if record.has_variants && !mount.takes_every_request_in(&spec.rules) {
            partly_served.push(mount);
        }
    }
    let shorter_paths = BTreeSet::from_iter(record.mounts.iter().flat_map(Mount::ancestors));
    let outranking = outranking_details(parsed, record.parents.len() * hosts.len());
    let is_on_listener_set = spec
        .parent_refs
        .iter()
        .any(|parent| parent.target("").0 == Kind::ListenerSet);
    for (gateway, listener) in &record.parents {
        for host in &hosts {
            let location_of = |mount: &Mount| Location::on_gateway(gateway, "", host, mount);
            for mount in &record.mounts {
                claims.push((Claim::Serves(location_of(mount)), listener.clone()));
            }
            if record.secret.is_some() && !is_on_listener_set {
                let claim = Claim::OnOwnListener(gateway.clone(), host.as_str().into());
                claims.push(without_detail(claim));
            }
            for mount in &partly_served {
                claims.push(without_detail(Claim::ServesSomeMethods(location_of(mount))));
            }
            for (mount, conditions) in &outranking {
                claims.push((Claim::Outranks(location_of(mount)), conditions.clone()));
            }
            for &path in &shorter_paths {
                let outranks = Claim::Outranks(location_of(&Mount::Prefix(path.into())));
                claims.push(without_detail(Claim::AdaptsTo(outranks.into())));
            }
        }
    }
}

/// An HTTPRoute's matches that beat longer paths, each with its conditions as JSON. There are none if that many
/// `copies` of them would take too much room.
fn outranking_details(parsed: &ParsedObject, copies: usize) -> Vec<(Mount, String)> {
    let mut details = Vec::new();
    let mut bytes = 0;
    for (mount, conditions) in parsed.outranking() {
        let detail = serde_json::to_string(&conditions).unwrap_or_default();
        bytes += CLAIM_BYTES + mount.path().len() + detail.len();
        details.push((mount, detail));
    }
    if bytes * copies > MAX_OUTRANKING_BYTES {
        details.clear();
    }
    details
}

/// Adds the claims for the shared objects, listeners and certificate that an object provides.
fn add_for_what_it_provides(parsed: &ParsedObject, claims: &mut Claims) {
    let object = parsed.object;
    if let Some(Support::Shared(shared)) = parsed.provides() {
        let rank = match parsed.record.host_rank {
            Some(rank) => rank.to_string(),
            None => String::new(),
        };
        if let Some(first) = first_set_beside(&shared) {
            claims.push((Claim::Holds(first), rank.clone()));
        }
        claims.push((Claim::Holds(shared), rank));
    }
    if let Some(spec) = object.listener_set() {
        for listener in &spec.listeners {
            if let Some(host) = &listener.hostname {
                let claim = Claim::Listens(ListenerSet::first_of_family(&object.key), host.clone());
                claims.push((claim, object.key.name().into()));
            }
        }
    }
    if let Some(secret) = parsed.record.requested_secret(object) {
        claims.push(without_detail(Claim::Holds(SharedObject::Certificate(
            secret,
        ))));
    }
}

/// Adds the claims for the shared objects, ReferenceGrants and certificate that an object needs.
fn add_for_what_it_needs(parsed: &ParsedObject, claims: &mut Claims) {
    for support in parsed.needs() {
        match support {
            Support::Shared(shared) => {
                if let Some(first) = first_set_beside(&shared) {
                    claims.push(without_detail(Claim::Needs(first)));
                }
                claims.push(without_detail(Claim::Needs(shared)));
            }
            Support::ReferenceGrant(key) => claims.push(without_detail(Claim::RefersThrough(key))),
            Support::Own(_) => {}
        }
    }
    if let Some(secret) = &parsed.record.secret {
        for host in parsed.hosts() {
            if !host.is_any() {
                let claim = Claim::Covers(parsed.object.key.sibling(secret));
                claims.push((claim, host.as_str().into()));
            }
        }
    }
}

/// The first ListenerSet, if `shared` is a further one beside it. A claim on a further set is a claim on the first too,
/// since one election is for them all.
fn first_set_beside(shared: &SharedObject) -> Option<SharedObject> {
    let SharedObject::ListenerSet(key) = shared else {
        return None;
    };
    let first = ListenerSet::first_of_family(key);
    if first == *key {
        return None;
    }
    Some(SharedObject::ListenerSet(first))
}
