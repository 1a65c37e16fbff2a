//! The filters that a user lists, in the FunctionIngress or by hand on its Ingresses.

use std::collections::BTreeMap;

use crate::api::{Kind, Object, annotation};
use crate::cluster::View;
use crate::model::{Problem, Record, Report, ValidSpec};
use crate::served::{Filter, FilterSyntax, Filters, Visibility};

/// The most filters that one list may have.
const MAX_LISTED: usize = 100;

/// Looks up the filters that the spec lists, and the whole list of each Ingress to which some were added by hand.
pub fn resolve(spec: &ValidSpec, view: &View) -> Result<Filters, Problem> {
    let mut filters = Filters::default();
    let mut in_spec = Vec::new();
    let mut syntax_in_use = None;
    if let Some((key, list, syntax)) = view.profiles().filter_list(&spec.annotations) {
        in_spec.extend(annotation::items(list));
        check_length(&in_spec, key, syntax, None)?;
        filters.listed = look_up(&in_spec, &in_spec, syntax, view);
        syntax_in_use = Some(syntax);
    }

    let mut has_operators_filter = false;
    // Most Ingresses of one FunctionIngress have the same list, so each list is looked up once.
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
        syntax_in_use = Some(syntax);
        let (by_operator, by_user): (Vec<_>, Vec<_>) =
            annotation::items(list).partition(|name| (syntax.as_own)(name, view.key).is_some());
        has_operators_filter |= !by_operator.is_empty();
        if let Some(names) = with_those_added_by_hand(by_user, &in_spec, ingress) {
            check_length(&names, key, syntax, Some(ingress))?;
            let list = looked_up
                .entry(names)
                .or_insert_with_key(|names| look_up(names, &in_spec, syntax, view));
            filters
                .on_ingress
                .insert(ingress.key.name().into(), list.clone());
        }
    }

    // A list that cannot be checked is trusted to rewrite, but not once the operator has had to add a filter to it: the
    // Ingress would lose the only rewrite that it has.
    if let Some(syntax) = syntax_in_use {
        filters.are_trusted =
            !has_operators_filter && is_hidden_on_purpose(syntax.kind, spec, view);
    }
    Ok(filters)
}

/// Whether the cluster has this kind of filter and the operator cannot read it, other than by a passing accident.
fn is_hidden_on_purpose(kind: Kind, spec: &ValidSpec, view: &View) -> bool {
    view.cannot_read(kind, spec.key.namespace()).is_some()
        && view.capabilities().served.contains(&kind)
        && view.why_failing(kind).is_none()
}

/// Refuses a list that is too long. `key` is its annotation, which is on `ingress` or else in the spec.
fn check_length(
    names: &[&str],
    key: &str,
    syntax: &FilterSyntax,
    ingress: Option<&Object>,
) -> Result<(), Problem> {
    if names.len() <= MAX_LISTED {
        return Ok(());
    }
    Err(Problem::ListTooLong {
        key: key.into(),
        ingress: ingress.map(|ingress| ingress.key.clone()),
        kind: syntax.kind,
        count: names.len(),
        limit: MAX_LISTED,
    })
}

/// Finds what each named filter does. Any that is not `in_spec` was added by hand.
fn look_up(names: &[&str], in_spec: &[&str], syntax: &FilterSyntax, view: &View) -> Vec<Filter> {
    let effects = (syntax.look_up)(names, view);
    let mut filters = Vec::new();
    for (&name, effect) in names.iter().zip(effects) {
        filters.push(Filter {
            kind: syntax.kind,
            name: name.into(),
            is_by_hand: !in_spec.contains(&name),
            effect,
        });
    }
    filters
}

/// The user's part of an Ingress's list as it should be, or `None` if nothing was added to it by hand. What was added
/// goes before the spec's filters, unless those are all there in the spec's order, in which case nothing moves.
fn with_those_added_by_hand<'a>(
    mut listed: Vec<&'a str>,
    in_spec: &[&'a str],
    ingress: &Object,
) -> Option<Vec<&'a str>> {
    // A filter that an earlier spec listed was not added by hand, and goes with that spec.
    let from_earlier_spec = Record::of(ingress).unwrap_or_default().filters;
    listed.retain(|name| {
        in_spec.contains(name) || !from_earlier_spec.iter().any(|earlier| earlier == name)
    });

    let (from_spec, by_hand): (Vec<_>, Vec<_>) =
        listed.iter().partition(|name| in_spec.contains(name));
    if by_hand.is_empty() {
        None
    } else if from_spec == in_spec {
        Some(listed)
    } else {
        Some([&by_hand, in_spec].concat())
    }
}

/// Reports a listed filter that is missing, or likely to be.
///
/// A proxy drops a route while one of its filters is missing. So a list that is sure to do that is an error, unless
/// writing it harms nothing: no route is served yet, or one lists that filter already.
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
    let Some(worst) = all.max_by_key(|filter| filter.effect.visibility) else {
        return Ok(());
    };
    if worst.effect.visibility < Visibility::LikelyMissing {
        return Ok(());
    }
    let problem = (syntax.why_missing)(worst);
    let would_take_route_down = worst.effect.visibility == Visibility::Missing
        && view.own.iter().any(|object| object.kind.is_route())
        && !view
            .own
            .iter()
            .any(|object| lists_filter(object, worst, class, view));
    if would_take_route_down {
        return Err(problem);
    }
    report.problems.push(problem);
    Ok(())
}

/// Whether an object is an Ingress on this class that lists the filter.
fn lists_filter(object: &Object, filter: &Filter, class: &str, view: &View) -> bool {
    let Some((_, list, _)) = view.profiles().filter_list(&object.meta.annotations) else {
        return false;
    };
    object.class() == Some(class) && annotation::items(list).any(|name| name == filter.name)
}
