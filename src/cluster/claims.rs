//! What one FunctionIngress's objects mean for the others. Claims are read off objects that exist, not off specs, so
//! a route that is still served after a bad edit still holds its path.

use std::collections::BTreeSet;

use crate::api::gateway::HttpRouteSpec;
use crate::api::{Key, Kind, PathType};
use crate::model::{ListenerSet, Location, Mount, SharedObject, Support};
use crate::served::{Mark, ParsedObject, Profile, Purpose, RespellTrigger};

/// About what a claim takes besides its text.
const CLAIM_BYTES: usize = 100;
/// Each match of an HTTPRoute is claimed on every host of every parent. One that was made by hand,
/// with a forged record, could come to gigabytes.
const MAX_OUTRANKING_BYTES: usize = 16 << 20;

/// A FunctionIngress makes each claim with a detail, which is empty unless said otherwise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Claim {
    /// Serves the location. The detail is the Gateway's listener, if only one is meant.
    Serves(Location),
    /// Serves the location, and leaves the requests with other methods to a shorter mount.
    ServesSomeMethods(Location),
    /// Is about to stop serving this Exact location. Only a plan claims this.
    Leaves(Location),
    /// The detail is its rank in the election, if it has one.
    Holds(SharedObject),
    Needs(SharedObject),
    /// Needs the certificate in this secret to cover the host that is the detail.
    Covers(Key),
    /// Has an HTTPRoute that names the gateway by leave of this ReferenceGrant.
    RefersThrough(Key),
    /// Has a listener for this host, in the first ListenerSet or one beside it. The detail is that set's name.
    Listens(Key, String),
    /// Has TLS for this host on this Gateway with no ListenerSet, and so needs the Gateway's own listener to keep the host.
    OnOwnListener(String, String),
    /// Has a rewrite on this class and host, where that affects every path.
    Rewrites(String, String),
    /// Has such a rewrite at this location. It matters only while it is planned, so it is not kept after that.
    RewritesAt(Location),
    /// Has a regex of the user's own there.
    MatchesByRegex(String, String),
    /// Has a Prefix whose bare path ties with this Exact location.
    HasBarePath(Location),
    /// Only its proxy's own code has a use for this.
    Marked(Mark),
    /// Has a match at this location that beats longer paths. The detail is its conditions, as JSON.
    Outranks(Location),
    /// Has a path that has to be respelt before anyone makes this claim.
    AdaptsTo(Box<Claim>),
}

impl Claim {
    pub fn only_presence_matters(&self) -> bool {
        matches!(
            self,
            Self::Rewrites(..)
                | Self::MatchesByRegex(..)
                | Self::Needs(_)
                | Self::RefersThrough(_)
                | Self::OnOwnListener(..)
        )
    }

    /// Whether others have to know of it while it is only planned.
    pub fn counts_when_planned(&self) -> bool {
        !matches!(
            self,
            Self::Needs(_)
                | Self::Marked(_)
                | Self::Covers(_)
                | Self::Listens(..)
                | Self::OnOwnListener(..)
                | Self::HasBarePath(_)
        )
    }
}

/// Each with its detail.
type Claims = Vec<(Claim, String)>;

pub fn made_by(parsed: &ParsedObject) -> Claims {
    let mut claims = Vec::new();
    if let Some(spec) = parsed.object.http_route() {
        add_for_http_route(parsed, spec, &mut claims);
    } else {
        claims.extend(
            of_ingress(parsed)
                .into_iter()
                .map(|claim| (claim, String::new())),
        );
    }
    add_for_shared_objects(parsed, &mut claims);
    claims
}

fn of_ingress(parsed: &ParsedObject) -> Vec<Claim> {
    let locations = parsed.locations();
    let Some(proxy) = parsed.proxy else {
        return locations.into_iter().map(Claim::Serves).collect();
    };
    let mut claims = Vec::from_iter((proxy.reader.marks)(parsed).into_iter().map(Claim::Marked));
    for location in &locations {
        claims.extend(about_neighbours(parsed, proxy, location));
    }
    if !proxy.is_on(Purpose::TakesShare, &parsed.object.meta.annotations) {
        claims.extend(locations.into_iter().map(Claim::Serves));
    }
    claims
}

/// Conflicts go by the Gateway that the spec names, whichever way the route attaches to it.
fn add_for_http_route(parsed: &ParsedObject, spec: &HttpRouteSpec, claims: &mut Claims) {
    let (record, hosts) = (&parsed.record, parsed.hosts());
    let is_partial =
        |mount: &&Mount| record.has_variants && !mount.takes_every_request_in(&spec.rules);
    let partial = Vec::from_iter(record.mounts.iter().filter(is_partial));
    let above = BTreeSet::from_iter(record.mounts.iter().flat_map(Mount::ancestors));
    let outranking = outranking_details(parsed, record.parents.len() * hosts.len());
    let is_on_listener_set = spec
        .parent_refs
        .iter()
        .any(|parent| parent.target("").0 == Kind::ListenerSet);
    for (gateway, listener) in &record.parents {
        for host in &hosts {
            let at = |mount: &Mount| Location::on_gateway(gateway, "", host, mount);
            for mount in &record.mounts {
                claims.push((Claim::Serves(at(mount)), listener.clone()));
            }
            if record.secret.is_some() && !is_on_listener_set {
                claims.push((
                    Claim::OnOwnListener(gateway.clone(), host.as_str().into()),
                    String::new(),
                ));
            }
            for mount in &partial {
                claims.push((Claim::ServesSomeMethods(at(mount)), String::new()));
            }
            for (mount, conditions) in &outranking {
                claims.push((Claim::Outranks(at(mount)), conditions.clone()));
            }
            for &path in &above {
                let outranks = Claim::Outranks(at(&Mount::Prefix(path.into())));
                claims.push((Claim::AdaptsTo(outranks.into()), String::new()));
            }
        }
    }
}

