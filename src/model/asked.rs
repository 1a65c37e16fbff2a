//! The guards that a FunctionIngress's policies ask for. This much can be read from a spec that is invalid too.

use std::collections::BTreeSet;

use super::Mount;
use crate::policy::Fields;

/// The guards that a spec asks for, as a whole and route by route.
#[derive(Default)]
pub struct AskedOfRoutes {
    /// The guards in `spec.policy`.
    pub top: Fields,
    pub routes: Vec<RouteGuards>,
}

/// The guards that a spec asks for on one route.
pub struct RouteGuards {
    /// The mount is `None` if the path is invalid.
    pub mount: Option<Mount>,
    /// The function's name, without its namespace.
    pub function: String,
    pub guards: Fields,
}

impl AskedOfRoutes {
    /// Whether no route asks for a guard.
    pub fn is_empty(&self) -> bool {
        self.routes.iter().all(|route| route.guards.is_empty())
    }

    /// Gives the guards that a mount which is being served has to have. `served` has every mount that is being served,
    /// and `reaches` says whether this one leads to a given function.
    ///
    /// A mount that the spec no longer has may be the last good form of a route to the same function, or else of any
    /// route that is yet to be served.
    pub fn guards_for(
        &self,
        mount: &Mount,
        served: &BTreeSet<&Mount>,
        reaches: impl Fn(&str) -> bool,
    ) -> Fields {
        if let Some(guards) = self.guards_where(|route| route.mount.as_ref() == Some(mount)) {
            return guards;
        }
        if let Some(guards) = self.guards_where(|route| reaches(&route.function)) {
            return guards;
        }
        if let Some(guards) = self.guards_where(|route| !route.is_among(served)) {
            return guards;
        }
        self.top.clone()
    }

    /// Unites the guards of the routes that `is_meant` picks. The result is `None` if it picks no route.
    fn guards_where(&self, is_meant: impl Fn(&RouteGuards) -> bool) -> Option<Fields> {
        let mut guards: Option<Fields> = None;
        for route in &self.routes {
            if is_meant(route) {
                guards.get_or_insert_default().extend(&route.guards);
            }
        }
        guards
    }
}

impl RouteGuards {
    fn is_among(&self, mounts: &BTreeSet<&Mount>) -> bool {
        match &self.mount {
            Some(mount) => mounts.contains(mount),
            None => false,
        }
    }
}
