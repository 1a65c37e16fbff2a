//! What a problem means for requests, for as long as it lasts.

use std::collections::{BTreeMap, BTreeSet};

use super::obstacle::Place;
use crate::model::Mount;
use crate::policy::PolicyField;

/// A fact about requests that the status gives after a problem's own words.
#[derive(Clone, Debug, PartialEq)]
pub enum Consequence {
    /// None of the edit is applied, since the shorter mount would get the longer one's requests without a guard.
    EditWouldOpen {
        shorter: Mount,
        longer: Mount,
        guard: PolicyField,
    },
    /// These mounts are held back, so that no request goes astray.
    NotWritten(BTreeSet<Mount>),
    /// These mounts are no longer in the spec, and are still served.
    StillServed(BTreeSet<Mount>),
    /// `served` has each host and path that is served while the problem lasts.
    ServedMeanwhile {
        served: BTreeMap<Place, BTreeSet<String>>,
        is_class_unserved: bool,
    },
    /// These mounts are not served, since they would lack the guards of their policy.
    NotServedUnguarded(Vec<Mount>),
    /// A route is served without `guard`, which is a field of the policy or an annotation.
    Open { guard: String, place: Place },
}
