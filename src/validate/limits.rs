//! Limits on what a spec multiplies. Each of its lists is within a limit of its own by now.

use super::error::{Result, invalid};
use crate::model::{Mistake, ValidSpec};

/// The longest name of an IngressClass. Each route on each host has a copy of it.
const MAX_CLASS: usize = 253;

// These three limit totals over every route, on every host, of every parent. They have room for the most routes on the
// most hosts of two Gateways.
const MAX_TOTAL_ROUTES: usize = 4000;
const MAX_TOTAL_SEGMENTS: usize = 20_000;
const MAX_TOTAL_BYTES: usize = 500_000;

pub fn check(spec: &ValidSpec) -> Result<()> {
    if let Some(class) = &spec.class
        && class.len() > MAX_CLASS
    {
        return Err(invalid("spec", Mistake::ClassTooLong { limit: MAX_CLASS }));
    }
    let mut segments = 0;
    let mut bytes = 0;
    for route in &spec.routes {
        let path = route.mount.path();
        segments += path.matches('/').count();
        bytes += path.len();
    }
    let copies = spec.hosts().count() * spec.parents.len().max(1);
    check_total("routes", copies * spec.routes.len(), MAX_TOTAL_ROUTES)?;
    check_total("paths' segments", copies * segments, MAX_TOTAL_SEGMENTS)?;
    check_total("paths' bytes", copies * bytes, MAX_TOTAL_BYTES)
}

fn check_total(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        let mistake = Mistake::MultipliesTooMuch { what, count, limit };
        return Err(invalid("spec", mistake));
    }
    Ok(())
}
