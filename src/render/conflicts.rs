//! Who gets a host and path that two FunctionIngresses want.

use super::Rendered;
use crate::model::{Route, Site};
use crate::object::Key;
use crate::outcome::Reason;
use crate::world::{Claim, Seat, View};

/// A class, or a Gateway's `namespace/name`, and the one listener that is meant, if any.
pub type Entrance = (String, String);

/// The routes that may be written. Whoever serves a seat keeps it; where two already do, both stay, and the
/// younger is told.
pub fn winners<'a>(
    site: &'a Site,
    entrances: &[Entrance],
    dialect: &str,
    view: &View,
    out: &mut Rendered,
) -> Vec<&'a Route> {
    let seats = |route: &Route| -> Vec<_> {
        let places = entrances.iter().flat_map(|entrance| site.hosts().map(move |host| (entrance, host)));
        places
            .map(|((entrance, section), host)| {
                (Seat::new(entrance.clone(), host.as_str(), &route.mount, dialect), section)
            })
            .collect()
    };
    let wanted: Vec<_> = site.routes.iter().flat_map(seats).map(|(seat, _)| seat).collect();
    let mut wins = |route: &Route| {
        for (seat, section) in seats(route) {
            let claim = Claim::Serves(seat.clone());
            let overlaps = |other: &str| other == section || other.is_empty() || section.is_empty();
            let serving = view.holders(&claim).any(|(other, holder)| holder == view.key && overlaps(other));
            let mut rivals = view.others(&claim).filter(|&(other, _)| overlaps(other)).map(|(_, rival)| rival);
            let mut trading = Vec::new();
            let rival = if serving {
                rivals.find(|rival| !view.is_older_than(rival))
            } else {
                rivals.find(|rival| !is_swapping(rival, &seat, &wanted, view, &mut trading)).or(view.promised(&seat))
            };
            let Some(rival) = rival else {
                out.traded_with.append(&mut trading);
                continue;
            };
            let host = if seat.host.is_empty() { "*" } else { &seat.host };
            let problem = Reason::RouteConflict.because(format!(
                "{}: FunctionIngress {rival} {} {host}{} on {}; change the host or path of one of them",
                route.field(),
                if serving { "also serves" } else { "holds" },
                seat.mount,
                seat.entrance,
            ));
            if !serving {
                out.withhold(problem);
                return false;
            }
            out.problems.push(problem);
        }
        true
    };
    let winners = site.routes.iter().filter(|route| wins(route)).collect();
    out.seats.extend(wanted);
    winners
}

/// Whether `rival` is leaving `seat`, and is only waiting, perhaps through others, for a seat that we are
/// leaving. Without this, two FunctionIngresses that trade paths would wait for each other for ever.
fn is_swapping(rival: &Key, seat: &Seat, wanted: &[Seat], view: &View, seen: &mut Vec<Key>) -> bool {
    if rival == view.key {
        return !wanted.contains(seat);
    }
    let Some(theirs) = view.wanted_by(rival).filter(|theirs| !theirs.contains(seat) && !seen.contains(rival)) else {
        return false;
    };
    seen.push(rival.clone());
    let mut blockers = theirs
        .iter()
        .flat_map(|next| view.holders(&Claim::Serves(next.clone())).map(move |(_, holder)| (holder, next)))
        .filter(|(holder, _)| *holder != rival)
        .peekable();
    blockers.peek().is_some() && blockers.all(|(holder, next)| is_swapping(holder, next, wanted, view, seen))
}
