//! Noticing that an older CRD hides part of a spec. The server then leaves the newer fields out of every answer, though
//! it still stores them, and that must not be taken for an edit.
//!
//! Such a spec is *pruned*. If it were followed, a route could lose its aliases or its guards. The *incumbent* is
//! openfaas/ingress-operator, whose CRD is the oldest and the only one with no status. Schema versions run from
//! `INCUMBENTS` through our `FIRST` to `CURRENT`. An object's *record* is the annotation in which the operator notes,
//! among other things, whether it was written from newer fields.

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

/// Refuses a spec that lacks fields only because an older CRD hides them, so that its routes stay as they are. If an
/// edit removed the fields, that is noted in `report`, so that a later pass does not take it for pruning.
pub fn check(function_ingress: &Object, view: &View, report: &mut Report) -> Result<(), Problem> {
    // With no spec to look at, there are no fields to miss.
    let Some(spec) = function_ingress.function_ingress() else {
        return Ok(());
    };
    // Of an object that could not be read, the cache has only an outline. That lacks fields for another reason, which
    // validation gives.
    if function_ingress.unreadable.is_some() {
        return Ok(());
    }
    // This is the oldest schema that has every field that can be seen in the spec.
    let spec_version = schema_version::needed_by(spec);
    let by_our_crd = check_for_our_older_crd(function_ingress, spec_version, view);
    let by_incumbents_crd = check_for_incumbents_crd(function_ingress, spec_version, view);
    // Where both checks fail, the one that is about the CRD in the cluster gives the better remedy, so its `?` comes
    // first. A CRD with a status is one of ours.
    let findings = if view.capabilities().has_status {
        [by_our_crd?, by_incumbents_crd?]
    } else {
        [by_incumbents_crd?, by_our_crd?]
    };
    report.has_dropped_fields_on_purpose = findings.contains(&NewerFields::RemovedByEdit);
    Ok(())
}

/// Looks for fields, such as `policy`, that the objects were written from and that a spec of `spec_version` does not
/// have. Either an edit has removed those, or an older CRD of ours hides them, which is the error.
fn check_for_our_older_crd(
    function_ingress: &Object,
    spec_version: i64,
    view: &View,
) -> Result<NewerFields, Problem> {
    // A spec that shows one of the newest fields cannot have come through an older CRD.
    if spec_version >= schema_version::CURRENT {
        return Ok(NewerFields::NoneMissing);
    }
    // A FunctionIngressSet notes in the record of each FunctionIngress that it makes whether it gave it a policy. If
    // the spec shows none, it was lost on the way, even if no route has been written yet.
    let was_given_policy =
        Record::of(function_ingress).is_some_and(|record| record.has_newer_fields);
    if was_given_policy && spec_version < schema_version::WITH_POLICY {
        return Err(Problem::Pruned(Pruned::OnTheWayFromItsSet));
    }
    let objects_version = version_of_objects(view);
    // Fields of `FIRST` are in every CRD of ours. Their loss is for `check_for_incumbents_crd` to judge.
    if objects_version <= spec_version.max(schema_version::FIRST) {
        return Ok(NewerFields::NoneMissing);
    }
    let is_crd_old = is_crd_older_than(objects_version, function_ingress, view);
    // An edit raises the generation. So there was none if this generation was seen with two different specs, or if it
    // was Ready, which means that the objects were written from it.
    let is_unedited = view.pruning() == Pruning::Seen
        || has_condition(function_ingress, READY, Reason::Reconciled);
    if is_crd_old || is_unedited || was_found_pruned(function_ingress) {
        return Err(Problem::Pruned(Pruned::Policy { is_crd_old }));
    }
    Ok(NewerFields::RemovedByEdit)
}

