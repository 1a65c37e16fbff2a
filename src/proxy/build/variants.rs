//! A route's methods and variants as rules of an HTTPRoute. Each rule has the route's policy, and a rewrite of its own.

use super::output::{Output, unsupported};
use super::precedence;
use super::rules::{self, Spelt};
use crate::api::Object;
use crate::api::gateway::{BackendRef, HttpRouteFilter, HttpRouteRule, MAX_RULES, Reference};
use crate::model::{Conditions, Excess, Mount, Obstacle, Problem, Route, Variant};
use crate::proxy::registry::proxy_of;
use crate::resolve::OnGateways;
use crate::served::Profile;

/// Adds methods and variants to a route that is spelt without them, and whatever matches it needs to hold its own
/// against shorter mounts. `shorter` are the spec's routes that are spelt already.
pub fn add<'a>(
    mut spelt: Spelt<'a>,
    shorter: &[Spelt],
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<Spelt<'a>, Problem> {
    let route = spelt.route;
    let proxies: Vec<_> = gateways.known_proxies().collect();
    spelt.above = conditions_above(route, shorter, &proxies, gateways);
    if route.methods.is_empty() && route.variants.is_empty() && spelt.above.is_empty() {
        return Ok(spelt);
    }
    let matches = precedence::matches(&route.variants, &route.methods, &spelt.above, &proxies)
        .map_err(|excess| too_large(&spelt, excess))?;
    let Some(mut rules) = RouteRules::new(route, std::mem::take(&mut spelt.rules)) else {
        return Ok(spelt);
    };
    let has_conditions = matches
        .iter()
        .flatten()
        .any(|conditions| !conditions.is_empty());
    if has_conditions && rules.refusals.iter().any(|rule| route.mount.has_rule(rule)) {
        return Err(unsupported(route, Obstacle::ConditionsBesideRefusal));
    }
    for variant in &route.variants {
        rules.add_variant(variant, gateways, out)?;
    }
    spelt.rules = rules.finish(&matches);
    if spelt.rules.len() > MAX_RULES {
        let excess = Excess::Rules {
            count: spelt.rules.len(),
            limit: MAX_RULES,
        };
        return Err(too_large(&spelt, excess));
    }
    spelt.outranks = has_conditions
        && proxies
            .iter()
            .any(|proxy| (proxy.matching.conditions_outrank_paths)(&route.mount));
    Ok(spelt)
}

fn too_large(spelt: &Spelt, excess: Excess) -> Problem {
    let is_for_shorter_path = !spelt.above.is_empty();
    unsupported(
        spelt.route,
        Obstacle::HttpRouteTooLarge {
            excess,
            is_for_shorter_path,
        },
    )
}

/// The rules of a route and its variants, before they are given their matches.
struct RouteRules<'a> {
    route: &'a Route,
    /// The rule for the route's own function.
    own: HttpRouteRule,
    /// A rule for each variant that matches on something.
    of_variants: Vec<HttpRouteRule>,
    /// A back end for each variant that has a weight.
    shares: Vec<BackendRef>,
    /// The rules that turn requests away.
    refusals: Vec<HttpRouteRule>,
}

impl<'a> RouteRules<'a> {
    /// `plain` are the route's rules without variants, of which the first serves.
    fn new(route: &'a Route, plain: Vec<HttpRouteRule>) -> Option<Self> {
        let mut plain = plain.into_iter();
        let own = plain.next()?;
        Some(Self {
            route,
            own,
            of_variants: Vec::new(),
            shares: Vec::new(),
            refusals: plain.collect(),
        })
    }

    /// Spells a variant as if it were a route, and takes its rule or its back end.
    fn add_variant(
        &mut self,
        variant: &Variant,
        gateways: &OnGateways,
        out: &mut Output,
    ) -> Result<(), Problem> {
        let mut variants_rules = rules::spell_plain(&variant.route, gateways, out)?
            .rules
            .into_iter();
        let Some(mut rule) = variants_rules.next() else {
            return Ok(());
        };
        // What is turned away for an async function includes what is for any other.
        if variant.route.is_async() {
            self.refusals
                .retain(|refusal| self.route.mount.has_rule(refusal));
            self.refusals.extend(variants_rules);
        }
        if let Some(weight) = variant.share() {
            self.shares
                .push(share(variant, weight, rule, gateways, out)?);
        } else {
            let policy_filters = self
                .own
                .filters
                .iter()
                .filter(|filter| filter.url_rewrite.is_none());
            rule.filters = policy_filters.cloned().chain(rule.filters).collect();
            self.of_variants.push(rule);
        }
        Ok(())
    }

    /// Gives the variants' rules and then the route's own their `matches`, and puts the refusals last.
    fn finish(mut self, matches: &[Vec<Conditions>]) -> Vec<HttpRouteRule> {
        split_requests(&mut self.own, self.shares);
        let serving = self.of_variants.into_iter().chain([self.own]);
        let mut rules = Vec::new();
        for (rule, matches) in serving.zip(matches) {
            rules.extend(with_matches(&rule, matches, &self.route.mount));
        }
        rules.extend(self.refusals);
        rules
    }
}

