//! Limits on what a spec multiplies. Each of its lists is within a limit of its own by now.

use super::{Result, invalid};
use crate::model::ValidSpec;

/// Hosts times routes times parents. It is every route on every host of two Gateways, and a little more.
const MAX_LOCATIONS: usize = 4000;

pub fn check(spec: &ValidSpec) -> Result<()> {
    match spec.routes.len() * spec.hosts().count() * spec.parents.len() {
        ..=MAX_LOCATIONS => Ok(()),
        all => Err(invalid(
            "spec",
            format!(
                "its routes, times its hosts, times its parentRefs come to {all}, and the limit is {MAX_LOCATIONS}; \
                 move some routes to another FunctionIngress"
            ),
        )),
    }
}
