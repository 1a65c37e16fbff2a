//! The filters that a user lists, in the FunctionIngress or by hand on its Ingresses.

use std::collections::BTreeMap;

use crate::api::{Kind, Object, annotation};
use crate::cluster::View;
use crate::model::{Problem, Record, Report, ValidSpec};
use crate::served::{Filter, FilterSyntax, Filters, Visibility};

/// In one list.
const MAX_LISTED: usize = 100;

pub fn resolve(spec: &ValidSpec, view: &View) -> Result<Filters, Problem> {
    let mut filters = Filters::default();
    let (mut in_spec, mut syntax_in_use) = (Vec::new(), None);
    if let Some((key, list, syntax)) = view.profiles().filter_list(&spec.annotations) {
        in_spec.extend(annotation::items(list));
        check_length(&in_spec, key, syntax, None)?;
        filters.listed = look_up(&in_spec, &in_spec, syntax, view);
        syntax_in_use = Some(syntax);
    }
    let mut lists_ours = false;
    // Most Ingresses of one FunctionIngress have the same list.
    let mut looked_up = BTreeMap::new();
    for ingress in view
        .own
        .iter()
        .filter(|object| object.kind == Kind::Ingress)
    {
        let Some((key, list, syntax)) = view.profiles().filter_list(&ingress.meta.annotations)
        else {
            continue;
        };
        let (ours, theirs): (Vec<_>, Vec<_>) =
            annotation::items(list).partition(|name| (syntax.as_own)(name, view.key).is_some());
        lists_ours |= !ours.is_empty();
        syntax_in_use = Some(syntax);
        if let Some(names) = with_those_added_by_hand(theirs, &in_spec, ingress) {
            check_length(&names, key, syntax, Some(ingress))?;
            let list = looked_up
                .entry(names)
                .or_insert_with_key(|names| look_up(names, &in_spec, syntax, view));
            filters
                .on_ingress
                .insert(ingress.key.name().into(), list.clone());
        }
    }
    // A list that cannot be checked is trusted to rewrite, but not by accident, and not once we have had to add a filter
    // to it: the Ingress would lose the only rewrite that it has.
    filters.are_trusted = syntax_in_use.is_some_and(|syntax| {
        view.cannot_read(syntax.kind, spec.key.namespace())
            .is_some()
            && view.capabilities().served.contains(&syntax.kind)
            && view.failing(syntax.kind).is_none()
            && !lists_ours
    });
    Ok(filters)
}

fn check_length(
    names: &[&str],
    key: &str,
    syntax: &FilterSyntax,
    ingress: Option<&Object>,
) -> Result<(), Problem> {
    if names.len() <= MAX_LISTED {
        return Ok(());
    }
    let ingress = ingress.map(|ingress| ingress.key.clone());
    Err(Problem::ListTooLong {
        key: key.into(),
        ingress,
        kind: syntax.kind,
        count: names.len(),
        limit: MAX_LISTED,
    })
}

fn look_up(names: &[&str], in_spec: &[&str], syntax: &FilterSyntax, view: &View) -> Vec<Filter> {
    let mut filters = Vec::new();
    for (&name, effect) in names.iter().zip((syntax.look_up)(names, view)) {
        filters.push(Filter {
            kind: syntax.kind,
            name: name.into(),
            is_by_hand: !in_spec.contains(&name),
            effect,
        });
    }
    filters
}

/// A proxy drops a route while one of its filters is missing. So a list that is sure to do that is written only where it
/// harms nothing.
pub fn check_missing(
    filters: &Filters,
    syntax: &FilterSyntax,
    class: &str,
    view: &View,
    report: &mut Report,
) -> Result<(), Problem> {
    let all = filters
        .listed
        .iter()
        .chain(filters.on_ingress.values().flatten());
    let worst = all.max_by_key(|filter| filter.effect.visibility);
    let Some(missing) =
        worst.filter(|filter| filter.effect.visibility >= Visibility::LikelyMissing)
    else {
        return Ok(());
    };
    let lists_it = |object: &Object| match view.profiles().filter_list(&object.meta.annotations) {
        Some((_, list, _)) if object.class() == Some(class) => {
            annotation::items(list).any(|name| name == missing.name)
        }
        _ => false,
    };
    let problem = (syntax.why_missing)(missing);
    let is_served = view.own.iter().any(|object| object.kind.is_route());
    if missing.effect.visibility == Visibility::Missing
        && is_served
        && !view.own.iter().any(lists_it)
    {
        return Err(problem);
    }
    report.problems.push(problem);
    Ok(())
}

/// The user's part of an Ingress's list as it should be, if any of it was added by hand. Those stay first, unless they
/// were put among the spec's.
fn with_those_added_by_hand<'a>(
    mut now: Vec<&'a str>,
    in_spec: &[&'a str],
    ingress: &Object,
) -> Option<Vec<&'a str>> {
    let copied = Record::of(ingress).unwrap_or_default().filters;
    now.retain(|name| in_spec.contains(name) || !copied.iter().any(|copied| copied == name));
    let (from_spec, by_hand): (Vec<_>, Vec<_>) =
        now.iter().partition(|name| in_spec.contains(name));
    (!by_hand.is_empty()).then(|| {
        if from_spec == in_spec {
            now
        } else {
            [&by_hand, in_spec].concat()
        }
    })
}