/// A rule with these matches, as several where it has to be: the API lets a rule that replaces a prefix have only one.
/// With no matches there is no rule, as it would match everything.
fn with_matches(rule: &HttpRouteRule, matches: &[Conditions], mount: &Mount) -> Vec<HttpRouteRule> {
    let matches_per_rule = if rule.filters.iter().any(replaces_prefix) {
        1
    } else {
        usize::MAX
    };
    let mut rules = Vec::new();
    for some in matches.chunks(matches_per_rule) {
        let matches = some
            .iter()
            .map(|conditions| conditions.to_match(mount))
            .collect();
        rules.push(HttpRouteRule {
            matches,
            ..rule.clone()
        });
    }
    rules
}

fn replaces_prefix(filter: &HttpRouteFilter) -> bool {
    match &filter.url_rewrite {
        Some(rewrite) => rewrite.path.replace_prefix_match.is_some(),
        None => false,
    }
}

/// Makes the rule that redirects a route's plain requests match what the route does, and outrank what it does.
pub fn restrict<'a>(mut redirect: Spelt<'a>, served: &Spelt) -> Spelt<'a> {
    let route = served.route;
    let matches = precedence::matches(&[], &route.methods, &served.above, &[]).unwrap_or_default();
    for (rule, matches) in redirect.rules.iter_mut().zip(matches) {
        rule.matches = matches
            .iter()
            .map(|conditions| conditions.to_match(&route.mount))
            .collect();
    }
    redirect
}

/// The conditions that a route has to match too, or shorter mounts would take its requests. Those may be others'.
fn conditions_above(
    route: &Route,
    shorter: &[Spelt],
    proxies: &[&Profile],
    gateways: &OnGateways,
) -> Vec<Conditions> {
    let mut rivals = Vec::new();
    for spelt in shorter {
        let mount = &spelt.route.mount;
        if spelt.outranks && mount.covers(&route.mount) {
            for conditions in mount.conditions_in(&spelt.rules) {
                rivals.push((mount.clone(), conditions));
            }
        }
    }
    if let Some(in_cluster) = gateways.outranking.get(&route.mount) {
        rivals.extend(in_cluster.iter().cloned());
    }

    let mut needed = Vec::new();
    for (mount, rival) in rivals {
        for Profile { matching, .. } in proxies {
            if (matching.conditions_outrank_paths)(&mount) {
                needed.push((matching.to_outrank)(&mount, &route.mount, rival.clone()));
            }
        }
    }
    needed.retain(|conditions| !conditions.is_empty());
    needed.sort();
    needed.dedup();
    needed
}

/// The back end for a variant's share of the requests. `rule` is the one that the variant would have as a route.
///
/// A share through the gateway needs a rewrite of its own, so it gets a copy of the gateway's Service, with a filter.
fn share(
    variant: &Variant,
    weight: i32,
    rule: HttpRouteRule,
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<BackendRef, Problem> {
    let mut backend = rule.backend_refs.into_iter().next().unwrap_or_default();
    backend.weight = Some(weight);
    if let Some(target) = &variant.route.target {
        let (service, filter) = spell_share(target, gateways, out)
            .map_err(|obstacle| unsupported(&variant.route, obstacle))?;
        backend.name = service.key.name().into();
        backend.filters = vec![HttpRouteFilter::extension(Reference::to(&filter))];
        out.wanted.add(service);
        out.wanted.add(filter);
    }
    Ok(backend)
}

/// The Service and the filter for a share. Every proxy has to be able to spell them, and the last one's are used.
fn spell_share(
    target: &str,
    gateways: &OnGateways,
    out: &Output,
) -> Result<(Object, Object), Obstacle> {
    let mut objects = None;
    for profile in gateways.known_proxies() {
        objects =
            Some(proxy_of(profile).spell_share(target, out.resolved, &gateways.gateway_service)?);
    }
    objects.ok_or(Obstacle::NoGateway)
}

/// Adds the shares to the route's own rule, whose function gets the rest. Shares for one back end are added up, as some
/// Gateways keep only one of them.
fn split_requests(rule: &mut HttpRouteRule, shares: Vec<BackendRef>) {
    if shares.is_empty() {
        return;
    }
    let given: i32 = shares.iter().filter_map(|share| share.weight).sum();
    for own in &mut rule.backend_refs {
        own.weight = Some(100 - given);
    }
    for share in shares {
        let mut backends = rule.backend_refs.iter_mut();
        match backends.find(|backend| backend.name == share.name && backend.port == share.port) {
            Some(same) => same.weight = same.weight.zip(share.weight).map(|(had, more)| had + more),
            None => rule.backend_refs.push(share),
        }
    }
}
