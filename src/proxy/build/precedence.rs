//! The first variant that matches has to win. But a Gateway goes by how specific a match is, and not by its place: a method
//! beats a header, and two headers beat one. On some, those even beat a longer path.
//!
//! So wherever a match would lose to a rival that it has to beat, its rule gets a further match, for the requests that meet
//! both. That one is at least as specific as the rival.

use crate::model::{Conditions, Excess, Variant};
use crate::served::{MatchOrder, Profile};

const MAX_IN_RULE: usize = 64;
/// Some of an HTTPRoute's matches are kept for the rules that turn requests away.
const MAX_IN_ROUTE: usize = crate::api::gateway::MAX_MATCHES - 16;
/// Some Gateways count ten headers as a method.
const MAX_HEADERS: usize = 9;

/// The matches of each variant that has any, and then those of the route's own rule. `above` are those of shorter mounts
/// that could take its requests. An error says what it would take, past a limit.
pub fn matches(
    variants: &[Variant],
    methods: &[String],
    above: &[Conditions],
    proxies: &[&Profile],
) -> Result<Vec<Vec<Conditions>>, Excess> {
    let own = Conditions::for_methods(methods, &Default::default());
    let asked = Vec::from_iter(
        variants
            .iter()
            .filter_map(Variant::matches)
            .chain([&own[..]]),
    );
    let size = |it: &Conditions| (it.method.is_some(), it.headers.len());
    let covers = |a: &Conditions, b: &Conditions| size(a).0 >= size(b).0 && size(a).1 >= size(b).1;
    let mut orders = Vec::from_iter(proxies.iter().map(|proxy| proxy.matching.match_order));
    if orders.is_empty() {
        orders.push(MatchOrder::AsSpecified);
    }
    let beats = |a: &Conditions, b: &Conditions| orders.iter().all(|order| order.beats(a, b));

    let mut rules: Vec<Vec<Conditions>> = Vec::new();
    for (place, bases) in asked.iter().enumerate().rev() {
        let is_taken = |it: &Conditions| {
            asked[..place]
                .iter()
                .copied()
                .flatten()
                .any(|earlier| it.implies(earlier))
        };
        let mut rule = Vec::from_iter(bases.iter().filter(|base| !is_taken(base)).cloned());
        let rivals = above
            .iter()
            .map(|rival| (rival, true))
            .chain(rules.iter().flatten().map(|rival| (rival, false)));
        for (rival, is_above) in rivals {
            for both in bases
                .iter()
                .filter_map(|base| base.and(rival))
                .filter(|both| !is_taken(both))
            {
                // Against a shorter mount, the longer path settles a tie.
                let wins = |it: &Conditions| {
                    both.implies(it)
                        && if is_above {
                            covers(it, rival)
                        } else {
                            beats(it, rival)
                        }
                };
                if !rule.iter().any(wins) {
                    rule.push(both);
                }
            }
            if rule.len() > MAX_IN_RULE {
                return Err(Excess::MatchesInRule { limit: MAX_IN_RULE });
            }
        }
        rules.insert(0, rule);
    }
    let all = || rules.iter().flatten();
    match (
        all().count(),
        all().map(|it| it.headers.len()).max().unwrap_or_default(),
    ) {
        (count, _) if count > MAX_IN_ROUTE => Err(Excess::Matches {
            count,
            limit: MAX_IN_ROUTE,
        }),
        (_, most) if most > MAX_HEADERS => Err(Excess::Headers {
            count: most,
            limit: MAX_HEADERS,
        }),
        _ => Ok(rules),
    }
}
