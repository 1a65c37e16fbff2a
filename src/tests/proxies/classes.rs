//! How an Ingress names its class.

use serde_json::{Value, json};

use crate::api::Kind;
use crate::model::Reason;
use crate::tests::fake_cluster::{FakeCluster, annotations, yaml};

/// Gives the class of the Ingress `api` as its field has it, and as its annotation has it.
fn class_field_and_annotation(fake: &FakeCluster) -> Value {
    let ingress = fake.ingress("api");
    json!([
        ingress["spec"]["ingressClassName"],
        annotations(&ingress)["kubernetes.io/ingress.class"]
    ])
}

#[test]
fn the_class_goes_in_the_field_only_while_its_ingress_class_exists_and_no_annotation_overrules_it()
{
    let mut fake = FakeCluster::new();
    let spec = "{domain: a.b, function: fn, ingressType: nginx-internal}";
    fake.apply("api", spec);
    fake.assert_outcome("api", Reason::Unsupported, "nginx-internal");
    fake.put(
        Kind::IngressClass,
        "/nginx-internal",
        yaml("spec: {controller: k8s.io/ingress-nginx}"),
    );
    assert_eq!(
        class_field_and_annotation(&fake),
        json!(["nginx-internal", null])
    );
    assert_eq!(
        annotations(&fake.ingress("api")),
        yaml("nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1")
    );
    fake.put(
        Kind::IngressClass,
        "/nginx",
        yaml("spec: {controller: k8s.io/ingress-nginx}"),
    );
    fake.apply_annotated("api", "kubernetes.io/ingress.class: nginx", spec);
    assert_eq!(class_field_and_annotation(&fake), json!([null, "nginx"]));
}

#[test]
fn a_class_that_no_ingress_class_matches_gets_a_warning() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, function: fn, bypassGateway: true, ingressType: ngnix}",
    );
    assert_eq!(fake.warnings("api"), ["no IngressClass is called ngnix"]);
}
