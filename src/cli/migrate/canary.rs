//! A canary is a FunctionIngress of its own. It becomes a variant in the one whose requests it takes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::one::{Migrated, edit, try_out};
use crate::api::json::items;
use crate::api::{Object, Spec};
use crate::cluster::Cluster;
use crate::model::{Outcome, Reason, Route, Settings, ValidSpec};
use crate::proxy::migration;

/// A FunctionIngress as it was before, on a proxy that has canaries.
pub struct Was {
    pub object: Object,
    pub spec: ValidSpec,
    pub is_canary: bool,
}

/// Takes each canary that it can out of `all`. The route of any other stays on the proxy where the canary works.
pub fn merge(all: &mut Vec<Migrated>, moves: bool, cluster: &mut Cluster, settings: &Settings) {
    let mut were = Vec::from_iter(
        all.iter_mut()
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.was.take()?))),
    );
    // Of two canaries, as of two routes for one path, the older counts.
    were.sort_by_key(|(_, was)| (was.object.meta.created, was.object.key.clone()));
    let (canaries, mains): (Vec<_>, Vec<_>) = were.iter().partition(|(_, was)| was.is_canary);
    let has_canary = |main: &Was| {
        canaries
            .iter()
            .any(|(_, canary)| route_for(&canary.spec, &main.spec).is_some())
    };
    for (at, main) in mains.into_iter().filter(|(_, main)| has_canary(main)) {
        let (key, mut merged, mut left) = (&main.spec.key, Vec::new(), Vec::new());
        let mut object = all[*at].object.clone();
        for (at, Was { spec: canary, .. }) in &canaries {
            let Some(route) = route_for(canary, &main.spec) else {
                continue;
            };
            match with_canary(&object, &main.spec, route, canary)
                .and_then(|with| accepted(with, cluster, settings))
            {
                Ok(with) => {
                    object = with;
                    merged.push(*at);
                }
                Err(why) => {
                    all[*at].errors = vec![format!("it cannot become a variant in {key}: {why}")];
                    left.push(&canary.key);
                }
            }
        }
        if let Some(canary) = left.first().filter(|_| moves) {
            (object, merged) = (main.object.clone(), Vec::new());
            all[*at].notes.clear();
            all[*at].errors = vec![format!(
                "it is left as it is, because its canary {canary} would get no requests"
            )];
        }
        for canary in merged {
            all[canary].is_merged = true;
            let note = format!(
                "its canary {} has become a variant, without its other annotations, and is not printed; delete that once this is \
                 applied and Ready",
                all[canary].object.key
            );
            all[*at].notes.push(note);
        }
        edit(&object, cluster);
        all[*at].object = object;
    }
    all.retain(|it| !it.is_merged);
}

/// The route of `main` whose requests the canary takes.
fn route_for<'a>(canary: &ValidSpec, main: &'a ValidSpec) -> Option<&'a Route> {
    let is_beside = (canary.key.namespace(), &canary.class) == (main.key.namespace(), &main.class)
        && canary
            .hosts()
            .any(|host| main.hosts().any(|other| other == host));
    main.routes
        .iter()
        .find(|route| is_beside && canary.routes.iter().any(|it| it.mount == route.mount))
}

/// `object` is what `main` has become so far.
fn with_canary(
    object: &Object,
    main: &ValidSpec,
    route: &Route,
    canary: &ValidSpec,
) -> Result<Object, String> {
    let variants = migration::as_variants(canary)?;
    let has_own_tls =
        canary.secret() != main.secret() || (canary.issuer().is_some() && main.issuer().is_none());
    if route.target.is_some() || !main.parents.is_empty() {
        Err("that route goes through the OpenFaaS gateway, or has parentRefs".into())
    } else if BTreeSet::from_iter(canary.hosts()) != BTreeSet::from_iter(main.hosts()) {
        Err("a variant is on all of its route's hosts; give both the same".into())
    } else if canary.tls.is_some() && has_own_tls {
        Err("it has other tls; give both the same".into())
    } else {
        with_variants(object, route.index, &variants)
            .ok_or("that route has other variants, or an older canary".into())
    }
}

fn accepted(object: Object, cluster: &mut Cluster, settings: &Settings) -> Result<Object, String> {
    let is_refusal = |it: &Outcome| {
        matches!(
            it.reason,
            Reason::InvalidSpec | Reason::Unsupported | Reason::RouteConflict
        )
    };
    let refusal = try_out(&object, cluster, settings)
        .outcomes()
        .into_iter()
        .find(is_refusal);
    refusal.map_or(Ok(object), |problem| {
        Err(format!("that would give {problem}"))
    })
}

/// `None` if the route has other variants.
fn with_variants(main: &Object, index: Option<usize>, variants: &[Value]) -> Option<Object> {
    let mut main = main.clone();
    let Spec::FunctionIngress(spec) = &mut main.spec else {
        return None;
    };
    let route = match index {
        Some(index) => spec["routes"].get_mut(index)?,
        None => spec,
    };
    let had = std::mem::replace(&mut route["variants"], json!(variants));
    (items(&had).is_empty() || items(&had) == variants).then_some(main)
}
