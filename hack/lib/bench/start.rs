//! From the operator's start until every FunctionIngress is Ready, on 1.34: time, CPU and memory.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::cases::{POLICY, Proxy};
use crate::harness::*;
use crate::load::*;
use crate::{NO_TARGET, Subject, median, row};

#[derive(Clone, Copy)]
struct Case {
    proxy: Proxy,
    has_policy: bool,
    count: usize,
}

/// The operator drops those beyond this many.
const EVENTS_KEPT: usize = 12_000;
const PLAIN: Case = Case {
    proxy: Proxy::Nginx,
    has_policy: false,
    count: 10_000,
};

impl Case {
    fn title(self) -> String {
        let policy = if self.has_policy {
            " with a policy"
        } else {
            ""
        };
        format!(
            "{},000 objects, {}{policy}",
            self.count / 1000,
            self.proxy.title()
        )
    }

    fn target(self) -> &'static str {
        match (self.count, self.has_policy) {
            (10_000, false) => "No slower than the last release; 40 MiB",
            (10_000, true) => "No slower than the last release; 64 MiB",
            _ => NO_TARGET,
        }
    }

    fn object(self, number: usize) -> Value {
        with_spec(
            number,
            &format!(
                "{}, {}",
                self.proxy.field(),
                if self.has_policy { POLICY } else { "" }
            ),
        )
    }

    fn filled(self) -> Cluster {
        let cluster = self.proxy.cluster();
        create_all(
            &cluster,
            "FunctionIngress",
            (0..self.count).map(|number| self.object(number)),
        );
        cluster
    }
}

