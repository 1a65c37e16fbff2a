//! etcd and a kube-apiserver that can be replaced by another version.

use std::path::PathBuf;
use std::process::Command;

use kube::config::{KubeConfigOptions, Kubeconfig};
use tempfile::TempDir;

use super::process::tools;
use super::*;

pub struct Cluster {
    pub version: String,
    pub port: u16,
    pub client: kube::Client,
    /// For the API servers that are started from now on.
    pub flags: &'static [&'static str],
    api_server: Option<Process>,
    etcd_port: u16,
    etcd: Option<Process>,
    dir: TempDir,
}

fn serve() -> Command {
    let mut command = isolated(format!("{ROOT}/hack/lib/serve"));
    command.env("INGRESS_OPERATOR_TOOLS", tools());
    command
}

pub fn connect(kubeconfig: &std::path::Path, port: u16) -> kube::Client {
    RUNTIME.block_on(async {
        let file = Kubeconfig::read_from(kubeconfig).unwrap();
        let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default())
            .await
            .unwrap();
        (config.default_retry, config.proxy_url) = (false, None);
        config.cluster_url = format!("https://127.0.0.1:{port}").parse().unwrap();
        config.try_into().unwrap()
    })
}

impl Cluster {
    /// With the namespace `openfaas` and the gateway's Service, and with no CRD.
    pub fn bare(version: &str) -> Self {
        let dir = tempfile::Builder::new()
            .prefix("cluster")
            .tempdir()
            .unwrap();
        let (port, etcd_port) = (free_port(), free_port());
        Output::of(
            serve().arg("init").arg(dir.path()).arg(port.to_string()),
            "",
        )
        .success();
        let client = connect(&dir.path().join("admin.kubeconfig"), port);
        let mut cluster = Self {
            version: String::new(),
            port,
            client,
            flags: &[],
            api_server: None,
            etcd_port,
            etcd: None,
            dir,
        };
        cluster.start_etcd();
        cluster.run(version);
        cluster.namespace("openfaas");
        cluster
    }

