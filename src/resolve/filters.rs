//! The filters that a user lists, in the FunctionIngress or by hand on its Ingresses.
//!
//! A *filter* is an object that an Ingress names in an annotation, and that may guard it or change its path. The
//! example is Traefik's Middleware, listed in `router.middlewares`. One is added *by hand* if someone edits the Ingress
//! itself. It then has to survive the operator's next write, since it may be a login.

use std::collections::BTreeMap;

use crate::api::{Kind, Object, annotation};
use crate::cluster::View;
use crate::model::{Problem, Record, Report, ValidSpec};
use crate::served::{Filter, FilterSyntax, Filters, Visibility};

/// The most filters that one list may have. With the operator's own added, a list has to stay within the 200 that
/// `proxy/traefik/read.rs` reads for guards.
const MAX_LISTED: usize = 100;

/// Looks up the filters that the spec lists, and the whole list of each Ingress to which some were added by hand. Later
/// stages need to know whether they guard a route, and whether they already rewrite to the function, in which case the
/// operator adds no rewrite of its own. It fails only if a list is too long.
pub fn resolve(spec: &ValidSpec, view: &View) -> Result<Filters, Problem> {
    let mut filters = Filters::default();
    let mut in_spec = Vec::new();
    let mut syntax_in_use = None;
    if let Some((key, list, syntax)) = view.profiles().filter_list(&spec.annotations) {
        in_spec.extend(annotation::items(list));
        check_length(&in_spec, key, syntax, None)?;
        filters.listed = look_up_effects(&in_spec, &in_spec, syntax, view);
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
        // The operator's own filters, such as its rewrite, are made afresh from the spec, so only the user's are kept.
        let (by_operator, by_user): (Vec<_>, Vec<_>) =
            annotation::items(list).partition(|name| (syntax.as_own)(name, view.key).is_some());
        has_operators_filter |= !by_operator.is_empty();
        if let Some(names) = with_those_added_by_hand(by_user, &in_spec, ingress) {
            check_length(&names, key, syntax, Some(ingress))?;
            let list = looked_up
                .entry(names)
                .or_insert_with_key(|names| look_up_effects(names, &in_spec, syntax, view));
            filters
                .on_ingress
                .insert(ingress.key.name().into(), list.clone());
        }
    }

    // Where the operator may not read filters, it trusts the user's list to rewrite, and adds none of its own. But not
    // once it has had to add one: trust would remove that, and the Ingress would lose the only rewrite that it has.
    if let Some(syntax) = syntax_in_use {
        filters.are_trusted =
            !has_operators_filter && is_hidden_on_purpose(syntax.kind, spec, view);
    }
    Ok(filters)
}

/// Whether the cluster has this kind of filter and the operator cannot read it, other than by a passing failure. That
/// is so when its role leaves the kind out. Only then is a list taken on trust, so that an outage changes no route.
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

/// Finds what each named filter does, in the order of `names`. Any that is not `in_spec` is marked as added by hand.
fn look_up_effects(
    names: &[&str],
    in_spec: &[&str],
    syntax: &FilterSyntax,
    view: &View,
) -> Vec<Filter> {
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

/// The user's part of an Ingress's list as it should be, or `None` if nothing was added to it by hand, so that the
/// spec's list will do. `listed` is what the Ingress has now, less the operator's own filters.
///
/// Filters run in order, so nothing moves while the spec's are all there in the spec's order. Otherwise what was added
/// goes first. With `a, b` in the spec, `a, x, b` stays as it is, and `b, x` becomes `x, a, b`.
fn with_those_added_by_hand<'a>(
    mut listed: Vec<&'a str>,
    in_spec: &[&'a str],
    ingress: &Object,
) -> Option<Vec<&'a str>> {
    // The Ingress's record notes which filters came from the spec when it was written. One that the spec has dropped
    // since was not added by hand, and is removed.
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

/// Reports a listed filter that is missing, or likely to be. Only the one that is surest to be missing is named.
///
/// Traefik drops a route while one of its filters is missing. So a list that is sure to do that is an `Err`, which
/// keeps the Ingresses as they are. The problem is only added to `report` if writing harms nothing, because no route is
/// served yet or one lists that filter already, or if the filter may exist in a namespace that is not watched.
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
    // Every filter was either found, or is where the operator cannot look, such as `auth@file`.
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

/// Whether an object is an Ingress on this class that lists the filter. If the filter is missing, that route is down
/// already, so writing the list again loses nothing.
fn lists_filter(object: &Object, filter: &Filter, class: &str, view: &View) -> bool {
    let Some((_, list, _)) = view.profiles().filter_list(&object.meta.annotations) else {
        return false;
    };
    object.class() == Some(class) && annotation::items(list).any(|name| name == filter.name)
}
