//! What is ours, what is someone else's, and what earlier writers left.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, paths, yaml};
use crate::api::{IngressPath, Kind, Spec, TlsEntry};
use crate::model::{Reason, record};
use crate::proxy::traefik::middleware::MIDDLEWARE;

const PLAIN: &str = "{domain: a.b, function: f}";
const REWRITE: &str = "nginx.ingress.kubernetes.io/rewrite-target";

#[test]
fn metadata_is_copied_and_removed_but_bookkeeping_and_other_writers_keys_are_left() {
    let mut fake = FakeCluster::new();
    let metadata = yaml(
        "annotations: {a: '1', kubectl.kubernetes.io/last-applied-configuration: x, \
         meta.helm.sh/release-name: x, argocd.argoproj.io/tracking-id: x}
labels: {team: blue, app.kubernetes.io/instance: x, kustomize.toolkit.fluxcd.io/name: x, \
         applyset.kubernetes.io/part-of: x}",
    );
    fake.put(
        Kind::FunctionIngress,
        "api",
        json!({"metadata": metadata, "spec": yaml(PLAIN)}),
    );
    assert_eq!(
        annotations(&fake.ingress("api")),
        json!({"a": "1", "kubernetes.io/ingress.class": "nginx", REWRITE: "/function/f/$1"})
    );
    assert_eq!(
        fake.ingress("api")["metadata"]["labels"],
        json!({"team": "blue"})
    );

    // After the metadata is taken off the spec, someone else's keys stay, and a key of ours is put right.
    fake.edit(Kind::Ingress, "api", |ingress| {
        ingress
            .meta
            .annotations
            .extend([("theirs".into(), "1".into()), (REWRITE.into(), "/".into())]);
        ingress.meta.labels.insert("theirs".into(), "1".into());
    });
    fake.apply("api", PLAIN);
    assert_eq!(
        annotations(&fake.ingress("api")),
        json!({"theirs": "1", "kubernetes.io/ingress.class": "nginx", REWRITE: "/function/f/$1"})
    );
    assert_eq!(
        fake.ingress("api")["metadata"]["labels"],
        json!({"theirs": "1"})
    );
}

#[test]
fn a_challenge_path_and_someone_elses_tls_outlast_an_edit() {
    let mut fake = FakeCluster::new();
    fake.apply("api", PLAIN);
    fake.edit(Kind::Ingress, "api", |ingress| {
        let Spec::Ingress(spec) = &mut ingress.spec else {
            panic!("not an Ingress")
        };
        spec.tls.push(TlsEntry {
            hosts: vec![],
            secret: Some("theirs".into()),
        });
        for path in ["/by-hand", "/.well-known/acme-challenge/t0ken"] {
            let added = IngressPath {
                path: Some(path.into()),
                ..spec.rules[0].paths[0].clone()
            };
            spec.rules[0].paths.insert(0, added);
        }
    });
    fake.apply("api", "{domain: a.b, function: f, path: '/b/(.*)'}");
    assert_eq!(
        paths(&fake.ingress("api")),
        ["/.well-known/acme-challenge/t0ken", "/b/(.*)"]
    );
    assert_eq!(
        fake.ingress("api")["spec"]["tls"],
        json!([{"secretName": "theirs"}])
    );
}

#[test]
fn an_ingress_is_not_written_while_its_middlewares_name_is_taken() {
    // A first cluster shows what the Middleware will be called.
    let mut fake = FakeCluster::new();
    let spec = "{domain: a.b, function: f, ingressType: traefik}";
    fake.apply("api", spec);
    let name = fake.all(MIDDLEWARE)[0]["metadata"]["name"]
        .as_str()
        .unwrap()
        .to_owned();

    // In a second, someone else has that name.
    let mut fake = FakeCluster::new();
    fake.put(MIDDLEWARE, &name, yaml("spec: {compress: {}}"));
    fake.apply("api", spec);
    fake.assert_outcome("api", Reason::NameTaken, &name);
    assert_eq!(fake.ingress("api"), Value::Null);
}

