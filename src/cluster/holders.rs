//! Who makes each claim with an object that exists, and who has to hear when that changes.

use super::claim::IndexedClaim;
use super::{Claim, Cluster, Dependency, WakeReason, object_claims};
use crate::api::{Key, Object};
use crate::served::ParsedObject;

impl Cluster {
    /// The FunctionIngresses whose objects make a claim, in order of detail, starting at the detail `from`. Some may
    /// have been deleted.
    pub(super) fn holders(
        &self,
        claim: Dependency,
        from: &str,
    ) -> impl Iterator<Item = (&str, &Key)> + use<'_> {
        self.claims
            .range(IndexedClaim::lower_bound(claim, from)..)
            .take_while(move |(indexed, _)| indexed.claim == claim)
            .map(|(indexed, _)| indexed.detail_and_holder())
    }

    /// Whether some object of `holder` makes a claim with this detail.
    pub(super) fn is_held_by(&self, claim: Dependency, detail: &str, holder: &Key) -> bool {
        self.claims
            .contains_key(&IndexedClaim::new(claim, detail, holder))
    }

    /// The claims that an object makes, each with its detail.
    pub(super) fn claims_of(&self, object: &Object) -> Vec<(Claim, String)> {
        object_claims::made_by(&ParsedObject::of(object, self.profiles))
    }

    /// Counts the claims of an object that has come to exist, and announces each that is new for `holder`.
    pub(super) fn add_claims(&mut self, holder: &Key, object: &Object) {
        for (claim, detail) in self.claims_of(object) {
            if !claim.counts_when_written() {
                continue;
            }
            let indexed = IndexedClaim::new(self.dependency(&claim), detail, holder);
            let count = self.claims.remove(&indexed).unwrap_or_default();
            self.claims.insert(indexed, count + 1);
            if count == 0 {
                self.announce(&claim, holder);
            }
        }
    }

    /// Stops counting the claims of an object, and announces each that no other object of `holder` makes.
    pub(super) fn remove_claims(&mut self, holder: &Key, object: &Object) {
        for (claim, detail) in self.claims_of(object) {
            if !claim.counts_when_written() {
                continue;
            }
            let indexed = IndexedClaim::new(self.dependency(&claim), detail, holder);
            let count = self.claims.remove(&indexed).unwrap_or_default();
            if count > 1 {
                self.claims.insert(indexed, count - 1);
            } else {
                self.announce(&claim, holder);
            }
        }
    }

    /// Wakes those who asked about a claim that `holder` has started or stopped making.
    pub(super) fn announce(&mut self, claim: &Claim, holder: &Key) {
        let by_anyone = self.dependency(claim);
        // With many on a host, one more changes nobody's answer, and waking them all would be quadratic.
        let is_one_of_many =
            claim.only_presence_matters() && self.has_two_other_holders(by_anyone, holder);
        if matches!(claim, Claim::Covers(_)) {
            // One FunctionIngress lists all of a shared secret's hosts. It is woken last, so that 100 new hosts cost
            // one write.
            self.schedule
                .wake_readers(by_anyone, WakeReason::OneOfManyChanges, Some(holder));
        } else if !is_one_of_many {
            self.schedule
                .wake_readers(by_anyone, WakeReason::Change, Some(holder));
        }
        let by_this_holder = self.dependency(&(claim, holder));
        self.schedule
            .wake_readers(by_this_holder, WakeReason::Change, Some(holder));
    }

    fn has_two_other_holders(&self, claim: Dependency, holder: &Key) -> bool {
        let mut others = self
            .holders(claim, "")
            .filter(|(_, key)| *key != holder && self.roster.has(key));
        others.nth(1).is_some()
    }
}
