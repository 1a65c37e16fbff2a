//! What F5 NGINX is told, and the master that it needs on a shared host.

use serde_json::{Value, json};

use super::written::{F5, FULL, assert_written};
use crate::api::Kind;
use crate::tests::fake_cluster::{FakeCluster, annotations, key, paths, yaml};

#[test]
fn f5_is_known_by_its_controller_although_its_class_is_nginx() {
    let expected = "
        nginx.org/rewrites: serviceName=gateway rewrite=/function/fn/
        nginx.org/proxy-read-timeout: 120s
        nginx.org/proxy-send-timeout: 120s
        nginx.org/ssl-redirect: 'true'
        ingress.kubernetes.io/ssl-redirect: 'true'";
    let mut fake = FakeCluster::with_controller(F5);
    assert_written(
        &mut fake,
        FULL,
        &["Exact /v1.0/users", "Prefix /v1.0/users/"],
        expected,
    );
    assert_eq!(fake.ingress("api")["spec"]["ingressClassName"], "nginx");

    fake.cluster.remove(Kind::IngressClass, &key("/nginx"));
    fake.settle();
    let rewrites = annotations(&fake.ingress("api"))["nginx.org/rewrites"].clone();
    assert_eq!(
        rewrites, "serviceName=gateway rewrite=/function/fn/",
        "the proxy outlasts its IngressClass"
    );
}

/// Gives a row for each Ingress: its owner, its role, its secret, its issuer and how many paths it has.
fn f5_roles(fake: &FakeCluster) -> Value {
    let mut rows = Vec::new();
    for ingress in fake.all(Kind::Ingress) {
        let annotations = annotations(&ingress);
        rows.push(json!([
            ingress["metadata"]["ownerReferences"][0]["name"],
            annotations["nginx.org/mergeable-ingress-type"],
            ingress["spec"]["tls"][0]["secretName"],
            annotations["cert-manager.io/issuer"],
            paths(&ingress).len()
        ]));
    }
    Value::Array(rows)
}

#[test]
fn a_shared_f5_host_has_one_master_with_the_tls() {
    let mut fake = FakeCluster::with_controller(F5);
    fake.apply("a", "{domain: a.b, function: a}");
    fake.apply(
        "b",
        "{domain: a.b, function: b, path: /b, tls: {enabled: true, issuerRef: {name: ca}}}",
    );
    assert_eq!(
        f5_roles(&fake),
        yaml("[[a, minion, ~, ~, 1], [b, minion, ~, ~, 2], [b, master, a.b-cert, ca, 0]]")
    );

    // When the master's owner goes, another takes the master over.
    fake.apply("c", "{domain: a.b, function: c, path: /c}");
    fake.delete("b");
    assert_eq!(
        f5_roles(&fake),
        yaml("[[a, minion, ~, ~, 1], [a, master, ~, ~, 0], [c, minion, ~, ~, 2]]")
    );

    // An Ingress that is alone on its host needs no master.
    fake.delete("a");
    assert_eq!(f5_roles(&fake), yaml("[[c, ~, ~, ~, 2]]"));
}

#[test]
fn two_who_each_ask_for_a_certificate_on_an_f5_host_have_one_master() {
    let mut fake = FakeCluster::with_controller(F5);
    for name in ["a", "b"] {
        let tls = format!("{{enabled: true, secretName: {name}, issuerRef: {{name: ca}}}}");
        fake.apply(
            name,
            &format!(
                "{{domain: a.b, aliases: [{name}.c], function: f, path: /{name}, tls: {tls}}}"
            ),
        );
    }
    let ingresses = fake.all(Kind::Ingress);
    let masters = ingresses.iter().filter(|ingress| paths(ingress).is_empty());
    assert_eq!(masters.count(), 1);
}
