//! Who holds an object that several FunctionIngresses share: a certificate, the Ingress that has a host, or a
//! ListenerSet.
//!
//! The election goes by the objects that exist, so every member reaches the same answer, before and after a restart.

use std::cmp::Reverse;

use crate::api::Key;
use crate::cluster::{Claim, View};
use crate::model::SharedObject;

/// The lowest rank, which everyone has in an election that does not go by rank.
pub const NO_RANK: u8 = 0;

/// Another FunctionIngress that holds the object.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub key: &'a Key,
    /// The holder is still writing the object.
    pub is_pending: bool,
}

/// A FunctionIngress that could hold the object.
struct Contender<'a> {
    key: &'a Key,
    rank: u8,
    needs_object: bool,
    holds_object: bool,
    /// The contender is still writing the object.
    is_pending: bool,
}

/// What decides an election, with the weightiest first. The greater wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ElectionScore<Seniority> {
    rank: u8,
    needs_object: bool,
    /// This counts so that the object does not change hands for nothing.
    holds_object: bool,
    is_preferred: bool,
    /// The older wins.
    seniority: Reverse<Seniority>,
}

impl Contender<'_> {
    fn score(&self, preferred: Option<&Key>, view: &View) -> ElectionScore<impl Ord + use<>> {
        ElectionScore {
            rank: self.rank,
            needs_object: self.needs_object,
            holds_object: self.holds_object,
            is_preferred: preferred == Some(self.key),
            seniority: Reverse(view.seniority(self.key)),
        }
    }
}

/// The other FunctionIngress that wins the object against this one, if any does. [`ElectionScore`] says who wins.
///
/// `preferred` names the one to favour among equals. It is asked only where this one and another both hold the object.
pub fn lost_to<'a>(
    shared: &SharedObject,
    own_rank: u8,
    preferred: impl Fn() -> Option<Key>,
    view: &View<'a>,
) -> Option<Holder<'a>> {
    let election = Election {
        holds: Claim::Holds(shared.clone()),
        needs: Claim::Needs(shared.clone()),
        own_rank,
        view,
    };
    match view.untracked(|| election.winning_rival(&preferred)) {
        Some(winner) => {
            // A loser stays one until its winner changes, so its pass depends on the winner's claims alone. Waking it
            // for every other loser would be quadratic.
            view.is_made_by(&election.holds, winner.key);
            view.is_made_by(&election.needs, winner.key);
            Some(winner)
        }
        // Anyone could unseat a winner, so the count is made again, this time with its lookups recorded.
        None => election.winning_rival(&preferred),
    }
}

/// The election for one shared object.
struct Election<'a, 'v> {
    /// The claim of those who hold the object.
    holds: Claim,
    /// The claim of those who need it.
    needs: Claim,
    own_rank: u8,
    view: &'v View<'a>,
}

impl<'a> Election<'a, '_> {
    /// The best of the other holders, if it beats this FunctionIngress.
    fn winning_rival(&self, find_preferred: &impl Fn() -> Option<Key>) -> Option<Holder<'a>> {
        let view = self.view;
        let rivals = self.rivals();
        if rivals.is_empty() {
            return None;
        }
        let own = Contender {
            key: view.key,
            rank: self.own_rank,
            needs_object: view.is_made_by(&self.needs, view.key),
            holds_object: view.holders(&self.holds).any(|(_, key)| key == view.key),
            is_pending: false,
        };
        let preferred = if own.holds_object {
            find_preferred()
        } else {
            None
        };
        let preferred = preferred.as_ref();

        let best = rivals
            .iter()
            .max_by_key(|rival| rival.score(preferred, view))?;
        if best.score(preferred, view) <= own.score(preferred, view) {
            return None;
        }
        Some(Holder {
            key: best.key,
            is_pending: best.is_pending,
        })
    }

    /// The others that hold the object, and then those that are writing it. A holder that no longer needs the object
    /// loses its rank.
    fn rivals(&self) -> Vec<Contender<'a>> {
        let mut rivals = Vec::new();
        for (rank, key) in self.view.other_holders(&self.holds) {
            let needs_object = self.view.is_made_by(&self.needs, key);
            let rank = if needs_object {
                parse_rank(rank)
            } else {
                NO_RANK
            };
            rivals.push(Contender {
                key,
                rank,
                needs_object,
                holds_object: true,
                is_pending: false,
            });
        }
        for (rank, key) in self.view.reserving(&self.holds) {
            // Nobody is woken when a pass ends, so an object must count as written from the moment that it exists.
            let exists = rivals
                .iter()
                .any(|rival| rival.key == key && !rival.is_pending);
            rivals.push(Contender {
                key,
                rank: parse_rank(rank),
                needs_object: true,
                holds_object: true,
                is_pending: !exists,
            });
        }
        rivals
    }
}

/// A holder's rank is the detail of its claim, which is empty where it has none.
fn parse_rank(detail: &str) -> u8 {
    detail.parse().unwrap_or(NO_RANK)
}
