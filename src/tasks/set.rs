//! A FunctionIngressSet as a whole: which functions it has to look at, and its status.

use k8s_openapi::jiff::Timestamp;

use super::work::Work;
use crate::api::{Key, Kind, Object};
use crate::cluster::{Cluster, IndexKey, View};
use crate::model::{MemberState, Problem, Settings, Team, ValidSet};
use crate::resolve::{self, GrantVerdict};
use crate::{status, validate};

/// Gives the set, unless it is gone, is being deleted, or may be gone for all that can be read.
pub(super) fn live(view: &View) -> Option<Object> {
    let set = view.get(Kind::FunctionIngressSet, view.key).found()?;
    if set.meta.terminating
        || view
            .cannot_read(Kind::FunctionIngressSet, view.key.namespace())
            .is_some()
    {
        return None;
    }
    Some(set)
}

/// Whether the set is in the cache, but is being deleted or can no longer be read. Its tasks wait for that to end.
pub(super) fn is_hidden(view: &View) -> bool {
    let cached = view.get(Kind::FunctionIngressSet, view.key).found();
    cached.is_some() && live(view).is_none()
}

/// Checks all that has to hold before a member is looked at. The template is checked only before a write, as that takes
/// longer.
pub(super) fn resolve(
    object: &Object,
    settings: &Settings,
    view: &View,
) -> Result<ValidSet, Problem> {
    let default_namespace = view.namespaces().functions.first().map(String::as_str);
    let set = validate::set(object, settings, default_namespace)?;
    // The names of what a set makes would tell a team which functions another has.
    if Team::of(view.key, settings).is_some()
        && let GrantVerdict::Refused(denial) | GrantVerdict::Unsure(denial) =
            resolve::may_publish(&set.namespace, view)
    {
        return Err(Problem::denied("spec.functions.namespace", denial));
    }
    if let Some(why) = view.cannot_read(Kind::FunctionIngress, view.key.namespace()) {
        return Err(Problem::Unavailable { why });
    }
    if !view.capabilities().has_status {
        return Err(Problem::CrdTooOldForSets);
    }
    Ok(set)
}

/// Says why the set is not followed in full.
pub fn check(object: &Object, settings: &Settings, view: &View) -> Result<(), Problem> {
    let set = resolve(object, settings, view)?;
    validate::template(&set, settings)?;
    match resolve::cannot_list_functions(&set.namespace, view) {
        Some(cause) => Err(Problem::FunctionsUnlisted { cause }),
        None => Ok(()),
    }
}

/// Starts a task for each of the set's [`functions`].
pub(super) fn start_members(cluster: &mut Cluster, key: &Key, settings: &Settings) {
    let view = View::for_task(cluster, key);
    for function in functions(settings, &view) {
        cluster.start_member(key, function.into());
    }
}

/// Names each function that matches the set, and each for which the set has made a FunctionIngress.
fn functions(settings: &Settings, view: &View) -> Vec<String> {
    let Some(object) = live(view) else {
        return Vec::new();
    };
    let mut functions = match resolve(&object, settings, view) {
        Ok(set) => matching_functions(&set, view),
        Err(_) => Vec::new(),
    };
    let prefix = format!("{}-", view.key.name());
    for made in view.find(&IndexKey::MadeBy(view.key.clone())) {
        if let Some(function) = made.name().strip_prefix(&prefix) {
            functions.push(function.into());
        }
    }
    functions
}

/// Names the functions that match the set. Any change to a function is a change under its index keys in the cluster's
/// index, so the set depends on the index key alone.
fn matching_functions(set: &ValidSet, view: &View) -> Vec<String> {
    let namespace = set.namespace.clone();
    let candidates = match set.selector.first_key_value() {
        Some((key, value)) => IndexKey::AnnotatedFunctions(namespace, key.clone(), value.into()),
        None => IndexKey::Functions(namespace),
    };
    let mut matching = Vec::new();
    for key in view.find(&candidates) {
        // The index key has already matched the selector's first annotation.
        if set.selector.len() <= 1 || matches_unrecorded(set, key, view) {
            matching.push(key.name().into());
        }
    }
    matching
}

/// Whether a Service matches the set, without making the task depend on that Service.
fn matches_unrecorded(set: &ValidSet, service: &Key, view: &View) -> bool {
    match view.untracked(|| view.get(Kind::Service, service).found()) {
        Some(service) => set.matches(&service),
        None => false,
    }
}

/// Writes the set's status, once its members have settled.
pub(super) fn report<'a>(
    settings: &Settings,
    view: &View,
    members: impl Iterator<Item = (&'a str, &'a MemberState)> + Clone,
    now: Timestamp,
) -> Option<Work> {
    let object = live(view)?;
    // These lookups make the task due again when the functions change.
    functions(settings, view);
    // While writes fail, some may be under way for ever, so a refusal is reported without waiting for them.
    if members
        .clone()
        .any(|(_, member)| *member == MemberState::Changing)
        && !members.clone().any(|(_, member)| member.was_refused())
    {
        return Some(Work::default());
    }
    let problem = check(&object, settings, view).err();
    let status = status::of_set(&object, problem, members, now);
    Some(Work::write_status(object, status))
}
