//! Who holds an object that several FunctionIngresses share: a certificate, the Ingress that has a host, or a
//! ListenerSet.
//!
//! The election goes by the objects that exist, so every member reaches the same answer, before and after a restart.
//!
//! To *hold* the object is to own and write it, and to *need* it is to have a route that depends on it. A *claim* is
//! such a fact about one FunctionIngress. Only the election for F5 NGINX's master Ingress, which has a host, goes by
//! *rank*.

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
    /// The contender's standing, to compare with others'. `preferred` is the one to favour where only age is left to
    /// decide.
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

/// The other FunctionIngress that wins the object against this one. `None` means that this one is to write it.
/// [`ElectionScore`] says who wins.
///
/// `preferred` names the one to favour among equals, such as the one that a Certificate was made for. It is asked only
/// where this one and another both hold the object.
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
    // A tracked lookup makes this FunctionIngress be planned again when its answer changes. Which lookups should do
    // that depends on the result, so the first count tracks none.
    match view.untracked(|| election.winning_rival(&preferred)) {
        Some(winner) => {
            // A loser stays one until its winner changes, so its pass depends on the winner's claims alone. Waking it
            // for every other loser would be quadratic. These two calls are made only to have them tracked.
            view.is_made_by(&election.holds, winner.key);
            view.is_made_by(&election.needs, winner.key);
            Some(winner)
        }
        // Anyone could unseat a winner, so the count is made again, this time with its lookups tracked.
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
    /// The best of the other holders, if it beats this FunctionIngress. Those that only need the object are no rivals,
    /// so an object that nobody holds goes to the first that asks.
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
        // Every rival holds the object. Unless this one does too, its own fate is decided before the preference counts.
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

    /// The others that hold the object, and then those that are writing it, which count as holders so that two do not
    /// create it at once. One FunctionIngress can be listed as both. A holder that no longer needs the object loses its
    /// rank, so that one that does need it can take over.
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
            // The caller may wait for a pending holder. It is woken when the object appears, but not when the holder's
            // pass ends, so the holder must stop being pending from the moment that the object exists.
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

/// A holder's rank, from the text that goes with its claim, such as `2`. That is empty in an election with no ranks.
fn parse_rank(detail: &str) -> u8 {
    detail.parse().unwrap_or(NO_RANK)
}
