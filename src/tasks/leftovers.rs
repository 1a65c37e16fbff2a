//! The tasks that clear away what no FunctionIngress looks after.

use super::work::Work;
use crate::api::{Key, Kind, Object};
use crate::cluster::{Claim, View};
use crate::model::{Record, Settings};
use crate::plan::Plan;
use crate::resolve;

/// Deletes a ReferenceGrant of ours once no route refers through it. It is in the gateway's namespace, so no
/// FunctionIngress can own it and have it collected.
pub(super) fn delete_unused_reference_grant(key: &Key, view: &View) -> Option<Work> {
    let object = view.get(Kind::ReferenceGrant, key).found()?;
    let is_ours = Record::of(&object).is_some();
    if !is_ours {
        return None;
    }
    if view.is_made_or_planned(&Claim::RefersThrough(key.clone())) {
        return Some(Work::default());
    }
    for from in &object.reference_grant()?.from {
        // Another operator may serve the namespaces that this one does not.
        if !sees_http_routes_in(&from.namespace, view) {
            return Some(Work::default());
        }
    }
    if object.meta.terminating {
        return Some(Work::default());
    }
    Some(Work::delete(&object))
}

fn sees_http_routes_in(namespace: &str, view: &View) -> bool {
    view.namespaces().is_watched(namespace)
        && view.cannot_read(Kind::HttpRoute, namespace).is_none()
}

/// Withdraws the routes that have outlived their FunctionIngress, and have lost their grant. Otherwise a team could
/// keep a domain for good, with `--cascade=orphan` or a finalizer.
pub(super) fn withdraw_orphans(settings: &Settings, view: &View) -> Option<Work> {
    if view.exists(view.key) || view.own.is_empty() {
        return None;
    }
    // This lookup makes the task due again when the FunctionIngress comes back, or what can be read changes.
    view.get(Kind::FunctionIngress, view.key);
    let is_spec_admitted = false;
    let mut revoked = resolve::revoked(is_spec_admitted, settings, view);
    // A route that was left behind before grants applied is no longer ours to judge.
    revoked.retain(|part| !predates_grants(&part.object));
    Some(Work::carry_out(Plan::withdrawing(
        &revoked,
        view.profiles(),
    )))
}

fn predates_grants(object: &Object) -> bool {
    object.kind.is_route() && Record::of(object).is_none_or(|record| record.uses.is_none())
}
