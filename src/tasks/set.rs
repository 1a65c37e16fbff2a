//! A FunctionIngressSet as a whole: which functions it has to look at, and its status.

use k8s_openapi::jiff::Timestamp;

use super::Work;
use crate::api::{Key, Kind, Object};
use crate::cluster::{Cluster, Heading, View};
use crate::model::{Member, Problem, Settings, Team, ValidSet};
use crate::resolve::{self, Verdict};
use crate::{status, validate};

/// The set, unless it is gone, or may be for all that is known.
pub(super) fn live(view: &View) -> Option<Object> {
    let found = view
        .get(Kind::FunctionIngressSet, view.key)
        .found()
        .filter(|set| !set.meta.terminating);
    found.filter(|_| {
        view.cannot_read(Kind::FunctionIngressSet, view.key.namespace())
            .is_none()
    })
}

/// Whether the set was there when sets could last be read. Its tasks wait for that to end.
pub(super) fn is_hidden(view: &View) -> bool {
    view.get(Kind::FunctionIngressSet, view.key)
        .found()
        .is_some()
        && live(view).is_none()
}

/// All that has to hold before a member is looked at. The template is checked only before a write, as that takes longer.
pub(super) fn resolve(
    object: &Object,
    settings: &Settings,
    view: &View,
) -> Result<ValidSet, Problem> {
    let set = validate::set(
        object,
        settings,
        view.namespaces().functions.first().map(String::as_str),
    )?;
    // The names of what it makes would tell a team which functions another has.
    if Team::of(view.key, settings).is_some()
        && let Verdict::Refused(denial) | Verdict::Unsure(denial) =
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

/// Why the set is not followed in full.
pub fn check(object: &Object, settings: &Settings, view: &View) -> Result<(), Problem> {
    let set = resolve(object, settings, view)?;
    validate::template(&set, settings)?;
    match resolve::cannot_list_functions(&set.namespace, view) {
        Some(cause) => Err(Problem::FunctionsUnlisted { cause }),
        None => Ok(()),
    }
}

/// Each function that matches has a task, and so has each FunctionIngress that the set has made.
pub(super) fn start_members(cluster: &mut Cluster, key: &Key, settings: &Settings) {
    let view = View::for_task(cluster, key);
    for function in functions(settings, &view) {
        cluster.start_member(key, function.into());
    }
}

fn functions(settings: &Settings, view: &View) -> Vec<String> {
    let Some(object) = live(view) else {
        return Vec::new();
    };
    let mut functions = match resolve(&object, settings, view) {
        Ok(set) => matching_functions(&set, view),
        Err(_) => Vec::new(),
    };
    let prefix = format!("{}-", view.key.name());
    for made in view.find(&Heading::MadeBy(view.key.clone())) {
        functions.extend(made.name().strip_prefix(&prefix).map(String::from));
    }
    functions
}

/// Any change to a function is a change under its headings, so the set depends on the heading alone.
fn matching_functions(set: &ValidSet, view: &View) -> Vec<String> {
    let namespace = set.namespace.clone();
    let candidates = match set.selector.first_key_value() {
        Some((key, value)) => Heading::AnnotatedFunctions(namespace, key.clone(), value.into()),
        None => Heading::Functions(namespace),
    };
    let mut matching = Vec::new();
    for key in view.find(&candidates) {
        let service = || view.unrecorded(|| view.get(Kind::Service, key).found());
        if set.selector.len() <= 1 || service().is_some_and(|service| set.matches(&service)) {
            matching.push(key.name().into());
        }
    }
    matching
}

pub(super) fn report<'a>(
    settings: &Settings,
    view: &View,
    members: impl Iterator<Item = (&'a str, &'a Member)> + Clone,
    now: Timestamp,
) -> Option<Work> {
    let object = live(view)?;
    // So that this is due again when they change.
    functions(settings, view);
    let has = |is_it: fn(&Member) -> bool| members.clone().any(|(_, member)| is_it(member));
    // While writes fail, some may be under way for ever.
    if has(|member| *member == Member::Changing) && !has(Member::was_refused) {
        return Some(Work::default());
    }
    let problem = check(&object, settings, view).err();
    let status = status::of_set(&object, problem, members, now);
    Some(Work {
        status: Some((object, status)),
        ..Work::default()
    })
}
