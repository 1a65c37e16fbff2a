//! A FunctionIngressSet as a whole: which functions it has to look at, and its status.

use k8s_openapi::jiff::Timestamp;

use super::Work;
use crate::api::function_ingress::APPLY;
use crate::api::{Key, Kind, Object};
use crate::cluster::{Cluster, Heading, Task, View};
use crate::model::{Member, Problem, Reason, Settings, Team, ValidSet};
use crate::resolve::{self, Verdict};
use crate::{status, validate};

/// Why a set is not followed in full.
pub enum SetProblem {
    /// Nothing is written.
    Refused(Problem),
    /// Nothing is removed, since it is not known which functions there are.
    Unlisted(Problem),
}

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
        && let Verdict::Refused(problem) | Verdict::Unsure(problem) =
            resolve::may_publish(&set.namespace, view)
    {
        return Err(problem
            .reason
            .because(format!("spec.functions.namespace: {}", problem.message)));
    }
    let cause = match view.cannot_read(Kind::FunctionIngress, view.key.namespace()) {
        Some(why) => why,
        None if !view.capabilities().has_status => {
            format!("the FunctionIngress CRD is an earlier one; {APPLY}")
        }
        None => return Ok(set),
    };
    Err(Reason::Unsupported.because(cause))
}

pub fn check(object: &Object, settings: &Settings, view: &View) -> Result<(), SetProblem> {
    let set = resolve(object, settings, view).map_err(SetProblem::Refused)?;
    validate::template(&set, settings).map_err(SetProblem::Refused)?;
    let unlisted = |why| {
        Reason::Unsupported.because(format!("spec.functions: they cannot be listed, as {why}"))
    };
    resolve::cannot_list_functions(&set.namespace, view)
        .map_or(Ok(()), |why| Err(SetProblem::Unlisted(unlisted(why))))
}

/// Each function that matches has a task, and so has each FunctionIngress that the set has made.
pub(super) fn start_members(cluster: &mut Cluster, key: &Key, settings: &Settings) {
    let view = View::for_task(cluster, key);
    for function in functions(settings, &view) {
        cluster
            .schedule
            .tasks
            .start(Task::Member(key.clone(), function.into()));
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
    let problem = check(&object, settings, view)
        .err()
        .map(|problem| match problem {
            SetProblem::Refused(Problem { reason, message }) => reason.because(format!(
                "{message}. Its FunctionIngresses stay as they are meanwhile"
            )),
            SetProblem::Unlisted(Problem { reason, message }) => {
                reason.because(format!("{message}. Nothing is removed meanwhile"))
            }
        });
    let status = status::of_set(&object, problem, members, now);
    Some(Work {
        status: Some((object, status)),
        ..Work::default()
    })
}
