//! A FunctionIngress's annotations and labels are copied to its objects, of which there can be thousands.

use crate::api::{Labels, Text};
use crate::model::{CopyLimit, Problem, ValidSpec};
use crate::proxy::registry::profiles;

const MAX_COPIES: usize = 50_000;
const MAX_IN_MEMORY: usize = 4 << 20;
const MAX_IN_ETCD: usize = 64 << 20;

/// How many objects get copies.
#[derive(Clone, Copy)]
pub struct Copies {
    /// Ingresses or HTTPRoutes, which get the annotations and the labels.
    pub routes: usize,
    /// Other objects, which get only the labels.
    pub others: usize,
}

impl Copies {
    /// Refuses a spec whose copies would be too many or too large. This is asked while the objects are being made, so
    /// that the memory is never taken.
    pub fn check(self, spec: &ValidSpec) -> Result<(), Problem> {
        let limit = if self.total(spec, |_, _| 1) > MAX_COPIES {
            CopyLimit::Count
        } else if self.total(spec, bytes_in_memory) + self.bytes_in_records(spec) > MAX_IN_MEMORY {
            CopyLimit::Memory
        } else if self.total(spec, bytes_in_etcd) > MAX_IN_ETCD {
            CopyLimit::Storage
        } else {
            return Ok(());
        };
        Err(Problem::TooManyCopies { limit })
    }

    /// The sum of `size` over every copy of every annotation and label.
    fn total(self, spec: &ValidSpec, size: fn(&str, &Text) -> usize) -> usize {
        self.routes * sum(&spec.annotations, size)
            + (self.routes + self.others) * sum(&spec.labels, size)
    }

    /// Each route's record has a copy of the list of filters, even of a large one that its annotations share.
    fn bytes_in_records(self, spec: &ValidSpec) -> usize {
        match profiles().filter_list(&spec.annotations) {
            Some((_, list, _)) if list.is_large() => self.routes * list.len(),
            _ => 0,
        }
    }
}

fn sum(entries: &Labels, size: fn(&str, &Text) -> usize) -> usize {
    entries.iter().map(|(key, value)| size(key, value)).sum()
}

/// A large value is in memory once, however many objects have it.
fn bytes_in_memory(key: &str, value: &Text) -> usize {
    if value.is_large() {
        key.len()
    } else {
        key.len() + value.len()
    }
}

fn bytes_in_etcd(key: &str, value: &Text) -> usize {
    key.len() + value.len()
}
