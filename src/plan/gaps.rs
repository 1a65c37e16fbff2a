//! The locations that a spec has routes for, and that its own objects will not serve.

use std::collections::BTreeMap;

use super::fate::Fates;
use crate::model::{Location, Mount};
use crate::served::ListenerId;
use crate::values::Host;

#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    /// Another FunctionIngress serves the location.
    Theirs,
    /// The proxy cannot serve the route, or it has lost to one for only some methods.
    Unsupported,
}

/// By their mounts, in lower case.
#[derive(Clone, Default)]
pub struct Gaps(BTreeMap<Mount, Vec<(Location, Gap)>>);

impl Gaps {
    pub fn of(fates: &Fates) -> Self {
        let mut by_location = BTreeMap::new();
        by_location.extend(fates.unsupported.iter().map(|at| (at, Gap::Unsupported)));
        by_location.extend(fates.lost.iter().map(|at| (at, Gap::Theirs)));
        by_location.extend(
            fates
                .lost_to_methods
                .iter()
                .map(|at| (at, Gap::Unsupported)),
        );
        let mut gaps = Self::default();
        for (location, gap) in by_location {
            let at_mount = gaps.0.entry(location.mount.in_lower_case()).or_default();
            at_mount.push((location.clone(), gap));
        }
        gaps
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = &(Location, Gap)> {
        self.0.values().flatten()
    }

    /// The gaps that cover a mount's requests to one host and listener.
    pub fn over(
        &self,
        place: &ListenerId,
        host: &Host,
        mount: &Mount,
        ignores_case: bool,
    ) -> Vec<&(Location, Gap)> {
        if self.is_empty() {
            return Vec::new();
        }
        let lower = mount.in_lower_case();
        let request = Location::on_gateway(
            &place.0,
            &place.1,
            host,
            if ignores_case { &lower } else { mount },
        );
        let mut mounts = vec![lower.clone()];
        mounts.extend(lower.ancestors().map(|path| Mount::Prefix(path.into())));
        let candidates = mounts
            .iter()
            .filter_map(|mount| self.0.get(mount))
            .flatten();
        candidates
            .filter(|(location, _)| location.covers(&request))
            .collect()
    }
}
