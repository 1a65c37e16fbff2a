//! What is ours, what is someone else's, and what earlier writers left.

use serde_json::{Value, json};

use super::sim::{Sim, annotations, paths, yaml};
use crate::api::{IngressPath, Kind, Spec, TlsEntry};
use crate::model::{Reason, record};
use crate::proxy::traefik::middleware::MIDDLEWARE;

const PLAIN: &str = "{domain: a.b, function: f}";
const REWRITE: &str = "nginx.ingress.kubernetes.io/rewrite-target";

#[test]
fn metadata_is_copied_and_removed_but_bookkeeping_and_other_writers_keys_are_left() {
    let mut sim = Sim::new();
    let metadata = yaml(
        "annotations: {a: '1', kubectl.kubernetes.io/last-applied-configuration: x, meta.helm.sh/release-name: x, argocd.argoproj.io/tracking-id: x}
labels: {team: blue, app.kubernetes.io/instance: x, kustomize.toolkit.fluxcd.io/name: x, applyset.kubernetes.io/part-of: x}",
    );
    sim.put(
        Kind::FunctionIngress,
        "api",
        json!({"metadata": metadata, "spec": yaml(PLAIN)}),
    );
    assert_eq!(
        annotations(&sim.ingress("api")),
        json!({"a": "1", "kubernetes.io/ingress.class": "nginx", REWRITE: "/function/f/$1"})
    );
    assert_eq!(
        sim.ingress("api")["metadata"]["labels"],
        json!({"team": "blue"})
    );

    sim.edit(Kind::Ingress, "api", |ingress| {
        ingress
            .meta
            .annotations
            .extend([("theirs".into(), "1".into()), (REWRITE.into(), "/".into())]);
        ingress.meta.labels.insert("theirs".into(), "1".into());
    });
    sim.apply("api", PLAIN);
    assert_eq!(
        annotations(&sim.ingress("api")),
        json!({"theirs": "1", "kubernetes.io/ingress.class": "nginx", REWRITE: "/function/f/$1"})
    );
    assert_eq!(
        sim.ingress("api")["metadata"]["labels"],
        json!({"theirs": "1"})
    );
}

