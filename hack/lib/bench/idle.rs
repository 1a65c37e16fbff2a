//! An operator that has little to do: how soon it answers, and its memory.

use std::time::Instant;

use futures::{AsyncBufReadExt, StreamExt};

use crate::cases::Proxy;
use crate::harness::*;
use crate::load::*;
use crate::{NO_TARGET, Subject, median, row};

/// Waits for the operator to deal with one more object, which it does once it has read all the others.
fn one_more(subject: &Subject, cluster: &Cluster, audit: &mut Audit, number: usize) {
    let (ingresses, events) = (audit.ingresses, audit.events);
    cluster.put(function_ingress(number));
    audit.until(|seen| seen.ingresses > ingresses && (subject.is_peer || seen.events > events));
}

pub fn latency(subject: &Subject) {
    const SAMPLES: usize = 301;
    let cluster = Cluster::start("1.34");
    cluster.namespace("by-hand");
    let mut audit = Audit::new(&cluster);
    let _operator = subject.start(&cluster, &[]);
    one_more(subject, &cluster, &mut audit, SAMPLES);
    let from =
        cluster.ingress(&format!("function-{SAMPLES}"))["metadata"]["resourceVersion"].clone();
    let watch = http::Request::get(format!(
        "/apis/networking.k8s.io/v1/ingresses?watch=true&resourceVersion={}",
        text(&from)
    ))
    .body(Vec::new())
    .unwrap();
    let mut seen = Box::pin(
        RUNTIME
            .block_on(cluster.client.request_stream(watch))
            .unwrap()
            .lines(),
    );
    let objects: Vec<_> = (0..SAMPLES).map(function_ingress).collect();

    let mut time = |namespace: &str, objects: &[&Value]| {
        let name = format!(
            "\"name\":{},\"namespace\":\"{namespace}\"",
            objects[0]["metadata"]["name"]
        );
        RUNTIME.block_on(async {
            // Each sample starts on a server that is at rest. A peer may also limit its own rate.
            tokio::time::sleep(std::time::Duration::from_millis(if subject.is_peer {
                450
            } else {
                30
            }))
            .await;
            let started = Instant::now();
            for object in objects {
                send(
                    &cluster.client,
                    "POST",
                    &cluster.path(text(&object["kind"]), &format!("{namespace}/")),
                    object,
                )
                .await;
            }
            while !seen.next().await.unwrap().unwrap().contains(&name) {}
            started.elapsed().as_secs_f64() * 1000.0
        })
    };
    let (by_hand, ours): (Vec<_>, Vec<_>) = (objects.iter().zip(rendered(&objects)))
        .map(|(object, mut ingress)| {
            ingress["metadata"]["namespace"] = json!("by-hand");
            (
                time("by-hand", &[object, &ingress]),
                time("openfaas", &[object]),
            )
        })
        .unzip();
    let (by_hand, ours) = (median(by_hand), median(ours));
    row(
        "Create to Ingress, median",
        &format!(
            "{:.2} times: {ours:.1} ms, by hand {by_hand:.1} ms",
            ours / by_hand
        ),
        NO_TARGET,
    );
}

pub fn memory(subject: &Subject) {
    let cluster = Proxy::Gateway.cluster();
    let mut audit = Audit::new(&cluster);
    let mut peak = |number| {
        let operator = subject.start(&cluster, &[]);
        one_more(subject, &cluster, &mut audit, number);
        operator.peak_mib()
    };
    let idle = peak(0);
    row("Peak memory, idle", &format!("{idle:.1} MiB"), "16 MiB");
    let unrelated = |spec: &'static str| {
        let spec = move |number: usize| yaml(&spec.replace("other", &format!("app-{number}")));
        (0..10_000).map(move |number| json!({"metadata": {"name": format!("unrelated-{number}"), "annotations": {"note": "x".repeat(500)}}, "spec": spec(number)}))
    };
    create_all(
        &cluster,
        "Service",
        unrelated("{clusterIP: None, selector: {app: other}, ports: [{name: http, port: 8080}]}"),
    );
    create_all(
        &cluster,
        "Ingress",
        unrelated(
            "{rules: [{host: other.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: other, port: {number: 80}}}}]}}]}",
        ),
    );
    row(
        "10,000 unrelated Ingresses and 10,000 Services",
        &format!("{:.1} MiB more", peak(1) - idle),
        NO_TARGET,
    );
}
