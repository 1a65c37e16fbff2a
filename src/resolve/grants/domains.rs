//! Whose a host and path are. Of all the grants' entries that cover them, the one with the most specific host decides,
//! and then the one with the longest path. Where several grants have that very entry, all of their namespaces share it.
//!
//! An *entry* is one item of a grant's `domains`, such as `api.example.com/payments`. The *team* is the namespace of
//! the FunctionIngress that is being planned, and a *mount* is the path that one of its routes claims.

use super::permission::{GrantVerdict, Permission, own_grants, refuse_unless_mistaken};
use crate::cluster::{IndexKey, View};
use crate::model::{Denial, Domain, Grant, Mount, ReservedEntry, Warning};
use crate::values::Host;

/// One item of a grant's `domains`.
#[derive(Clone, Copy)]
struct GrantEntry<'a> {
    grant: &'a Grant,
    domain: &'a Domain,
}

impl GrantEntry<'_> {
    /// The entry as a denial names it.
    fn reserved(self) -> ReservedEntry {
        ReservedEntry {
            grant: self.grant.name.clone(),
            domain: self.domain.to_string(),
        }
    }
}

/// The part of a host that a team asks for.
struct HostPart<'a> {
    host: &'a str,
    mount: &'a Mount,
    /// The team asks for a say over the host, and not only for its root. That changes only the words of a denial.
    is_whole_host: bool,
}

impl HostPart<'_> {
    /// The reason to give the user for refusing this part, such as `api.example.com/payments`. `kept` is the entry that
    /// keeps it for other teams, or `None` if no grant covers it at all.
    fn denial(&self, kept: Option<ReservedEntry>, view: &View) -> Denial {
        let team = view.key.namespace().into();
        if self.is_whole_host {
            return Denial::WholeHost {
                team,
                host: self.host.into(),
                kept,
            };
        }
        let wanted = format!("{}{}", self.host, self.mount.path().trim_end_matches('/'));
        Denial::Mount { team, wanted, kept }
    }
}

/// Whether the team may serve a mount on a host.
pub fn judge_mount(host: &str, mount: &Mount, view: &View) -> GrantVerdict {
    judge_part(
        &HostPart {
            host,
            mount,
            is_whole_host: false,
        },
        view,
    )
}

/// Whether the team may have a say over a whole host, such as which certificate it has. That goes to whoever has the
/// host's root, even if others have paths below it.
pub fn judge_whole_host(host: &str, view: &View) -> GrantVerdict {
    let root = Mount::Prefix(String::new());
    judge_part(
        &HostPart {
            host,
            mount: &root,
            is_whole_host: true,
        },
        view,
    )
}

/// Whether no other team has a path below a mount. A route that matches on methods or headers needs that, since on some
/// Gateways such a match at `/` takes requests from `/payments`. Whether the mount itself is granted is asked
/// separately.
pub fn judge_all_under(host: &str, mount: &Mount, view: &View) -> GrantVerdict {
    match others_entry_below(host, mount, view) {
        Some(entry) => GrantVerdict::Refused(Denial::MatchAboveOthers {
            kept: entry.reserved(),
        }),
        None => GrantVerdict::Granted,
    }
}

/// Warns of a mount above another team's path. No proxy can leave a hole in a mount, so it gets the requests under that
/// path that the other team does not serve.
pub fn warn_of_others_below(permission: &Permission, view: &View) -> Option<Warning> {
    let Permission::Mount(host, mount) = permission else {
        return None;
    };
    let entry = others_entry_below(host, mount, view)?;
    Some(Warning::MountAboveOthers {
        grant: entry.grant.name.to_string(),
        domain: entry.domain.to_string(),
        host: host.to_string(),
        mount: mount.clone(),
    })
}

/// Grants a part of a host if one of the entries that decide it names the team. A wildcard host is also refused if
/// another team has a host within it, since the route would get that host's requests.
fn judge_part(part: &HostPart, view: &View) -> GrantVerdict {
    let entries = deciding_entries(part.host, part.mount, view);
    // No entry covers the part, unless one of the team's own was meant to and is mistyped.
    let Some(&first) = entries.first() else {
        return refuse_unless_mistaken(own_grants(view), part.denial(None, view));
    };
    if !entries.iter().any(|entry| names_team(entry.grant, view)) {
        return refuse_for_entry(part, first, view);
    }
    match others_entry_within_wildcard(part.host, part.mount, view) {
        Some(entry) => refuse_for_entry(part, entry, view),
        None => GrantVerdict::Granted,
    }
}

