//! Certificates, masters and ListenerSets, which several FunctionIngresses use and one holds.

use std::time::Instant;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, key, paths, yaml};
use super::gateway_api::{ENVOY, answer, spec, with_gateway};
use crate::api::Kind;
use crate::api::json::{items, text};
use crate::cluster::{Ending, NextRun, Slots};
use crate::model::Reason;
use crate::pipeline::{self, in_memory};
use crate::status;

const F5: &str = "nginx.org/ingress-controller";
const TLS: &str = "tls: {enabled: true, secretName: shared, issuerRef: {name: ca}}";
/// A spec that is refused, so that its FunctionIngress keeps its objects as they are.
const INVALID: &str = "{domain: 'https://a.b', function: f}";

/// A spec for this host that asks for a certificate in the secret `shared`.
fn spec_with_tls(host: &str) -> String {
    format!("{{domain: {host}, function: f, {TLS}}}")
}

/// Adds the Certificate that cert-manager would make for an Ingress, already issued.
fn issue_certificate(fake: &mut FakeCluster, ingress: &str, hosts: &[&str]) {
    let owner = json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "name": ingress, "uid": "", "controller": true});
    let spec = json!({"secretName": "shared", "dnsNames": hosts, "issuerRef": {"name": "ca"}});
    let status =
        yaml("conditions: [{type: Ready, status: 'True', reason: Ready, message: Issued}]");
    fake.put(
        Kind::Certificate,
        "shared",
        json!({"metadata": {"ownerReferences": [owner]}, "spec": spec, "status": status}),
    );
}

/// The status, reason and message of the condition `CertificateReady`.
fn certificate_ready(fake: &FakeCluster, name: &str) -> [String; 3] {
    let subject = fake.cluster.get(Kind::FunctionIngress, &key(name)).unwrap();
    let status = status::settle(
        &subject,
        fake.report(name),
        &[],
        fake.cluster.capabilities(),
        Timestamp::UNIX_EPOCH,
    );
    let condition = status.conditions.unwrap().remove(1);
    [condition.status, condition.reason, condition.message]
}

/// The kind and name of an object's first owner.
fn owner(manifest: &Value) -> String {
    let owner = &manifest["metadata"]["ownerReferences"][0];
    format!("{} {}", text(&owner["kind"]), text(&owner["name"]))
}

/// The owner of each F5 master, which is an Ingress with no paths.
fn masters(fake: &FakeCluster) -> Vec<String> {
    fake.all(Kind::Ingress)
        .iter()
        .filter(|ingress| paths(ingress).is_empty())
        .map(owner)
        .collect()
}

/// Asserts that there is one ListenerSet, with this owner and a listener for each of these hosts.
#[track_caller]
fn assert_listener_set(fake: &FakeCluster, holder: &str, hosts: &[&str]) {
    let [set] = <[_; 1]>::try_from(fake.all(Kind::ListenerSet)).unwrap();
    assert_eq!(owner(&set), holder);
    let listeners = items(&set["spec"]["listeners"]);
    let hostnames = Vec::from_iter(listeners.iter().map(|listener| text(&listener["hostname"])));
    assert_eq!(hostnames, hosts);
}

#[test]
fn a_host_that_the_certificate_lacks_is_told_who_has_to_add_it() {
    let mut fake = FakeCluster::new();
    fake.apply("holder", &spec_with_tls("a.b"));
    issue_certificate(&mut fake, "holder", &["a.b"]);
    fake.apply("holder", INVALID);
    fake.apply("late", &spec_with_tls("c.d"));
    let why = "Certificate openfaas/shared does not cover c.d. FunctionIngress openfaas/holder asks for it, for all who share \
               the secret; if this lasts, fix what that one's status says";
    assert_eq!(
        certificate_ready(&fake, "late"),
        ["False", "HostNotCovered", why]
    );

    // Once its spec is mended, the holder adds the host.
    fake.apply("holder", &spec_with_tls("a.b"));
    assert_eq!(
        fake.ingress("holder")["spec"]["tls"][0]["hosts"],
        json!(["a.b", "c.d"])
    );
    issue_certificate(&mut fake, "holder", &["a.b", "*.d"]);
    assert_eq!(
        certificate_ready(&fake, "late"),
        ["True", "Ready", "Issued"]
    );
}

