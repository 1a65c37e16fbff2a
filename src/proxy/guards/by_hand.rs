//! Guards that someone has added to one of our objects by hand. They belong to that one object.

use std::collections::BTreeSet;

use super::Destination;
use crate::api::{Kind, Object};
use crate::model::{Obstacle, WantedObject};
use crate::policy::Guarding;
use crate::proxy::profiles;
use crate::resolve::Resolved;
use crate::served::{Filter, ParsedObject};

/// An annotation's key and value, and for a list of filters those in it that were added by hand.
type Added = (String, String, Vec<Filter>);

impl Destination<'_> {
    /// A guard that was added to one Ingress by hand is not on the next. This refuses one that would take over its path.
    pub fn check_new_ingresses(&self, wanted: &[WantedObject]) -> Result<(), Obstacle> {
        let Resolved {
            spec, filters, own, ..
        } = self.resolved;
        if self.has_guard(&spec.annotations, &filters.listed) {
            return Ok(());
        }
        let guard_on = |old: &ParsedObject| {
            let mut added = self.added_by_hand(old);
            added
                .find(|(key, value, list)| self.reads(key, value, list) > Some(Guarding::No))
                .map(|(key, ..)| key)
        };
        let guarded: Vec<_> = self
            .routes()
            .filter_map(|old| Some((guard_on(&old)?, old)))
            .collect();
        let names: BTreeSet<_> = guarded.iter().map(|(_, old)| &old.object.key).collect();
        for (key, old) in guarded
            .iter()
            .filter(|(_, old)| old.object.kind == Kind::Ingress)
        {
            let is_leaving = wanted.iter().all(|new| new.object.key != old.object.key);
            let takes_over = |new: &&WantedObject| {
                let was = Object::find(own, Kind::Ingress, new.object.key.name())
                    .map(|it| ParsedObject::of(it, profiles()));
                let gains = |mount| {
                    was.as_ref()
                        .is_none_or(|was| !was.record.mounts.contains(mount))
                };
                new.record
                    .mounts
                    .iter()
                    .any(|mount| gains(mount) && (is_leaving || old.record.mounts.contains(mount)))
            };
            if let Some(new) = wanted
                .iter()
                .filter(|new| !names.contains(&new.object.key))
                .find(takes_over)
            {
                return Err(Obstacle::GuardByHandLeftBehind {
                    key: key.to_string(),
                    old: old.object.to_string(),
                    new: new.object.to_string(),
                });
            }
        }
        Ok(())
    }

    /// Refuses a move to a proxy that does not read them.
    pub(super) fn check_move(&self, old: &ParsedObject) -> Result<(), Obstacle> {
        let added: Vec<_> = self.added_by_hand(old).collect();
        let guards_here =
            |(key, value, list): &Added| self.reads(key, value, list).unwrap_or_default();
        let is_lost = |it: &&Added| {
            guards_here(it) == Guarding::No
                && self
                    .foreign(&it.0, &it.1, &it.2)
                    .is_some_and(|it| it.guards != Guarding::No)
        };
        match added
            .iter()
            .find(is_lost)
            .filter(|_| !added.iter().any(|it| guards_here(it) == Guarding::Yes))
        {
            Some((key, ..)) => Err(Obstacle::GuardByHandLost {
                key: key.clone(),
                object: old.object.to_string(),
                place: self.name(),
                remedy: self.remedy(None),
            }),
            None => Ok(()),
        }
    }

    fn added_by_hand(&self, old: &ParsedObject) -> impl Iterator<Item = Added> + use<> {
        let mut added = old.record.added_by_hand(old.object);
        let list = self
            .resolved
            .filters
            .on_ingress
            .get(old.object.key.name())
            .into_iter()
            .flatten();
        let list: Vec<_> = list
            .filter(|it| it.is_by_hand && old.object.kind == Kind::Ingress)
            .cloned()
            .collect();
        let listing = profiles().filter_list(&old.object.meta.annotations);
        added.extend(listing.map(|(key, value, _)| (key.clone(), value.clone())));
        added
            .into_iter()
            .map(move |(key, value)| (key, value.to_string(), list.clone()))
    }
}