/// Its matches that beat longer paths, each with its conditions as JSON. There are none if so many would take too much room.
fn outranking_details(parsed: &ParsedObject, places: usize) -> Vec<(Mount, String)> {
    let (mut details, mut bytes) = (Vec::new(), 0);
    for (mount, conditions) in parsed.outranking() {
        let detail = serde_json::to_string(&conditions).unwrap_or_default();
        bytes += CLAIM_BYTES + mount.path().len() + detail.len();
        details.push((mount, detail));
    }
    if bytes * places > MAX_OUTRANKING_BYTES {
        details.clear();
    }
    details
}

fn add_for_shared_objects(parsed: &ParsedObject, claims: &mut Claims) {
    let (object, record) = (parsed.object, &parsed.record);
    if let Some(Support::Shared(shared)) = parsed.provides() {
        let rank = record
            .host_rank
            .map(|rank| rank.to_string())
            .unwrap_or_default();
        claims.extend(with_first_set(shared).map(|shared| (Claim::Holds(shared), rank.clone())));
    }
    for listener in object
        .listener_set()
        .into_iter()
        .flat_map(|spec| &spec.listeners)
    {
        if let Some(host) = listener.hostname.clone() {
            claims.push((
                Claim::Listens(ListenerSet::first_beside(&object.key), host),
                object.key.name().into(),
            ));
        }
    }
    if let Some(secret) = record.asks_for(object) {
        claims.push((
            Claim::Holds(SharedObject::Certificate(secret)),
            String::new(),
        ));
    }
    for support in parsed.needs() {
        match support {
            Support::Shared(shared) => claims
                .extend(with_first_set(shared).map(|shared| (Claim::Needs(shared), String::new()))),
            Support::ReferenceGrant(key) => claims.push((Claim::RefersThrough(key), String::new())),
            Support::Own(_) => {}
        }
    }
    if let Some(secret) = &record.secret {
        for host in parsed.hosts().iter().filter(|host| !host.is_any()) {
            claims.push((
                Claim::Covers(object.key.sibling(secret)),
                host.as_str().into(),
            ));
        }
    }
}

/// The election for the first ListenerSet is for all those beside it.
fn with_first_set(shared: SharedObject) -> impl Iterator<Item = SharedObject> {
    let first = if let SharedObject::ListenerSet(key) = &shared {
        Some(SharedObject::ListenerSet(ListenerSet::first_beside(key)))
    } else {
        None
    };
    first
        .filter(|first| *first != shared)
        .into_iter()
        .chain([shared])
}

/// How an Ingress's path bears on the spelling of other paths on its host, and theirs on it.
fn about_neighbours(parsed: &ParsedObject, proxy: &Profile, location: &Location) -> Vec<Claim> {
    let on_host = |claim: fn(_, _) -> Claim| {
        claim(
            location.entry_point.clone(),
            location.host.as_str().to_owned(),
        )
    };
    let (mount, matching) = (&location.mount, proxy.matching);

    let (mut claims, mut adapts_to) = (Vec::new(), Vec::new());

    if proxy.makes_regexes(&parsed.object.meta.annotations, mount) {
        claims.extend([
            on_host(Claim::Rewrites),
            Claim::RewritesAt(location.clone()),
        ]);
        claims.extend(matches!(mount, Mount::Regex(_)).then(|| on_host(Claim::MatchesByRegex)));
    }
    let rules = parsed
        .object
        .ingress()
        .into_iter()
        .flat_map(|spec| &spec.rules);
    let paths = rules
        .filter(|rule| rule.host == location.host.as_str())
        .flat_map(|rule| &rule.paths);
    let paths: Vec<_> = paths.filter(|path| !path.is_acme_challenge()).collect();
    if let ([path], false) = (&paths[..], mount.is_root()) {
        adapts_to.extend(
            (matching.respell_triggers)(path, mount)
                .into_iter()
                .map(|trigger| match trigger {
                    RespellTrigger::Prefix(path) => {
                        Claim::Serves(location.with_mount(Mount::Prefix(path)))
                    }
                    RespellTrigger::RewrittenPrefix(path) => {
                        Claim::RewritesAt(location.with_mount(Mount::Prefix(path)))
                    }
                    RespellTrigger::AnyRewrite => on_host(Claim::Rewrites),
                    RespellTrigger::AnyRegex => on_host(Claim::MatchesByRegex),
                }),
        );
    }
    if let (Mount::Prefix(bare), true) =
        (mount, matching.exact_ties_with_prefix && !mount.is_root())
    {
        let twin = location.with_mount(Mount::Exact(bare.clone()));
        match paths.iter().find(|path| path.text() == bare) {
            // An Exact path comes before a true Prefix, except where Ingresses share a host, and their paths are compared as text.
            Some(path)
                if path.path_type == Some(PathType::Prefix) && matching.host_sharing.is_none() => {}
            Some(_) => claims.push(Claim::HasBarePath(twin)),
            None => adapts_to.extend(
                paths
                    .iter()
                    .all(|path| !path.is_untyped())
                    .then_some(Claim::Leaves(twin)),
            ),
        }
    }
    claims.extend(
        adapts_to
            .into_iter()
            .map(|claim| Claim::AdaptsTo(claim.into())),
    );
    claims
}
