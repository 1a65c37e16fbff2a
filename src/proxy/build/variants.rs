//! A route's methods and variants as rules of an HTTPRoute. Each rule has the route's policy, and a rewrite of its own.

use super::rules::{Spelt, spell_one};
use super::{Output, precedence, unsupported};
use crate::api::gateway::{BackendRef, Filter, MAX_RULES, Reference, Rule};
use crate::model::{Conditions, Excess, Obstacle, Problem, Route, Variant};
use crate::proxy::proxy_of;
use crate::resolve::OnGateways;
use crate::served::Profile;

/// `spelt` is the route with none of that. `shorter` are the spec's routes that are spelt already.
pub fn add<'a>(
    mut spelt: Spelt<'a>,
    shorter: &[Spelt],
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<Spelt<'a>, Problem> {
    let (route, proxies) = (
        spelt.route,
        Vec::from_iter(gateways.proxies.iter().flatten().copied()),
    );
    spelt.above = above(route, shorter, &proxies, gateways);
    if route.methods.is_empty() && route.variants.is_empty() && spelt.above.is_empty() {
        return Ok(spelt);
    }
    let is_for_shorter_path = !spelt.above.is_empty();
    let too_many = |excess| {
        unsupported(
            route,
            Obstacle::HttpRouteTooLarge {
                excess,
                is_for_shorter_path,
            },
        )
    };
    let matches = precedence::matches(&route.variants, &route.methods, &spelt.above, &proxies)
        .map_err(too_many)?;
    let mut refusals = spelt.rules.split_off(1.min(spelt.rules.len()));
    let Some(mut own) = spelt.rules.pop() else {
        return Ok(spelt);
    };
    let has_conditions = matches.iter().flatten().any(|it| !it.is_empty());
    if has_conditions && refusals.iter().any(|rule| route.mount.has_rule(rule)) {
        let cause = Obstacle::ConditionsBesideRefusal;
        return Err(unsupported(route, cause));
    }

    let mut rules = Vec::new();
    let mut shares = Vec::new();
    for variant in &route.variants {
        let mut theirs = spell_one(&variant.route, gateways, out)?.rules.into_iter();
        let Some(rule) = theirs.next() else { continue };
        // What is turned away for an async function includes what is for any other.
        if variant.route.is_async() {
            refusals.retain(|rule| route.mount.has_rule(rule));
            refusals.extend(theirs);
        }
        match variant.share() {
            Some(weight) => shares.push(share(variant, weight, rule, &proxies, gateways, out)?),
            None => {
                let policy = own
                    .filters
                    .iter()
                    .filter(|filter| filter.url_rewrite.is_none())
                    .cloned();
                rules.push(Rule {
                    filters: policy.chain(rule.filters.clone()).collect(),
                    ..rule
                });
            }
        }
    }
    split(&mut own, shares);
    rules.push(own);
    let rules = rules
        .into_iter()
        .zip(&matches)
        .flat_map(|(rule, matches)| with_matches(rule, matches, route));
    let rules = Vec::from_iter(rules.chain(refusals));
    if rules.len() > MAX_RULES {
        return Err(too_many(Excess::Rules {
            count: rules.len(),
            limit: MAX_RULES,
        }));
    }
    let outranks = has_conditions
        && proxies
            .iter()
            .any(|proxy| (proxy.matching.conditions_outrank_paths)(&route.mount));
    Ok(Spelt {
        rules,
        outranks,
        ..spelt
    })
}

/// The API lets a rule that replaces a prefix have only one match. With no matches there is no rule, as it would match everything.
fn with_matches(rule: Rule, matches: &[Conditions], route: &Route) -> Vec<Rule> {
    let mut rewrites = rule
        .filters
        .iter()
        .filter_map(|filter| filter.url_rewrite.as_ref());
    let most = if rewrites.any(|rewrite| rewrite.path.replace_prefix_match.is_some()) {
        1
    } else {
        usize::MAX
    };
    let with = |some: &[Conditions]| Rule {
        matches: some.iter().map(|it| it.at(&route.mount)).collect(),
        ..rule.clone()
    };
    matches.chunks(most).map(with).collect()
}

/// The rule that redirects a route's plain requests has to match what the route does, and to outrank what it does.
pub fn restrict<'a>(mut redirect: Spelt<'a>, served: &Spelt) -> Spelt<'a> {
    let route = served.route;
    let matches = precedence::matches(&[], &route.methods, &served.above, &[]).unwrap_or_default();
    for (rule, matches) in redirect.rules.iter_mut().zip(matches) {
        rule.matches = matches
            .iter()
            .map(|conditions| conditions.at(&route.mount))
            .collect();
    }
    redirect
}

/// The conditions that a route has to match too, or shorter mounts would take its requests. Those may be others'.
fn above(
    route: &Route,
    shorter: &[Spelt],
    proxies: &[&Profile],
    gateways: &OnGateways,
) -> Vec<Conditions> {
    let own = shorter
        .iter()
        .filter(|it| it.outranks && it.route.mount.covers(&route.mount));
    let own = own.flat_map(|it| {
        it.route
            .mount
            .conditions_in(&it.rules)
            .into_iter()
            .map(|rival| (it.route.mount.clone(), rival))
    });
    let mut all = Vec::new();
    for (mount, rival) in own.chain(
        gateways
            .outranking
            .get(&route.mount)
            .into_iter()
            .flatten()
            .cloned(),
    ) {
        let ranking = proxies
            .iter()
            .map(|proxy| proxy.matching)
            .filter(|it| (it.conditions_outrank_paths)(&mount));
        all.extend(
            ranking
                .map(|it| (it.to_outrank)(&mount, &route.mount, rival.clone()))
                .filter(|it| !it.is_empty()),
        );
    }
    all.sort();
    all.dedup();
    all
}

/// `rule` is the one that the variant would have as a route.
fn share(
    variant: &Variant,
    weight: i32,
    rule: Rule,
    proxies: &[&Profile],
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<BackendRef, Problem> {
    let backend = BackendRef {
        weight: Some(weight),
        ..rule.backend_refs.into_iter().next().unwrap_or_default()
    };
    let Some(target) = &variant.route.target else {
        return Ok(backend);
    };
    let each = proxies
        .iter()
        .map(|proxy| proxy_of(proxy).spell_share(target, out.resolved, &gateways.gateway_service));
    let objects = each
        .reduce(Result::and)
        .unwrap_or_else(|| Err(Obstacle::NoGateway));
    let (service, filter) = objects.map_err(|cause| unsupported(&variant.route, cause))?;
    let reference = Reference::to(&filter);
    let backend = BackendRef {
        name: service.key.name().into(),
        filters: vec![Filter::extension(reference)],
        ..backend
    };
    [service, filter]
        .into_iter()
        .for_each(|object| out.wanted.add(object));
    Ok(backend)
}

/// The route's own function gets the rest. Shares for one back end are added up, as some Gateways keep only one of them.
fn split(rule: &mut Rule, shares: Vec<BackendRef>) {
    let given: i32 = shares.iter().filter_map(|share| share.weight).sum();
    rule.backend_refs
        .iter_mut()
        .filter(|_| !shares.is_empty())
        .for_each(|own| own.weight = Some(100 - given));
    for share in shares {
        match rule
            .backend_refs
            .iter_mut()
            .find(|other| (&other.name, other.port) == (&share.name, share.port))
        {
            Some(same) => same.weight = same.weight.zip(share.weight).map(|(a, b)| a + b),
            None => rule.backend_refs.push(share),
        }
    }
}
