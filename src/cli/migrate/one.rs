//! What becomes of one FunctionIngress: what is converted, and whether it is moved.

use std::collections::BTreeSet;

use serde_json::json;

use super::canary::Was;
use super::convert::{Converted, checked, convert};
use super::{Args, Found};
use crate::api::json::to_json;
use crate::api::{Object, Spec, annotation};
use crate::cluster::{Cluster, Ending, View};
use crate::model::{Reason, Report, Settings, ValidSpec};
use crate::proxy::migration::{self, Migration};
use crate::served::{Profile, Purpose};
use crate::{pipeline, resolve};

pub struct Migrated {
    pub object: Object,
    pub was: Option<Was>,
    /// It is a canary that has become another's variant.
    pub is_merged: bool,
    /// A sentence for each thing that is left as it is.
    pub errors: Vec<String>,
    /// The keys of the annotations among those.
    pub left: BTreeSet<String>,
    pub notes: Vec<String>,
}

/// One that is invalid is left as it is.
pub fn migrate(object: &Object, args: &Args, found: &mut Found, settings: &Settings) -> Migrated {
    let Ok(spec) = &checked(object, settings) else {
        return Migrated {
            object: object.clone(),
            was: None,
            left: BTreeSet::new(),
            is_merged: false,
            errors: Vec::new(),
            notes: Vec::new(),
        };
    };
    let Found {
        cluster, filters, ..
    } = found;
    let proxy_of = |spec: &ValidSpec| -> Option<&'static Profile> {
        Some(resolve::class(spec.class.as_ref()?, spec, &View::new(cluster, &spec.key)).1)
    };
    let (from, to) = (
        proxy_of(spec),
        checked(&moved(object, args), settings)
            .ok()
            .and_then(|spec| proxy_of(&spec)),
    );
    let is_leaving = from.map(|proxy| proxy.name) != to.map(|proxy| proxy.name);

    let was = from
        .filter(|proxy| proxy.has_key_for(Purpose::TakesShare))
        .zip(checked(object, settings).ok());
    let was = was.map(|(proxy, spec)| Was {
        is_canary: proxy.is_on(Purpose::TakesShare, &spec.annotations),
        spec,
        object: object.clone(),
    });

    let before = try_out(object, cluster, settings).outcomes();
    let convert = |is_leaving: bool, cluster: &mut Cluster| {
        let to = if is_leaving { to } else { from };
        let readings = migration::readings(&Migration {
            spec,
            from,
            is_leaving,
            to,
            filters,
        });
        // What the old proxy cannot express does not matter to a route that leaves it.
        let counts = |reason| {
            matches!(reason, Reason::InvalidSpec | Reason::RouteConflict)
                || (reason == Reason::Unsupported && !is_leaving)
        };
        convert(object, &readings, settings, |changed| {
            let mut problems = try_out(changed, cluster, settings).outcomes().into_iter();
            let new = problems.find(|problem| {
                counts(problem.reason) && before.iter().all(|old| old.reason != problem.reason)
            })?;
            Some(format!("as a field it would give {new}"))
        })
    };
    let converted = convert(is_leaving, cluster);
    let guards_of_filters = try_out(&converted.object, cluster, settings).guards_of_filters;
    let lost = migration::first_lost(&converted.object.meta.annotations, to, guards_of_filters)
        .filter(|_| is_leaving);
    let stays = lost.map(|key| {
        format!("it is not moved, because {key} decides which requests get to the function, and would be lost; replace that first")
    });
    let Converted {
        object,
        left,
        notes,
    } = if stays.is_some() {
        convert(false, cluster)
    } else {
        converted
    };

    // What the proxy that it is moved to reads is where it belongs.
    let is_at_home = |key: &str| {
        args.moves() && stays.is_none() && to.is_some_and(|to| to.purpose_of(key).is_some())
    };
    let others = object
        .meta
        .annotations
        .keys()
        .filter(|key| !is_at_home(key) && left.iter().all(|it| it.0.key() != *key));
    let others =
        Vec::from_iter(others.filter_map(|key| Some((key.clone(), migration::why_left(key)?))));
    let mut left_keys = BTreeSet::from_iter(others.iter().map(|(key, _)| key.clone()));
    left_keys.extend(left.iter().map(|(source, _)| source.key().to_owned()));
    let all = left
        .iter()
        .map(|(source, reason)| (source.to_string(), reason.clone()))
        .chain(others);
    let errors = all
        .map(|(what, reason)| format!("{what} is left in place: {reason}"))
        .chain(stays.clone())
        .collect();
    Migrated {
        object: if stays.is_some() {
            object
        } else {
            moved(&object, args)
        },
        was,
        is_merged: false,
        errors,
        left: left_keys,
        notes,
    }
}

/// Puts it in the cluster as an edit would.
pub fn edit(object: &Object, cluster: &mut Cluster) {
    let mut object = object.clone();
    object.meta.generation = cluster
        .get(object.kind, &object.key)
        .map_or(0, |old| old.meta.generation)
        + 1;
    cluster.put(object, 0);
}

/// What the operator would say of it, before writing anything.
pub fn try_out(object: &Object, cluster: &mut Cluster, settings: &Settings) -> Report {
    edit(object, cluster);
    let pass = pipeline::begin(cluster, &object.key, settings);
    cluster.end_pass(&object.key, Ending::Done);
    pass.and_then(|pass| pass.report).unwrap_or_default()
}

fn moved(object: &Object, args: &Args) -> Object {
    let mut object = object.clone();
    if let (Spec::FunctionIngress(spec), true) = (&mut object.spec, args.moves()) {
        object.meta.annotations.remove(annotation::CLASS);
        (spec["ingressType"], spec["parentRefs"]) = (
            json!(args.to_class),
            json!(args.to_parent.as_ref().map(|it| [it])),
        );
        *spec = to_json(&spec);
    }
    object
}
