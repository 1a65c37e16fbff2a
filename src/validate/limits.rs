//! Limits on what a spec multiplies. Each of its lists is within a limit of its own by now.

use super::{Result, invalid};
use crate::model::{Mistake, ValidSpec};

/// The longest name of an IngressClass. Each route on each host has a copy of it.
const MAX_CLASS: usize = 253;

/// What is counted in a path, and its limit over every route, on every host, of every parent.
type Limit = (&'static str, fn(&str) -> usize, usize);

/// These have room for the most routes on the most hosts of two Gateways.
const LIMITS: [Limit; 3] = [
    ("routes", |_| 1, 4000),
    ("paths' segments", |path| path.matches('/').count(), 20_000),
    ("paths' bytes", str::len, 500_000),
];

pub fn check(spec: &ValidSpec) -> Result<()> {
    if spec
        .class
        .as_ref()
        .is_some_and(|class| class.len() > MAX_CLASS)
    {
        return Err(invalid("spec", Mistake::ClassTooLong { limit: MAX_CLASS }));
    }
    let places = spec.hosts().count() * spec.parents.len().max(1);
    for (what, count, limit) in LIMITS {
        let all = places
            * spec
                .routes
                .iter()
                .map(|route| count(route.mount.path()))
                .sum::<usize>();
        if all > limit {
            return Err(invalid(
                "spec",
                Mistake::MultipliesTooMuch {
                    what,
                    count: all,
                    limit,
                },
            ));
        }
    }
    Ok(())
}
