//! A variant as a canary: a second Ingress with the same paths, which takes a share of the first one's requests.

use super::refusal::{Caveat, Refusal, SharedService};
use super::{DOMAIN, PROFILE, check_for_aks};
use crate::api::{IngressBackend, Key, Labels, Spec, annotation};
use crate::cluster::Claim;
use crate::model::{Location, Obstacle, Record, Variant, WantedObject, When};
use crate::proxy::{Draft, Input};
use crate::served::{Mark, ParsedObject, Purpose};
use crate::values::derived_name;

/// A route leads straight to this Service, so a canary of any other route to it would take its requests too.
fn leads_to(class: &str, service: &Key) -> Mark {
    Mark {
        topic: "leads to a Service",
        subject: format!("{class} {service}"),
    }
}

/// A FunctionIngress is a canary here by its own annotations, and not through a variant.
fn is_canary_at(at: &Location) -> Mark {
    Mark {
        topic: "is a canary",
        subject: format!("{} {}{}", at.entry_point, at.host, at.mount),
    }
}

pub fn marks(ingress: &ParsedObject) -> Vec<Mark> {
    let (object, annotations) = (ingress.object, &ingress.object.meta.annotations);
    let mut marks = Vec::new();
    if PROFILE.is_on(Purpose::TakesShare, annotations) {
        if ingress.record.follows.is_none() {
            marks.extend(ingress.locations().iter().map(is_canary_at));
        }
    } else if ingress.forwards() && PROFILE.find(Purpose::Rewrite, annotations).is_none() {
        let first_rule = object.ingress().and_then(|spec| spec.rules.first());
        for path in first_rule.into_iter().flat_map(|rule| &rule.paths) {
            if let (IngressBackend::Service(backend), false) =
                (&path.backend, path.is_acme_challenge())
            {
                marks.push(leads_to(
                    ingress.class(),
                    &object.key.sibling(&backend.service),
                ));
            }
        }
    }
    marks
}

/// Refuses a route that its user has made a canary, where that cannot work.
pub fn check_users_own(input: &Input) -> Result<(), Obstacle> {
    let annotations = &input.spec.annotations;
    let Some((key, _)) = PROFILE
        .find(Purpose::TakesShare, annotations)
        .filter(|(key, _)| annotation::is_true(annotations, key))
    else {
        return Ok(());
    };
    if input.route.target.is_some() {
        return Err(Refusal::CanaryThroughGateway { key: key.clone() }.into());
    }
    match input.route.policy.fields().next() {
        Some(field) => Err(Refusal::CanaryWithPolicy {
            key: key.clone(),
            field,
        }
        .into()),
        None => Ok(()),
    }
}

/// A copy of the route's Ingress, guards and all, that leads to the variant.
pub fn of(main: &WantedObject, input: &Input, draft: &mut Draft) -> Result<WantedObject, Obstacle> {
    let (settings, variant) = annotations(input)?;
    check_neighbours(input, draft)?;
    let (mut object, owner) = (main.object.clone(), input.spec.key.name());
    // While the two name one Service, as in a promotion, ingress-nginx serves it only if the main Ingress comes first.
    // It goes by age, and within one second by name, backwards.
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

/// A canary is attached to its route's Service, so it would take requests from another's route to that Service too, with that
/// one's guards. A route that has a canary already is only warned, so that its weight can still be taken back.
fn check_neighbours(input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    let (route, view, class) = (input.route, input.resolved.view, &input.context.class.name);
    let other = |mark| {
        view.others(&Claim::Marked(mark))
            .next()
            .map(|(_, key)| key.clone())
    };
    let mut places = input
        .hosts
        .iter()
        .map(|host| PROFILE.locate(class, host, &route.mount));
    if let Some(other) = places.find_map(|at| other(is_canary_at(&at))) {
        draft.warnings.push(
            Caveat::SecondCanary {
                field: route.field(),
                other,
            }
            .into(),
        );
    }
    let service = input.spec.service_of(route);
    let Some(other) = other(leads_to(class, &service)) else {
        return Ok(());
    };
    let shared = SharedService { other, service };
    let mut records = input.resolved.own.iter().filter_map(Record::of);
    if !records.any(|record| record.follows.is_some() && record.mounts.contains(&route.mount)) {
        return Err(Refusal::NeighbourHasService(shared).into());
    }
    draft.warnings.push(
        Caveat::NeighbourHasService {
            field: route.field(),
            shared,
        }
        .into(),
    );
    Ok(())
}

/// The annotations that make a copy of the route's Ingress its canary, and the variant that it is for.
fn annotations<'a>(input: &Input<'a>) -> Result<(Labels, &'a Variant), Obstacle> {
    let Input { spec, route, .. } = input;
    let ([variant], None) = (&route.variants[..], &route.target) else {
        return Err(Refusal::OneVariant.into());
    };
    if let Some(key) = spec
        .annotations
        .keys()
        .find(|key| key.starts_with(&format!("{DOMAIN}/canary")))
    {
        return Err(Refusal::CanaryTwice {
            key: key.to_string(),
        }
        .into());
    }
    // A canary is attached to the main Ingress's Service, wherever that is used.
    let is_shared = |backend| {
        spec.routes
            .iter()
            .flat_map(|it| it.with_variants())
            .filter(|it| it.backend == backend)
            .count()
            > 1
    };
    if let Some(backend) = [&route.backend, &variant.route.backend]
        .into_iter()
        .find(|it| is_shared((*it).clone()))
    {
        let service = &backend.service;
        return Err(Refusal::SharedService {
            service: service.to_string(),
        }
        .into());
    }
    let is_plain = |value: &str| {
        value
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._~/:".contains(c))
    };
    let settings = match &variant.when {
        When::Share(weight) => vec![("canary-weight", weight.to_string())],
        When::Matches(all) => match (
            &all[..],
            Vec::from_iter(all.iter().flat_map(|it| &it.headers)).as_slice(),
        ) {
            ([only], [(name, value)]) if only.method.is_none() && is_plain(value) => {
                vec![
                    ("canary-by-header", (*name).clone()),
                    ("canary-by-header-value", (*value).clone()),
                ]
            }
            _ => {
                return Err(Refusal::VariantMatch.into());
            }
        },
    };
    let all = settings
        .into_iter()
        .chain([("canary", "true".into())])
        .map(|(name, value)| (format!("{DOMAIN}/{name}"), value.into()));
    let annotations = all.collect();
    check_for_aks(input, &annotations).map(|()| (annotations, variant))
}
