//! Merges canaries. A canary is a FunctionIngress of its own, and becomes a variant in the one whose requests it takes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::one::{Migrated, OriginalIngress};
use super::relocation::Relocation;
use super::trial::{edit, try_out};
use crate::api::json::items;
use crate::api::{Object, Spec};
use crate::cluster::Cluster;
use crate::model::{Reason, Route, Settings, ValidSpec};
use crate::proxy::migration;
use crate::values::Host;

/// A FunctionIngress that is a canary, or could have one.
struct MergeCandidate {
    /// Its place in the list of all that were migrated.
    index: usize,
    original: OriginalIngress,
}

/// Takes each canary that can become a variant out of `all`. A FunctionIngress with any other canary is not moved, so
/// that it stays on the proxy where the canary works.
pub fn merge(
    all: &mut Vec<Migrated>,
    relocation: Relocation,
    cluster: &mut Cluster,
    settings: &Settings,
) {
    let mut candidates = Vec::new();
    for (index, migrated) in all.iter_mut().enumerate() {
        if let Some(original) = migrated.original.take() {
            candidates.push(MergeCandidate { index, original });
        }
    }
    // Of two canaries, as of two routes for one path, the older counts.
    candidates.sort_by_key(|MergeCandidate { original, .. }| {
        (original.object.meta.created, original.object.key.clone())
    });
    let (canaries, mains): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|candidate| candidate.original.is_canary);
    for main in &mains {
        merge_into(main, &canaries, all, relocation, cluster, settings);
    }
    all.retain(|migrated| !migrated.is_merged);
}

/// Merges into `main` those of the canaries that take its requests.
fn merge_into(
    main: &MergeCandidate,
    canaries: &[MergeCandidate],
    all: &mut [Migrated],
    relocation: Relocation,
    cluster: &mut Cluster,
    settings: &Settings,
) {
    let main_spec = &main.original.spec;
    let mut object = all[main.index].object.clone();
    let mut merged = Vec::new();
    let mut unmerged = Vec::new();
    for canary in canaries {
        let canary_spec = &canary.original.spec;
        let Some(route) = route_for(canary_spec, main_spec) else {
            continue;
        };
        let changed = with_canary(&object, main_spec, route, canary_spec);
        match changed.and_then(|changed| unless_refused(changed, cluster, settings)) {
            Ok(changed) => {
                object = changed;
                merged.push(canary);
            }
            Err(why) => {
                let key = &main_spec.key;
                all[canary.index].errors =
                    vec![format!("it cannot become a variant in {key}: {why}")];
                unmerged.push(&canary_spec.key);
            }
        }
    }
    if merged.is_empty() && unmerged.is_empty() {
        return;
    }
    if relocation.is_requested()
        && let Some(canary) = unmerged.first()
    {
        object = main.original.object.clone();
        all[main.index].notes.clear();
        all[main.index].errors = vec![format!(
            "it is left as it is, because its canary {canary} would get no requests"
        )];
    } else {
        for canary in merged {
            all[canary.index].is_merged = true;
            all[main.index].notes.push(note_on_merged(canary));
        }
    }
    edit(&object, cluster);
    all[main.index].object = object;
}

fn note_on_merged(canary: &MergeCandidate) -> String {
    format!(
        "its canary {} has become a variant, without its other annotations, and is not printed; delete that once \
         this is applied and Ready",
        canary.original.object.key
    )
}

/// Finds the route of `main` whose requests the canary takes.
fn route_for<'a>(canary: &ValidSpec, main: &'a ValidSpec) -> Option<&'a Route> {
    let is_beside = canary.key.namespace() == main.key.namespace()
        && canary.class == main.class
        && !hosts(canary).is_disjoint(&hosts(main));
    if !is_beside {
        return None;
    }
    main.routes
        .iter()
        .find(|route| canary.routes.iter().any(|own| own.mount == route.mount))
}

fn hosts(spec: &ValidSpec) -> BTreeSet<&Host> {
    spec.hosts().collect()
}

/// Adds the canary's variants to `object`, which is what `main` has become so far.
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
    } else if hosts(canary) != hosts(main) {
        Err("a variant is on all of its route's hosts; give both the same".into())
    } else if canary.tls.is_some() && has_own_tls {
        Err("it has other tls; give both the same".into())
    } else {
        with_variants(object, route.index, &variants)
            .ok_or("that route has other variants, or an older canary".into())
    }
}

/// Gives the object back, unless the operator would refuse it.
fn unless_refused(
    object: Object,
    cluster: &mut Cluster,
    settings: &Settings,
) -> Result<Object, String> {
    for problem in try_out(&object, cluster, settings).outcomes() {
        if matches!(
            problem.reason,
            Reason::InvalidSpec | Reason::Unsupported | Reason::RouteConflict
        ) {
            return Err(format!("that would give {problem}"));
        }
    }
    Ok(object)
}

/// Sets the variants of the route at `index`, or else of the top-level route. Gives `None` if it has others already.
fn with_variants(main: &Object, index: Option<usize>, variants: &[Value]) -> Option<Object> {
    let mut main = main.clone();
    let Spec::FunctionIngress(spec) = &mut main.spec else {
        return None;
    };
    let route = match index {
        Some(index) => spec["routes"].get_mut(index)?,
        None => spec,
    };
    let existing = items(&route["variants"]);
    if !existing.is_empty() && existing != variants {
        return None;
    }
    route["variants"] = json!(variants);
    Some(main)
}
