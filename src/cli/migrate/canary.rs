//! A canary is a FunctionIngress of its own. It becomes a variant in the one whose requests it takes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::one::{Migrated, edit, try_out};
use crate::api::json::items;
use crate::api::{Key, Object, Spec};
use crate::cluster::Cluster;
use crate::model::{Problem, Reason, Route, Settings, ValidSpec};
use crate::proxy::migration;

/// A FunctionIngress as it was before, on a proxy that has canaries.
pub struct Was {
    pub spec: ValidSpec,
    pub is_canary: bool,
}

/// Takes each canary that it can out of `all`. Gives its name, and that of the FunctionIngress that now has its variant.
pub fn merge(all: &mut Vec<Migrated>, cluster: &mut Cluster, settings: &Settings) -> Vec<(Key, Key)> {
    let mut were = Vec::from_iter(all.iter_mut().enumerate().filter_map(|(at, it)| Some((at, it.was.take()?))));
    // Of two canaries, as of two routes for one path, the older counts.
    were.sort_by_key(|(at, _)| (all[*at].object.meta.created, all[*at].object.key.clone()));
    let (canaries, mains): (Vec<_>, Vec<_>) = were.into_iter().partition(|(_, was)| was.is_canary);
    let (mut merged, mut taken) = (Vec::new(), BTreeSet::new());
    for (_, Was { spec: canary, .. }) in &canaries {
        let found = mains.iter().find_map(|(at, main)| Some((*at, &main.spec, route_for(canary, &main.spec)?)));
        let Some((at, was, route)) = found.filter(|(at, _, route)| taken.insert((*at, route.index))) else { continue };
        let (main, variants) = (&mut all[at], migration::canary_as_variants(canary));
        let Some(with) = variants.and_then(|variants| with_variants(&main.object, route.index, &variants)) else {
            continue;
        };
        let is_refusal =
            |it: &Problem| matches!(it.reason, Reason::InvalidSpec | Reason::Unsupported | Reason::RouteConflict);
        let refusal = try_out(&with, cluster, settings).problems.into_iter().find(is_refusal);
        let has_own_tls = canary.tls.is_some()
            && (canary.secret() != was.secret() || (canary.issuer().is_some() && was.issuer().is_none()));
        match refusal {
            _ if has_own_tls => {
                main.notes.push(format!("{} would be its variant, but has other tls; give both the same", canary.key))
            }
            Some(problem) => main.notes.push(format!("with {} as its variant, it would give {problem}", canary.key)),
            None => {
                merged.push((canary.key.clone(), with.key.clone()));
                main.object = with;
            }
        }
        edit(&main.object, cluster);
    }
    all.retain(|it| merged.iter().all(|(canary, _)| *canary != it.object.key));
    merged
}

/// The route of `main` whose requests the canary takes.
fn route_for<'a>(canary: &ValidSpec, main: &'a ValidSpec) -> Option<&'a Route> {
    let place = |spec: &ValidSpec| {
        (spec.key.namespace().to_owned(), spec.class.clone(), BTreeSet::from_iter(spec.hosts().cloned()))
    };
    let mount = &canary.routes.first()?.mount;
    let route = main.routes.iter().find(|route| route.mount == *mount && route.target.is_none());
    route.filter(|_| place(canary) == place(main) && main.parents.is_empty())
}

/// `None` if the route has other variants.
fn with_variants(main: &Object, index: Option<usize>, variants: &[Value]) -> Option<Object> {
    let mut main = main.clone();
    let Spec::FunctionIngress(spec) = &mut main.spec else { return None };
    let route = match index {
        Some(index) => spec["routes"].get_mut(index)?,
        None => spec,
    };
    let had = std::mem::replace(&mut route["variants"], json!(variants));
    (items(&had).is_empty() || items(&had) == variants).then_some(main)
}
