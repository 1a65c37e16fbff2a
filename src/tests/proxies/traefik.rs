//! What Traefik is told, and how our Middleware goes with a user's.

use serde_json::Value;

use super::written::{FULL, assert_written};
use crate::api::Kind;
use crate::cluster::ListFailure;
use crate::kube::ServedApis;
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::tests::fake_cluster::{FakeCluster, annotations, paths, yaml};

const ON_TRAEFIK: &str = "{domain: a.b, function: fn, path: /v1, ingressType: traefik}";
const MIDDLEWARE_LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";

#[test]
fn traefik_1_is_assumed_on_an_old_cluster_with_no_middlewares() {
    let expected = "
        kubernetes.io/ingress.class: traefik
        traefik.ingress.kubernetes.io/rule-type: PathPrefix
        traefik.ingress.kubernetes.io/priority: '31'
        traefik.ingress.kubernetes.io/request-modifier: 'ReplacePathRegex: (?s)^(/v1[.]0/users)?(/.*)?$ /function/fn$2'
        traefik.ingress.kubernetes.io/redirect-entry-point: https";
    let spec = FULL.replacen('{', "{ingressType: traefik, ", 1);
    let mut fake = FakeCluster::without_middlewares(20);
    assert_written(&mut fake, &spec, &["/v1.0/users{rest:$|/.*}"], expected);
    assert_eq!(
        fake.warnings("api"),
        ["spec.timeout is not applied, because class traefik has no setting for it on an Ingress"]
    );
}

#[test]
fn traefik_1_is_not_assumed_on_a_newer_cluster_with_no_middlewares() {
    let mut fake = FakeCluster::without_middlewares(22);
    fake.apply("api", ON_TRAEFIK);
    fake.assert_outcome("api", Reason::Unsupported, "does not serve Middleware");
    assert!(fake.all(Kind::Ingress).is_empty());
}

#[test]
fn traefik_refuses_a_path_that_is_too_deep_to_rank_below_named_hosts() {
    for (mut fake, domain, most_segments) in [
        (FakeCluster::without_middlewares(20), "*.fn.io", 3),
        (FakeCluster::new(), "*.fn.io", 8),
        (FakeCluster::new(), "", 7),
    ] {
        let spec = |segments| {
            let path = "/x".repeat(segments);
            format!("{{domain: '{domain}', path: {path}, function: fn, ingressType: traefik}}")
        };
        fake.apply("api", &spec(most_segments));
        fake.assert_ready("api");
        let served = fake.ingress("api");
        fake.apply("api", &spec(most_segments + 1));
        let words = format!("more than {most_segments} segments");
        fake.assert_outcome("api", Reason::Unsupported, &words);
        assert_eq!(fake.ingress("api"), served);
    }
}

#[test]
fn a_middleware_crd_that_drops_out_of_sight_downgrades_nothing() {
    let mut fake = FakeCluster::serving(ServedApis::assumed(20));
    fake.apply("api", ON_TRAEFIK);
    let before = fake.ingress("api");
    let without = FakeCluster::without_middlewares(20);
    fake.cluster
        .set_capabilities(without.cluster.capabilities().clone());
    fake.settle();
    fake.assert_outcome("api", Reason::Unsupported, "Middleware");
    assert_eq!(fake.ingress("api"), before);
}

