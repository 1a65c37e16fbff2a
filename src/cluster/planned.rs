//! The claims that each FunctionIngress's latest plan would add to those of its objects.

use std::collections::BTreeMap;

use super::claim::{IndexedClaim, PlannedClaims};
use super::{Claim, Cluster, Dependency};
use crate::api::{Key, Object};
use crate::model::Mount;

/// For each detail of one claim, how many times some objects make it.
type DetailCounts = BTreeMap<String, u32>;

/// What happens to the index of planned claims.
#[derive(Clone, Copy)]
enum IndexChange {
    Insert,
    Remove,
}

impl Cluster {
    /// The FunctionIngresses that only plan to make a claim, in order of detail.
    pub(super) fn planners(&self, claim: Dependency) -> impl Iterator<Item = (&str, &Key)> {
        self.planned
            .range(IndexedClaim::lower_bound(claim, "")..)
            .take_while(move |indexed| indexed.claim == claim)
            .map(IndexedClaim::detail_and_holder)
    }

    /// The claims that `key` does not make yet, and would once `written` had taken the place of `replaced`.
    pub(super) fn additions(
        &self,
        key: &Key,
        written: &[&Object],
        replaced: &[&Object],
    ) -> PlannedClaims {
        let new = self.count_claims(written);
        let old = self.count_claims(replaced);
        let mut additions = Vec::new();
        for (claim, old_details) in &old {
            if let Claim::Serves(location) = claim
                && matches!(location.mount, Mount::Exact(_))
                && self.gives_up(key, claim, old_details, new.get(claim))
            {
                additions.push((Claim::Leaves(location.clone()), vec![String::new()]));
            }
        }
        for (claim, new_details) in new {
            if !claim.counts_when_planned() {
                continue;
            }
            let dependency = self.dependency(&claim);
            let old_details = old.get(&claim);
            let mut added = Vec::new();
            for detail in new_details.into_keys() {
                if !self.is_held_by(dependency, &detail, key) && !has_detail(old_details, &detail) {
                    added.push(detail);
                }
            }
            if !added.is_empty() {
                additions.push((claim, added));
            }
        }
        additions.sort();
        additions
    }

    fn count_claims(&self, objects: &[&Object]) -> BTreeMap<Claim, DetailCounts> {
        let mut counts = BTreeMap::<_, DetailCounts>::new();
        for object in objects {
            for (claim, detail) in self.claims_of(object) {
                *counts.entry(claim).or_default().entry(detail).or_default() += 1;
            }
        }
        counts
    }

    /// Whether, for some detail, a plan replaces every object of `key` that makes a claim, and writes none that does.
    fn gives_up(
        &self,
        key: &Key,
        claim: &Claim,
        replaced: &DetailCounts,
        written: Option<&DetailCounts>,
    ) -> bool {
        for (detail, count) in replaced {
            let indexed = IndexedClaim::new(self.dependency(claim), detail.as_str(), key);
            if self.claims.get(&indexed) == Some(count) && !has_detail(written, detail) {
                return true;
            }
        }
        false
    }

    /// Replaces the planned claims of `key`, and announces the difference.
    pub(super) fn set_planned(&mut self, key: &Key, new: PlannedClaims) {
        let old = self.planned_by.remove(key).unwrap_or_default();
        self.index_difference(key, &new, &old, IndexChange::Insert);
        self.index_difference(key, &old, &new, IndexChange::Remove);
        if !new.is_empty() {
            self.planned_by.insert(key.clone(), new);
        }
    }

    /// Inserts or removes whatever is in `claims` and not in `except`.
    fn index_difference(
        &mut self,
        key: &Key,
        claims: &PlannedClaims,
        except: &PlannedClaims,
        change: IndexChange,
    ) {
        for (claim, details) in claims {
            let unchanged = details_in(except, claim);
            let dependency = self.dependency(claim);
            let mut is_news = false;
            for detail in details {
                if unchanged.binary_search(detail).is_ok() {
                    continue;
                }
                let indexed = IndexedClaim::new(dependency, detail.as_str(), key);
                // A claim that has come true was announced when its object appeared.
                is_news = is_news || !self.claims.contains_key(&indexed);
                match change {
                    IndexChange::Insert => self.planned.insert(indexed),
                    IndexChange::Remove => self.planned.remove(&indexed),
                };
            }
            if is_news {
                self.announce(claim, key);
            }
        }
    }

    /// The paths and shared objects that the plan for `key` reserves, and that its objects do not have.
    pub(super) fn unwritten_reservations(&self, key: &Key) -> Vec<Claim> {
        let Some(planned) = self.planned_by.get(key) else {
            return Vec::new();
        };
        let mut unwritten = Vec::new();
        for (claim, details) in planned {
            if !matches!(claim, Claim::Serves(_) | Claim::Holds(_)) {
                continue;
            }
            let dependency = self.dependency(claim);
            if !details
                .iter()
                .all(|detail| self.is_held_by(dependency, detail, key))
            {
                unwritten.push(claim.clone());
            }
        }
        unwritten
    }
}

fn has_detail(counts: Option<&DetailCounts>, detail: &str) -> bool {
    counts.is_some_and(|counts| counts.contains_key(detail))
}

/// The details with which a claim is planned, in order.
fn details_in<'a>(planned: &'a PlannedClaims, claim: &Claim) -> &'a [String] {
    if let Ok(position) = planned.binary_search_by_key(&claim, |(claim, _)| claim)
        && let Some((_, details)) = planned.get(position)
    {
        return details;
    }
    &[]
}
