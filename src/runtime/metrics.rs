//! Prometheus metrics. Only a FunctionIngress that is not Ready has a series of its own.

use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::api::Kind;
use crate::cluster::Cluster;
use crate::kube::{resource, versions};
use crate::model::Reason;

/// A family of metrics with `N` labels.
type Labelled<const N: usize, M> = Family<[(&'static str, String); N], M>;

pub struct Metrics {
    /// The lock keeps one scrape from seeing gauges that another has half set.
    registry: Mutex<Registry>,
    reconciles: Labelled<1, Counter>,
    duration: Histogram,
    writes: Labelled<3, Counter>,
    queue_depth: Gauge,
    objects: Labelled<1, Gauge>,
    not_ready: Labelled<3, Gauge>,
    ingress_api: Labelled<1, Gauge>,
    leader: Gauge,
}

const SUCCESS: &str = "success";
const ERROR: &str = "error";

fn result_label(result: &str) -> (&'static str, String) {
    ("result", result.into())
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Mutex::new(Registry::with_prefix("ingress_operator")),
            reconciles: Family::default(),
            duration: Histogram::new(exponential_buckets(0.001, 4.0, 8)),
            writes: Family::default(),
            queue_depth: Gauge::default(),
            objects: Family::default(),
            not_ready: Family::default(),
            ingress_api: Family::default(),
            leader: Gauge::default(),
        };
        metrics.register();
        for result in [SUCCESS, ERROR] {
            metrics
                .reconciles
                .get_or_create(&[result_label(result)])
                .inc_by(0);
        }
        metrics
    }

    fn register(&mut self) {
        let registry = self.registry.get_mut();
        registry.register(
            "reconciles",
            "Passes over a FunctionIngress",
            self.reconciles.clone(),
        );
        registry.register(
            "reconcile_duration_seconds",
            "How long a pass takes",
            self.duration.clone(),
        );
        registry.register(
            "api_writes",
            "Writes sent to the API server, Lease renewals aside",
            self.writes.clone(),
        );
        registry.register(
            "queue_depth",
            "Passes and tasks that are waiting to start or to carry on",
            self.queue_depth.clone(),
        );
        registry.register(
            "function_ingresses",
            "FunctionIngresses by the reason of Ready",
            self.objects.clone(),
        );
        registry.register(
            "function_ingress_not_ready",
            "1 for each that is not Ready",
            self.not_ready.clone(),
        );
        registry.register(
            "ingress_api",
            "1 for the Ingress version in use",
            self.ingress_api.clone(),
        );
        registry.register(
            "leader",
            "1 while this replica may write",
            self.leader.clone(),
        );
    }

    pub fn pass_succeeded(&self, took: Duration) {
        self.count_pass(SUCCESS, took);
    }

    pub fn pass_failed(&self, took: Duration) {
        self.count_pass(ERROR, took);
    }

    fn count_pass(&self, result: &str, took: Duration) {
        self.reconciles.get_or_create(&[result_label(result)]).inc();
        self.duration.observe(took.as_secs_f64());
    }

    pub fn wrote(&self, kind: &'static str, verb: &'static str, is_ok: bool) {
        let result = if is_ok { SUCCESS } else { ERROR };
        let labels = [
            ("kind", kind.into()),
            ("verb", verb.into()),
            result_label(result),
        ];
        self.writes.get_or_create(&labels).inc();
    }

    /// Sets the gauges. A standby has no queue or outcomes to speak of, and reports zeros so that sums over replicas
    /// are right.
    pub fn measure(&self, cluster: &Cluster, is_leader: bool) {
        let _registry = self.registry.lock();
        self.not_ready.clear();
        self.queue_depth
            .set(count_if_leader(cluster.schedule.depth(), is_leader));
        for reason in Reason::ALL {
            self.objects
                .get_or_create(&[("reason", reason.to_string())])
                .set(count_if_leader(cluster.roster.count(reason), is_leader));
        }
        if is_leader {
            for (key, reason) in cluster.roster.not_ready() {
                let labels = [
                    ("namespace", key.namespace().into()),
                    ("name", key.name().into()),
                    ("reason", reason.to_string()),
                ];
                self.not_ready.get_or_create(&labels).set(1);
            }
        }
        for &version in versions(Kind::Ingress) {
            let in_use = cluster.capabilities().api_version(Kind::Ingress) == Some(version);
            self.ingress_api
                .get_or_create(&[("version", resource(Kind::Ingress, version).version)])
                .set(in_use.into());
        }
    }

    pub fn encode(&self, is_leader: bool) -> String {
        self.leader.set(is_leader.into());
        let mut text = String::new();
        // Writing to a String cannot fail.
        let _ = encode(&mut text, &self.registry.lock());
        text
    }
}

fn count_if_leader(count: usize, is_leader: bool) -> i64 {
    if is_leader {
        count.try_into().unwrap_or(i64::MAX)
    } else {
        0
    }
}
