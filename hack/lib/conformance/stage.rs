//! What all cases share: the namespaces, the back ends' Services, the operator, and the proxy that is under test.

use std::net::{IpAddr, SocketAddr};
use std::process::Stdio;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::api::{self, Api, named, text};
use crate::back_ends::{self, SERVICES};
use crate::barrier::Barrier;
use crate::client::Client;
use crate::options::Options;
use crate::report::{Line, Setting};
use crate::variables::Variables;

pub const GATEWAY_API: &str = "gateway.networking.k8s.io/v1";
/// On all that the run creates outside its namespaces, and on those.
const LABEL: &str = "ingress-operator.openfaas.com/conformance";
/// The user `a`, whose password is `secret`.
const USERS: &str = "a:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=";
/// An operator that watches a namespace is taken to report on an invalid FunctionIngress within this share of the patience.
const RIVAL_SHARE: u32 = 12;

/// The class or the Gateway that is under test.
pub struct Proxy {
    pub controller: String,
    /// Its IngressClass, or its GatewayClass and itself.
    objects: Vec<Value>,
    pub gateway_class: Option<String>,
}

/// How a FunctionIngress is sent to a proxy, and how a request is.
pub struct Entrance {
    /// `ingressType` or `parentRefs`, with its value.
    pub field: (&'static str, Value),
    pub client: Client,
    pub barrier: Barrier,
}

pub struct Stage<'a> {
    pub options: &'a Options,
    pub api: &'a Api,
    pub proxy: Proxy,
    pub entrance: Entrance,
    client_address: IpAddr,
    back_end_address: IpAddr,
    /// The objects with no namespace that the run has created, its namespaces among them.
    created: Mutex<Vec<Value>>,
}

impl<'a> Stage<'a> {
    /// Reads the cluster and starts the back ends. Nothing is written yet.
    pub async fn new(options: &'a Options, api: &'a Api) -> anyhow::Result<Self> {
        let proxy = find_proxy(options, api).await?;
        let (host, port) = (options.address.as_str(), options.http_port);
        let connection = tokio::net::TcpStream::connect((host, port))
            .await
            .with_context(|| {
                format!(
                    "cannot reach the proxy at {host}, port {port}; check --address and --http-port"
                )
            })?;
        let (own_address, http) = (connection.local_addr()?.ip(), connection.peer_addr()?);
        let back_end_address = options.back_end_address.unwrap_or(own_address);
        ensure!(
            !back_end_address.is_loopback(),
            "a Service cannot lead to {back_end_address}; give --back-end-address, at which the proxy reaches this machine"
        );
        let client = Client {
            http,
            https: SocketAddr::new(http.ip(), options.https_port),
            second_address: options.second_address,
            // A Gateway may serve a certificate of its own.
            checks_certificates: options.gateway.is_none(),
            calls: back_ends::start(
                options.listen_address.unwrap_or(back_end_address),
                options.first_port,
            )
            .await?,
        };
        let field = match &options.gateway {
            Some((namespace, name)) => (
                "parentRefs",
                json!([{"namespace": namespace, "name": name}]),
            ),
            None => ("ingressType", json!(options.class)),
        };
        Ok(Self {
            options,
            api,
            proxy,
            entrance: Entrance {
                field,
                client,
                barrier: Barrier::new("barrier"),
            },
            client_address: options.client_address.unwrap_or(own_address),
            back_end_address,
            created: Mutex::default(),
        })
    }

    fn namespaces(&self) -> [String; 3] {
        ["", "-a", "-b"].map(|end| format!("{}{end}", self.options.namespace))
    }

    /// Gives the operator, which stops when it is dropped, and the lines with which a recording starts.
    pub async fn set_up(&self) -> anyhow::Result<(Child, Vec<Line>)> {
        for namespace in self.namespaces() {
            self.put(named("v1", "Namespace", "", &namespace)).await?;
        }
        self.check_for_rival().await?;
        let mut shared = self.proxy.objects.clone();
        for name in SERVICES {
            shared.push(self.add_service(name).await?);
        }
        for namespace in self.namespaces() {
            let mut secret = named("v1", "Secret", &namespace, "users");
            secret["stringData"] = json!({self.users_key(): USERS});
            self.put(secret).await?;
        }
        let operator = self.start_operator()?;
        self.entrance.barrier.pass(self, &self.entrance).await.context(
            "no request gets through the proxy to this machine; check --back-end-address, and that the proxy serves the run's namespaces",
        )?;

        let mut lines = vec![Line::Setting(self.setting().await?)];
        lines.extend(
            shared
                .into_iter()
                .map(api::for_recording)
                .map(Line::Applied),
        );
        Ok((operator, lines))
    }

