//! Decides what becomes of one FunctionIngress: what is converted, and whether it is moved.

use std::collections::BTreeSet;

use super::convert::{Converted, convert, valid_spec};
use super::relocation::Relocation;
use super::trial::try_out;
use crate::api::Object;
use crate::cluster::{Cluster, View};
use crate::model::{Outcome, Reason, Settings, ValidSpec};
use crate::proxy::migration::{self, Migration};
use crate::resolve;
use crate::served::{Profile, Purpose};

/// A FunctionIngress after migration, with what there is to say about it.
pub struct Migrated {
    pub object: Object,
    /// What it was before, if its proxy has canaries.
    pub original: Option<OriginalIngress>,
    /// This is a canary that has become another FunctionIngress's variant.
    pub is_merged: bool,
    /// A sentence for each thing that is left as it is.
    pub errors: Vec<String>,
    /// The keys of the annotations that `errors` names.
    pub annotations_left: BTreeSet<String>,
    pub notes: Vec<String>,
}

/// A FunctionIngress as it was before migration, on a proxy that has canaries.
pub struct OriginalIngress {
    pub object: Object,
    pub spec: ValidSpec,
    pub is_canary: bool,
}

impl Migrated {
    fn new(object: Object) -> Self {
        Self {
            object,
            original: None,
            is_merged: false,
            errors: Vec::new(),
            annotations_left: BTreeSet::new(),
            notes: Vec::new(),
        }
    }

    /// Takes over a conversion, with an error for each annotation that is still there. An annotation that `new_proxy`
    /// reads is where it belongs, and is an error only if converting it failed.
    fn of_conversion(converted: Converted, new_proxy: Option<&Profile>) -> Self {
        let mut migrated = Self::new(converted.object);
        migrated.notes = converted.notes;
        for (source, why) in &converted.left {
            migrated
                .errors
                .push(format!("{source} is left in place: {why}"));
            migrated.annotations_left.insert(source.key().to_owned());
        }
        for key in migrated.object.meta.annotations.keys() {
            let belongs = new_proxy.is_some_and(|proxy| proxy.purpose_of(key).is_some());
            if belongs || migrated.annotations_left.contains(key) {
                continue;
            }
            if let Some(why) = migration::why_left(key) {
                migrated
                    .errors
                    .push(format!("{key} is left in place: {why}"));
                migrated.annotations_left.insert(key.clone());
            }
        }
        migrated
    }
}

/// Converts and moves a FunctionIngress. One that is invalid is left as it is.
pub fn migrate(
    object: &Object,
    relocation: Relocation,
    filters: &[Object],
    cluster: &mut Cluster,
    settings: &Settings,
) -> Migrated {
    let Ok(spec) = valid_spec(object, settings) else {
        return Migrated::new(object.clone());
    };
    let from = profile_of_class(&spec, cluster);
    let to = match valid_spec(&relocation.apply_to(object), settings) {
        Ok(moved) => profile_of_class(&moved, cluster),
        Err(_) => None,
    };
    let is_leaving = from.map(|proxy| proxy.name) != to.map(|proxy| proxy.name);
    let staying = Migration {
        spec: &spec,
        from,
        is_leaving: false,
        to: from,
        filters,
    };
    let leaving = Migration {
        is_leaving: true,
        to,
        ..staying
    };

    let old_problems = try_out(object, cluster, settings).outcomes();
    let migration = if is_leaving { &leaving } else { &staying };
    let converted = convert_for(migration, object, &old_problems, cluster, settings);
    let guards_of_filters = try_out(&converted.object, cluster, settings).guards_of_filters;
    let annotations = &converted.object.meta.annotations;

    let mut migrated;
    if is_leaving && let Some(key) = migration::first_lost(annotations, to, guards_of_filters) {
        let converted = convert_for(&staying, object, &old_problems, cluster, settings);
        migrated = Migrated::of_conversion(converted, None);
        migrated.errors.push(format!(
            "it is not moved, because {key} decides which requests get to the function, and would be lost; replace \
             that first"
        ));
    } else {
        let new_proxy = if relocation.is_requested() { to } else { None };
        migrated = Migrated::of_conversion(converted, new_proxy);
        migrated.object = relocation.apply_to(&migrated.object);
    }
    migrated.original = original(object, spec, from);
    migrated
}

/// Gives the proxy of the spec's class, unless the spec wants only HTTPRoutes.
fn profile_of_class(spec: &ValidSpec, cluster: &Cluster) -> Option<&'static Profile> {
    let (_, proxy) = resolve::class(spec.class.as_ref()?, spec, &View::new(cluster, &spec.key));
    Some(proxy)
}

fn original(object: &Object, spec: ValidSpec, proxy: Option<&Profile>) -> Option<OriginalIngress> {
    let proxy = proxy?;
    if !proxy.has_key_for(Purpose::TakesShare) {
        return None;
    }
    Some(OriginalIngress {
        is_canary: proxy.is_on(Purpose::TakesShare, &spec.annotations),
        spec,
        object: object.clone(),
    })
}

/// Converts each annotation that would give the operator no new reason to refuse the FunctionIngress.
fn convert_for(
    migration: &Migration,
    object: &Object,
    old_problems: &[Outcome],
    cluster: &mut Cluster,
    settings: &Settings,
) -> Converted {
    let groups = migration::readings(migration);
    convert(object, &groups, settings, |changed| {
        for problem in try_out(changed, cluster, settings).outcomes() {
            let is_new = old_problems.iter().all(|old| old.reason != problem.reason);
            if is_new && prevents_conversion(problem.reason, migration) {
                return Some(format!("as a field it would give {problem}"));
            }
        }
        None
    })
}

fn prevents_conversion(reason: Reason, migration: &Migration) -> bool {
    match reason {
        Reason::InvalidSpec | Reason::RouteConflict => true,
        // What the old proxy cannot express does not matter to a route that leaves it.
        Reason::Unsupported => !migration.is_leaving,
        _ => false,
    }
}
