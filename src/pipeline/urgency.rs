//! How pressing a pass is, as far as that shows without a plan.

use crate::api::{Key, Kind};
use crate::cluster::{Cluster, Priority, View};
use crate::model::Settings;
use crate::policy::Guarding;
use crate::served::ParsedObject;
use crate::served::guards::AskedGuards;
use crate::{proxy, resolve, validate};

/// Gives the priority of a FunctionIngress's pass.
///
/// An edit to a guard is known to be urgent as it arrives. This finds what does not show in an edit: a lost grant, a
/// guard that someone has taken off our objects, and whatever happened while the operator was not running.
pub fn urgency(cluster: &Cluster, key: &Key, settings: &Settings) -> Priority {
    let Some(function_ingress) = cluster.get(Kind::FunctionIngress, key) else {
        return Priority::Ordinary;
    };
    let by_policy = validate::asked_guards(&function_ingress);
    let by_annotation = AskedGuards::by(
        &function_ingress.meta.annotations,
        proxy::profiles(),
        Guarding::Maybe,
    );
    let has_guards = !by_policy.is_empty() || !by_annotation.is_empty();
    if !has_guards && settings.gateway_namespace.is_none() {
        return Priority::Ordinary;
    }

    let view = View::new(cluster, key);
    let lacks_annotation = view.own.iter().any(|object| {
        let route = ParsedObject::of(object, proxy::profiles());
        route.forwards() && by_annotation.missing_on(&route).is_some()
    });
    // Only a pass checks the spec against its grants, so here it is taken to have them.
    let is_spec_admitted = true;
    if lacks_annotation
        || !resolve::open(&by_policy, &view).is_empty()
        || !resolve::revoked(is_spec_admitted, settings, &view).is_empty()
    {
        return Priority::Urgent;
    }
    // An edit that no pass has seen may have a new path to guard, or a narrower setting.
    let is_unseen =
        function_ingress.own_status()["observedGeneration"] != function_ingress.meta.generation;
    if has_guards && is_unseen {
        Priority::Soon
    } else {
        Priority::Ordinary
    }
}