    /// What it takes to work out again, with no cluster, what the operator writes.
    async fn setting(&self) -> anyhow::Result<Setting> {
        let mut absent_kinds = Vec::new();
        for (api_version, kind) in [
            ("traefik.io/v1alpha1", "Middleware"),
            (GATEWAY_API, "ListenerSet"),
        ] {
            if !self.api.serves(&named(api_version, kind, "", "")).await? {
                absent_kinds.push(kind.into());
            }
        }
        let name = "securitypolicies.gateway.envoyproxy.io";
        let crd = self
            .api
            .get(&named(
                "apiextensions.k8s.io/v1",
                "CustomResourceDefinition",
                "",
                name,
            ))
            .await?;
        let crd = crd.unwrap_or_default();
        let fields =
            crd.pointer("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties");
        let version = self.api.client.apiserver_version().await?;
        Ok(Setting {
            namespace: self.options.namespace.clone(),
            gateway_port: self.port_of("gateway"),
            client: self.client_address.to_string(),
            minor: version.minor.trim_end_matches('+').parse()?,
            absent_kinds,
            drops_merge_type: fields.is_some_and(|fields| fields["mergeType"].is_null()),
        })
    }

    /// Creates or replaces an object in one of the run's namespaces. Outside them it replaces only what it has created.
    pub async fn put(&self, mut object: Value) -> anyhow::Result<Value> {
        if object["metadata"]["namespace"].is_null() {
            object["metadata"]["labels"][LABEL] = json!("true");
            let name = api::describe(&object);
            if !self
                .created
                .lock()
                .iter()
                .any(|own| api::describe(own) == name)
            {
                ensure!(
                    self.api.get(&object).await?.is_none(),
                    "{name} exists already; delete it if an earlier run left it, or give another --namespace"
                );
                self.created.lock().push(object.clone());
            }
        }
        self.api.put(&object).await
    }

    /// Tries to delete everything, and names whatever is left.
    pub async fn clean_up(&self) -> anyhow::Result<()> {
        let created = self.created.lock().clone();
        let remove = async |object: &Value| {
            self.api.delete(object).await?;
            let is_gone = async || Ok(self.api.get(object).await?.is_none().then_some(()));
            let gone = api::until(5 * self.options.patience, is_gone).await?;
            gone.with_context(|| format!("{} is still being deleted", api::describe(object)))
        };
        let results = futures::future::join_all(created.iter().map(remove)).await;
        let errors = Vec::from_iter(
            results
                .iter()
                .filter_map(|result| Some(format!("{:#}", result.as_ref().err()?))),
        );
        ensure!(
            errors.is_empty(),
            "{}. To remove what is left: kubectl delete namespaces,domaingrants -l {LABEL}",
            errors.join("; ")
        );
        Ok(())
    }

    pub async fn await_collection(&self, objects: &[Value]) -> anyhow::Result<()> {
        for object in objects {
            let is_gone = async || Ok(self.api.get(object).await?.is_none().then_some(()));
            let gone = api::until(self.options.patience, is_gone).await?;
            gone.with_context(|| format!("{} was not collected", api::describe(object)))?;
        }
        Ok(())
    }

    /// Two operators would undo each other's work, and the report would be about neither.
    async fn check_for_rival(&self) -> anyhow::Result<()> {
        let mut probe = self.function_ingress("probe");
        probe["spec"] = json!({"domain": "not a domain", "function": "probe"});
        self.put(probe.clone()).await?;
        let has_answer = async || {
            let stored = self.api.get(&probe).await?.unwrap_or_default();
            Ok(stored["status"]["conditions"].as_array().map(drop))
        };
        ensure!(
            api::until(self.options.patience / RIVAL_SHARE, has_answer)
                .await?
                .is_none(),
            "another operator watches namespace {}; limit that one to its own namespaces while this runs",
            self.options.namespace
        );
        self.api.delete(&probe).await
    }

    pub fn function_ingress(&self, name: &str) -> Value {
        named(
            "openfaas.com/v1",
            "FunctionIngress",
            &self.options.namespace,
            name,
        )
    }

    pub fn port_of(&self, service: &str) -> u16 {
        back_ends::port_of(service, self.options.first_port)
    }

