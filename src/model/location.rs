//! Where a route is served.

use super::mount::{Mount, MountRank};
use crate::api::gateway::ParentReference;
use crate::values::{Host, HostSpecificity};

/// One mount on one host of one entry point.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// An ingress class, or the `namespace/name` of a Gateway or a ListenerSet.
    pub entry_point: String,
    /// One listener of a Gateway. Empty for all of them, and for a class.
    pub listener: String,
    pub host: Host,
    /// The mount, in the form in which the proxy compares it with others.
    pub mount: Mount,
}

impl Location {
    pub fn on_gateway(gateway: &str, listener: &str, host: &Host, mount: &Mount) -> Self {
        Self {
            entry_point: gateway.into(),
            listener: listener.into(),
            host: host.clone(),
            mount: mount.clone(),
        }
    }

    /// Gives the location on a `parentRef` of an object in `namespace`.
    pub fn on_parent(
        parent: &ParentReference,
        namespace: &str,
        host: &Host,
        mount: &Mount,
    ) -> Self {
        let listener = parent.section_name.as_deref().unwrap_or_default();
        let (_kind, target) = parent.target(namespace);
        Self::on_gateway(&target.to_string(), listener, host, mount)
    }

    pub fn with_mount(&self, mount: Mount) -> Self {
        Self {
            entry_point: self.entry_point.clone(),
            listener: self.listener.clone(),
            host: self.host.clone(),
            mount,
        }
    }

    pub fn on_all_listeners(&self) -> Self {
        Self {
            listener: String::new(),
            ..self.clone()
        }
    }

    /// Whether this location would get `other`'s requests if nothing more specific did.
    pub fn covers(&self, other: &Self) -> bool {
        self.entry_point == other.entry_point
            && (self.listener.is_empty() || self.listener == other.listener)
            && self.host.covers(&other.host)
            && self.mount.covers(&other.mount)
    }

    /// Of two locations that a spec has for a request, the one with the greater specificity is meant to get it.
    pub fn specificity(&self) -> Specificity {
        Specificity::of(&self.host, &self.mount)
    }
}

/// What decides which of two routes is meant to get a request: the closer host, and then the mount.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Specificity {
    host: HostSpecificity,
    mount: MountRank,
}

impl Specificity {
    pub fn of(host: &Host, mount: &Mount) -> Self {
        Self {
            host: host.specificity(),
            mount: mount.rank(),
        }
    }
}