/// Stops `first` from asking for its certificate by deleting it.
fn delete_first(fake: &mut FakeCluster) {
    fake.delete_and_collect("first");
}

/// Stops `first` from asking for its certificate, while it still uses the secret.
fn remove_issuer_of_first(fake: &mut FakeCluster) {
    fake.apply(
        "first",
        "{domain: a.b, function: f, tls: {enabled: true, secretName: shared}}",
    );
}

#[test]
fn the_certificate_goes_to_whoever_asks_for_it_now() {
    let on_gateway = format!(
        "{{domain: c.d, function: f, parentRefs: [{{name: edge, namespace: infra}}], {TLS}}}"
    );
    for (heir, expected) in [
        (spec_with_tls("c.d"), "Ingress heir"),
        (on_gateway, "FunctionIngress heir"),
    ] {
        for stop_asking in [delete_first, remove_issuer_of_first] {
            let mut fake = with_gateway(
                ENVOY,
                "{listeners: [{name: https, protocol: HTTPS, port: 443}]}",
            );
            fake.apply("first", &spec_with_tls("a.b"));
            fake.apply("heir", &heir);
            issue_certificate(&mut fake, "first", &["a.b", "c.d"]);
            stop_asking(&mut fake);
            assert_eq!(owner(&fake.get(Kind::Certificate, "shared")), expected);
        }
    }
}

#[test]
fn the_certificate_of_someone_elses_ingress_is_left_alone() {
    let mut fake = FakeCluster::new();
    fake.put(
        Kind::Ingress,
        "theirs",
        yaml("spec: {rules: [{host: x.y}]}"),
    );
    issue_certificate(&mut fake, "theirs", &["x.y"]);
    fake.apply("api", &spec_with_tls("a.b"));
    assert_eq!(
        owner(&fake.get(Kind::Certificate, "shared")),
        "Ingress theirs"
    );
    assert_eq!(certificate_ready(&fake, "api")[1], "HostNotCovered");
}

#[test]
fn a_master_gives_way_to_one_with_tls_although_its_spec_is_invalid() {
    let mut fake = FakeCluster::with_controller(F5);
    fake.apply(
        "holder",
        "{domain: a.b, function: f, path: /a, routes: [{path: /b, function: b}]}",
    );
    fake.apply("holder", INVALID);
    fake.apply("late", &spec_with_tls("a.b"));
    fake.assert_ready("late");
    assert_eq!(masters(&fake), ["FunctionIngress late"]);
    assert_eq!(fake.all(Kind::Ingress).len(), 4);
}

#[test]
fn a_route_is_not_ready_while_another_ingress_has_its_f5_host() {
    let mut fake = FakeCluster::with_controller(F5);
    fake.apply("first", "{domain: a.b, function: f, path: /a}");
    fake.apply("first", INVALID);
    fake.apply("late", "{domain: a.b, function: f}");
    fake.assert_outcome(
        "late",
        Reason::NotAccepted,
        "FunctionIngress openfaas/first has yet to give it up",
    );
    fake.apply("first", "{domain: a.b, function: f, path: /a}");
    fake.assert_ready("late");
    assert_eq!(
        annotations(&fake.ingress("first"))["nginx.org/mergeable-ingress-type"],
        "minion"
    );
}

#[test]
fn a_master_stays_for_as_long_as_the_minions_that_it_leaves_cannot_have_another() {
    let mut fake = FakeCluster::with_controller(F5);
    fake.apply(
        "holder",
        "{domain: a.b, function: f, routes: [{path: /b, function: b}]}",
    );
    fake.apply("minion", "{domain: a.b, function: f, path: /a}");
    fake.apply("minion", INVALID);
    fake.apply("holder", "{domain: c.d, function: f}");
    assert_eq!(masters(&fake), ["FunctionIngress holder"]);
    fake.apply("minion", "{domain: a.b, function: f, path: /a}");
    assert_eq!(masters(&fake), ["FunctionIngress minion"]);
}

