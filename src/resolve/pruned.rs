//! Noticing that an older CRD hides part of a spec. The server then leaves the newer fields out of every answer, though
//! it still stores them, and that must not be taken for an edit.

use crate::api::function_ingress::{EDITED, READY, SPEC_INTACT};
use crate::api::json::items;
use crate::api::{Kind, Object, schema_version};
use crate::cluster::{Pruning, View};
use crate::model::{Problem, Pruned, Reason, Record, Report};
use crate::served::ParsedObject;

pub fn check(function_ingress: &Object, view: &View, report: &mut Report) -> Result<(), Problem> {
    // An outline lacks fields for another reason, which validation gives.
    let (Some(spec), None) = (
        function_ingress.function_ingress(),
        &function_ingress.unreadable,
    ) else {
        return Ok(());
    };
    let needed = schema_version::needed_by(spec);
    let (mut by_ours, mut by_incumbents) = (Ok(false), Ok(false));
    if needed < schema_version::CURRENT {
        by_ours = check_ours(function_ingress, needed, view);
    }
    if needed == schema_version::INCUMBENTS {
        by_incumbents = check_incumbents(function_ingress, view);
    }
    // Where both checks fail, the one that is about the CRD in the cluster gives the better remedy.
    let (first, second) = if view.capabilities().has_status {
        (by_ours?, by_incumbents?)
    } else {
        (by_incumbents?, by_ours?)
    };
    report.has_dropped_fields_on_purpose = first || second;
    Ok(())
}

/// The objects may have been written from fields that a spec of the version `needed` does not have. Those have either
/// been removed by an edit, which gives `true`, or are hidden by an older CRD of ours, which is the error.
fn check_ours(function_ingress: &Object, needed: i64, view: &View) -> Result<bool, Problem> {
    let from_its_set = Record::of(function_ingress).is_some_and(|record| record.has_newer_fields);
    if from_its_set && needed < schema_version::WITH_POLICY {
        return Err(Problem::Pruned(Pruned::OnTheWayFromItsSet));
    }
    let mut written_from = schema_version::FIRST;
    for object in view.own.iter().filter(|object| !object.meta.terminating) {
        if let Some(record) = Record::of(object) {
            written_from = written_from.max(record.schema_version());
        }
    }
    if written_from <= needed.max(schema_version::FIRST) {
        return Ok(false);
    }
    let status = function_ingress.own_status();
    let of_crd = status["schemaVersion"]
        .as_i64()
        .unwrap_or(schema_version::FIRST);
    // The current CRD gives a status to every object that is stored. One in a file may have none.
    let is_from_server = status.is_object() || function_ingress.version() > 0;
    let is_crd_old = !view.capabilities().has_status || (is_from_server && of_crd < written_from);
    // What was Ready at this very generation was written from this very spec.
    let is_unedited =
        view.pruning() == Pruning::Seen || said(function_ingress, READY, Reason::Reconciled);
    if is_crd_old || is_unedited || was_found_pruned(function_ingress) {
        return Err(Problem::Pruned(Pruned::Policy { is_crd_old }));
    }
    Ok(true)
}

/// The same for the CRD of openfaas/ingress-operator.
fn check_incumbents(function_ingress: &Object, view: &View) -> Result<bool, Problem> {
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
        return Ok(false);
    }
    if is_crd_old || view.pruning() == Pruning::Maybe || was_found_pruned(function_ingress) {
        return Err(pruned);
    }
    Ok(true)
}

fn needs_newer_fields(object: &Object, view: &View) -> bool {
    let parsed = ParsedObject::of(object, view.profiles());
    let is_further =
        object.kind == Kind::HttpRoute || object.key != *view.key || parsed.hosts().len() > 1;
    parsed.record.has_newer_fields
        || (is_further && !parsed.record.mounts.is_empty() && !parsed.record.temporary)
}

/// After a restart, only the status knows. A spec that is `Unsupported` for another cause says that it is intact.
fn was_found_pruned(function_ingress: &Object) -> bool {
    said(function_ingress, READY, Reason::Unsupported)
        && !said(function_ingress, SPEC_INTACT, EDITED)
}

/// Whether the status has a condition of this type and reason for the current generation.
fn said(function_ingress: &Object, condition: &str, reason: impl ToString) -> bool {
    let (status, reason) = (function_ingress.own_status(), reason.to_string());
    status["observedGeneration"] == function_ingress.meta.generation
        && items(&status["conditions"])
            .iter()
            .any(|found| found["type"] == condition && found["reason"] == reason)
}