/// Gives the Middlewares that the Ingress `api` lists.
fn listed_middlewares(fake: &FakeCluster) -> String {
    annotations(&fake.ingress("api"))[MIDDLEWARE_LIST]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Gives the name of the first Middleware that the operator has written.
fn our_middleware(fake: &FakeCluster) -> String {
    fake.all(MIDDLEWARE)[0]["metadata"]["name"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Makes a cluster with three Middlewares of a user's: a guard, a rewrite, and a chain of both.
fn with_users_middlewares() -> FakeCluster {
    let mut fake = FakeCluster::new();
    fake.put(
        MIDDLEWARE,
        "basic-auth",
        yaml("spec: {basicAuth: {secret: users}}"),
    );
    fake.put(
        MIDDLEWARE,
        "prefix",
        yaml("spec: {addPrefix: {prefix: /function/fn}}"),
    );
    fake.put(
        MIDDLEWARE,
        "both",
        yaml("spec: {chain: {middlewares: [{name: basic-auth}, {name: prefix}]}}"),
    );
    fake
}

#[test]
fn a_traefik_users_middlewares_stay_first_and_ours_is_left_out_if_theirs_rewrite() {
    let mut fake = with_users_middlewares();

    // Ours follows a Middleware that does not rewrite.
    fake.apply_annotated(
        "api",
        &format!("{MIDDLEWARE_LIST}: openfaas-basic-auth@kubernetescrd"),
        ON_TRAEFIK,
    );
    let ours = our_middleware(&fake);
    assert_eq!(
        listed_middlewares(&fake),
        format!("openfaas-basic-auth@kubernetescrd,openfaas-{ours}@kubernetescrd")
    );

    // Ours is left out beside one that rewrites, alone or in a chain.
    for theirs in [
        "openfaas-prefix@kubernetescrd",
        "openfaas-both@kubernetescrd",
    ] {
        fake.apply_annotated("api", &format!("{MIDDLEWARE_LIST}: {theirs}"), ON_TRAEFIK);
        assert_eq!(listed_middlewares(&fake), theirs);
        assert_eq!(paths(&fake.ingress("api")), ["Exact /v1", "Prefix /v1/"]);
        assert!(fake.all(MIDDLEWARE).is_empty());
    }
    fake.put(MIDDLEWARE, "prefix", yaml("spec: {headers: {}}"));
    assert_eq!(
        fake.all(MIDDLEWARE).len(),
        1,
        "ours returns when theirs stops rewriting"
    );

    // Ours also follows a Middleware that cannot be found, which gets a warning.
    fake.apply_annotated("api", &format!("{MIDDLEWARE_LIST}: mine@file"), ON_TRAEFIK);
    let ours = our_middleware(&fake);
    assert_eq!(
        listed_middlewares(&fake),
        format!("mine@file,openfaas-{ours}@kubernetescrd")
    );
    assert_eq!(
        fake.warnings("api"),
        ["Middleware mine@file cannot be found"]
    );
}

#[test]
fn without_permission_on_middlewares_only_a_users_list_is_trusted() {
    let mut fake = FakeCluster::new();
    fake.cluster.set_list_failure(
        &(MIDDLEWARE, Some("openfaas".into())),
        Some(ListFailure::Forbidden("forbidden".into())),
    );
    fake.apply("api", ON_TRAEFIK);
    fake.assert_outcome("api", Reason::Unsupported, "forbidden");
    fake.apply_annotated(
        "api",
        &format!("{MIDDLEWARE_LIST}: openfaas-x@kubernetescrd"),
        ON_TRAEFIK,
    );
    fake.assert_ready("api");
    assert_eq!(
        fake.warnings("api"),
        [format!(
            "{MIDDLEWARE_LIST} is trusted to rewrite the path, because Middlewares cannot be read"
        )]
    );
}

#[test]
fn losing_sight_of_middlewares_leaves_a_served_ingress_as_it_is() {
    let mut fake = FakeCluster::new();
    let auth = format!("{MIDDLEWARE_LIST}: openfaas-auth@kubernetescrd");
    fake.put(
        MIDDLEWARE,
        "auth",
        yaml("spec: {basicAuth: {secret: users}}"),
    );
    fake.apply_annotated("api", &auth, ON_TRAEFIK);
    let before = fake.ingress("api");
    fake.cluster.set_list_failure(
        &(MIDDLEWARE, None),
        Some(ListFailure::Forbidden("forbidden".into())),
    );
    fake.settle();
    assert_eq!(fake.ingress("api"), before);
}

#[test]
fn losing_sight_of_middlewares_or_classes_publishes_nothing_unrewritten() {
    let auth = format!("{MIDDLEWARE_LIST}: openfaas-auth@kubernetescrd");
    for (kind, own_annotations, spec) in [
        (MIDDLEWARE, auth.as_str(), ON_TRAEFIK),
        (Kind::IngressClass, "{}", "{domain: a.b, function: fn}"),
    ] {
        let mut fake = FakeCluster::new();
        fake.cluster
            .set_list_failure(&(kind, None), Some(ListFailure::Failing("HTTP 503".into())));
        fake.apply_annotated("api", own_annotations, spec);
        fake.assert_outcome("api", Reason::Unsupported, "HTTP 503");
        assert_eq!(fake.ingress("api"), Value::Null);
    }
}
