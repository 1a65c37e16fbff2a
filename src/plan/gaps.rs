//! The locations that a spec has routes for, and that its own objects will not serve.
//!
//! A *location* is a mount, such as the Prefix `/admin`, on one host of one class or Gateway. The planner keeps track
//! of these so that a shorter mount, such as `/`, does not come to get their requests.

use std::collections::BTreeMap;

use super::fate::Fates;
use crate::model::{Location, Mount};
use crate::served::ListenerId;
use crate::values::Host;

/// A location that the spec has a route for, and that its own objects will not serve.
#[derive(Clone)]
pub struct Gap {
    pub location: Location,
    pub cause: GapCause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GapCause {
    /// Another FunctionIngress serves the location.
    ServedByAnother,
    /// The proxy cannot serve the route, or the route has lost to one for only some methods.
    Unsupported,
}

/// All of one FunctionIngress's gaps.
#[derive(Clone, Default)]
pub struct Gaps {
    /// The keys are in lower case, so that one look-up does for proxies that ignore case and for those that do not.
    by_mount: BTreeMap<Mount, Vec<Gap>>,
}

impl Gaps {
    /// Gathers the locations that are unsupported, or lost to another FunctionIngress.
    ///
    /// For one that is in several lists, the last list gives the cause. One that another serves is served, even if we
    /// could not have served it. But if the other takes only some methods, such as GET, nothing serves the rest, so it
    /// counts as unsupported.
    pub fn of(fates: &Fates) -> Self {
        let mut causes = BTreeMap::new();
        for location in &fates.unsupported {
            causes.insert(location, GapCause::Unsupported);
        }
        for location in &fates.lost {
            causes.insert(location, GapCause::ServedByAnother);
        }
        for location in &fates.lost_to_methods {
            causes.insert(location, GapCause::Unsupported);
        }

        let mut gaps = Self::default();
        for (location, cause) in causes {
            let at_mount = gaps
                .by_mount
                .entry(location.mount.in_lower_case())
                .or_default();
            at_mount.push(Gap {
                location: location.clone(),
                cause,
            });
        }
        gaps
    }

    pub fn is_empty(&self) -> bool {
        self.by_mount.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = &Gap> {
        self.by_mount.values().flatten()
    }

    /// The gaps that cover a mount's requests to one host and listener. `ignores_case` is how that listener's proxy
    /// compares paths.
    ///
    /// For the mount `/admin/users`, those may be gaps at `/admin/users`, `/admin` and `/`, on the host or on a
    /// wildcard that covers it.
    pub fn covering(
        &self,
        listener: &ListenerId,
        host: &Host,
        mount: &Mount,
        ignores_case: bool,
    ) -> Vec<&Gap> {
        // This is asked for every sample request, and most specs have no gaps.
        if self.is_empty() {
            return Vec::new();
        }
        let in_lower_case = mount.in_lower_case();
        // On a proxy that ignores case, as ingress-nginx does, the locations of the gaps are in lower case already.
        let as_compared = if ignores_case { &in_lower_case } else { mount };
        let requested =
            Location::on_gateway(&listener.entry_point, &listener.name, host, as_compared);

        // Only a gap at the mount itself, or at a Prefix above it, can cover it.
        let mut candidates = vec![in_lower_case.clone()];
        for path in in_lower_case.ancestors() {
            candidates.push(Mount::Prefix(path.into()));
        }
        let mut covering = Vec::new();
        for candidate in &candidates {
            if let Some(gaps) = self.by_mount.get(candidate) {
                covering.extend(gaps.iter().filter(|gap| gap.location.covers(&requested)));
            }
        }
        covering
    }
}