#[test]
fn a_host_that_the_listener_set_lacks_is_not_ready_and_the_set_outlasts_its_holder() {
    let mut fake = with_gateway(ENVOY, "{allowedListeners: {namespaces: {from: All}}}");
    fake.apply("holder", &spec(TLS));
    fake.apply("holder", INVALID);
    fake.apply("late", &spec(TLS).replace("a.b", "c.d"));
    answer(&mut fake, "True");
    fake.assert_outcome(
        "late",
        Reason::NotAccepted,
        "has no listener yet for c.d. FunctionIngress openfaas/holder writes it",
    );

    fake.apply("holder", &spec(TLS));
    assert_listener_set(&fake, "FunctionIngress holder", &["a.b", "c.d"]);

    // The UID shows that the ListenerSet is handed over, and not made anew.
    let name = fake.all(Kind::ListenerSet)[0]["metadata"]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    fake.edit(Kind::ListenerSet, &name, |set| {
        set.meta.uid = "the first".into()
    });
    fake.apply("holder", &spec(""));
    assert_listener_set(&fake, "FunctionIngress late", &["c.d"]);
    let set = fake.cluster.get(Kind::ListenerSet, &key(&name)).unwrap();
    assert_eq!(set.meta.uid, "the first");
}

#[test]
fn one_that_stops_asking_for_the_certificate_wakes_none_of_the_others_that_lost() {
    let mut fake = FakeCluster::new();
    for n in 0..20 {
        fake.apply(&format!("f{n}"), &spec_with_tls(&format!("h{n}.b")));
    }
    let mut ingress = fake.cluster.get(Kind::Ingress, &key("f7")).unwrap();
    ingress
        .meta
        .annotations
        .insert("cert-manager.io/issuer".into(), "ca".into());
    fake.cluster.put(ingress, 0);
    let planned = in_memory::settle(&mut fake.cluster, &fake.settings);
    assert_eq!(
        planned.keys().map(|key| key.name()).collect::<Vec<_>>(),
        ["f0", "f7"]
    );
}

#[test]
fn a_minion_waits_for_its_master_to_exist_and_not_for_the_masters_pass_to_end() {
    let mut fake = FakeCluster::with_controller(F5);
    fake.apply("minion", "{domain: a.b, function: f, path: /b}");
    let spec = json!({"domain": "a.b", "function": "f", "tls": {"enabled": true}});
    fake.insert(Kind::FunctionIngress, "master", json!({"spec": spec}));
    let mut slots = Slots::new(2);
    let master_run = fake.cluster.start_next(&mut slots).unwrap();
    let master =
        pipeline::begin(&mut fake.cluster, master_run.subject.key(), &fake.settings).unwrap();
    let mut before_the_write = fake.cluster.clone();
    let early = pipeline::begin(&mut before_the_write, &key("minion"), &fake.settings);
    assert!(early.unwrap().report.is_none(), "the minion waits");

    // The watch brings the news of each write before its answer does.
    for write in master.plan.writes() {
        fake.cluster.put(write.new.as_deref().unwrap().clone(), 0);
    }
    let minion_run = fake.cluster.start_next(&mut slots).unwrap();
    let minion =
        pipeline::begin(&mut fake.cluster, minion_run.subject.key(), &fake.settings).unwrap();
    assert!(minion.report.is_some(), "the minion goes on");
    for write in minion.plan.writes() {
        fake.cluster.put(write.new.as_deref().unwrap().clone(), 0);
    }

    // Only now do the two passes end.
    fake.cluster
        .end_pass(&minion.function_ingress.key, Ending::Done);
    fake.cluster
        .end_pass(&master.function_ingress.key, Ending::Done);
    for run in [master_run, minion_run] {
        fake.cluster
            .schedule
            .finish(run, NextRun::OnChange, &mut slots, Instant::now());
    }
    fake.settle();
    fake.assert_ready("minion");
    fake.assert_ready("master");
}

#[test]
fn the_holder_of_a_secret_takes_in_many_new_hosts_in_one_pass() {
    let mut fake = FakeCluster::new();
    for n in 0..200 {
        fake.insert(
            Kind::FunctionIngress,
            &format!("f{n}"),
            json!({"spec": yaml(&spec_with_tls(&format!("h{n}.b")))}),
        );
    }
    fake.settle();
    let asker = fake.cluster.get(Kind::Ingress, &key("f0")).unwrap();
    assert_eq!(asker.ingress().unwrap().tls[0].hosts.len(), 200);
    assert_eq!(asker.meta.generation, 2);
}
