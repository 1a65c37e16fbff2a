//! The Middlewares that a user lists, as fields.

mod order;
mod setting;

use super::annotations::ANNOTATIONS;
use super::middleware::{self, Link, MiddlewareSpec};
use crate::api::{Key, Object, annotation};
use crate::proxy::migration::{AnnotationGroup, Migration, MigrationSource, SpecSetting};
use crate::served::Purpose;

/// The operator refuses a longer list.
const MAX_LISTED: usize = 100;
/// The most Middlewares that one item may stand for, through chains.
const MAX_CHAINED: usize = 32;

pub fn read(migration: &Migration) -> Vec<AnnotationGroup> {
    let Some((key, list)) =
        ANNOTATIONS.annotation_for(Purpose::Filters, &migration.spec.annotations)
    else {
        return Vec::new();
    };
    let names: Vec<_> = annotation::items(list).take(MAX_LISTED).collect();
    let mut groups = Vec::new();
    // A policy runs after the Middlewares that stay in the list. So each of those overtakes all that were before it.
    let mut staying = Vec::new();
    for name in names.into_iter().rev() {
        let settings = read_item(name, &staying, migration);
        if settings.is_err() {
            staying.push(name);
        }
        let source = MigrationSource::Item {
            key: key.clone(),
            name: name.into(),
        };
        groups.push(AnnotationGroup {
            sources: vec![source],
            settings,
        });
    }
    groups.reverse();
    groups
}

/// The settings for one item of the list, or why it has to stay. `staying` has the later items that do.
fn read_item(
    name: &str,
    staying: &[&str],
    migration: &Migration,
) -> Result<Vec<SpecSetting>, String> {
    let mut settings = read_with_chained(name, migration)?;
    for later in staying {
        let spec = find(later, migration).and_then(MiddlewareSpec::of);
        order::let_overtake(later, spec.as_ref(), &mut settings)?;
    }
    Ok(settings)
}

/// A chain is carried over whole, or not at all.
fn read_with_chained(name: &str, migration: &Migration) -> Result<Vec<SpecSetting>, String> {
    let mut pending = vec![name.to_owned()];
    let mut settings = Vec::new();
    for _ in 0..MAX_CHAINED {
        let Some(name) = pending.pop() else {
            return Ok(settings);
        };
        let (object, spec) = load(&name, migration)?;
        if let Some(chain) = &spec.chain {
            for link in chain.middlewares.iter().rev() {
                pending.push(reference_for(link, &object.key));
            }
        } else {
            settings.push(setting::read(object, &spec, migration.spec)?);
        }
    }
    Err(format!("it chains more than {MAX_CHAINED} Middlewares"))
}

fn load<'a>(name: &str, migration: &Migration<'a>) -> Result<(&'a Object, MiddlewareSpec), String> {
    if !name.ends_with(middleware::PROVIDER) {
        return Err(format!(
            "{name} is not a Kubernetes object, so it cannot be read"
        ));
    }
    if let Some(object) = find(name, migration)
        && let Some(spec) = MiddlewareSpec::of(object)
    {
        return Ok((object, spec));
    }
    Err(format!(
        "Middleware {name} cannot be found; give its file or its namespace too"
    ))
}

/// How an Ingress would name the Middleware that `chain` links to.
fn reference_for(link: &Link, chain: &Key) -> String {
    if link.name.contains('@') {
        return link.name.clone();
    }
    let key = match &link.namespace {
        Some(namespace) => Key::new(namespace, &link.name),
        None => chain.sibling(&link.name),
    };
    middleware::reference_to(&key)
}

/// As with `kubectl apply`, the last Middleware of one name counts. One in the former API group counts only if there is
/// no other.
fn find<'a>(reference: &str, migration: &Migration<'a>) -> Option<&'a Object> {
    let named = migration
        .filters
        .iter()
        .filter(|object| middleware::reference_to(&object.key) == reference);
    named.max_by_key(|object| object.kind == middleware::MIDDLEWARE)
}
