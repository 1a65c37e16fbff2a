//! Making load, and watching its effects without adding to it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use futures::stream::BoxStream;
use futures::{AsyncBufReadExt, StreamExt};

use crate::harness::*;

pub async fn send(client: &kube::Client, method: &str, path: &str, body: &Value) -> String {
    let kind = if method == "PATCH" {
        "application/merge-patch+json"
    } else {
        "application/json"
    };
    let request = http::Request::builder()
        .method(method)
        .uri(path)
        .header("content-type", kind);
    client
        .request_text(request.body(body.to_string().into()).unwrap())
        .await
        .unwrap()
}

/// Does `each` for all the items, 16 at a time.
pub fn in_parallel<T>(items: impl IntoIterator<Item = T>, each: impl AsyncFn(T)) {
    RUNTIME.block_on(futures::stream::iter(items).for_each_concurrent(16, |item| each(item)));
}

pub fn create_all(cluster: &Cluster, kind: &str, objects: impl IntoIterator<Item = Value>) {
    let path = cluster.path(kind, "");
    in_parallel(objects, async |object| {
        drop(send(&cluster.client, "POST", &path, &object).await)
    });
}

/// With a host of its own.
pub fn function_ingress(number: usize) -> Value {
    let name = format!("function-{number}");
    let spec = json!({"domain": format!("{name}.example.test"), "function": name});
    json!({"apiVersion": "openfaas.com/v1", "kind": "FunctionIngress", "metadata": {"name": name}, "spec": spec})
}

/// The same with these fields, in YAML.
pub fn with_spec(number: usize, fields: &str) -> Value {
    let mut object = function_ingress(number);
    object["spec"]
        .as_object_mut()
        .unwrap()
        .extend(yaml(&format!("{{{fields}}}")).as_object().unwrap().clone());
    object
}

/// What the operator would write, in the order of their names.
pub fn rendered(function_ingresses: &[Value]) -> Vec<Value> {
    let list: Value = serde_json::from_str(
        &cli(
            &["render", "-f", "-", "-o", "json"],
            json!(function_ingresses).to_string(),
        )
        .success(),
    )
    .unwrap();
    items(&list["items"]).to_vec()
}

/// Counts successful writes as the audit log shows them, which costs the API server nothing more.
pub struct Audit {
    log: BufReader<File>,
    line: String,
    pub ingresses: usize,
    pub statuses: usize,
    pub events: usize,
    pub all: usize,
}

impl Audit {
    pub fn new(cluster: &Cluster) -> Self {
        let path = cluster.audit_log();
        let log = BufReader::new(
            File::options()
                .create(true)
                .append(true)
                .read(true)
                .open(path)
                .unwrap(),
        );
        Self {
            log,
            line: String::new(),
            ingresses: 0,
            statuses: 0,
            events: 0,
            all: 0,
        }
    }

    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        loop {
            while self.log.read_line(&mut self.line).unwrap() > 0 && self.line.ends_with('\n') {
                let line = std::mem::take(&mut self.line);
                let count =
                    |words| usize::from(line.contains("\"code\":20") && line.contains(words));
                self.ingresses += count("\"resource\":\"ingresses\"");
                self.statuses += count("\"subresource\":\"status\"");
                self.events += count("\"resource\":\"events\"");
                self.all += 1;
            }
            if is_done(self) {
                return;
            }
            assert!(
                started.elapsed().as_secs() < 3600,
                "stuck at {} Ingresses",
                self.ingresses
            );
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

pub fn cpu_seconds(operator: &Operator) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", operator.process.id())).unwrap();
    let user_and_system = stat
        .rsplit(')')
        .next()
        .unwrap()
        .split_whitespace()
        .skip(11)
        .take(2);
    user_and_system
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / 100.0
}

/// The changes to one kind in one namespace, from now on.
pub struct Watch(BoxStream<'static, std::io::Result<String>>);

impl Watch {
    pub fn start(cluster: &Cluster, kind: &str, namespace: &str) -> Self {
        let path = cluster.path(kind, &format!("{namespace}/"));
        let list = cluster
            .call("GET", &format!("{path}?limit=1"), &Value::Null)
            .unwrap();
        let from = text(&list["metadata"]["resourceVersion"]);
        let request = http::Request::get(format!("{path}?watch=true&resourceVersion={from}"));
        let answer = cluster
            .client
            .request_stream(request.body(Vec::new()).unwrap());
        Self(RUNTIME.block_on(answer).unwrap().lines().boxed())
    }

    /// Seconds from the start of `act` to a change that has these words in it.
    pub fn time(&mut self, words: &str, act: impl FnOnce()) -> f64 {
        let started = Instant::now();
        act();
        while !RUNTIME
            .block_on(self.0.next())
            .unwrap()
            .unwrap()
            .contains(words)
        {}
        started.elapsed().as_secs_f64()
    }
}
