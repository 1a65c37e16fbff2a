//! What a team may publish. `verdict.rs` decides that, one thing at a time.
//!
//! A spec is held against it before anything is written, and is refused whole. The objects that exist are held against it
//! too, so that taking a grant away withdraws a route whatever its spec says by then, and a bad edit withdraws nothing.

mod domains;
mod revoked;
mod uses;
mod verdict;

use std::cell::LazyCell;

use crate::api::Kind;
use crate::cluster::View;
use crate::model::{Denial, Mount, Problem, Report, Use, ValidSpec, Warning};
use crate::served::ParsedObject;

pub use revoked::revoked;
pub use verdict::{Verdict, of_functions};

const MAX_WARNINGS: usize = 5;

/// Something that a spec asks for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Asked<'a> {
    Mount(&'a str, Mount),
    WholeHost(&'a str),
    Use(Use),
}

/// Refuses a spec that goes beyond its namespace's grants.
pub fn check(spec: &ValidSpec, view: &View, report: &mut Report) -> Result<(), Problem> {
    let Some(team) = &spec.team else {
        return Ok(());
    };
    let uses = team.uses(spec, view.profiles());
    let mut all = Vec::new();
    for (route, used) in uses.routes {
        for host in spec.hosts_of(route) {
            all.push(match route.redirects {
                true => (route.field(), Asked::WholeHost(host.as_str())),
                false => (
                    route.field(),
                    Asked::Mount(host.as_str(), route.mount.clone()),
                ),
            });
        }
        all.extend(
            used.into_iter()
                .map(|(field, used)| (format!("{}.{field}", route.field()), Asked::Use(used))),
        );
    }
    all.extend(
        uses.everywhere
            .into_iter()
            .map(|(field, used)| (field.into(), Asked::Use(used))),
    );
    for field in uses.whole_hosts.into_iter() {
        all.extend(
            spec.hosts()
                .map(|host| (field.into(), Asked::WholeHost(host.as_str()))),
        );
    }

    // While it cannot be told what is granted, a FunctionIngress may keep what it has, and gets nothing more.
    let has = LazyCell::new(|| {
        let own = view
            .own
            .iter()
            .map(|object| ParsedObject::of(object, view.profiles()));
        std::collections::BTreeSet::from_iter(own.flat_map(|parsed| revoked::asked_by(&parsed)))
    });
    let mut first_doubt = None;
    for (field, asked) in all {
        match verdict::of(&asked, view) {
            Verdict::Granted if report.warnings.len() >= MAX_WARNINGS => {}
            Verdict::Granted => report.warnings.extend(domains::warning(&asked, view)),
            Verdict::Refused(denial) => return Err(Problem::denied(field, denial)),
            Verdict::Unsure(denial) if !has.contains(&asked) => {
                let denial = Box::new(denial);
                first_doubt.get_or_insert(Problem::GrantInDoubt { field, denial });
            }
            // An outage is logged once, and would be a Warning on every team's routes.
            Verdict::Unsure(_) if view.cannot_read(Kind::DomainGrant, "").is_some() => {}
            Verdict::Unsure(Denial::NoService { .. }) => {}
            Verdict::Unsure(denial) => report.warn(Warning::StaysInDoubt { field, denial }),
        }
    }
    first_doubt.map_or(Ok(()), Err)
}

/// Whether all of a team's hosts are its own, and not only some paths on them.
pub fn has_whole_hosts(spec: &ValidSpec, view: &View) -> bool {
    spec.all_hosts().all(
        |host| match verdict::of(&Asked::WholeHost(host.as_str()), view) {
            Verdict::Granted => true,
            Verdict::Refused(_) => false,
            Verdict::Unsure(_) => view
                .own
                .iter()
                .any(|object| ParsedObject::of(object, view.profiles()).record.tls),
        },
    )
}