#[test]
fn a_challenge_path_and_someone_elses_tls_outlast_an_edit() {
    let mut sim = Sim::new();
    sim.apply("api", PLAIN);
    sim.edit(Kind::Ingress, "api", |ingress| {
        let Spec::Ingress(spec) = &mut ingress.spec else {
            panic!()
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
    sim.apply("api", "{domain: a.b, function: f, path: '/b/(.*)'}");
    assert_eq!(
        paths(&sim.ingress("api")),
        ["/.well-known/acme-challenge/t0ken", "/b/(.*)"]
    );
    assert_eq!(
        sim.ingress("api")["spec"]["tls"],
        json!([{"secretName": "theirs"}])
    );
}

#[test]
fn an_ingress_is_not_written_while_its_middlewares_name_is_taken() {
    let mut sim = Sim::new();
    let spec = "{domain: a.b, function: f, ingressType: traefik}";
    sim.apply("api", spec);
    let name = sim.all(MIDDLEWARE)[0]["metadata"]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    let mut sim = Sim::new();
    sim.put(MIDDLEWARE, &name, yaml("spec: {compress: {}}"));
    sim.apply("api", spec);
    sim.assert_outcome("api", Reason::NameTaken, &name);
    assert_eq!(sim.ingress("api"), Value::Null);
}

#[test]
fn restored_objects_are_adopted_and_a_copy_under_another_name_is_left_alone() {
    let mut sim = Sim::new();
    sim.apply(
        "api",
        "{domain: a.b, function: f, routes: [{path: /a, function: a}]}",
    );
    let before = sim.all(Kind::Ingress);
    for ingress in &before {
        let name = ingress["metadata"]["name"].as_str().unwrap();
        sim.edit(Kind::Ingress, name, |ingress| ingress.meta.owners.clear());
        sim.edit(Kind::Ingress, name, |ingress| {
            ingress.meta.owners[0].uid = "gone".into()
        });
    }
    assert_eq!(sim.all(Kind::Ingress), before);
    sim.put(Kind::Ingress, "copy", before[0].clone());
    assert_eq!(paths(&sim.ingress("copy")), ["/(.*)"]);
}

#[test]
fn the_incumbents_leftovers_go_only_where_its_record_shows_them_to_be_its_own() {
    let mut sim = Sim::new();
    let spec = yaml(
        "{domain: a.b, function: f, bypassGateway: true, tls: {enabled: true, issuerRef: {name: ca, kind: ClusterIssuer}}}",
    );
    let copy =
        json!({"metadata": {"name": "api", "annotations": {"removed-since": "1"}}, "spec": spec});
    let left = json!({
        "com.openfaas.spec": copy.to_string(), "removed-since": "1", "by-hand": "1", REWRITE: "/function/f/$1",
        "cert-manager.io/issuer": "staging", "zalando.org/skipper-filter": "compress()",
    });
    sim.insert(
        Kind::Ingress,
        "api",
        json!({"metadata": {"annotations": left}, "spec": {}}),
    );
    sim.put(Kind::FunctionIngress, "api", json!({"spec": spec}));
    let expected = "{by-hand: '1', zalando.org/skipper-filter: compress(), cert-manager.io/cluster-issuer: ca, kubernetes.io/ingress.class: nginx,
        nginx.ingress.kubernetes.io/preserve-trailing-slash: 'true'}";
    assert_eq!(annotations(&sim.ingress("api")), yaml(expected));
}

/// Clusters hold these. A later release has to go on reading them.
#[test]
fn the_stored_record_and_derived_names_are_format_1() {
    let mut sim = Sim::new();
    sim.apply("api", "{domain: a.b, ingressType: traefik, routes: [{path: /a, function: f}], tls: {enabled: true}}");
    let ingress = &sim.all(Kind::Ingress)[0];
    let stored: Value = serde_json::from_str(
        ingress["metadata"]["annotations"][record::ANNOTATION]
            .as_str()
            .unwrap(),
    )
    .unwrap();
    let expected = "
        {v: 1, name: api-db5c706d4e, owner: api, mounts: [{prefix: /a}], dialect: traefik, tls: true, secret: a.b-cert,
         annotations: [kubernetes.io/ingress.class, traefik.ingress.kubernetes.io/router.middlewares, traefik.ingress.kubernetes.io/router.priority]}";
    assert_eq!(stored, yaml(expected));
    assert_eq!(sim.all(MIDDLEWARE)[0]["metadata"]["name"], "api-7030711414");
}

#[test]
fn a_middleware_that_is_named_after_its_route_stays_until_it_would_change() {
    let spec = |function| {
        format!(
            "{{domain: a.b, ingressType: traefik, routes: [{{path: /a, function: {function}}}]}}"
        )
    };
    let names = |sim: &Sim| {
        sim.all(MIDDLEWARE)
            .iter()
            .map(|found| found["metadata"]["name"].clone())
            .collect::<Value>()
    };
    let mut sim = Sim::new();
    let record = json!({record::ANNOTATION: r#"{"v":1,"name":"api-a29b5817e9","owner":"api"}"#});
    let rewrite = json!({"replacePathRegex": {"regex": "(?s)^(?:/a)?(/.*)?$", "replacement": "/function/f${1}"}});
    sim.insert(
        MIDDLEWARE,
        "api-a29b5817e9",
        json!({"metadata": {"annotations": record}, "spec": rewrite}),
    );
    sim.apply("api", &spec("f"));
    assert_eq!(names(&sim), json!(["api-a29b5817e9"]));
    sim.apply("api", &spec("g"));
    sim.apply("api", &spec("f"));
    assert_eq!(names(&sim), json!(["api-7030711414"]));
}
