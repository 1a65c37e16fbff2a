//! Where a route is served.

use super::{Mount, Profile};
use crate::api::gateway::ParentRef;

/// One mount on one host of one entry point.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// An ingress class, or the `namespace/name` of a Gateway or a ListenerSet.
    pub entry_point: String,
    /// One listener of a Gateway. Empty for all of them, and for a class.
    pub listener: String,
    pub host: String,
    /// In the form in which the proxy compares it with others.
    pub mount: Mount,
}

impl Location {
    pub fn on_class(class: &str, proxy: Option<&Profile>, host: &str, mount: &Mount) -> Self {
        let ignores_case = proxy.is_some_and(|proxy| proxy.matching.ignores_case);
        let mount = if ignores_case {
            mount.in_lower_case()
        } else {
            mount.clone()
        };
        Self {
            entry_point: class.into(),
            listener: String::new(),
            host: host.into(),
            mount,
        }
    }

    pub fn on_gateway(gateway: &str, listener: &str, host: &str, mount: &Mount) -> Self {
        Self {
            entry_point: gateway.into(),
            listener: listener.into(),
            host: host.into(),
            mount: mount.clone(),
        }
    }

    /// For a `parentRef` that is made in `namespace`.
    pub fn on_parent(parent: &ParentRef, namespace: &str, host: &str, mount: &Mount) -> Self {
        let listener = parent.section_name.as_deref().unwrap_or_default();
        Self::on_gateway(
            &parent.target(namespace).1.to_string(),
            listener,
            host,
            mount,
        )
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

    /// Whether this would get `other`'s requests if nothing more specific did.
    pub fn covers(&self, other: &Self) -> bool {
        self.entry_point == other.entry_point
            && (self.listener.is_empty() || self.listener == other.listener)
            && Self::host_covers(&self.host, &other.host)
            && self.mount.covers(&other.mount)
    }

    pub fn host_covers(pattern: &str, host: &str) -> bool {
        pattern == host
            || pattern.is_empty()
            || pattern
                .strip_prefix('*')
                .is_some_and(|end| host.ends_with(end))
    }

    /// Of two locations that match a request, the one with the greater rank gets it.
    pub fn rank(&self) -> (usize, (usize, bool)) {
        let is_named = !self.host.is_empty() && !self.host.starts_with('*');
        (
            if is_named {
                usize::MAX
            } else {
                self.host.len()
            },
            self.mount.rank(),
        )
    }
}
