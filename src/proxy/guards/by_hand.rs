//! Guards that someone has added to one of our objects by hand. They belong to that one object.

use std::collections::BTreeSet;

use super::destination::{RouteDestination, lasting_routes};
use crate::api::{Kind, Labels, Object};
use crate::model::{Obstacle, WantedObject};
use crate::policy::Guarding;
use crate::proxy::registry::profiles;
use crate::resolve::Resolved;
use crate::served::{Filter, ParsedObject};

/// What someone has added to one object by hand.
struct AddedByHand {
    /// The annotations, along with the object's list of filters if it has one.
    annotations: Labels,
    /// The filters in that list that were added by hand.
    filters: Vec<Filter>,
}

impl AddedByHand {
    fn read(old: &ParsedObject, resolved: &Resolved) -> Self {
        let object = old.object;
        let mut annotations = old.record.added_by_hand(object);
        if let Some((key, list, _)) = profiles().filter_list(&object.meta.annotations) {
            annotations.insert(key.clone(), list.clone());
        }
        let mut filters = Vec::new();
        if object.kind == Kind::Ingress
            && let Some(listed) = resolved.filters.on_ingress.get(object.key.name())
        {
            filters.extend(listed.iter().filter(|filter| filter.is_by_hand).cloned());
        }
        Self {
            annotations,
            filters,
        }
    }

    /// The key of the first annotation that guards at the destination, or may.
    fn first_guard(&self, destination: &RouteDestination) -> Option<&String> {
        for (key, value) in &self.annotations {
            if destination.guarding_here(key, value, &self.filters) > Some(Guarding::No) {
                return Some(key);
            }
        }
        None
    }

    /// The key of the first annotation that guards on another proxy and not at the destination. None counts as lost if
    /// another is sure to guard there.
    fn first_lost_guard(&self, destination: &RouteDestination) -> Option<&String> {
        let mut first_lost = None;
        for (key, value) in &self.annotations {
            let here = destination
                .guarding_here(key, value, &self.filters)
                .unwrap_or_default();
            if here == Guarding::Yes {
                return None;
            }
            if here == Guarding::No
                && let Some(foreign) = destination.as_foreign(key, value, &self.filters)
                && foreign.guarding != Guarding::No
            {
                first_lost.get_or_insert(key);
            }
        }
        first_lost
    }
}

/// Refuses a move to a proxy that does not read the guards that were added by hand.
pub(super) fn check_moves(destination: &RouteDestination) -> Result<(), Obstacle> {
    for old in lasting_routes(destination.resolved.own) {
        if !destination.is_move_from(&old) {
            continue;
        }
        let added = AddedByHand::read(&old, destination.resolved);
        if let Some(key) = added.first_lost_guard(destination) {
            return Err(Obstacle::GuardByHandLost {
                key: key.clone(),
                object: old.object.to_string(),
                place: destination.place(),
                remedy: destination.remedy(None),
            });
        }
    }
    Ok(())
}

/// Refuses an Ingress that would take over the path of one that was guarded by hand, since the guard would stay behind.
pub fn check_new_ingresses(
    destination: &RouteDestination,
    wanted: &[WantedObject],
) -> Result<(), Obstacle> {
    if destination.spec_has_guard() {
        return Ok(());
    }
    let resolved = destination.resolved;
    let mut guarded = Vec::new();
    for old in lasting_routes(resolved.own) {
        if let Some(key) = AddedByHand::read(&old, resolved).first_guard(destination) {
            guarded.push((key.clone(), old));
        }
    }
    let guarded_names: BTreeSet<_> = guarded.iter().map(|(_, old)| &old.object.key).collect();

    for (key, old) in &guarded {
        if old.object.kind != Kind::Ingress {
            continue;
        }
        let is_going = wanted.iter().all(|new| new.object.key != old.object.key);
        for new in wanted {
            if !guarded_names.contains(&new.object.key)
                && takes_over(new, old, is_going, resolved.own)
            {
                return Err(Obstacle::GuardByHandLeftBehind {
                    key: key.clone(),
                    old: old.object.to_string(),
                    new: new.object.to_string(),
                });
            }
        }
    }
    Ok(())
}

/// Whether `new` gains one of the mounts of `old`. If `old` is going altogether, any mount that `new` gains counts.
fn takes_over(new: &WantedObject, old: &ParsedObject, is_old_going: bool, own: &[Object]) -> bool {
    let mounts_now = match Object::find(own, Kind::Ingress, new.object.key.name()) {
        Some(existing) => ParsedObject::of(existing, profiles()).record.mounts,
        None => Vec::new(),
    };
    let mut gained = new
        .record
        .mounts
        .iter()
        .filter(|mount| !mounts_now.contains(mount));
    gained.any(|mount| is_old_going || old.record.mounts.contains(mount))
}
