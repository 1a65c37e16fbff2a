//! What one FunctionIngress's objects mean for the others. Claims are read off objects that exist, not off specs, so
//! a route that is still served after a bad edit still holds its path.

use std::collections::BTreeSet;

use crate::api::{IngressBackend, Key, Kind, PathType};
use crate::model::{
    ListenerSet, Location, Meaning, Mount, Profile, Purpose, Shared, Support, Threat,
};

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
    Holds(Shared),
    Needs(Shared),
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
    /// Has this class and host to itself, on a proxy that gives each host to one Ingress.
    HasHost(String, String),
    /// Has a Prefix whose bare path ties with this Exact location.
    HasBarePath(Location),
    /// Has a route on this class straight to this Service, where a canary takes requests from every such route.
    LeadsTo(String, Key),
    /// Is a canary at this location by its own annotations, and not through a variant.
    IsCanaryAt(Location),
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
                | Self::LeadsTo(..)
                | Self::IsCanaryAt(_)
                | Self::Covers(_)
                | Self::Listens(..)
                | Self::OnOwnListener(..)
                | Self::HasHost(..)
                | Self::HasBarePath(_)
        )
    }
}

pub fn made_by(meaning: &Meaning) -> Vec<(Claim, String)> {
    let Meaning { object, record, .. } = meaning;
    let hosts = meaning.hosts();
    let mut claims = Vec::new();
    if let Some(spec) = object.http_route() {
        let with_conditions = record.mounts.iter().filter(|_| record.has_variants);
        let partial = Vec::from_iter(
            with_conditions.filter(|mount| !mount.takes_every_request_in(&spec.rules)),
        );
        let above = BTreeSet::from_iter(record.mounts.iter().flat_map(Mount::ancestors));
        let as_detail = |(mount, conditions)| {
            (
                mount,
                serde_json::to_string(&conditions).unwrap_or_default(),
            )
        };
        let mut outranking = Vec::from_iter(meaning.outranking().into_iter().map(as_detail));
        let bytes: usize = outranking
            .iter()
            .map(|(mount, detail)| CLAIM_BYTES + mount.path().len() + detail.len())
            .sum();
        if bytes * record.parents.len() * hosts.len() > MAX_OUTRANKING_BYTES {
            outranking.clear();
        }
        let is_on_listener_set = spec
            .parent_refs
            .iter()
            .any(|parent| parent.target("").0 == Kind::ListenerSet);
        // Conflicts go by the Gateway that the spec names, whichever way the route attaches to it.
        for ((gateway, listener), host) in record
            .parents
            .iter()
            .flat_map(|to| hosts.iter().map(move |on| (to, on)))
        {
            let serves = |mount| {
                (
                    Claim::Serves(Location::on_gateway(gateway, "", host, mount)),
                    listener.clone(),
                )
            };
            claims.extend(record.mounts.iter().map(serves));
            if record.secret.is_some() && !is_on_listener_set {
                claims.push((
                    Claim::OnOwnListener(gateway.clone(), (*host).into()),
                    String::new(),
                ));
            }
            let serves_some = |mount: &&Mount| {
                Claim::ServesSomeMethods(Location::on_gateway(gateway, "", host, mount))
            };
            claims.extend(
                partial
                    .iter()
                    .map(|mount| (serves_some(mount), String::new())),
            );
            let outranks =
                |mount: &Mount| Claim::Outranks(Location::on_gateway(gateway, "", host, mount));
            claims.extend(
                outranking
                    .iter()
                    .map(|(mount, conditions)| (outranks(mount), conditions.clone())),
            );
            let adapts =
                |&path: &&str| Claim::AdaptsTo(outranks(&Mount::Prefix(path.into())).into());
            claims.extend(above.iter().map(|path| (adapts(path), String::new())));
        }
    } else if !meaning
        .proxy
        .is_some_and(|proxy| proxy.is_on(Purpose::Canary, &object.meta.annotations))
    {
        claims.extend(
            meaning
                .locations()
                .into_iter()
                .map(|location| (Claim::Serves(location), String::new())),
        );
    } else if record.canary_of.is_none() {
        claims.extend(
            meaning
                .locations()
                .into_iter()
                .map(|location| (Claim::IsCanaryAt(location), String::new())),
        );
    }
    if let Some(proxy) = meaning.proxy {
        let annotations = &object.meta.annotations;
        let is_straight = proxy.has_key_for(Purpose::Canary)
            && proxy.find(Purpose::Rewrite, annotations).is_none()
            && !proxy.is_on(Purpose::Canary, annotations)
            && meaning.forwards();
        let rule = object
            .ingress()
            .filter(|_| is_straight)
            .and_then(|spec| spec.rules.first());
        for path in rule
            .into_iter()
            .flat_map(|rule| &rule.paths)
            .filter(|path| !path.is_acme_challenge())
        {
            if let IngressBackend::Service(backend) = &path.backend {
                claims.push((
                    Claim::LeadsTo(meaning.class().into(), object.key.sibling(&backend.service)),
                    String::new(),
                ));
            }
        }
        let all = meaning
            .locations()
            .into_iter()
            .flat_map(|location| about_neighbours(meaning, proxy, &location));
        claims.extend(all.map(|claim| (claim, String::new())));
    }

    if let Some(Support::Shared(shared)) = meaning.provides() {
        let rank = record
            .master
            .map(|rank| rank.to_string())
            .unwrap_or_default();
        claims.extend(with_first_set(shared).map(|shared| (Claim::Holds(shared), rank.clone())));
    }
    for host in object
        .listener_set()
        .into_iter()
        .flat_map(|spec| &spec.listeners)
        .filter_map(|it| it.hostname.clone())
    {
        claims.push((
            Claim::Listens(ListenerSet::first_beside(&object.key), host),
            object.key.name().into(),
        ));
    }
    claims.extend(
        record
            .asks_for(object)
            .map(|secret| (Claim::Holds(Shared::Certificate(secret)), String::new())),
    );
    for support in meaning.needs() {
        match support {
            Support::Shared(shared) => {
                claims.extend(with_first_set(shared).map(|it| (Claim::Needs(it), String::new())))
            }
            Support::ReferenceGrant(key) => claims.push((Claim::RefersThrough(key), String::new())),
            Support::Middleware(_) | Support::Attached(_) | Support::Service(_) => {}
        }
    }
    if let Some(secret) = record.secret.as_ref().map(|name| object.key.sibling(name)) {
        let named = hosts.iter().filter(|host| !host.is_empty());
        claims.extend(named.map(|&host| (Claim::Covers(secret.clone()), host.into())));
    }
    claims
}

