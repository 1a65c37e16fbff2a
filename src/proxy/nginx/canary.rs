//! A variant as a canary: a second Ingress with the same paths, which takes a share of the first one's requests.

use super::annotations::key;
use super::form::has_only;
use super::profile::PROFILE;
use super::refusal::{Caveat, Refusal, SharedService};
use super::{aks, marks};
use crate::api::{Backend, IngressBackend, Key, Labels, Spec, annotation};
use crate::cluster::Claim;
use crate::model::{Conditions, Obstacle, Record, ValidSpec, Variant, WantedObject, When};
use crate::proxy::{Draft, Input};
use crate::served::{Mark, Purpose};
use crate::values::derived_name;

/// Refuses a route that its user has made a canary, where that cannot work.
pub fn check_users_own(input: &Input) -> Result<(), Obstacle> {
    let annotations = &input.spec.annotations;
    let Some((key, _)) = PROFILE.annotation_for(Purpose::TakesShare, annotations) else {
        return Ok(());
    };
    if !annotation::is_true(annotations, key) {
        return Ok(());
    }
    if input.route.target.is_some() {
        return Err(Refusal::CanaryThroughGateway { key: key.clone() }.into());
    }
    if let Some(field) = input.route.policy.fields().next() {
        let key = key.clone();
        return Err(Refusal::CanaryWithPolicy { key, field }.into());
    }
    Ok(())
}

/// Makes a copy of the route's Ingress, guards and all, that leads to the variant.
pub fn spell(
    main: &WantedObject,
    input: &Input,
    draft: &mut Draft,
) -> Result<WantedObject, Obstacle> {
    let variant = only_variant(input)?;
    let settings = canary_annotations(&variant.when)?;
    aks::check(input, &settings)?;
    warn_of_second_canary(input, draft);
    check_neighbours_services(input, draft)?;

    let mut object = main.object.clone();
    let owner = input.spec.key.name();
    // While the two name one Service, as in a promotion, ingress-nginx serves it only if the main Ingress comes first.
    // The order is by age, and within one second by name, backwards.
    let name = derived_name(
        &format!("0-canary-{owner}"),
        &[object.key.namespace(), owner, object.key.name()],
    );
    object.key = object.key.sibling(&name);
    object.meta.annotations.remove(annotation::EDIT_IN_PLACE);
    object.meta.annotations.extend(settings);
    if let Spec::Ingress(spec) = &mut object.spec {
        // A rule with no paths in a canary makes ingress-nginx crash.
        spec.rules.retain(|rule| !rule.paths.is_empty());
        for path in spec.rules.iter_mut().flat_map(|rule| &mut rule.paths) {
            path.backend = IngressBackend::Service(variant.route.backend.clone());
        }
    }
    let record = Record {
        follows: Some(main.object.key.name().into()),
        ..main.record.clone()
    };
    Ok(WantedObject {
        object,
        record,
        is_withheld: main.is_withheld,
    })
}

/// The route's variant, if it is one that a canary can serve.
fn only_variant<'a>(input: &Input<'a>) -> Result<&'a Variant, Refusal> {
    let Input { spec, route, .. } = *input;
    let [variant] = &route.variants[..] else {
        return Err(Refusal::OneVariant);
    };
    if route.target.is_some() {
        return Err(Refusal::OneVariant);
    }
    let canary_key = key("canary");
    for key in spec.annotations.keys() {
        if key.starts_with(&canary_key) {
            return Err(Refusal::CanaryTwice {
                key: key.to_string(),
            });
        }
    }
    // A canary is attached to the main Ingress's Service, wherever that is used.
    for backend in [&route.backend, &variant.route.backend] {
        if count_routes_to(backend, spec) > 1 {
            let service = backend.service.to_string();
            return Err(Refusal::SharedService { service });
        }
    }
    Ok(variant)
}

fn count_routes_to(backend: &Backend, spec: &ValidSpec) -> usize {
    let routes = spec.routes.iter().flat_map(|route| route.with_variants());
    routes.filter(|route| route.backend == *backend).count()
}

/// The annotations that make a copy of the route's Ingress its canary.
fn canary_annotations(when: &When) -> Result<Labels, Refusal> {
    let mut annotations = Labels::new();
    match when {
        When::Share(weight) => {
            annotations.insert(key("canary-weight"), weight.to_string().into());
        }
        When::Matches(matches) => {
            let (name, value) = only_header(matches).ok_or(Refusal::VariantMatch)?;
            annotations.insert(key("canary-by-header"), name.clone().into());
            annotations.insert(key("canary-by-header-value"), value.clone().into());
        }
    }
    annotations.insert(key("canary"), "true".into());
    Ok(annotations)
}

/// The name and the value of the one header that the matches ask for, if that is all they ask and a canary can too.
fn only_header(matches: &[Conditions]) -> Option<(&String, &String)> {
    let [only] = matches else {
        return None;
    };
    let (name, value) = only.headers.first_key_value()?;
    if only.method.is_some() || only.headers.len() > 1 || !has_only(value, "-._~/:") {
        return None;
    }
    Some((name, value))
}

/// Warns if another FunctionIngress is a canary for the route too, since only the older canary counts.
fn warn_of_second_canary(input: &Input, draft: &mut Draft) {
    for host in input.hosts {
        let location = PROFILE.locate(&input.context.class.name, host, &input.route.mount);
        if let Some(other) = neighbour_with(marks::is_canary_at(&location), input) {
            let field = input.route.field();
            draft
                .warnings
                .push(Caveat::SecondCanary { field, other }.into());
            return;
        }
    }
}

/// A canary is attached to its route's Service, so it would also take requests from another FunctionIngress's route to
/// that Service, with that route's guards. A route that has a canary already is only warned, so that its weight can
/// still be taken back.
fn check_neighbours_services(input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    let service = input.spec.service_of(input.route);
    let mark = marks::leads_to(&input.context.class.name, &service);
    let Some(other) = neighbour_with(mark, input) else {
        return Ok(());
    };
    let shared = SharedService { other, service };
    if !has_canary_already(input) {
        return Err(Refusal::NeighbourHasService(shared).into());
    }
    let field = input.route.field();
    draft
        .warnings
        .push(Caveat::NeighbourHasService { field, shared }.into());
    Ok(())
}

fn has_canary_already(input: &Input) -> bool {
    let mut records = input.resolved.own.iter().filter_map(Record::of);
    records.any(|record| record.follows.is_some() && record.mounts.contains(&input.route.mount))
}

/// The first other FunctionIngress that has an Ingress with this mark.
fn neighbour_with(mark: Mark, input: &Input) -> Option<Key> {
    let (_, neighbour) = input
        .resolved
        .view
        .other_holders(&Claim::Marked(mark))
        .next()?;
    Some(neighbour.clone())
}