#[test]
fn restored_objects_are_adopted_and_a_copy_under_another_name_is_left_alone() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, function: f, routes: [{path: /a, function: a}]}",
    );
    let before = fake.all(Kind::Ingress);
    for ingress in &before {
        let name = ingress["metadata"]["name"].as_str().unwrap();
        fake.edit(Kind::Ingress, name, |ingress| ingress.meta.owners.clear());
        fake.edit(Kind::Ingress, name, |ingress| {
            ingress.meta.owners[0].uid = "gone".into()
        });
    }
    assert_eq!(fake.all(Kind::Ingress), before);

    // The copy's record names the original, so the copy is not taken for ours.
    fake.put(Kind::Ingress, "copy", before[0].clone());
    assert_eq!(paths(&fake.ingress("copy")), ["/(.*)"]);
}

#[test]
fn the_incumbents_leftovers_go_only_where_its_record_shows_them_to_be_its_own() {
    let mut fake = FakeCluster::new();
    let spec = yaml(
        "{domain: a.b, function: f, bypassGateway: true, \
         tls: {enabled: true, issuerRef: {name: ca, kind: ClusterIssuer}}}",
    );
    let copy =
        json!({"metadata": {"name": "api", "annotations": {"removed-since": "1"}}, "spec": spec});
    let left = json!({
        "com.openfaas.spec": copy.to_string(), "removed-since": "1", "by-hand": "1", REWRITE: "/function/f/$1",
        "cert-manager.io/issuer": "staging", "zalando.org/skipper-filter": "compress()",
    });
    fake.insert(
        Kind::Ingress,
        "api",
        json!({"metadata": {"annotations": left}, "spec": {}}),
    );
    fake.put(Kind::FunctionIngress, "api", json!({"spec": spec}));
    let expected = "{by-hand: '1', zalando.org/skipper-filter: compress(), cert-manager.io/cluster-issuer: ca, \
        kubernetes.io/ingress.class: nginx,
        nginx.ingress.kubernetes.io/preserve-trailing-slash: 'true'}";
    assert_eq!(annotations(&fake.ingress("api")), yaml(expected));
}

/// Clusters hold this record and these names, so a later release has to go on reading them.
#[test]
fn the_stored_record_and_derived_names_are_format_1() {
    let mut fake = FakeCluster::new();
    fake.apply("api", "{domain: a.b, ingressType: traefik, routes: [{path: /a, function: f}], tls: {enabled: true}}");
    let ingress = &fake.all(Kind::Ingress)[0];
    let stored: Value = serde_json::from_str(
        ingress["metadata"]["annotations"][record::ANNOTATION]
            .as_str()
            .unwrap(),
    )
    .unwrap();
    let expected = "
        {v: 1, name: api-db5c706d4e, owner: api, mounts: [{prefix: /a}], dialect: traefik, tls: true, secret: a.b-cert,
         annotations: [kubernetes.io/ingress.class, traefik.ingress.kubernetes.io/router.middlewares, \
         traefik.ingress.kubernetes.io/router.priority]}";
    assert_eq!(stored, yaml(expected));
    assert_eq!(
        fake.all(MIDDLEWARE)[0]["metadata"]["name"],
        "api-7030711414"
    );
}

fn middleware_names(fake: &FakeCluster) -> Value {
    let middlewares = fake.all(MIDDLEWARE);
    middlewares
        .iter()
        .map(|middleware| middleware["metadata"]["name"].clone())
        .collect()
}

#[test]
fn a_middleware_that_is_named_after_its_route_stays_until_it_would_change() {
    let spec = |function| {
        format!(
            "{{domain: a.b, ingressType: traefik, routes: [{{path: /a, function: {function}}}]}}"
        )
    };
    let mut fake = FakeCluster::new();
    let record = json!({record::ANNOTATION: r#"{"v":1,"name":"api-a29b5817e9","owner":"api"}"#});
    let rewrite = json!({"replacePathRegex": {"regex": "(?s)^(?:/a)?(/.*)?$", "replacement": "/function/f${1}"}});
    fake.insert(
        MIDDLEWARE,
        "api-a29b5817e9",
        json!({"metadata": {"annotations": record}, "spec": rewrite}),
    );
    fake.apply("api", &spec("f"));
    assert_eq!(middleware_names(&fake), json!(["api-a29b5817e9"]));
    fake.apply("api", &spec("g"));
    fake.apply("api", &spec("f"));
    assert_eq!(middleware_names(&fake), json!(["api-7030711414"]));
}
