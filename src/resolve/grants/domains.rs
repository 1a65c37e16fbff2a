//! Whose a host and path are. Of all the grants' entries that cover them, the one with the most specific host decides,
//! and then the one with the longest path. Where several grants have that very entry, all of their namespaces share it.

use super::Asked;
use super::verdict::{Verdict, own_grants, refuse_unless_mistaken};
use crate::cluster::{Heading, View};
use crate::model::{Denial, Domain, Grant, Mount, ReservedEntry, Warning};
use crate::values::Host;

type Entry<'a> = (&'a Grant, &'a Domain);

pub fn of_mount(host: &str, mount: &Mount, view: &View) -> Verdict {
    let (team, wanted) = (view.key.namespace(), place(host, mount));
    decide(host, mount, view, |kept| Denial::Mount {
        team: team.into(),
        wanted: wanted.clone(),
        kept,
    })
}

pub fn of_host(host: &str, view: &View) -> Verdict {
    let team = view.key.namespace();
    let root = Mount::Prefix(String::new());
    decide(host, &root, view, |kept| Denial::WholeHost {
        team: team.into(),
        host: host.into(),
        kept,
    })
}

fn place(host: &str, mount: &Mount) -> String {
    format!("{host}{}", mount.path().trim_end_matches('/'))
}

fn kept((grant, domain): Entry) -> ReservedEntry {
    ReservedEntry {
        grant: grant.name.clone(),
        domain: domain.to_string(),
    }
}

/// `denial` is given the entry that keeps the place for others, if one does.
fn decide(
    host: &str,
    mount: &Mount,
    view: &View,
    denial: impl Fn(Option<ReservedEntry>) -> Denial,
) -> Verdict {
    let entries = deciding(host, mount, view);
    let Some(&first) = entries.first() else {
        return refuse_unless_mistaken(own_grants(view), denial(None));
    };
    let is_granted = entries
        .iter()
        .any(|(grant, _)| grant.namespaces.contains(view.key.namespace()));
    let in_the_way = if is_granted {
        within_wildcard(host, mount, view)
    } else {
        Some(first)
    };
    let Some(entry @ (grant, domain)) = in_the_way else {
        return Verdict::Granted;
    };
    let theirs = grant.may_lack_a_namespace().then_some(grant);
    if !Host::stored(&domain.host).covers(&Host::stored(host)) {
        let denial = Denial::WildcardOverOthers {
            host: host.into(),
            kept: kept(entry),
        };
        return refuse_unless_mistaken(theirs.into_iter(), denial);
    }
    let denial = denial(Some(kept(entry)));
    // A mistyped entry falls to a wider one. But whoever names this very place for another team means it.
    let is_explicit =
        domain.host == host && domain.mount().path().eq_ignore_ascii_case(mount.path());
    if is_explicit && theirs.is_none() {
        return Verdict::Refused(denial);
    }
    refuse_unless_mistaken(theirs.into_iter().chain(own_grants(view)), denial)
}

/// Some proxies ignore case in paths. So another team's entry counts however it is spelt, and the team's own only as it is.
fn deciding<'a>(host: &str, mount: &Mount, view: &View<'a>) -> Vec<Entry<'a>> {
    let own = view.key.namespace();
    let whole = mount.path().trim_end_matches('/');
    for host in Domain::hosts_over(host) {
        for path in [whole]
            .into_iter()
            .chain(whole.rmatch_indices('/').map(|(at, _)| &whole[..at]))
        {
            let mut entries = Vec::new();
            for grant in view.grants(&Heading::Granted(host.clone(), path.to_ascii_lowercase())) {
                let counts = |domain: &&Domain| match grant.namespaces.contains(own) {
                    true => domain.path == path,
                    false => domain.path.eq_ignore_ascii_case(path),
                };
                entries.extend(grant.on(&host).filter(counts).map(|domain| (grant, domain)));
            }
            if !entries.is_empty() {
                return entries;
            }
        }
    }
    Vec::new()
}

/// Another team's entry for a host that a wildcard's route would get requests for. On some proxies it would even take
/// them from that team's own routes.
fn within_wildcard<'a>(host: &str, mount: &Mount, view: &View<'a>) -> Option<Entry<'a>> {
    let is_within = |domain: &&Domain| {
        domain.host != host && Host::stored(host).covers(&Host::stored(&domain.host))
    };
    let grants = Host::stored(host)
        .is_wildcard()
        .then(|| view.grants(&Heading::GrantedWithin(host.into())));
    let mut others = grants
        .into_iter()
        .flatten()
        .filter(|grant| !grant.namespaces.contains(view.key.namespace()));
    others.find_map(|grant| {
        let mut within = grant.domains.iter().filter(is_within);
        let domain = within.find(|domain| {
            shared_part(domain, mount).is_some_and(|part| !is_own(&domain.host, &part, view))
        })?;
        Some((grant, domain))
    })
}

/// The mount of the requests that are under both.
fn shared_part(domain: &Domain, mount: &Mount) -> Option<Mount> {
    let [theirs, ours] = [&domain.mount(), mount].map(Mount::in_lower_case);
    if theirs.covers(&ours) {
        Some(mount.clone())
    } else {
        ours.covers(&theirs).then(|| domain.mount())
    }
}

fn is_own(host: &str, mount: &Mount, view: &View) -> bool {
    deciding(host, mount, view)
        .iter()
        .any(|(grant, _)| grant.namespaces.contains(view.key.namespace()))
}

/// Another team's entry for a path under a mount.
fn below<'a>(host: &str, mount: &Mount, view: &View<'a>) -> Option<Entry<'a>> {
    let Mount::Prefix(path) = mount else {
        return None;
    };
    let grants = view.grants(&Heading::GrantedBelow(
        host.into(),
        path.to_ascii_lowercase(),
    ));
    let mut entries = grants.flat_map(|grant| grant.on(host).map(move |domain| (grant, domain)));
    entries.find(|(_, domain)| {
        shared_part(domain, mount).is_some_and(|part| !is_own(host, &part, view))
    })
}

pub fn of_all_under(host: &str, mount: &Mount, view: &View) -> Verdict {
    match below(host, mount, view) {
        Some(entry) => Verdict::Refused(Denial::MatchAboveOthers { kept: kept(entry) }),
        None => Verdict::Granted,
    }
}

/// No proxy can leave a hole in a mount. So it gets the requests under another team's path that that team does not serve.
pub fn warning(asked: &Asked, view: &View) -> Option<Warning> {
    let Asked::Mount(host, mount) = asked else {
        return None;
    };
    let (grant, domain) = below(host, mount, view)?;
    Some(Warning::MountAboveOthers {
        grant: grant.name.to_string(),
        domain: domain.to_string(),
        host: host.to_string(),
        mount: mount.clone(),
    })
}
