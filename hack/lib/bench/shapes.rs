//! Inputs that could cost more than their size.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use crate::cases::Proxy;
use crate::harness::*;
use crate::load::*;
use crate::{NO_TARGET, Subject, row};

const COUNT: usize = 1000;
const LONGEST: Duration = Duration::from_secs(900);

/// Text that is like no other, so that nothing is saved by sharing it between FunctionIngresses.
fn note(number: usize, bytes: usize) -> Value {
    json!({"example.test/note": format!("{number:010}").repeat(bytes / 10)})
}

struct Cost {
    peak_mib: f64,
    cpu_seconds: f64,
    /// The longest that `/healthz` took, in milliseconds.
    stall: u128,
}

/// Runs the operator until this many are Ready, and it has had nothing to do for three seconds.
fn settle(subject: &Subject, cluster: &Cluster, count: usize) -> Cost {
    let mut audit = Audit::new(cluster);
    let operator = subject.start(cluster, &["--function-namespaces=openfaas-fn"]);
    let connect = || TcpStream::connect(("127.0.0.1", operator.port));
    let mut probe = until(connect, Result::is_ok).unwrap();
    let (mut stall, mut quiet, mut last) = (0, 0, (0, 0.0));
    let ready = || operator.metric(r#"function_ingresses{reason="Reconciled"}"#);
    let started = Instant::now();
    // The operator is idle too while a slow server puts a list together.
    while quiet < 3 || ready() != Some(count as f64) {
        assert!(
            started.elapsed() < LONGEST,
            "{:?} of {count} are Ready",
            ready()
        );
        for _ in 0..100 {
            std::thread::sleep(Duration::from_millis(10));
            let asked = Instant::now();
            probe
                .write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
                .unwrap();
            assert!(probe.read(&mut [0; 512]).unwrap() > 0);
            stall = stall.max(asked.elapsed().as_millis());
        }
        audit.until(|_| true);
        let now = (audit.all, cpu_seconds(&operator));
        (quiet, last) = (
            if now.0 == last.0 && now.1 < last.1 + 0.05 {
                quiet + 1
            } else {
                0
            },
            now,
        );
    }
    Cost {
        peak_mib: operator.peak_mib(),
        cpu_seconds: last.1,
        stall,
    }
}

/// Over a start and a restart.
pub fn memory_row(subject: &Subject, cluster: &Cluster, count: usize, measure: &str, target: &str) {
    let [start, restart] = [(); 2].map(|()| settle(subject, cluster, count));
    let (peak, stall) = (
        start.peak_mib.max(restart.peak_mib),
        start.stall.max(restart.stall),
    );
    row(
        measure,
        &format!("{peak:.1} MiB; /healthz waited up to {stall} ms"),
        target,
    );
}

pub fn large(subject: &Subject) {
    let variants =
        Vec::from_iter((0..8).map(|n| format!("{{function: v{n}, headers: {{X-Version: v{n}}}}}")))
            .join(", ");
    for (label, proxy, more) in [
        ("Traefik", Proxy::Traefik, String::new()),
        (
            "a Gateway, with variants",
            Proxy::Gateway,
            format!("variants: [{variants}]"),
        ),
    ] {
        let (cluster, how) = (proxy.cluster(), proxy.field());
        let _gateway = proxy.accept_all(&cluster);
        let routes =
            Vec::from_iter((0..100).map(|n| format!("{{path: /r{n}, function: f{n}, {more}}}")))
                .join(", ");
        let aliases = Vec::from_iter((0..15).map(|n| format!("a{n}.example.test"))).join(", ");
        let mut object = with_spec(
            0,
            &format!("{how}, aliases: [{aliases}], routes: [{routes}]"),
        );
        object["metadata"]["annotations"] = note(0, 25_000);
        cluster.put(object);
        memory_row(
            subject,
            &cluster,
            1,
            &format!("One object at every limit, with 25 KB of annotations, on {label}"),
            NO_TARGET,
        );
    }

    let cluster = Proxy::Traefik.cluster();
    let annotated = |number| {
        let mut object = function_ingress(number);
        object["metadata"]["annotations"] = note(number, 100_000);
        object
    };
    create_all(&cluster, "FunctionIngress", (0..500).map(annotated));
    memory_row(
        subject,
        &cluster,
        500,
        "50 MB of annotations on our objects",
        NO_TARGET,
    );

    let cluster = Proxy::Traefik.cluster();
    cluster.put(function_ingress(0));
    let spec = yaml("defaultBackend: {service: {name: other, port: {number: 80}}}");
    let ingress = |number| json!({"metadata": {"name": format!("other-{number}"), "annotations": note(number, 250_000)}, "spec": spec});
    create_all(&cluster, "Ingress", (0..200).map(ingress));
    let ranges = Vec::from_iter((0..10_000).map(|n| format!("10.{}.{}.0/24", n / 250, n % 250)));
    let middleware = |number| {
        let (metadata, spec) = (
            json!({"name": format!("other-{number}")}),
            json!({"ipAllowList": {"sourceRange": ranges}}),
        );
        json!({"apiVersion": cluster.api_version("Middleware"), "kind": "Middleware", "metadata": metadata, "spec": spec})
    };
    create_all(&cluster, "Middleware", (0..300).map(middleware));
    memory_row(
        subject,
        &cluster,
        1,
        "50 MB each of other people's Ingresses and Middlewares",
        NO_TARGET,
    );
}

pub fn shared(subject: &Subject) {
    let cost = |proxy: Proxy, fields: &str| {
        let cluster = proxy.cluster();
        let _gateway = proxy.accept_all(&cluster);
        let object = |number| {
            with_spec(
                number,
                &format!("{}, path: /{number}, {fields}", proxy.field()),
            )
        };
        create_all(&cluster, "FunctionIngress", (0..COUNT).map(object));
        settle(subject, &cluster, COUNT)
    };
    let compare = |what: &str,
                   apart: &Cost,
                   Cost {
                       cpu_seconds, stall, ..
                   }: Cost| {
        let (ratio, apart) = (cpu_seconds / apart.cpu_seconds, apart.cpu_seconds);
        let figure = format!(
            "{ratio:.2} times: {cpu_seconds:.2} s, {apart:.2} s; /healthz waited up to {stall} ms"
        );
        row(
            &format!("CPU for 1,000 objects that share {what}, against one each"),
            &figure,
            NO_TARGET,
        );
    };
    let tls = |secret| format!("tls: {{enabled: true, issuerRef: {{name: ca}}, {secret}}}");
    let apart = cost(Proxy::Nginx, &tls(""));
    compare(
        "a host",
        &apart,
        cost(
            Proxy::Nginx,
            &format!("domain: api.example.test, {}", tls("")),
        ),
    );
    compare(
        "a secret",
        &apart,
        cost(Proxy::Nginx, &tls("secretName: shared")),
    );
    let apart = cost(Proxy::Gateway, "tls: {enabled: true}");
    compare(
        "ListenerSets",
        &apart,
        cost(Proxy::Gateway, "tls: {enabled: true, secretName: shared}"),
    );
}
