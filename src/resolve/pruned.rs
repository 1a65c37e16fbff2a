//! Noticing that an older CRD hides part of a spec. The server then leaves the newer fields out of every answer, though
//! it still stores them, and that must not be taken for an edit.

use serde_json::Value;

use crate::api::function_ingress::APPLY;
use crate::api::json::{items, text};
use crate::api::{Kind, Object};
use crate::cluster::{Pruning, View};
use crate::model::{Meaning, Problem, Reason, Record, incumbent};

const LOST: &str =
    "the spec has lost fields such as routes and aliases to an older CRD, so nothing is changed";
const POLICY_LOST: &str = "an older FunctionIngress CRD has hidden policy and redirectFrom, or methods and variants, so nothing is changed";

pub fn check(function_ingress: &Object, view: &View) -> Result<(), Problem> {
    // An outline lacks fields for another reason, which validation gives.
    if function_ingress.unreadable.is_some() {
        return Ok(());
    }
    check_incumbents(function_ingress, view).and_then(|()| check_policy(function_ingress, view))
}

/// Under a CRD from before `policy`, a spec with none may still have one in the store, or in the user's files.
fn check_policy(function_ingress: &Object, view: &View) -> Result<(), Problem> {
    let Some(spec) = function_ingress.function_ingress() else {
        return Ok(());
    };
    if !has_policy_fields(spec)
        && Record::of(function_ingress).is_some_and(|record| record.has_newer_fields)
    {
        return Err(Reason::Unsupported.because(format!(
            "the policy, redirectFrom or variants that its FunctionIngressSet gave it is gone, so nothing is changed; if this lasts, \
             the FunctionIngress CRD is an older one, so {APPLY}"
        )));
    }
    let needs_it = |object: &Object| {
        Record::of(object).is_some_and(|record| {
            record.policy.is_some() || record.redirects || record.has_variants
        }) && !object.meta.terminating
    };
    if has_policy_fields(spec) || !view.own.iter().any(needs_it) {
        return Ok(());
    }
    let status = function_ingress.own_status();
    let is_old = !view.capabilities().has_status
        || (status.is_object() && status["schemaVersion"].is_null());
    // What was Ready at this very generation was written from this very spec.
    let is_unedited = view.pruning() == Pruning::Seen
        || said(function_ingress, |it| it["reason"] == "Reconciled");
    if !is_old && !is_unedited && !was_said_to_be(POLICY_LOST, function_ingress) {
        return Ok(());
    }
    let first = if is_old {
        format!("{APPLY}, then ")
    } else {
        String::new()
    };
    Err(Reason::Unsupported.because(format!(
        "{POLICY_LOST}; {first}apply the whole FunctionIngress again"
    )))
}

pub fn has_policy_fields(spec: &Value) -> bool {
    let mut routes = items(&spec["routes"]).iter().chain([spec]);
    routes.any(|route| {
        [
            "policy",
            "inheritPolicy",
            "redirectFrom",
            "methods",
            "variants",
        ]
        .iter()
        .any(|field| !route[field].is_null())
    })
}

fn check_incumbents(function_ingress: &Object, view: &View) -> Result<(), Problem> {
    let is_old = !view.capabilities().has_status;
    let is_pruned = match view.pruning() {
        _ if !function_ingress
            .function_ingress()
            .is_some_and(incumbent::has_only_its_fields) =>
        {
            false
        }
        Pruning::Seen => true,
        pruning if is_old || pruning == Pruning::Maybe => view
            .own
            .iter()
            .any(|object| needs_newer_fields(object, view)),
        _ => was_said_to_be(LOST, function_ingress),
    };
    if !is_pruned {
        return Ok(());
    }
    Err(Reason::Unsupported.because(if is_old {
        format!(
            "an older FunctionIngress CRD has been put back, and hides fields such as routes and aliases, so nothing is \
             changed. Do not edit the FunctionIngress, or they are lost; {APPLY}"
        )
    } else {
        format!("{LOST}; apply the whole FunctionIngress again, or edit its spec")
    }))
}

fn needs_newer_fields(object: &Object, view: &View) -> bool {
    let meaning = Meaning::of(object, view.profiles());
    let is_further =
        object.kind == Kind::HttpRoute || object.key != *view.key || meaning.hosts().len() > 1;
    meaning.record.has_newer_fields
        || (is_further && !meaning.record.mounts.is_empty() && !meaning.record.temporary)
}

/// After a restart, only the status knows.
fn was_said_to_be(lost: &str, function_ingress: &Object) -> bool {
    said(function_ingress, |condition| {
        text(&condition["message"]).starts_with(lost)
    })
}

/// Whether the status has such a condition for the current generation.
fn said(function_ingress: &Object, is_it: impl Fn(&Value) -> bool) -> bool {
    let status = function_ingress.own_status();
    status["observedGeneration"] == function_ingress.meta.generation
        && items(&status["conditions"]).iter().any(is_it)
}