/// Refuses a part of a host because another team's entry is in the way. The verdict is only `Unsure` where a mistake in
/// a grant could be the cause, so that a typo takes no live route down.
fn refuse_for_entry(part: &HostPart, entry: GrantEntry, view: &View) -> GrantVerdict {
    let GrantEntry { grant, domain } = entry;
    // The other team's grant may have been meant to name this team too.
    let doubtful_grant = if grant.may_lack_a_namespace() {
        Some(grant)
    } else {
        None
    };

    // An entry that is in the way either covers the host, or lies within it, as `pay.example.com` does within a route's
    // `*.example.com`. No entry of the team's own could mend the latter, so its mistakes leave no doubt.
    let is_within_wildcard = !Host::stored(&domain.host).covers(&Host::stored(part.host));
    if is_within_wildcard {
        let denial = Denial::WildcardOverOthers {
            host: part.host.into(),
            kept: entry.reserved(),
        };
        return refuse_unless_mistaken(doubtful_grant, denial);
    }

    // Where one of the team's own entries is mistyped, a wider entry decides by accident. But whoever names this very
    // place for another team means it.
    let denial = part.denial(Some(entry.reserved()), view);
    let names_very_place = domain.host == part.host
        && domain
            .mount()
            .path()
            .eq_ignore_ascii_case(part.mount.path());
    if names_very_place && doubtful_grant.is_none() {
        return GrantVerdict::Refused(denial);
    }
    refuse_unless_mistaken(doubtful_grant.into_iter().chain(own_grants(view)), denial)
}

/// The entries that decide whose a mount is: of those that cover it, all with the closest host and the longest path.
/// For `a.example.com/x/y`, it tries `/x/y`, `/x` and the root on that host, and then the same on `*.example.com` and
/// each wider wildcard. It is empty if no grant covers the mount.
fn deciding_entries<'a>(host: &str, mount: &Mount, view: &View<'a>) -> Vec<GrantEntry<'a>> {
    for covering_host in Domain::hosts_over(host) {
        let mut path = mount.path().trim_end_matches('/');
        loop {
            let entries = entries_for(&covering_host, path, view);
            if !entries.is_empty() {
                return entries;
            }
            match path.rsplit_once('/') {
                Some((parent, _)) => path = parent,
                None => break,
            }
        }
    }
    Vec::new()
}

/// The entries for this very host and path, from every team's grants. The root's path is empty.
///
/// ingress-nginx ignores case in paths, and other proxies do not. To be safe on both, another team's `/pay` also keeps
/// `/Pay` from this team, while its own `/pay` does not give it `/Pay`.
fn entries_for<'a>(host: &str, path: &str, view: &View<'a>) -> Vec<GrantEntry<'a>> {
    let mut entries = Vec::new();
    for grant in view.grants(&IndexKey::Granted(host.into(), path.to_ascii_lowercase())) {
        for domain in grant.domains_on(host) {
            let has_path = if names_team(grant, view) {
                domain.path == path
            } else {
                domain.path.eq_ignore_ascii_case(path)
            };
            if has_path {
                entries.push(GrantEntry { grant, domain });
            }
        }
    }
    entries
}

/// Another team's entry for a host that a wildcard's route would get requests for, such as `pay.example.com` for a
/// route on `*.example.com`. On some proxies the route would even take them from that team's own routes. Gives `None`
/// for a host that is no wildcard.
fn others_entry_within_wildcard<'a>(
    host: &str,
    mount: &Mount,
    view: &View<'a>,
) -> Option<GrantEntry<'a>> {
    let wildcard = Host::stored(host);
    if !wildcard.is_wildcard() {
        return None;
    }
    for grant in view.grants(&IndexKey::GrantedWithin(host.into())) {
        // What a grant gives to this team is not kept from it, whoever else shares the grant.
        if names_team(grant, view) {
            continue;
        }
        for domain in &grant.domains {
            let is_within = domain.host != host && wildcard.covers(&Host::stored(&domain.host));
            if is_within && keeps_part_for_others(domain, mount, view) {
                return Some(GrantEntry { grant, domain });
            }
        }
    }
    None
}

/// Another team's entry for a path under a mount, such as `api.example.com/payments` under the Prefix `/`.
fn others_entry_below<'a>(host: &str, mount: &Mount, view: &View<'a>) -> Option<GrantEntry<'a>> {
    // An Exact path has nothing under it, and a team is refused any regex.
    let Mount::Prefix(path) = mount else {
        return None;
    };
    for grant in view.grants(&IndexKey::GrantedBelow(
        host.into(),
        path.to_ascii_lowercase(),
    )) {
        for domain in grant.domains_on(host) {
            if keeps_part_for_others(domain, mount, view) {
                return Some(GrantEntry { grant, domain });
            }
        }
    }
    None
}

/// Whether some requests are under both an entry and a mount, and are not the team's to serve. The entry alone does not
/// settle that, since the team may have the same entry, or a more specific one, in another grant.
fn keeps_part_for_others(domain: &Domain, mount: &Mount, view: &View) -> bool {
    let Some(part) = shared_part(domain, mount) else {
        return false;
    };
    let entries = deciding_entries(&domain.host, &part, view);
    !entries.iter().any(|entry| names_team(entry.grant, view))
}

/// The requests that are under both an entry's path and a mount, whatever their letter case. That is the narrower of
/// the two: `/a` and `/a/b` give `/a/b`, while `/a` and `/b` give `None`.
fn shared_part(domain: &Domain, mount: &Mount) -> Option<Mount> {
    let granted = domain.mount().in_lower_case();
    let asked = mount.in_lower_case();
    if granted.covers(&asked) {
        Some(mount.clone())
    } else if asked.covers(&granted) {
        Some(domain.mount())
    } else {
        None
    }
}

/// Whether a grant is for the namespace of the FunctionIngress that is being planned.
fn names_team(grant: &Grant, view: &View) -> bool {
    grant.namespaces.contains(view.key.namespace())
}
