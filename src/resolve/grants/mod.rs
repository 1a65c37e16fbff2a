//! What a team may publish. `verdict.rs` decides that, one permission at a time.
//!
//! A spec is checked before anything is written, and is refused whole. The objects that exist are checked too, so that
//! taking a grant away withdraws a route whatever its spec says by then, and a bad edit withdraws nothing.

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

/// Refuses a spec that goes beyond its namespace's grants.
///
/// While it cannot be told what is granted, a FunctionIngress may keep what it has, and gets nothing more.
pub fn check(spec: &ValidSpec, view: &View, report: &mut Report) -> Result<(), Problem> {
    let Some(team) = &spec.team else {
        return Ok(());
    };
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

/// Each permission that a team's spec needs, after the field that needs it.
fn permissions_needed<'a>(
    spec: &'a ValidSpec,
    team: &Team,
    view: &View,
) -> Vec<(String, Permission<'a>)> {
    let uses = team.uses(spec, view.profiles());
    let mut needed = Vec::new();
    for (route, route_uses) in uses.routes {
        for host in spec.hosts_of(route) {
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
    if let Some(field) = uses.whole_hosts {
        for host in spec.hosts() {
            needed.push((field.into(), Permission::WholeHost(host.as_str())));
        }
    }
    needed
}

/// The permissions that the FunctionIngress's objects were written with.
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

/// Whether all of a team's hosts are its own, and not only some paths on them.
pub fn has_whole_hosts(spec: &ValidSpec, view: &View) -> bool {
    spec.all_hosts()
        .all(|host| has_whole_host(host.as_str(), view))
}

/// Where the grants leave doubt, a team keeps the say over TLS that it already has.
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
