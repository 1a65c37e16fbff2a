//! A cluster with the operator in it. The operator is the runtime's own controller, on a clock that skips every wait.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::connection::{Connection, Delays, Network};
use super::gateway;
use super::models::Model;
use super::server::Server;
use super::setup::Setup;
use crate::api::{Key, Kind};
use crate::cluster::{Cluster, Namespaces};
use crate::kube::{ObjectApi, Restrictions};
use crate::model::{Outcome, Problem, Reason, Settings};
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::runtime::{Controller, Watches};
use crate::{pipeline, status};

/// The operator has done what it can once it has written nothing for this long, which is longer than a pause.
const QUIET: Duration = Duration::from_secs(3);
/// An operator that has not gone quiet after this many waits of [`QUIET`] never will.
const MOST_ROUNDS: usize = 40;

thread_local! {
    static RUNTIME: Runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
}

/// Whether one gateway serves other namespaces, which are then teams.
#[derive(Clone, Copy, PartialEq)]
pub enum Tenancy {
    Teams,
    NoTeams,
}

#[derive(Clone)]
pub struct World<'a> {
    setup: &'a Setup,
    pub server: Server,
    /// What the operator knew when it last ran. `None` if it is about to start afresh.
    memory: Option<Cluster>,
    has_teams: bool,
    /// With this, passes overlap, and watches lag behind writes.
    delays: Option<Rng>,
}

impl<'a> World<'a> {
    /// A cluster with the setup's proxies, the gateway's Service, and the Middlewares that users' annotations name.
    pub fn new(setup: &'a Setup, tenancy: Tenancy, delays: Option<Rng>) -> Self {
        let mut world = Self {
            setup,
            server: Server::default(),
            memory: None,
            has_teams: tenancy == Tenancy::Teams,
            delays,
        };
        let server = &mut world.server;
        for (class, model) in &setup.classes {
            if !model.controller.is_empty() && setup.kubernetes >= 18 {
                server.apply(
                    Kind::IngressClass,
                    &Key::new("", class),
                    json!({"spec": {"controller": model.controller}}),
                );
            }
        }
        if let Some(model) = setup.gateway {
            add_gateway(server, model);
        }
        if !setup.has("traefik1") {
            server.apply(
                MIDDLEWARE,
                &Key::new("openfaas", "login"),
                json!({"spec": {"digestAuth": {"secret": "users"}}}),
            );
            server.apply(
                MIDDLEWARE,
                &Key::new("openfaas", "strip"),
                json!({"spec": {"stripPrefix": {"prefixes": ["/unused"]}}}),
            );
        }
        world.deploy(&Key::new("openfaas", "gateway"));
        world
    }

    /// Creates a Service, unless it exists.
    pub fn deploy(&mut self, service: &Key) {
        if self.server.get(Kind::Service, service).is_none() {
            let spec = json!({"selector": {"app": service.name()}, "ports": [{"port": 8080}]});
            self.server
                .apply(Kind::Service, service, json!({"spec": spec}));
        }
    }

    /// What a FunctionIngress's status says. `None` if it does not exist.
    pub fn outcome(&self, key: &Key) -> Option<Outcome> {
        let object = self.server.get(Kind::FunctionIngress, key)?;
        let status = status::current(object);
        assert_eq!(
            status.observed_generation,
            Some(object.meta.generation),
            "{key} has no status for its spec"
        );
        status::outcome_in(&status)
    }

    /// What a pass over a FunctionIngress that is not Ready would find now. Its status has only a sentence.
    pub fn problems(&self, key: &Key) -> Vec<Problem> {
        if self.is_ready_or_gone(key) {
            return Vec::new();
        }
        let mut cluster = self.memory.clone().unwrap();
        let report =
            pipeline::begin(&mut cluster, key, &self.settings()).and_then(|pass| pass.report);
        report.map(|report| report.problems).unwrap_or_default()
    }

    pub fn has_no_safe_order(&self, key: &Key) -> bool {
        self.problems(key)
            .iter()
            .any(|problem| matches!(problem, Problem::NoSafeOrder { .. }))
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        if self.has_teams {
            settings.gateway_namespace = Some("openfaas".to_owned());
        }
        settings
    }

    pub fn is_ready_or_gone(&self, key: &Key) -> bool {
        self.outcome(key)
            .is_none_or(|outcome| outcome.reason == Reason::Reconciled)
    }

    /// Whether a FunctionIngress cannot be written until a neighbour on its host has been.
    pub fn waits_for_a_neighbour(&self) -> bool {
        self.memory.as_ref().is_some_and(Cluster::has_waiting_pass)
    }