/// The newest version of the schema that any of the FunctionIngress's objects was written from, and at least `FIRST`. A
/// spec that needs only an older one has lost fields. Objects that are being deleted do not count.
fn version_of_objects(view: &View) -> i64 {
    let mut newest = schema_version::FIRST;
    for object in view.own.iter().filter(|object| !object.meta.terminating) {
        if let Some(record) = Record::of(object) {
            newest = newest.max(record.schema_version());
        }
    }
    newest
}

/// Whether the CRD in the cluster is older than this version of the schema, which is one of ours. The CRD itself is not
/// read: it gives its version to every object, as the default of `status.schemaVersion`.
fn is_crd_older_than(version: i64, function_ingress: &Object, view: &View) -> bool {
    // Only the incumbent's CRD has no status.
    if !view.capabilities().has_status {
        return true;
    }
    let status = function_ingress.own_status();
    // Our first CRD does not say which version it is.
    let crd_version = status["schemaVersion"]
        .as_i64()
        .unwrap_or(schema_version::FIRST);
    // An object from a file, as `render` reads it, may have neither a status nor a resourceVersion. It says nothing
    // about the CRD.
    let is_from_server = status.is_object() || function_ingress.version() > 0;
    is_from_server && crd_version < version
}

/// Looks for signs that a spec with only the incumbent's fields had more, such as `aliases`. Either an edit has removed
/// those, or the incumbent's CRD hides them, which is the error.
fn check_for_incumbents_crd(
    function_ingress: &Object,
    spec_version: i64,
    view: &View,
) -> Result<NewerFields, Problem> {
    // A spec that shows any of our fields cannot have come through the incumbent's CRD.
    if spec_version != schema_version::INCUMBENTS {
        return Ok(NewerFields::NoneMissing);
    }
    let is_crd_old = !view.capabilities().has_status;
    let pruned = Problem::Pruned(Pruned::ByIncumbentsCrd { is_crd_old });
    // This generation was seen with two different specs. No edit does that, so the objects need not be asked.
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
    // `Maybe` means that this generation was seen under an older CRD. Its fields may be gone for good, even though the
    // current CRD is back.
    if is_crd_old || view.pruning() == Pruning::Maybe || was_found_pruned(function_ingress) {
        return Err(pruned);
    }
    Ok(NewerFields::RemovedByEdit)
}

/// Whether an object could not have been written from the incumbent's fields alone, which shows that the spec once had
/// more. Its record may say so. Otherwise its shape does: those fields give one Ingress, with the FunctionIngress's own
/// name and one host.
fn needs_newer_fields(object: &Object, view: &View) -> bool {
    let parsed = ParsedObject::of(object, view.profiles());
    let record = &parsed.record;
    // An object that serves no path, such as a Middleware, or that serves one only during an edit, has a name of its
    // own whatever the spec's fields.
    let is_lasting_route = !record.mounts.is_empty() && !record.temporary;
    let is_unlike_incumbents =
        object.kind == Kind::HttpRoute || object.key != *view.key || parsed.hosts().len() > 1;
    record.has_newer_fields || (is_lasting_route && is_unlike_incumbents)
}

/// Whether an earlier pass found this generation pruned. After a restart, only the status knows.
///
/// Pruning is reported as `Unsupported`, but so are other problems. When an edit that removed fields is `Unsupported`
/// for one of those, the status also has the condition `SpecIntact`, which tells the two apart.
fn was_found_pruned(function_ingress: &Object) -> bool {
    has_condition(function_ingress, READY, Reason::Unsupported)
        && !has_condition(function_ingress, SPEC_INTACT, EDITED)
}

/// Whether the status has a condition of this type and reason for the current generation. One for an earlier generation
/// says nothing of this spec.
fn has_condition(function_ingress: &Object, condition_type: &str, reason: impl ToString) -> bool {
    let status = function_ingress.own_status();
    let reason = reason.to_string();
    let mut conditions = items(&status["conditions"]).iter();
    status["observedGeneration"] == function_ingress.meta.generation
        && conditions
            .any(|condition| condition["type"] == condition_type && condition["reason"] == reason)
}
