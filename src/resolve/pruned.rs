//! Noticing that an older CRD hides part of a spec. The server then leaves the newer fields out of every answer, though
//! it still stores them, and that must not be taken for an edit.

use crate::api::function_ingress::{EDITED, READY, SPEC_INTACT};
use crate::api::json::items;
use crate::api::{Kind, Object, schema_version};
use crate::cluster::{Pruning, View};
use crate::model::{Problem, Pruned, Reason, Record, Report};
use crate::served::ParsedObject;

/// What has become of the newer fields that the objects were written from, where no CRD hides them.
#[derive(PartialEq)]
enum NewerFields {
    NoneMissing,
    RemovedByEdit,
}

/// Refuses a spec that lacks fields only because an older CRD hides them.
pub fn check(function_ingress: &Object, view: &View, report: &mut Report) -> Result<(), Problem> {
    let Some(spec) = function_ingress.function_ingress() else {
        return Ok(());
    };
    if function_ingress.unreadable.is_some() {
        // An outline lacks fields for another reason, which validation gives.
        return Ok(());
    }
    let spec_version = schema_version::needed_by(spec);
    let by_our_crd = check_for_our_older_crd(function_ingress, spec_version, view);
    let by_incumbents_crd = check_for_incumbents_crd(function_ingress, spec_version, view);
    // Where both checks fail, the one that is about the CRD in the cluster gives the better remedy.
    let findings = if view.capabilities().has_status {
        [by_our_crd?, by_incumbents_crd?]
    } else {
        [by_incumbents_crd?, by_our_crd?]
    };
    report.has_dropped_fields_on_purpose = findings.contains(&NewerFields::RemovedByEdit);
    Ok(())
}

/// The objects may have been written from fields that a spec of `spec_version` does not have. Either an edit has
/// removed those, or an older CRD of ours hides them, which is the error.
fn check_for_our_older_crd(
    function_ingress: &Object,
    spec_version: i64,
    view: &View,
) -> Result<NewerFields, Problem> {
    if spec_version >= schema_version::CURRENT {
        return Ok(NewerFields::NoneMissing);
    }
    let was_given_policy =
        Record::of(function_ingress).is_some_and(|record| record.has_newer_fields);
    if was_given_policy && spec_version < schema_version::WITH_POLICY {
        return Err(Problem::Pruned(Pruned::OnTheWayFromItsSet));
    }
    let objects_version = version_of_objects(view);
    if objects_version <= spec_version.max(schema_version::FIRST) {
        return Ok(NewerFields::NoneMissing);
    }
    let is_crd_old = is_crd_older_than(objects_version, function_ingress, view);
    // What was Ready at this very generation was written from this very spec.
    let is_unedited = view.pruning() == Pruning::Seen
        || has_condition(function_ingress, READY, Reason::Reconciled);
    if is_crd_old || is_unedited || was_found_pruned(function_ingress) {
        return Err(Problem::Pruned(Pruned::Policy { is_crd_old }));
    }
    Ok(NewerFields::RemovedByEdit)
}

/// The newest version of the schema that any of the FunctionIngress's objects was written from.
fn version_of_objects(view: &View) -> i64 {
    let mut newest = schema_version::FIRST;
    for object in view.own.iter().filter(|object| !object.meta.terminating) {
        if let Some(record) = Record::of(object) {
            newest = newest.max(record.schema_version());
        }
    }
    newest
}

/// Whether the CRD in the cluster is older than this version of the schema, as the object's status shows.
fn is_crd_older_than(version: i64, function_ingress: &Object, view: &View) -> bool {
    if !view.capabilities().has_status {
        return true;
    }
    let status = function_ingress.own_status();
    let crd_version = status["schemaVersion"]
        .as_i64()
        .unwrap_or(schema_version::FIRST);
    // The current CRD gives a status to every object that is stored. An object in a file may have none.
    let is_from_server = status.is_object() || function_ingress.version() > 0;
    is_from_server && crd_version < version
}

/// A spec that has only the fields of openfaas/ingress-operator may have had more. Either an edit has removed those, or
/// that operator's CRD hides them, which is the error.
fn check_for_incumbents_crd(
    function_ingress: &Object,
    spec_version: i64,
    view: &View,
) -> Result<NewerFields, Problem> {
    if spec_version != schema_version::INCUMBENTS {
        return Ok(NewerFields::NoneMissing);
    }
    let is_crd_old = !view.capabilities().has_status;
    let pruned = Problem::Pruned(Pruned::ByIncumbentsCrd { is_crd_old });
    if view.pruning() == Pruning::Seen {
        return Err(pruned);
    }
    if !view
        .own
        .iter()
        .any(|object| needs_newer_fields(object, view))
    {
        return Ok(NewerFields::NoneMissing);
    }
    if is_crd_old || view.pruning() == Pruning::Maybe || was_found_pruned(function_ingress) {
        return Err(pruned);
    }
    Ok(NewerFields::RemovedByEdit)
}

/// Whether an object could not have been written from the incumbent's fields alone. Those give one Ingress, with the
/// FunctionIngress's own name and one host.
fn needs_newer_fields(object: &Object, view: &View) -> bool {
    let parsed = ParsedObject::of(object, view.profiles());
    let record = &parsed.record;
    let is_lasting_route = !record.mounts.is_empty() && !record.temporary;
    let is_unlike_incumbents =
        object.kind == Kind::HttpRoute || object.key != *view.key || parsed.hosts().len() > 1;
    record.has_newer_fields || (is_lasting_route && is_unlike_incumbents)
}

/// Whether an earlier pass found this generation pruned. After a restart, only the status knows. A spec that is
/// `Unsupported` for another cause has a condition that says that it is intact.
fn was_found_pruned(function_ingress: &Object) -> bool {
    has_condition(function_ingress, READY, Reason::Unsupported)
        && !has_condition(function_ingress, SPEC_INTACT, EDITED)
}

/// Whether the status has a condition of this type and reason for the current generation.
fn has_condition(function_ingress: &Object, condition_type: &str, reason: impl ToString) -> bool {
    let status = function_ingress.own_status();
    let reason = reason.to_string();
    let mut conditions = items(&status["conditions"]).iter();
    status["observedGeneration"] == function_ingress.meta.generation
        && conditions
            .any(|condition| condition["type"] == condition_type && condition["reason"] == reason)
}