/// What the operator wrote for one FunctionIngress.
#[derive(Default)]
struct Writes {
    objects: Vec<(&'static str, Value)>,
    status: Value,
}

fn writes_in(cluster: &Cluster, proxy: Proxy) -> BTreeMap<String, Writes> {
    let mut all = BTreeMap::<String, Writes>::new();
    let kinds: [&[_]; 3] = [
        &["Ingress"],
        &["Middleware", "Ingress"],
        &["Middleware", "HTTPRoute"],
    ];
    for &kind in kinds[proxy as usize] {
        for object in cluster.list(kind) {
            let fields = ["name", "annotations", "ownerReferences"]
                .map(|it| (it, object["metadata"][it].clone()));
            let (metadata, version) = (Value::from_iter(fields), cluster.api_version(kind));
            let owner = text(&metadata["ownerReferences"][0]["name"]).to_owned();
            let manifest = json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": object["spec"]});
            all.entry(owner).or_default().objects.push((kind, manifest));
        }
    }
    for mut object in cluster.list("FunctionIngress") {
        let status = object["status"].take();
        all.entry(text(&object["metadata"]["name"]).into())
            .or_default()
            .status = status;
    }
    all
}

/// Seconds for a client that knows what to send, to send the same.
fn bare(case: Case, writes: &BTreeMap<String, Writes>) -> f64 {
    let cluster = case.filled();
    let _gateway = case.proxy.accept_all(&cluster);
    let client = connect(&cluster.file("operator.kubeconfig"), cluster.port);
    let send_status = async |name: &str, status: &Value| {
        let path = format!("{}/status", cluster.path("FunctionIngress", name));
        send(&client, "PATCH", &path, &json!({"status": status})).await;
    };
    let started = Instant::now();
    in_parallel(writes, async |(name, Writes { objects, status })| {
        for (kind, object) in objects {
            send(&client, "POST", &cluster.path(kind, ""), object).await;
        }
        if case.proxy == Proxy::Gateway {
            let mut first = status.clone();
            let ready = &mut first["conditions"][0];
            (ready["status"], ready["reason"]) = (json!("False"), json!("NotAccepted"));
            send_status(name, &first).await;
            send_status(name, &json!({"conditions": status["conditions"]})).await;
        } else {
            send_status(name, status).await;
        }
    });
    started.elapsed().as_secs_f64()
}

struct Run {
    seconds: f64,
    cpu_ms_each: f64,
    /// Over the first start and a restart.
    peak_mib: f64,
    writes_after: usize,
}

/// `look` is called once all are Ready.
fn run<T>(subject: &Subject, case: Case, look: impl FnOnce(&Cluster) -> T) -> (Run, T) {
    let (cluster, statuses) = (case.filled(), case.count * case.proxy.statuses_each());
    let _gateway = case.proxy.accept_all(&cluster);
    let mut audit = Audit::new(&cluster);
    let started = Instant::now();
    let operator = subject.start(&cluster, &[]);
    audit.until(|seen| {
        if subject.is_peer {
            seen.ingresses >= case.count
        } else {
            seen.statuses >= statuses
        }
    });
    let (seconds, cpu) = (started.elapsed().as_secs_f64(), cpu_seconds(&operator));
    if !subject.is_peer {
        until_eq(
            || operator.metric(r#"function_ingresses{reason="Reconciled"}"#),
            Some(case.count as f64),
        );
        audit.until(|seen| seen.events >= case.count.min(EVENTS_KEPT));
    }
    let first_peak = operator.peak_mib();
    drop(operator);
    let seen = look(&cluster);
    audit.until(|_| true);
    let settled = audit.all;

    // It is the youngest, so the new operator gets to it after all the others.
    cluster.put(function_ingress(case.count));
    let (operator, before) = (
        subject.start(&cluster, &[]),
        (audit.ingresses, audit.events),
    );
    audit.until(|seen| seen.ingresses > before.0 && (subject.is_peer || seen.events > before.1));
    // That one has an Ingress, a status and an Event.
    let writes_after = (audit.all - settled).saturating_sub(3);
    let (cpu_ms_each, peak_mib) = (
        cpu * 1000.0 / case.count as f64,
        first_peak.max(operator.peak_mib()),
    );
    (
        Run {
            seconds,
            cpu_ms_each,
            peak_mib,
            writes_after,
        },
        seen,
    )
}

/// `BENCH_CASE='Traefik with a policy'` chooses one.
fn every_case(subject: &Subject, count: usize, rounds: usize) {
    let cases = Proxy::ALL.into_iter().flat_map(|proxy| {
        [false, true].map(|has_policy| Case {
            proxy,
            has_policy,
            count,
        })
    });
    let chosen =
        std::env::var("BENCH_CASE").unwrap_or(if subject.is_peer { "nginx" } else { "" }.into());
    for case in cases.filter(|case| case.title().ends_with(&chosen)) {
        let round = |_| {
            let (run, writes) = run(subject, case, |cluster| writes_in(cluster, case.proxy));
            (run, bare(case, &writes))
        };
        let (runs, bares): (Vec<_>, Vec<_>) = (0..rounds).map(round).unzip();
        let (ours, bare) = (
            median(runs.iter().map(|run| run.seconds).collect()),
            median(bares),
        );
        let peak = runs.iter().map(|run| run.peak_mib).fold(0.0, f64::max);
        let cpu = median(runs.iter().map(|run| run.cpu_ms_each).collect());
        let writes: usize = runs.iter().map(|run| run.writes_after).sum();
        let figure = format!(
            "{:.2} times: {ours:.1} s, bare client {bare:.1} s; {peak:.1} MiB; {cpu:.2} ms of CPU each; {writes} writes after a restart",
            ours / bare
        );
        row(
            &format!("Start to all Ready, {}", case.title()),
            &figure,
            case.target(),
        );
    }
}

pub fn thousand(subject: &Subject) {
    every_case(subject, 1000, 3);
}

pub fn ten_thousand(subject: &Subject) {
    every_case(subject, 10_000, 1);
}

pub fn hundred_thousand(subject: &Subject) {
    let [usual, huge] =
        [PLAIN.count, 100_000].map(|count| run(subject, Case { count, ..PLAIN }, |_| ()).0);
    let figure = format!(
        "{:.2} times: {:.2} ms, {:.2} ms; {:.0} s; {:.1} MiB",
        huge.cpu_ms_each / usual.cpu_ms_each,
        huge.cpu_ms_each,
        usual.cpu_ms_each,
        huge.seconds,
        huge.peak_mib
    );
    row(
        "CPU for each object, 100,000 against 10,000",
        &figure,
        NO_TARGET,
    );
}
