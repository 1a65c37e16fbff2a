//! What a team may publish. `verdict.rs` decides that, one permission at a time.
//!
//! A spec is checked before anything is written, and is refused whole. The objects that exist are checked too, so that
//! taking a grant away withdraws a route whatever its spec says by then, and a bad edit withdraws nothing.
//!
//! A *team* is a namespace that publishes through an OpenFaaS gateway in another. A DomainGrant gives it hosts, paths,
//! functions and annotations. A permission is *in doubt* when it is neither clearly granted nor clearly refused, as
//! while grants cannot be read or one has a mistake.

mod domains;
mod permission;
mod revoked;
mod uses;
mod verdict;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use self::permission::Permission;
use crate::cluster::View;
use crate::model::{Denial, Problem, Report, Team, ValidSpec, Warning};
use crate::served::ParsedObject;

pub use permission::GrantVerdict;
pub use revoked::revoked;
pub use verdict::may_publish;

/// Once a report has this many warnings, no more mounts are checked for being above another team's path.
const MAX_WARNINGS: usize = 5;

/// Refuses a spec that goes beyond its namespace's grants, and names the first field that does. A spec that is not a
/// team's needs no grant.
///
/// A permission in doubt is allowed only if the FunctionIngress's objects use it already. So an outage takes no route
/// down, and publishes nothing new.
pub fn check(spec: &ValidSpec, view: &View, report: &mut Report) -> Result<(), Problem> {
    let Some(team) = &spec.team else {
        return Ok(());
    };
    // This reads every object, and is needed only where there is doubt.
    let in_use = LazyCell::new(|| permissions_in_use(view));
    let mut first_doubt = None;
    for (field, permission) in permissions_needed(spec, team, view) {
        match verdict::judge(&permission, view) {
            GrantVerdict::Granted => {
                if report.warnings.len() < MAX_WARNINGS
                    && let Some(warning) = domains::warn_of_others_below(&permission, view)
                {
                    report.warnings.push(warning);
                }
            }
            GrantVerdict::Refused(denial) => return Err(Problem::denied(field, denial)),
            GrantVerdict::Unsure(denial) if in_use.contains(&permission) => {
                if is_worth_a_warning(&denial, view) {
                    report.warn(Warning::StaysInDoubt { field, denial });
                }
            }
            GrantVerdict::Unsure(denial) => {
                // The search goes on, since a clear refusal of a later field tells the user more than this doubt.
                let denial = Box::new(denial);
                first_doubt.get_or_insert(Problem::GrantInDoubt { field, denial });
            }
        }
    }
    match first_doubt {
        Some(problem) => Err(problem),
        None => Ok(()),
    }
}

/// Each permission that a team's spec needs, paired with the field that a refusal is to name.
fn permissions_needed<'a>(
    spec: &'a ValidSpec,
    team: &Team,
    view: &View,
) -> Vec<(String, Permission<'a>)> {
    let uses = team.list_uses(spec, view.profiles());
    let mut needed = Vec::new();
    for (route, route_uses) in uses.routes {
        for host in spec.hosts_of(route) {
            // A host in `redirectFrom` is redirected as a whole, so a grant for a path on it is not enough.
            let permission = if route.redirects {
                Permission::WholeHost(host.as_str())
            } else {
                Permission::Mount(host.as_str(), route.mount.clone())
            };
            needed.push((route.field(), permission));
        }
        for (field, used) in route_uses {
            needed.push((format!("{}.{field}", route.field()), Permission::Use(used)));
        }
    }
    for (field, used) in uses.everywhere {
        needed.push((field.into(), Permission::Use(used)));
    }
    if let Some(field) = uses.field_for_whole_hosts {
        for host in spec.hosts() {
            needed.push((field.into(), Permission::WholeHost(host.as_str())));
        }
    }
    needed
}

/// The permissions that the FunctionIngress's objects were written with. These are what it may keep while in doubt.
fn permissions_in_use<'a>(view: &'a View) -> BTreeSet<Permission<'a>> {
    let mut in_use = BTreeSet::new();
    for object in &view.own {
        in_use.extend(revoked::permissions_of(&ParsedObject::of(
            object,
            view.profiles(),
        )));
    }
    in_use
}

/// Whether to tell the user that a route keeps a permission that is in doubt. An outage is logged once, and would
/// otherwise be a Warning on every team's routes. A missing Service is reported as a problem of its own.
fn is_worth_a_warning(denial: &Denial, view: &View) -> bool {
    verdict::why_grants_are_unknown(view).is_none() && !matches!(denial, Denial::NoService { .. })
}

/// Whether all of a team's hosts are its own, and not only some paths on them. Only then may its Ingresses say which
/// certificate the hosts have, since that affects every other team on them.
pub fn has_whole_hosts(spec: &ValidSpec, view: &View) -> bool {
    spec.all_hosts()
        .all(|host| has_whole_host(host.as_str(), view))
}

/// Whether the team may say which certificate this host has. Where the grants leave doubt, it keeps the say that it
/// already has, which is so if the operator has written `spec.tls` on any of its objects.
fn has_whole_host(host: &str, view: &View) -> bool {
    match verdict::judge(&Permission::WholeHost(host), view) {
        GrantVerdict::Granted => true,
        GrantVerdict::Refused(_) => false,
        GrantVerdict::Unsure(_) => view
            .own
            .iter()
            .any(|object| ParsedObject::of(object, view.profiles()).record.tls),
    }
}
