//! What the cluster shows, and no reply does.

use std::collections::BTreeSet;

use super::selection::Checkable;
use crate::api::Key;
use crate::cli::endpoints;
use crate::cli::explain::{self, RequestTrace};
use crate::cli::live::LiveRoutes;
use crate::served::{Entrance, Listed, Request};

/// The facts that the checks use besides replies. There are none where the cluster's routes cannot be read.
#[derive(Default)]
pub struct ClusterFacts<'a> {
    routes: Option<RequestFollower<'a>>,
    /// The Services that have no ready pods.
    pub without_pods: BTreeSet<Key>,
}

/// What it takes to follow a request, worked out once for all of them.
struct RequestFollower<'a> {
    live: &'a LiveRoutes,
    entrances: Vec<Entrance<'a>>,
    around: Listed<'a>,
}

impl<'a> ClusterFacts<'a> {
    pub async fn gather(
        live: &'a LiveRoutes,
        checkables: &[Checkable],
        client: &kube::Client,
    ) -> Self {
        let mut services = BTreeSet::new();
        for Checkable { spec, .. } in checkables {
            for route in &spec.routes {
                services.insert(spec.service_of(route));
            }
        }
        let mut without_pods = BTreeSet::new();
        for service in services {
            if live.needs_pods(&service)
                && endpoints::has_ready(client, &service).await == Ok(false)
            {
                without_pods.insert(service);
            }
        }
        let routes = RequestFollower {
            live,
            entrances: live.entrances(),
            around: live.surroundings(),
        };
        Self {
            routes: Some(routes),
            without_pods,
        }
    }

    /// Says what the objects make of a request, as `explain` would.
    pub fn predict(&self, request: &Request) -> Vec<RequestTrace> {
        match &self.routes {
            Some(routes) => {
                explain::follow(request, routes.live, &routes.entrances, &routes.around)
            }
            None => Vec::new(),
        }
    }
}
