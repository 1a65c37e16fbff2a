//! TLS on Ingresses.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, key, yaml};
use crate::api::json::{items, text, to_json};
use crate::api::{Kind, Status};
use crate::status;

/// A pair of an Ingress's `spec.tls` and its annotations for cert-manager.
fn tls_and_annotations(fake: &FakeCluster, name: &str) -> Value {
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
        assert_eq!(tls_and_annotations(&fake, "api"), yaml(&expected), "{spec}");
    }

    // The user's own annotation is used in place of `issuerRef`.
    fake.apply_annotated(
        "api",
        "cert-manager.io/cluster-issuer: mine",
        "{domain: a.b, function: f, tls: {enabled: true, issuerRef: {name: ca}}}",
    );
    assert_eq!(
        tls_and_annotations(&fake, "api")[1],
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
        assert_eq!(tls_and_annotations(&fake, "api")[0][0]["secretName"], name);
    }
}

/// How many Ingresses ask cert-manager for a certificate.
fn askers(fake: &FakeCluster) -> usize {
    fake.all(Kind::Ingress)
        .iter()
        .filter(|ingress| annotations(ingress).get("cert-manager.io/issuer").is_some())
        .count()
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
    let asking =
        yaml("[[{hosts: [a.b, c.d], secretName: a.b-cert}], {cert-manager.io/issuer: ca}]");
    assert_eq!(askers(&fake), 1);
    assert_eq!(tls_and_annotations(&fake, "first"), asking);

    fake.delete("first");
    assert_eq!(askers(&fake), 1);
    assert_eq!(tls_and_annotations(&fake, "second"), asking);
}

#[test]
fn key_vault_tls_is_what_aks_would_write() {
    let mut fake = FakeCluster::new();
    let managed = "kubernetes.azure.com/tls-cert-keyvault-managed: 'true'";
    let spec = "{domain: z.b, aliases: [a.b], function: f}";
    fake.apply_annotated("api", managed, spec);
    assert_eq!(
        fake.warnings("api"),
        ["kubernetes.azure.com/tls-cert-keyvault-managed does nothing alone"]
    );

    // With both annotations, the secret is named after the Ingress.
    let both = format!(
        "{managed}\nkubernetes.azure.com/tls-cert-keyvault-uri: https://vault.example/certificates/a"
    );
    fake.apply_annotated("api", &both, spec);
    assert_eq!(
        tls_and_annotations(&fake, "api"),
        yaml("[[{hosts: [z.b, a.b], secretName: keyvault-api}], {}]")
    );

    // A name that would be too long is cut short.
    fake.apply_annotated(&"a".repeat(253), &both, "{domain: c.d, function: f}");
    assert_eq!(
        tls_and_annotations(&fake, &"a".repeat(253))[0][0]["secretName"],
        format!("keyvault-{}", "a".repeat(244))
    );
}

/// Writes the status of `api` at this second. Gives each condition's type, status and reason, and the seconds of its
/// last transition.
fn write_status_at(fake: &mut FakeCluster, second: i64) -> Value {
    let function_ingress = fake
        .cluster
        .get(Kind::FunctionIngress, &key("api"))
        .unwrap();
    let owned = fake.cluster.owned_by(&key("api"));
    let status = to_json(status::settle(
        &function_ingress,
        fake.report("api"),
        &owned,
        fake.cluster.capabilities(),
        Timestamp::from_second(second).unwrap(),
    ));
    fake.edit(Kind::FunctionIngress, "api", |object| {
        object.status = Status::Own(status.clone())
    });
    let mut conditions = Vec::new();
    for condition in items(&status["conditions"]) {
        let seconds = &text(&condition["lastTransitionTime"])[17..];
        conditions.push(json!([
            condition["type"],
            condition["status"],
            condition["reason"],
            seconds
        ]));
    }
    Value::Array(conditions)
}

#[test]
fn certificate_ready_mirrors_the_certificate_and_conditions_keep_their_time() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, function: f, tls: {enabled: true, issuerRef: {name: ca}}}",
    );
    assert_eq!(
        write_status_at(&mut fake, 1),
        yaml("[[Ready, 'True', Reconciled, 01Z], [CertificateReady, Unknown, Pending, 01Z]]")
    );
    fake.put(
        Kind::Certificate,
        "a.b-cert",
        yaml("status: {conditions: [{type: Ready, status: 'False', reason: Failed, message: no luck}]}"),
    );
    assert_eq!(
        write_status_at(&mut fake, 2),
        yaml("[[Ready, 'True', Reconciled, 01Z], [CertificateReady, 'False', Failed, 02Z]]")
    );
}