/// The election for the first ListenerSet is for all those beside it.
fn with_first_set(shared: Shared) -> impl Iterator<Item = Shared> {
    let first = if let Shared::ListenerSet(key) = &shared {
        Some(Shared::ListenerSet(ListenerSet::first_beside(key)))
    } else {
        None
    };
    first
        .filter(|first| *first != shared)
        .into_iter()
        .chain([shared])
}

/// How an Ingress's path bears on the spelling of other paths on its host, and theirs on it.
fn about_neighbours(meaning: &Meaning, proxy: &Profile, location: &Location) -> Vec<Claim> {
    let on_host =
        |claim: fn(_, _) -> Claim| claim(location.entry_point.clone(), location.host.clone());
    let (mount, matching) = (&location.mount, proxy.matching);

    let (mut claims, mut adapts_to) = (Vec::new(), Vec::new());
    if matching.minion.is_some() && !meaning.is_minion() {
        claims.push(on_host(Claim::HasHost));
    }
    if proxy.makes_regexes(&meaning.object.meta.annotations, mount) {
        claims.extend([
            on_host(Claim::Rewrites),
            Claim::RewritesAt(location.clone()),
        ]);
        claims.extend(matches!(mount, Mount::Regex(_)).then(|| on_host(Claim::MatchesByRegex)));
    }
    let rules = meaning
        .object
        .ingress()
        .into_iter()
        .flat_map(|spec| &spec.rules);
    let paths = rules
        .filter(|rule| rule.host == location.host)
        .flat_map(|rule| &rule.paths);
    let paths: Vec<_> = paths.filter(|path| !path.is_acme_challenge()).collect();
    if let ([path], false) = (&paths[..], mount.is_root()) {
        adapts_to.extend(
            (matching.threats)(path, mount)
                .into_iter()
                .map(|threat| match threat {
                    Threat::Prefix(path) => Claim::Serves(location.with_mount(Mount::Prefix(path))),
                    Threat::RewrittenPrefix(path) => {
                        Claim::RewritesAt(location.with_mount(Mount::Prefix(path)))
                    }
                    Threat::AnyRewrite => on_host(Claim::Rewrites),
                    Threat::AnyRegex => on_host(Claim::MatchesByRegex),
                }),
        );
    }
    if let (Mount::Prefix(bare), true) =
        (mount, matching.exact_ties_with_prefix && !mount.is_root())
    {
        let twin = location.with_mount(Mount::Exact(bare.clone()));
        match paths.iter().find(|path| path.text() == bare) {
            // An Exact path comes before a true Prefix, except among minions, whose paths are compared as text.
            Some(path) if path.path_type == Some(PathType::Prefix) && matching.minion.is_none() => {
            }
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
