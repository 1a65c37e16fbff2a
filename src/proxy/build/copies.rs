//! A FunctionIngress's annotations and labels are copied to its objects, of which there can be thousands.

use crate::api::{Labels, Text};
use crate::model::{CopyLimit, Problem, ValidSpec};
use crate::proxy::profiles;

const MAX_COPIES: usize = 50_000;
const MAX_IN_MEMORY: usize = 4 << 20;
const MAX_IN_ETCD: usize = 64 << 20;

/// Refuses a spec whose copies would be too many, on this many Ingresses or HTTPRoutes, and this many other objects. It is
/// asked while they are being made, so that the memory is never taken.
pub fn check(spec: &ValidSpec, routes: usize, others: usize) -> Result<(), Problem> {
    let total = |size: fn(&str, &Text) -> usize| {
        let sum = |all: &Labels| {
            all.iter()
                .map(|(key, value)| size(key, value))
                .sum::<usize>()
        };
        routes * sum(&spec.annotations) + (routes + others) * sum(&spec.labels)
    };
    // A large value is in memory once. But each route's record has a copy of the list of filters.
    let mut in_memory =
        total(|key, value| key.len() + if value.is_large() { 0 } else { value.len() });
    if let Some((_, list, _)) = profiles().filter_list(&spec.annotations)
        && list.is_large()
    {
        in_memory += routes * list.len();
    }

    let limit = if total(|_, _| 1) > MAX_COPIES {
        CopyLimit::Count
    } else if in_memory > MAX_IN_MEMORY {
        CopyLimit::Memory
    } else if total(|key, value| key.len() + value.len()) > MAX_IN_ETCD {
        CopyLimit::Storage
    } else {
        return Ok(());
    };
    Err(Problem::TooManyCopies { limit })
}
