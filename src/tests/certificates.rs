//! TLS on Ingresses.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, key, yaml};
use crate::api::json::to_json;
use crate::api::{Kind, Status};
use crate::status;

fn tls(fake: &FakeCluster, name: &str) -> Value {
    let mut asking = annotations(&fake.ingress(name));
    asking
        .as_object_mut()
        .unwrap()
        .retain(|key, _| key.starts_with("cert-manager.io/"));
    json!([fake.ingress(name)["spec"]["tls"], asking])
}

#[test]
fn each_way_to_a_certificate_leaves_just_its_own_annotations() {
    let mut fake = FakeCluster::new();
    let entry = "[{hosts: [a.b], secretName: a.b-cert}]";
    for (spec, expected) in [
        (
            "enabled: true, issuerRef: {name: ca}",
            format!("[{entry}, {{cert-manager.io/issuer: ca}}]"),
        ),
        (
            "enabled: true, issuerRef: {name: ca, kind: ClusterIssuer}",
            format!("[{entry}, {{cert-manager.io/cluster-issuer: ca}}]"),
        ),
        (
            "enabled: false, issuerRef: {name: ca, kind: ClusterIssuer}",
            "[~, {}]".into(),
        ),
        (
            "enabled: true, issuerRef: {name: ca, kind: StepIssuer, group: step.sm}",
            format!(
                "[{entry}, {{cert-manager.io/issuer: ca, cert-manager.io/issuer-kind: StepIssuer, cert-manager.io/issuer-group: step.sm}}]"
            ),
        ),
        ("enabled: true", format!("[{entry}, {{}}]")),
        (
            "enabled: true, secretName: mine",
            "[[{hosts: [a.b], secretName: mine}], {}]".into(),
        ),
        (
            "enabled: true, secretName: ''",
            "[[{hosts: [a.b]}], {}]".into(),
        ),
    ] {
        fake.apply(
            "api",
            &format!("{{domain: a.b, function: f, tls: {{{spec}}}}}"),
        );
        assert_eq!(tls(&fake, "api"), yaml(&expected), "{spec}");
    }
    fake.annotated(
        "api",
        "cert-manager.io/cluster-issuer: mine",
        "{domain: a.b, function: f, tls: {enabled: true, issuerRef: {name: ca}}}",
    );
    assert_eq!(
        tls(&fake, "api")[1],
        yaml("cert-manager.io/cluster-issuer: mine")
    );
}

#[test]
fn every_domain_gets_a_valid_secret_name() {
    let mut fake = FakeCluster::new();
    let longest = format!("{0}.{0}.{0}.{1}", "a".repeat(63), "b".repeat(61));
    let derived = format!("{}-3d7cfd0243", "a".repeat(52));
    for (domain, name) in [
        ("*.apps.example.com", "wildcard.apps.example.com-cert"),
        ("", "api-cert"),
        (&longest, &derived),
    ] {
        fake.apply(
            "api",
            &format!("{{domain: '{domain}', function: f, tls: {{enabled: true}}}}"),
        );
        assert_eq!(tls(&fake, "api")[0][0]["secretName"], name);
    }
}

#[test]
fn exactly_one_ingress_asks_for_all_who_share_a_secret_and_another_takes_over() {
    let mut fake = FakeCluster::new();
    let shared = "tls: {enabled: true, issuerRef: {name: ca}}";
    fake.apply(
        "first",
        &format!("{{domain: a.b, function: f, routes: [{{path: /x, function: x}}], {shared}}}"),
    );
    fake.apply(
        "second",
        &format!("{{domain: a.b, aliases: [c.d], path: /b, function: f, {shared}}}"),
    );
    let askers = |fake: &FakeCluster| {
        fake.all(Kind::Ingress)
            .iter()
            .filter(|ingress| annotations(ingress).get("cert-manager.io/issuer").is_some())
            .count()
    };
    let asking =
        yaml("[[{hosts: [a.b, c.d], secretName: a.b-cert}], {cert-manager.io/issuer: ca}]");
    assert_eq!((askers(&fake), tls(&fake, "first")), (1, asking.clone()));
    fake.delete("first");
    assert_eq!((askers(&fake), tls(&fake, "second")), (1, asking));
}

#[test]
fn key_vault_tls_is_what_aks_would_write() {
    let mut fake = FakeCluster::new();
    let managed = "kubernetes.azure.com/tls-cert-keyvault-managed: 'true'";
    let spec = "{domain: z.b, aliases: [a.b], function: f}";
    fake.annotated("api", managed, spec);
    assert_eq!(
        fake.warnings("api"),
        ["kubernetes.azure.com/tls-cert-keyvault-managed does nothing alone"]
    );
    let both = format!(
        "{managed}\nkubernetes.azure.com/tls-cert-keyvault-uri: https://vault.example/certificates/a"
    );
    fake.annotated("api", &both, spec);
    assert_eq!(
        tls(&fake, "api"),
        yaml("[[{hosts: [z.b, a.b], secretName: keyvault-api}], {}]")
    );
    fake.annotated(&"a".repeat(253), &both, "{domain: c.d, function: f}");
    assert_eq!(
        tls(&fake, &"a".repeat(253))[0][0]["secretName"],
        format!("keyvault-{}", "a".repeat(244))
    );
}

#[test]
fn certificate_ready_mirrors_the_certificate_and_conditions_keep_their_time() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, function: f, tls: {enabled: true, issuerRef: {name: ca}}}",
    );
    let conditions = |fake: &mut FakeCluster, second| {
        let (subject, owned) = (
            fake.cluster
                .get(Kind::FunctionIngress, &key("api"))
                .unwrap(),
            fake.cluster.owned_by(&key("api")),
        );
        let status = to_json(status::settle(
            &subject,
            fake.report("api"),
            &owned,
            fake.cluster.capabilities(),
            Timestamp::from_second(second).unwrap(),
        ));
        fake.edit(Kind::FunctionIngress, "api", |object| {
            object.status = Status::Own(status.clone())
        });
        let brief = |found: &Value| {
            json!([
                found["type"],
                found["status"],
                found["reason"],
                found["lastTransitionTime"].as_str().unwrap()[17..]
            ])
        };
        status["conditions"]
            .as_array()
            .unwrap()
            .iter()
            .map(brief)
            .collect::<Value>()
    };
    assert_eq!(
        conditions(&mut fake, 1),
        yaml("[[Ready, 'True', Reconciled, 01Z], [CertificateReady, Unknown, Pending, 01Z]]")
    );
    fake.put(
        Kind::Certificate,
        "a.b-cert",
        yaml("status: {conditions: [{type: Ready, status: 'False', reason: Failed, message: no luck}]}"),
    );
    assert_eq!(
        conditions(&mut fake, 2),
        yaml("[[Ready, 'True', Reconciled, 01Z], [CertificateReady, 'False', Failed, 02Z]]")
    );
}
