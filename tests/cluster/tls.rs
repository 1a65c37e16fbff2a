//! Sharing an Ingress with the other programs that write to it.

use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;

/// What AKS app routing does on each change. Says whether it had to write.
fn aks(cluster: &Cluster, name: &str) -> bool {
    let spec = cluster.ingress(name)["spec"].clone();
    let hosts: Value = items(&spec["rules"])
        .iter()
        .map(|rule| rule["host"].clone())
        .collect();
    let tls = json!([{"hosts": hosts, "secretName": format!("keyvault-{name}")}]);
    cluster.patch("Ingress", name, &json!({"spec": {"tls": tls}}).to_string());
    spec["tls"] != tls
}

#[test]
fn there_is_no_fight_with_aks_or_cert_manager() {
    let cluster = Cluster::start("1.34");
    cluster.install("cert-manager");
    cluster.class("aks", "webapprouting.kubernetes.azure.com/nginx");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    let operator = cluster.operator(&[]);
    let notes = "kubernetes.azure.com/tls-cert-keyvault-uri: 'https://vault.test/a', kubernetes.azure.com/tls-cert-keyvault-managed: 'true'";
    let spec = "domain: z.test, aliases: [a.test], function: f, ingressType: aks, routes: [{path: /a, function: a}]";
    cluster.set(
        "FunctionIngress",
        "vault",
        &format!("{{metadata: {{annotations: {{{notes}}}}}, spec: {{{spec}}}}}"),
    );
    for resource in items(&cluster.ready("vault")["resources"]) {
        assert!(!aks(&cluster, text(&resource["name"])));
    }
    assert_eq!(cluster.ingress("vault")["spec"]["ingressClassName"], "aks");

    let shared = "domain: b.test, function: f, tls: {enabled: true, issuerRef: {name: ca}}";
    cluster.fni("first", shared);
    cluster.ready("first");
    cluster.fni("second", &format!("{shared}, path: /second"));
    assert_eq!(
        cluster.ready("second")["conditions"][1]["status"],
        "Unknown"
    );
    let before = cluster.settled_writes().len();
    let mut rules = cluster.ingress("first")["spec"]["rules"].clone();
    let challenge = "{path: /.well-known/acme-challenge/t0ken, pathType: Exact, backend: {service: {name: cm-acme-http-solver-x, port: {number: 8089}}}}";
    rules[0]["http"]["paths"]
        .as_array_mut()
        .unwrap()
        .insert(0, yaml(challenge));
    cluster.patch(
        "Ingress",
        "first",
        &json!({"spec": {"rules": rules}}).to_string(),
    );
    cluster.settled_writes();
    assert_eq!(
        (
            cluster.settled_writes().len(),
            &cluster.ingress("first")["spec"]["rules"]
        ),
        (before, &rules)
    );

    let owner = |name| json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "name": name, "uid": cluster.ingress(name)["metadata"]["uid"], "controller": true});
    let spec = yaml("{secretName: b.test-cert, dnsNames: [b.test], issuerRef: {name: ca}}");
    cluster.set(
        "Certificate",
        "b.test-cert",
        &json!({"metadata": {"ownerReferences": [owner("first")]}, "spec": spec}).to_string(),
    );
    cluster.set_status(
        "Certificate",
        "b.test-cert",
        &yaml("conditions: [{type: Ready, status: 'True', reason: Ready, message: Issued}]"),
    );
    for name in ["first", "second"] {
        until(
            || cluster.ready(name)["conditions"][1].clone(),
            |found| found["type"] == "CertificateReady" && found["status"] == "True",
        );
    }
    let asks = |name| annotation(&cluster.ingress(name), "cert-manager.io/issuer");
    assert_eq!([asks("first"), asks("second")], [json!("ca"), Value::Null]);
    cluster.delete("FunctionIngress", "first");
    until_eq(|| asks("second"), "ca");
    // cert-manager updates a Certificate only for the Ingress that owns it.
    let owners =
        || cluster.get("Certificate", "b.test-cert")["metadata"]["ownerReferences"].clone();
    until_eq(owners, json!([owner("second")]));
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn a_certificate_that_cannot_be_handed_over_holds_up_no_route_and_is_tried_again() {
    let cluster = Cluster::start("1.34");
    cluster.install("cert-manager");
    let gone = "{apiVersion: networking.k8s.io/v1, kind: Ingress, name: gone, uid: gone, controller: true}";
    let spec = "{secretName: a.test-cert, dnsNames: [a.test], issuerRef: {name: ca}}";
    cluster.set(
        "Certificate",
        "a.test-cert",
        &format!("{{metadata: {{ownerReferences: [{gone}]}}, spec: {spec}}}"),
    );
    let server = Proxy::start(&cluster, &[cluster.port]);
    server.rule(|request| {
        let is_meant =
            request.method() == "PATCH" && request.uri().path().contains("/certificates/");
        if is_meant {
            Action::Refuse(504)
        } else {
            Action::Forward(0)
        }
    });
    let _operator = cluster.operator(&[&server.master()]);
    for function in ["one", "two"] {
        cluster.fni(
            "api",
            &format!("domain: a.test, function: {function}, tls: {{enabled: true, issuerRef: {{name: ca}}}}"),
        );
        cluster.ready("api");
        until_eq(
            || cluster.events("api"),
            ["Normal Reconciled", "Warning CheckSpec"],
        );
        assert_eq!(
            annotation(&cluster.ingress("api"), REWRITE),
            format!("/function/{function}/$1")
        );
    }
    cluster.settled_writes();
    server.rule(|_| Action::Forward(0));
    until_eq(
        || {
            cluster.get("Certificate", "a.test-cert")["metadata"]["ownerReferences"][0]["name"]
                .clone()
        },
        "api",
    );
}
