//! Who holds an object that several FunctionIngresses share: a certificate, the Ingress that has a host, or a ListenerSet.
//!
//! It goes by the objects that exist, so every member reaches the same answer, before and after a restart.

use std::cmp::Reverse;

use crate::api::Key;
use crate::cluster::{Claim, View};
use crate::model::SharedObject;

/// Another FunctionIngress that holds the object.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub key: &'a Key,
    /// It is still writing the object.
    pub is_pending: bool,
}

/// The other that wins against this FunctionIngress, if any does. In order, it goes by:
///
/// 1. the higher rank, where only a holder that still needs the object keeps its own;
/// 2. needing the object;
/// 3. holding it already, so that it does not change hands for nothing;
/// 4. being the one that `preferred` names, which is asked only where several hold it;
/// 5. being the older.
pub fn lost_to<'a>(
    shared: &SharedObject,
    own_rank: u8,
    preferred: impl Fn() -> Option<Key>,
    view: &View<'a>,
) -> Option<Holder<'a>> {
    let claims = [Claim::Holds(shared.clone()), Claim::Needs(shared.clone())];
    let Some(winner) = view.unrecorded(|| count(&claims, own_rank, &preferred, view)) else {
        return count(&claims, own_rank, &preferred, view);
    };
    // A loser stays one until its winner changes. Waking it for every other loser would be quadratic.
    claims
        .iter()
        .for_each(|claim| _ = view.is_made_by(claim, winner.key));
    Some(winner)
}

fn count<'a>(
    [holds, needs]: &[Claim; 2],
    own_rank: u8,
    preferred: &impl Fn() -> Option<Key>,
    view: &View<'a>,
) -> Option<Holder<'a>> {
    let holder = |is_pending| {
        move |(rank, key): (&str, _)| (rank.parse().unwrap_or(0), Holder { key, is_pending })
    };
    let others: Vec<(u8, _)> = view
        .others(holds)
        .map(holder(false))
        .chain(view.reserving(holds).map(holder(true)))
        .collect();
    if others.is_empty() {
        return None;
    }
    let is_holding = view.holders(holds).any(|(_, key)| key == view.key);
    let preferred = is_holding.then(preferred).flatten();
    let score = |key: &Key, rank, is_needed, is_holding| {
        (
            rank,
            is_needed,
            is_holding,
            preferred.as_ref() == Some(key),
            Reverse(view.seniority(key)),
        )
    };
    let own = score(
        view.key,
        own_rank,
        view.is_made_by(needs, view.key),
        is_holding,
    );
    let scored = others.into_iter().map(|(rank, other)| {
        let is_needed = other.is_pending || view.is_made_by(needs, other.key);
        (
            score(other.key, if is_needed { rank } else { 0 }, is_needed, true),
            other,
        )
    });
    scored
        .filter(|(score, _)| *score > own)
        .max_by(|a, b| a.0.cmp(&b.0))
        .map(|(_, other)| other)
}
