//! A canary is a FunctionIngress of its own. It becomes a variant in the one whose requests it takes.

use serde_json::{Value, json};

use super::one::{Migrated, edit, try_out};
use crate::api::json::items;
use crate::api::{Key, Object, Spec};
use crate::cluster::Cluster;
use crate::model::{Reason, Settings, ValidSpec};
use crate::proxy::migration;

/// Takes each canary that it can out of `all`. Gives its name, and that of the FunctionIngress that now has its variant.
pub fn merge(all: &mut Vec<Migrated>, cluster: &mut Cluster, settings: &Settings) -> Vec<(Key, Key)> {
    let specs = Vec::from_iter(all.iter_mut().map(|it| it.was.take()));
    let mut merged = Vec::new();
    for canary in specs.iter().flatten() {
        let Some(variants) = migration::canary_as_variants(canary) else { continue };
        let mut mains =
            all.iter_mut().zip(&specs).filter_map(|(main, spec)| Some((main, route_for(canary, spec.as_ref()?)?)));
        let Some((main, index)) = mains.next() else { continue };
        let Some(with) = with_variants(&main.object, index, &variants) else { continue };
        let mut problems = try_out(&with, cluster, settings).problems.into_iter();
        match problems.find(|it| matches!(it.reason, Reason::InvalidSpec | Reason::Unsupported)) {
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

/// If `main` has the route whose requests the canary takes: its place in `routes`, or none for the top-level one.
fn route_for(canary: &ValidSpec, main: &ValidSpec) -> Option<Option<usize>> {
    let place = |spec: &ValidSpec| {
        let hosts = std::collections::BTreeSet::from_iter(spec.hosts().cloned());
        (spec.key.namespace().to_owned(), spec.class.clone(), hosts)
    };
    let mount = &canary.routes.first()?.mount;
    let route = main.routes.iter().find(|route| route.mount == *mount && route.target.is_none())?;
    (place(canary) == place(main) && !migration::is_canary(main)).then_some(route.index)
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
