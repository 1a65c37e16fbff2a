//! The first variant that matches has to win. But a Gateway goes by how specific a match is, and not by its place: a
//! method beats a header, and two headers beat one. On some, those even beat a longer path.
//!
//! So wherever a match would lose to a rival that it has to beat, its rule gets a further match, for the requests that
//! meet both. That one is at least as specific as the rival.

use std::collections::BTreeMap;

use crate::api::gateway::MAX_MATCHES;
use crate::model::{Conditions, Excess, Variant};
use crate::served::{MatchOrder, Profile};

const MAX_IN_RULE: usize = 64;
/// Some of an HTTPRoute's matches are kept for the rules that turn requests away.
const MAX_IN_ROUTE: usize = MAX_MATCHES - 16;
/// Some Gateways count ten headers as a method.
const MAX_HEADERS: usize = 9;

/// The matches of each variant that has any, and then those of the route's own rule. `above` are those of shorter
/// mounts that could take its requests. An error says what it would take, past a limit.
pub fn matches(
    variants: &[Variant],
    methods: &[String],
    above: &[Conditions],
    proxies: &[&Profile],
) -> Result<Vec<Vec<Conditions>>, Excess> {
    let own = Conditions::for_methods(methods, &BTreeMap::new());
    let mut asked: Vec<_> = variants.iter().filter_map(Variant::matches).collect();
    asked.push(&own);

    // Each rule has to beat those after it, so the last is made first.
    let mut rules: Vec<Vec<Conditions>> = Vec::new();
    while let Some(last) = asked.pop() {
        let mut rule = RuleMatches::new(last, &asked);
        for rival in above {
            // Against a shorter mount, the longer path settles a tie.
            rule.overcome(rival, |own| is_as_specific(own, rival))?;
        }
        for rival in rules.iter().flatten() {
            rule.overcome(rival, |own| beats_on_all(own, rival, proxies))?;
        }
        rules.insert(0, rule.matches);
    }
    check_limits(&rules)?;
    Ok(rules)
}

/// The matches of one rule, while they are being worked out.
struct RuleMatches<'a> {
    /// The conditions that the user gave for this rule.
    asked: &'a [Conditions],
    /// The conditions of each rule that comes before it.
    earlier: &'a [&'a [Conditions]],
    matches: Vec<Conditions>,
}

impl<'a> RuleMatches<'a> {
    fn new(asked: &'a [Conditions], earlier: &'a [&'a [Conditions]]) -> Self {
        let mut rule = Self {
            asked,
            earlier,
            matches: Vec::new(),
        };
        for conditions in asked {
            if !rule.belongs_to_earlier(conditions) {
                rule.matches.push(conditions.clone());
            }
        }
        rule
    }

    /// Whether every request that meets these conditions is for an earlier rule.
    fn belongs_to_earlier(&self, conditions: &Conditions) -> bool {
        let mut earlier = self.earlier.iter().copied().flatten();
        earlier.any(|earlier| conditions.implies(earlier))
    }

    /// Adds a match for the requests that are this rule's and meet `rival` too, unless one that `wins` has them.
    fn overcome(
        &mut self,
        rival: &Conditions,
        wins: impl Fn(&Conditions) -> bool,
    ) -> Result<(), Excess> {
        for asked in self.asked {
            if let Some(both) = asked.and(rival)
                && !self.belongs_to_earlier(&both)
                && !self
                    .matches
                    .iter()
                    .any(|own| both.implies(own) && wins(own))
            {
                self.matches.push(both);
            }
        }
        if self.matches.len() > MAX_IN_RULE {
            return Err(Excess::MatchesInRule { limit: MAX_IN_RULE });
        }
        Ok(())
    }
}

/// Whether a match has a method if its rival has, and at least as many headers.
fn is_as_specific(own: &Conditions, rival: &Conditions) -> bool {
    (own.method.is_some() || rival.method.is_none()) && own.headers.len() >= rival.headers.len()
}

/// Whether a match beats a later one on each of these proxies, or by the API's own order where none is known.
fn beats_on_all(own: &Conditions, later: &Conditions, proxies: &[&Profile]) -> bool {
    if proxies.is_empty() {
        return MatchOrder::AsSpecified.beats(own, later);
    }
    proxies
        .iter()
        .all(|proxy| proxy.matching.match_order.beats(own, later))
}

fn check_limits(rules: &[Vec<Conditions>]) -> Result<(), Excess> {
    let mut count = 0;
    let mut most_headers = 0;
    for conditions in rules.iter().flatten() {
        count += 1;
        most_headers = most_headers.max(conditions.headers.len());
    }
    if count > MAX_IN_ROUTE {
        return Err(Excess::Matches {
            count,
            limit: MAX_IN_ROUTE,
        });
    }
    if most_headers > MAX_HEADERS {
        return Err(Excess::Headers {
            count: most_headers,
            limit: MAX_HEADERS,
        });
    }
    Ok(())
}
