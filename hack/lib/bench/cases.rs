//! The ways to publish that are measured, and a cluster for each.

use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use tokio::task::JoinSet;

use crate::harness::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Proxy {
    Nginx,
    Traefik,
    /// Traefik's.
    Gateway,
}

pub const POLICY: &str = "policy: {allowFrom: [10.0.0.0/8], rateLimit: {perSecond: 10}}";

impl Proxy {
    pub const ALL: [Self; 3] = [Self::Nginx, Self::Traefik, Self::Gateway];

    pub fn title(self) -> &'static str {
        ["nginx", "Traefik", "HTTPRoute"][self as usize]
    }

    /// The field of a spec that chooses it.
    pub fn field(self) -> &'static str {
        [
            "ingressType: nginx",
            "ingressType: traefik",
            "parentRefs: [{name: edge}]",
        ][self as usize]
    }

    /// An HTTPRoute is first NotAccepted, and then Ready.
    pub fn statuses_each(self) -> usize {
        if self == Self::Gateway { 2 } else { 1 }
    }

    /// With the CRDs and classes that it needs, and no others.
    pub fn cluster(self) -> Cluster {
        let cluster = Cluster::start("1.34");
        cluster.class("nginx", "k8s.io/ingress-nginx");
        if self != Self::Nginx {
            cluster.install("traefik");
            cluster.class("traefik", "traefik.io/ingress-controller");
        }
        if self == Self::Gateway {
            cluster.install("gateway-api");
            cluster.set(
                "GatewayClass",
                "traefik",
                "spec: {controllerName: traefik.io/gateway-controller}",
            );
            let listeners = "listeners: [{name: http, protocol: HTTP, port: 80}]";
            let sets = "allowedListeners: {namespaces: {from: All}}";
            cluster.set(
                "Gateway",
                "edge",
                &format!("spec: {{gatewayClassName: traefik, {listeners}, {sets}}}"),
            );
        }
        cluster
    }

    /// Stands in for the Gateway's controller until it is dropped, and accepts every HTTPRoute and ListenerSet.
    pub fn accept_all(self, cluster: &Cluster) -> JoinSet<()> {
        let mut tasks = JoinSet::new();
        for kind in ["HTTPRoute", "ListenerSet"]
            .into_iter()
            .filter(|_| self == Self::Gateway)
        {
            tasks.spawn_on(
                RUNTIME.block_on(accept(cluster.client.clone(), kind)),
                RUNTIME.handle(),
            );
        }
        tasks
    }
}

/// Returns once it is watching.
async fn accept(client: kube::Client, kind: &str) -> impl Future<Output = ()> + use<> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(
        "gateway.networking.k8s.io",
        "v1",
        kind,
    ));
    let api = kube::Api::<DynamicObject>::namespaced_with(client, "openfaas", &resource);
    let mut events = watcher(api.clone(), watcher::Config::default())
        .default_backoff()
        .boxed();
    while !matches!(events.next().await, Some(Ok(watcher::Event::InitDone))) {}
    let objects = events
        .applied_objects()
        .filter_map(async |object| object.ok());
    objects.for_each_concurrent(16, move |object| {
        let (api, object) = (api.clone(), json!(object));
        async move {
            let status = acceptance(&object);
            if object["status"] != status {
                let (name, patch) = (
                    text(&object["metadata"]["name"]),
                    Patch::Merge(json!({"status": status})),
                );
                // The object may have been deleted since.
                _ = api
                    .patch_status(name, &PatchParams::default(), &patch)
                    .await;
            }
        }
    })
}

fn acceptance(object: &Value) -> Value {
    let conditions = json!([{
        "type": "Accepted", "status": "True", "reason": "Accepted", "message": "",
        "observedGeneration": object["metadata"]["generation"], "lastTransitionTime": "2026-01-01T00:00:00Z",
    }]);
    if object["spec"]["listeners"].is_array() {
        return json!({"conditions": conditions});
    }
    let parent = |it| json!({"parentRef": it, "controllerName": "example.test/stand-in", "conditions": conditions});
    json!({"parents": items(&object["spec"]["parentRefs"]).iter().map(parent).collect::<Value>()})
}