    pub fn start(version: &str) -> Self {
        let cluster = Self::bare(version);
        cluster.apply(&read("crds/functioningresses.yaml"));
        cluster
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    /// Writes a file that lasts as long as the cluster, and gives its path.
    pub fn write(&self, name: &str, content: &str) -> String {
        let path = self.file(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path.to_str().unwrap().into()
    }

    pub fn serve(&self, what: &str, args: &[&str]) -> Process {
        Process::start(
            serve().arg(what).arg(self.dir.path()).args(args),
            &self.file(&format!("{what}-{}.log", free_port())),
        )
    }

    fn start_etcd(&mut self) {
        self.etcd = Some(self.serve(
            "etcd",
            &[&self.etcd_port.to_string(), &free_port().to_string()],
        ));
    }

    /// Saves a snapshot of etcd, and gives the folder to which it has been restored.
    pub fn back_up(&self) -> PathBuf {
        let etcdctl = |args: &[&str]| {
            let mut command = isolated(tools().join("etcd/bin/etcdctl"));
            Output::of(
                command
                    .current_dir(self.dir.path())
                    .arg("snapshot")
                    .args(args),
                "",
            )
            .success()
        };
        etcdctl(&[
            "save",
            "backup.db",
            "--endpoints",
            &format!("http://127.0.0.1:{}", self.etcd_port),
        ]);
        etcdctl(&[
            "restore",
            "backup.db",
            "--data-dir",
            "backup",
            "--initial-cluster",
            "default=http://127.0.0.1:2380",
            "--initial-advertise-peer-urls",
            "http://127.0.0.1:2380",
        ]);
        self.file("backup")
    }

    /// Starts etcd and the API server again, from a backup.
    pub fn restore(&mut self, backup: &std::path::Path) {
        (self.api_server, self.etcd) = (None, None);
        std::fs::remove_dir_all(self.file("etcd")).unwrap();
        std::fs::rename(backup, self.file("etcd")).unwrap();
        self.start_etcd();
        self.run(&self.version.clone());
    }

    pub fn kill(&mut self) {
        self.api_server = None;
    }

    /// Replaces the API server, on the same etcd and port, and waits until it is ready.
    pub fn run(&mut self, version: &str) {
        self.kill();
        self.api_server = Some(self.api_server_at(version, self.port));
        self.version = version.into();
    }

    pub fn api_server_at(&self, version: &str, port: u16) -> Process {
        let mut server = self.serve(
            "apiserver",
            &[
                &[version, &port.to_string(), &self.etcd_port.to_string()],
                self.flags,
            ]
            .concat(),
        );
        let client = connect(&self.file("admin.kubeconfig"), port);
        let is_ready = || {
            assert!(server.is_running(), "kube-apiserver {version} stopped");
            RUNTIME
                .block_on(client.request_text(http::Request::get("/readyz").body(vec![]).unwrap()))
                .is_ok()
        };
        until_eq(is_ready, true);
        server
    }

    pub fn namespace(&self, name: &str) {
        self.put(json!({"kind": "Namespace", "metadata": {"name": name}}));
        self.service(&format!("{name}/gateway"), "127.0.0.1");
    }

    /// Endpoints may not be on loopback, but a name may.
    pub fn service(&self, name: &str, address: &str) {
        self.set(
            "Service",
            name,
            &format!("spec: {{type: ExternalName, externalName: {address}, ports: [{{name: http, port: 8080}}]}}"),
        );
    }

    /// A project's CRDs: stand-ins, or on 1.34 the real ones where `INGRESS_OPERATOR_TEST_CRDS` has them.
    pub fn install(&self, set: &str) {
        let file = match set {
            "traefik" => "traefik-3.crds.yaml",
            "traefik-containo" => "traefik-2.11.crds.yaml",
            "gateway-api" => "gateway-api-v1.5.1.crds.yaml",
            "envoy" => "envoy-gateway.crds.yaml",
            _ => "cert-manager-certificate.crd.yaml",
        };
        let real = real_crds(file)
            .filter(|_| self.version == "1.34")
            .map(|text| documents(&text))
            .unwrap_or_default();
        let missing = stand_in_crds(set).into_iter().filter(|crd| {
            real.iter()
                .all(|real| real["metadata"]["name"] != crd["metadata"]["name"])
        });
        self.put_all(
            real.iter()
                .filter(|object| object["kind"] == "CustomResourceDefinition")
                .cloned()
                .chain(missing),
        );
    }

    pub fn audit_log(&self) -> PathBuf {
        self.file(&format!("audit-{}.log", self.port))
    }

    /// What anyone but the test itself has written, or tried to, such as `patch ingresses api`. Leases aside.
    pub fn writes(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.audit_log()).unwrap_or_default();
        let events = log
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let describe = |event: Value| {
            let target = &event["objectRef"];
            format!(
                "{} {} {}",
                text(&event["verb"]),
                text(&target["resource"]),
                text(&target["name"])
            )
        };
        events
            .filter(|event| event["objectRef"]["resource"] != "leases")
            .map(describe)
            .collect()
    }

    /// Lets the user `limited` do this much in `openfaas`, and no more.
    pub fn grant(&self, rules: &str) {
        self.set("Role", "limited", &format!("rules: {rules}"));
        let binding = "{roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: limited}, subjects: [{kind: User, name: limited}]}";
        self.set("RoleBinding", "limited", binding);
    }

    /// A kubeconfig with other credentials, given as the fields of a `user`.
    pub fn kubeconfig_with(&self, name: &str, credentials: &str) -> PathBuf {
        let admin = std::fs::read_to_string(self.file("admin.kubeconfig")).unwrap();
        self.write(name, &admin.replace("token: admin-token", credentials))
            .into()
    }

    pub fn token_of(&self, account: &str) -> String {
        let path = format!("{}/token", self.path("ServiceAccount", account));
        text(
            &self
                .call("POST", &path, &json!({"spec": {"audiences": ["test"]}}))
                .unwrap()["status"]["token"],
        )
        .into()
    }

    /// A pinned tool, pointed at this cluster.
    pub fn tool(&self, name: &str, args: &[&str]) -> Output {
        Output::of(
            tool(name)
                .env("HOME", self.dir.path())
                .env("KUBECONFIG", self.file("admin.kubeconfig"))
                .args(args),
            "",
        )
    }

    /// One of the binary's commands, as this user.
    pub fn cli(&self, user: &str, args: &[&str]) -> Output {
        cli(
            &[
                args,
                &[
                    "--kubeconfig",
                    self.file(&format!("{user}.kubeconfig")).to_str().unwrap(),
                ],
            ]
            .concat(),
            "",
        )
    }
}

pub fn real_crds(file: &str) -> Option<String> {
    let path = format!(
        "{}/{file}",
        std::env::var("INGRESS_OPERATOR_TEST_CRDS").ok()?
    );
    // The folder need not have Envoy Gateway's.
    (!file.starts_with("envoy") || std::fs::exists(&path).unwrap()).then(|| read(&path))
}

pub fn stand_in_crds(set: &str) -> Vec<Value> {
    documents(&Output::of(serve().args(["crds", set]), "").success())
}
