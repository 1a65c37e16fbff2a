//! The guards that a FunctionIngress's policies ask for. This much can be read from a spec that is invalid too.

use std::collections::BTreeSet;

use super::Mount;
use crate::policy::Fields;

#[derive(Default)]
pub struct AskedOfRoutes {
    /// Those of `spec.policy`.
    pub top: Fields,
    pub routes: Vec<AskedOfRoute>,
}

pub struct AskedOfRoute {
    /// `None` if the path is invalid.
    pub mount: Option<Mount>,
    /// Without its namespace.
    pub function: String,
    pub guards: Fields,
}

impl AskedOfRoutes {
    pub fn is_empty(&self) -> bool {
        self.routes.iter().all(|route| route.guards.is_empty())
    }

    /// What a mount that is being served has to have. `served` are all those that are, and `reaches` says whether this
    /// one leads to a function.
    ///
    /// One that the spec no longer has may be the last good form of a route to the same function, or else of any route
    /// that is yet to be served.
    pub fn of(
        &self,
        mount: &Mount,
        served: &BTreeSet<&Mount>,
        reaches: impl Fn(&str) -> bool,
    ) -> Fields {
        let guards_of = |is_meant: &dyn Fn(&AskedOfRoute) -> bool| {
            let mut meant = self
                .routes
                .iter()
                .filter(|route| is_meant(route))
                .peekable();
            meant
                .peek()
                .is_some()
                .then(|| meant.flat_map(|route| &route.guards).copied().collect())
        };
        guards_of(&|route| route.mount.as_ref() == Some(mount))
            .or_else(|| guards_of(&|route| reaches(&route.function)))
            .or_else(|| {
                guards_of(&|route| route.mount.as_ref().is_none_or(|at| !served.contains(at)))
            })
            .unwrap_or_else(|| self.top.clone())
    }
}