    /// The operator forgets all that it knew.
    pub fn restart(&mut self) {
        self.memory = None;
    }

    /// Lets every backoff run out.
    pub fn wait_for_retries(&mut self) {
        if let Some(memory) = &mut self.memory {
            memory.schedule.wake_all();
        }
    }

    /// Runs the operator until it has done what it can. If it is killed, it starts again.
    pub fn run(&mut self) {
        match self.delays.clone() {
            Some(rng) => self.run_beside(Delays::Random(rng.into()), wait_until_quiet),
            None => self.run_beside(Delays::None, wait_until_quiet),
        }
        if std::mem::take(&mut self.server.is_operator_killed) {
            self.restart();
            self.run();
        }
    }

    /// Runs the operator for as long as `users` takes.
    pub fn run_beside<T>(&mut self, delays: Delays, users: impl AsyncFnOnce(&Network) -> T) -> T {
        RUNTIME.with(|runtime| runtime.block_on(self.operate(delays, users)))
    }

    async fn operate<T>(&mut self, delays: Delays, users: impl AsyncFnOnce(&Network) -> T) -> T {
        let concurrency = if matches!(delays, Delays::None) {
            1
        } else {
            16
        };
        let memory = self.memory.take();
        let network = Arc::new(Network {
            server: Mutex::new(std::mem::take(&mut self.server)),
            changed: watch::Sender::new(()),
            delays,
            skips_lists: memory.is_some(),
        });
        let (controller, _watches) = self.start_operator(&network).await;
        if let Some(memory) = memory {
            controller.set_memory(memory);
        }
        network.changed.send_replace(());
        // The watches deliver what users have done since the operator last ran.
        sleep(Duration::from_millis(50)).await;

        let stop = CancellationToken::new();
        let act = async {
            let result = users(&network).await;
            stop.cancel();
            result
        };
        let ((), result) = tokio::join!(controller.work(concurrency, &stop), act);
        self.memory = Some(controller.memory());
        self.server = std::mem::take(&mut network.server.lock());
        result
    }

    async fn start_operator(&self, network: &Arc<Network>) -> (Arc<Controller>, Watches) {
        let settings = self.settings();
        let gateway = settings.gateway_namespace.clone();
        let restrictions = Restrictions {
            has_teams: self.has_teams,
            ..Restrictions::default()
        };
        let namespaces = Namespaces {
            gateway,
            functions: vec!["openfaas-fn".into()],
            ..Namespaces::default()
        };
        let connect = |kind, api_version| -> Arc<dyn ObjectApi> {
            Arc::new(Connection {
                network: network.clone(),
                kind,
                api_version,
            })
        };
        let controller = Arc::new(Controller::without_events(settings));
        let mut watches = Watches::new();
        let capabilities = self.setup.served().capabilities(&restrictions);
        controller.follow(connect, &capabilities, &namespaces, true, &mut watches);
        controller.wait_for_lists().await;
        (controller, watches)
    }
}

/// Creates the Gateway `edge`, and its class.
fn add_gateway(server: &mut Server, model: &Model) {
    let class = json!({"spec": {"controllerName": model.controller}});
    server.apply(Kind::GatewayClass, &Key::new("", "edge"), class);
    let listeners = [listener("http", 80), listener("https", 443)];
    let gateway = json!({"spec": {"gatewayClassName": "edge", "listeners": listeners}});
    server.apply(Kind::Gateway, &Key::new("openfaas", "edge"), gateway);
}

/// A listener that is named after its protocol, and admits routes from every namespace.
fn listener(name: &str, port: u16) -> Value {
    let allowed = json!({"namespaces": {"from": "All"}});
    json!({"name": name, "protocol": name.to_uppercase(), "port": port, "allowedRoutes": allowed})
}

/// Waits until the operator has done what it can. The Gateway answers only once the operator is quiet, so that nothing
/// can count on a quick answer.
pub async fn wait_until_quiet(network: &Network) {
    for _ in 0..MOST_ROUNDS {
        let writes = network.server.lock().log.len();
        sleep(QUIET).await;
        let mut server = network.server.lock();
        if server.is_operator_killed
            || (server.log.len() == writes && !gateway::answer_all(&mut server))
        {
            return;
        }
        network.changed.send_replace(());
    }
    let server = network.server.lock();
    let first = Vec::from_iter(server.log.iter().take(40).map(|write| &write.description));
    panic!("the operator never settles: {first:#?}");
}
