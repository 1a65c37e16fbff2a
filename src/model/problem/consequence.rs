//! What a problem means for requests, for as long as it lasts.

use std::collections::{BTreeMap, BTreeSet};

use super::obstacle::Place;
use crate::model::Mount;
use crate::policy::Field;

#[derive(Clone, Debug, PartialEq)]
pub enum Consequence {
    /// None of the edit is applied, since the shorter mount would get the longer one's requests without a guard.
    EditWouldOpen {
        shorter: Mount,
        longer: Mount,
        guard: Field,
    },
    NotWritten(BTreeSet<Mount>),
    /// These are no longer in the spec.
    StillServed(BTreeSet<Mount>),
    /// With each host and path.
    ServedMeanwhile {
        served: BTreeMap<Place, BTreeSet<String>>,
        is_class_unserved: bool,
    },
    NotServedUnguarded(Vec<Mount>),
    /// `guard` is a field of the policy, or an annotation.
    Open {
        guard: String,
        place: Place,
    },
}