    /// A Service with no selector, which leads to this machine.
    async fn add_service(&self, name: &str) -> anyhow::Result<Value> {
        let (namespace, address) = (&self.options.namespace, self.back_end_address);
        let ports = json!([{"name": "http", "port": self.port_of(name)}]);
        let mut service = named("v1", "Service", namespace, name);
        service["spec"] = json!({"ports": ports});
        self.put(service.clone()).await?;

        // Some proxies read only the one kind, and some only the other.
        let mut endpoints = named("v1", "Endpoints", namespace, name);
        endpoints["metadata"]["labels"] =
            json!({"endpointslice.kubernetes.io/skip-mirror": "true"});
        endpoints["subsets"] = json!([{"addresses": [{"ip": address}], "ports": ports}]);
        self.put(endpoints).await?;
        let mut slice = named("discovery.k8s.io/v1", "EndpointSlice", namespace, name);
        slice["metadata"]["labels"] = json!({"kubernetes.io/service-name": name});
        slice["addressType"] = json!(if address.is_ipv4() { "IPv4" } else { "IPv6" });
        slice["endpoints"] = json!([{"addresses": [address], "conditions": {"ready": true}}]);
        slice["ports"] = ports;
        if self.api.serves(&slice).await? {
            self.put(slice).await?;
        }
        Ok(service)
    }

    /// Where the manual tells users of this proxy to put their htpasswd lines.
    fn users_key(&self) -> &'static str {
        if self.proxy.controller.starts_with("gateway.envoyproxy.io/") {
            ".htpasswd"
        } else {
            "auth"
        }
    }

    fn start_operator(&self) -> anyhow::Result<Child> {
        let Options {
            namespace,
            operator,
            ..
        } = self.options;
        let mut command = Command::new(operator);
        command
            .args(["run", "--listen", "127.0.0.1:0", "--kubeconfig"])
            .arg(&self.options.kubeconfig)
            .args(["--namespace", &self.namespaces().join(",")])
            .args(["--function-namespaces", namespace])
            .args(["--lease-namespace", namespace])
            .arg(format!(
                "--gateway-service={namespace}/gateway:{}",
                self.port_of("gateway")
            ));
        if let Some(context) = &self.options.context {
            command.args(["--context", context]);
        }
        // The user's own settings could send it to another cluster, or have it take over every namespace.
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("INGRESS_OPERATOR_") {
                command.env_remove(name);
            }
        }
        if std::env::var_os("RUST_LOG").is_none() {
            command.env("RUST_LOG", "error");
        }
        let started = command.stdin(Stdio::null()).kill_on_drop(true).spawn();
        started.with_context(|| format!("cannot start {}", operator.display()))
    }

    pub fn host_of(&self, case: &str) -> String {
        format!("{case}.{}", self.options.domain)
    }

    pub fn variables(&self, case: &str) -> Variables {
        let [namespace, team_a, team_b] = self.namespaces();
        let login_port = self.port_of("login");
        Variables::from([
            ("case", case.into()),
            ("host", self.host_of(case)),
            ("client", self.client_address.to_string()),
            (
                "login",
                format!("http://login.{namespace}.svc.cluster.local:{login_port}"),
            ),
            (
                "otherFamily",
                if self.client_address.is_ipv4() {
                    "::/0"
                } else {
                    "0.0.0.0/0"
                }
                .into(),
            ),
            ("loginPort", login_port.to_string()),
            ("usersKey", self.users_key().into()),
            ("namespace", namespace),
            ("teamA", team_a),
            ("teamB", team_b),
        ])
    }
}

async fn find_proxy(options: &Options, api: &Api) -> anyhow::Result<Proxy> {
    let need = async |object: Value| {
        let found = api.get(&object).await?;
        found.with_context(|| format!("{} does not exist", api::describe(&object)))
    };
    if let Some((namespace, name)) = &options.gateway {
        let gateway = need(named(GATEWAY_API, "Gateway", namespace, name)).await?;
        let class_name = text(&gateway["spec"]["gatewayClassName"]).to_owned();
        let class = need(named(GATEWAY_API, "GatewayClass", "", &class_name)).await?;
        return Ok(Proxy {
            controller: text(&class["spec"]["controllerName"]).into(),
            objects: vec![class, gateway],
            gateway_class: Some(class_name),
        });
    }
    // Skipper needs no IngressClass, and Kubernetes 1.17 has none. The operator then goes by the name.
    let name = options.class.clone().unwrap_or_default();
    let class = api
        .get(&named("networking.k8s.io/v1", "IngressClass", "", &name))
        .await?;
    Ok(Proxy {
        controller: class
            .as_ref()
            .map_or(name, |class| text(&class["spec"]["controller"]).into()),
        objects: Vec::from_iter(class),
        gateway_class: None,
    })
}
