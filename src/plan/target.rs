//! An object that is wanted, as it would be stored, beside the object that has its name now.
//!
//! Our objects carry a *record*: the annotation in which the operator notes what it owns on each.

use std::sync::Arc;

use super::effect::Effect;
use super::merge::merge;
use crate::api::function_ingress::API_VERSION;
use crate::api::{Kind, Object};
use crate::model::{Present, Record, WantedObject};
use crate::served::Profiles;

/// An object that is wanted.
pub struct Target {
    /// The object that has the name now, if that is ours to change.
    pub old: Option<Arc<Object>>,
    /// The object as it should be, which includes other writers' parts of `old`.
    pub new: Arc<Object>,
    /// The object may not be written for now.
    pub is_withheld: bool,
}

/// A target, with what its object will do once it is written.
pub struct TargetWithEffect<'a> {
    pub target: &'a Target,
    pub effect: Arc<Effect>,
}

impl Target {
    /// Gives a wanted object its record and its owner, and merges it into the object that has its name, if any.
    pub fn new(wanted: WantedObject, present: &Present, profiles: Profiles) -> Self {
        let mut object = wanted.object;
        mark_as_ours(&mut object, wanted.record, present.function_ingress);
        let old = find_existing(&object, present).cloned();
        let mut new = match &old {
            Some(old) => merge(old, object),
            None => object,
        };
        if new.kind == Kind::Service {
            // A team may be able to edit Services, and some proxies read a rewrite off one. So a Service of ours keeps
            // no annotation that any proxy reads.
            let annotations = &mut new.meta.annotations;
            annotations.retain(|key, _| profiles.purposes(key).next().is_none());
        }
        Self {
            old: old.map(Arc::new),
            new: Arc::new(new),
            is_withheld: wanted.is_withheld,
        }
    }

    /// Whether the object is missing or out of date, and may be written.
    pub fn needs_writing(&self) -> bool {
        !self.is_withheld && self.old.as_ref() != Some(&self.new)
    }

    /// Whether the object is as it should be already. A withheld one never counts, so what needs it goes on waiting.
    pub fn is_settled(&self) -> bool {
        !self.is_withheld && !self.needs_writing()
    }
}

/// Adds the record to an object, so that a later pass knows which parts are ours. If its kind can be owned, this adds
/// an ownerReference too, so that it is deleted with the FunctionIngress.
fn mark_as_ours(object: &mut Object, record: Record, function_ingress: &Object) {
    if object.kind.is_owned() {
        record.stamp(object, &function_ingress.key);
        let owner = function_ingress.as_owner(API_VERSION);
        object.meta.owners.insert(0, owner);
    } else {
        // A ReferenceGrant is in another namespace, and is for all of a team's FunctionIngresses.
        let own_key = object.key.clone();
        record.stamp(object, &own_key);
    }
}

/// Finds the object with a wanted one's name, among those that the FunctionIngress owns or has inherited.
///
/// An inherited object is a shared one, such as a ListenerSet, that this FunctionIngress has been elected to hold and
/// that still names an earlier owner. Anyone else's object is not ours to change, and so is not found.
fn find_existing<'a>(wanted: &Object, present: &'a Present) -> Option<&'a Object> {
    if let Some(own) = Object::find(present.own, wanted.kind, wanted.key.name()) {
        return Some(own);
    }
    present
        .inherited
        .iter()
        .find(|other| other.id() == wanted.id())
}
