//! FunctionIngresses that swap paths. Whoever serves a location keeps it, so without this they would wait for each
//! other for ever.
//!
//! Say that A moves from `/a` to `/b`, and B from `/b` to `/a`. Each waits only for a path that the other is leaving,
//! so both may go ahead. A longer ring works too. A *location* is a path on one host of one class or Gateway, and a
//! *rival* is another FunctionIngress that holds a location that this one wants.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::Key;
use crate::cluster::{Claim, View};
use crate::model::Location;

/// Finds out who is leaving a location, and who only waits for this FunctionIngress to leave one.
pub struct Swaps<'v> {
    view: &'v View<'v>,
    /// Every location that this FunctionIngress's routes want, whether or not they get it.
    pub wanted: BTreeSet<Location>,
    /// What [`Self::find_partners`] has said of each rival.
    partners_by_rival: BTreeMap<Key, Option<BTreeSet<Key>>>,
}

impl<'v> Swaps<'v> {
    /// Starts with nothing wanted. The caller has to fill in `wanted` before it asks anything, or this FunctionIngress
    /// would seem to be leaving all its locations.
    pub fn new(view: &'v View) -> Self {
        Self {
            view,
            wanted: BTreeSet::new(),
            partners_by_rival: BTreeMap::new(),
        }
    }

    /// Whether a FunctionIngress that serves a location is known not to want it any more. What another wants is known
    /// only while a conflict holds it up. Otherwise it is taken to stay.
    pub fn is_leaving(&self, holder: &Key, location: &Location) -> bool {
        if holder == self.view.key {
            return !self.wanted.contains(location);
        }
        match self.view.wanted_by(holder) {
            Some(wanted) => !wanted.contains(location),
            None => false,
        }
    }

    /// The others in the swap in which `rival` gives up a location, including `rival`. This FunctionIngress may then
    /// take the location although it is still served. Gives `None` if the rival stays there, or is in no swap with this
    /// one.
    pub fn partners(&mut self, rival: &Key, location: &Location) -> Option<&BTreeSet<Key>> {
        // The search does not depend on the location, so it is made once for each rival.
        if !self.partners_by_rival.contains_key(rival) {
            let partners = self.find_partners(rival);
            self.partners_by_rival.insert(rival.clone(), partners);
        }
        if !self.is_leaving(rival, location) {
            return None;
        }
        self.partners_by_rival.get(rival)?.as_ref()
    }

    /// Follows who waits for whom, starting from `rival`. It is a swap if everyone on the way waits only for locations
    /// that are being left, and the way leads back to this FunctionIngress. Gives the others in the swap.
    fn find_partners(&self, rival: &Key) -> Option<BTreeSet<Key>> {
        let mut members = BTreeSet::from([rival.clone()]);
        let mut unvisited = vec![rival];
        while let Some(member) = unvisited.pop() {
            for awaited in self.awaited_leavers(member)? {
                let is_new = members.insert(awaited.clone());
                // The way ends at this FunctionIngress. The caller judges what it waits for, one location at a time.
                if is_new && awaited != self.view.key {
                    unvisited.push(awaited);
                }
            }
        }
        let leads_back = members.remove(self.view.key);
        if leads_back { Some(members) } else { None }
    }

    /// Those who hold the locations that `waiter` wants, if all of them are leaving. Gives `None`, which rules out a
    /// swap, if no conflict holds it up, if it waits for nobody, or if it waits for someone who stays.
    fn awaited_leavers(&self, waiter: &Key) -> Option<Vec<&'v Key>> {
        let mut leavers = Vec::new();
        for location in self.view.wanted_by(waiter)? {
            for (_, holder) in holders(location, self.view) {
                // It already has this location and keeps it, so it does not wait for itself.
                if holder == waiter {
                    continue;
                }
                if !self.is_leaving(holder, location) {
                    return None;
                }
                leavers.push(holder);
            }
        }
        if leavers.is_empty() {
            None
        } else {
            Some(leavers)
        }
    }
}

/// Everyone who could keep a FunctionIngress from a location, as pairs of a Gateway's listener and a FunctionIngress.
/// The listener's name is empty if all are meant.
///
/// They are those whose objects serve it, those that are writing such an object, and those whose objects serve it but
/// who are not in the cache themselves for now. The asking FunctionIngress may be among them.
pub fn holders<'v>(
    location: &Location,
    view: &View<'v>,
) -> impl Iterator<Item = (&'v str, &'v Key)> + use<'v> {
    let claim = Claim::Serves(location.clone());
    view.holders(&claim)
        .chain(view.reserving(&claim))
        .chain(view.absent_holders(&claim))
}
