//! A FunctionIngress from creation to deletion, on each cluster.

use crate::harness::*;

const API: &str = "domain: api.example.test, function: api";

fn becomes_the_right_ingress(version: &str, written_as: &str) {
    let cluster = Cluster::start(version);
    let operator = cluster.operator(&[]);
    cluster.service("feed", "127.0.0.1");
    cluster.fni(
        "api",
        &format!("{API}, tls: {{enabled: true, issuerRef: {{name: ca}}}}"),
    );
    cluster.fni(
        "feed",
        "domain: feed.example.test, function: feed, bypassGateway: true, port: http",
    );

    let status = cluster.ready("api");
    assert_eq!(status["url"], "https://api.example.test");
    assert_eq!(
        status["resources"],
        json!([{"apiVersion": written_as, "kind": "Ingress", "name": "api"}])
    );
    let audit = std::fs::read_to_string(cluster.audit_log()).unwrap();
    assert!(audit.contains(&format!("/apis/{written_as}/namespaces/openfaas/ingresses")));
    cluster.ready("feed");

    let [api, feed] = ["api", "feed"].map(|name| cluster.ingress(name));
    let backends = [&api, &feed]
        .map(|ingress| ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"].clone());
    let expected = match written_as {
        "networking.k8s.io/v1" => {
            "[{service: {name: gateway, port: {number: 8080}}}, {service: {name: feed, port: {name: http}}}]"
        }
        _ => "[{serviceName: gateway, servicePort: 8080}, {serviceName: feed, servicePort: http}]",
    };
    assert_eq!(json!(backends), yaml(expected));
    assert_eq!([paths(&api), paths(&feed)], [["/(.*)"], ["/"]]);
    assert_eq!(
        [
            annotation(&api, REWRITE),
            annotation(&api, "cert-manager.io/issuer")
        ],
        ["/function/api/$1", "ca"]
    );
    assert_eq!(
        api["spec"]["tls"],
        yaml("[{hosts: [api.example.test], secretName: api.example.test-cert}]")
    );
    assert_eq!(
        api["metadata"]["ownerReferences"][0]["uid"],
        cluster.get("FunctionIngress", "api")["metadata"]["uid"]
    );

    cluster.assert_quiet_restart(operator, &[]);
    assert_eq!(
        cluster
            .writes()
            .iter()
            .filter(|write| write.contains(" api"))
            .count(),
        3,
        "one Ingress, one status and one Event"
    );
}

#[test]
fn on_1_17() {
    becomes_the_right_ingress("1.17", "networking.k8s.io/v1beta1");
}

#[test]
fn on_1_18() {
    becomes_the_right_ingress("1.18", "networking.k8s.io/v1beta1");
}

#[test]
fn on_1_21() {
    becomes_the_right_ingress("1.21", "networking.k8s.io/v1");
}

#[test]
fn on_1_22() {
    becomes_the_right_ingress("1.22", "networking.k8s.io/v1");
}

#[test]
fn on_1_34() {
    becomes_the_right_ingress("1.34", "networking.k8s.io/v1");
}

#[test]
fn drift_is_repaired_and_a_bad_edit_leaves_the_route_and_a_deletion_takes_it() {
    let cluster = Cluster::start("1.34");
    let (_collector, _operator) = (cluster.serve("collector", &["1.34"]), cluster.operator(&[]));
    cluster.fni("api", API);
    cluster.ready("api");
    let written = cluster.ingress("api");

    cluster.patch(
        "Ingress",
        "api",
        &format!(
            "{{metadata: {{annotations: {{{REWRITE}: /, theirs: kept}}}}, spec: {{rules: [{{host: other.test}}]}}}}"
        ),
    );
    let repaired = until(
        || cluster.ingress("api"),
        |ingress| ingress["spec"] == written["spec"],
    );
    assert_eq!(
        [
            annotation(&repaired, REWRITE),
            annotation(&repaired, "theirs")
        ],
        ["/function/api/$1", "kept"]
    );
    cluster.delete("Ingress", "api");
    let back = until(
        || cluster.ingress("api"),
        |ingress| ingress["spec"] == written["spec"],
    );

    cluster.fni("api", "domain: 'https://api.example.test', function: api");
    cluster.problem("api", "InvalidSpec", "spec.domain");
    assert_eq!(cluster.ingress("api"), back);
    assert_eq!(
        cluster.reason("api", "InvalidSpec")["url"],
        "http://api.example.test"
    );
    cluster.fni(
        "api",
        &format!("{API}, routes: [{{path: /a, function: a}}]"),
    );
    assert_eq!(items(&cluster.ready("api")["resources"]).len(), 2);
    cluster.fni("api", API);
    assert_eq!(
        (
            items(&cluster.ready("api")["resources"]).len(),
            cluster.list("Ingress").len()
        ),
        (1, 1)
    );
    until_eq(
        || cluster.events("api"),
        [
            "Normal Reconciled",
            "Warning InvalidSpec",
            "Normal Reconciled",
        ],
    );

    cluster.set_status(
        "Ingress",
        "api",
        &yaml("loadBalancer: {ingress: [{ip: 192.0.2.1}, {hostname: lb.example.test}]}"),
    );
    until_eq(
        || cluster.ready("api")["addresses"].clone(),
        json!(["192.0.2.1", "lb.example.test"]),
    );
    cluster
        .tool(
            "kubectl-1.34",
            &["wait", "--for=condition=Ready", "fni/api"],
        )
        .success();
    let table = cluster.tool("kubectl-1.34", &["get", "fni"]).success();
    assert_eq!(
        table
            .split_whitespace()
            .take(15)
            .collect::<Vec<_>>()
            .join(" "),
        "NAME URL FUNCTION CLASS READY REASON ADDRESS AGE api http://api.example.test api nginx True Reconciled 192.0.2.1"
    );

    cluster.fni("orphaned", "domain: orphaned.example.test, function: api");
    cluster.ready("orphaned");
    cluster
        .tool(
            "kubectl-1.34",
            &["delete", "fni/orphaned", "--cascade=orphan"],
        )
        .success();
    cluster.delete("FunctionIngress", "api");
    until_eq(|| cluster.ingress("api"), Value::Null);
    assert_eq!(cluster.ingress("orphaned")["metadata"]["name"], "orphaned");
}

#[test]
fn what_stands_in_the_way_is_reported_and_the_route_follows_when_it_goes() {
    let cluster = Cluster::start("1.34");
    let _operator = cluster.operator(&[]);
    let stranger = cluster.set("Ingress", "api", "spec: {rules: [{host: theirs.test}]}");
    cluster.settled_writes();
    cluster.fni("api", API);
    cluster.problem(
        "api",
        "NameTaken",
        "Ingress openfaas/api belongs to someone else",
    );
    assert_eq!(cluster.ingress("api"), stranger);

    let none = yaml(
        "{hard: {count/ingresses.networking.k8s.io: '0'}, used: {count/ingresses.networking.k8s.io: '0'}}",
    );
    cluster.set(
        "ResourceQuota",
        "none",
        &json!({"spec": {"hard": none["hard"]}}).to_string(),
    );
    cluster.set_status("ResourceQuota", "none", &none);
    let probe = json!({"metadata": {"name": "probe"}, "spec": {"rules": [{"host": "a.test"}]}});
    until(|| cluster.dry_run("Ingress", &probe), Option::is_some);
    cluster.delete("Ingress", "api");
    cluster.problem("api", "WriteFailed", "exceeded quota: none");
    cluster.cli("admin", &["doctor"]).says(
        1,
        &[
            "openfaas/api: WriteFailed: cannot create Ingress",
            "exceeded quota",
        ],
    );
    cluster.delete("ResourceQuota", "none");
    cluster.ready("api");
    until_eq(
        || cluster.events("api"),
        [
            "Warning NameTaken",
            "Warning WriteFailed",
            "Normal Reconciled",
        ],
    );

    cluster.fni(
        "feed",
        "domain: feed.example.test, function: feed, bypassGateway: true, port: ws",
    );
    cluster.problem(
        "feed",
        "BackendNotFound",
        "Service openfaas/feed does not exist",
    );
    assert_eq!(paths(&cluster.ingress("feed")), ["/"]);
    cluster.service("feed", "127.0.0.1");
    cluster.problem(
        "feed",
        "BackendNotFound",
        "no port ws; add it, or use one of: 8080 (http)",
    );
    cluster.patch("Service", "feed", "spec: {ports: [{name: ws, port: 81}]}");
    cluster.ready("feed");
}

#[test]
fn it_waits_for_its_crd_and_a_malformed_object_stops_no_other() {
    let cluster = Cluster::bare("1.34");
    let operator = cluster.operator_as(&cluster.file("operator.kubeconfig"), &[]);
    operator.logs("CRD is not installed; run `ingress-operator crd | kubectl apply -f -`");
    assert_eq!(
        [operator.status("/healthz"), operator.status("/readyz")],
        [200, 503]
    );
    cluster.put_all([crate::takeover::incumbent_crd("v1alpha2")]);
    operator.logs("CRD is too old");

    let mut loose = yaml(&read("crds/functioningresses.yaml"));
    for version in loose["spec"]["versions"].as_array_mut().unwrap() {
        version["schema"]["openAPIV3Schema"] =
            yaml("{type: object, x-kubernetes-preserve-unknown-fields: true}");
    }
    cluster.put_all([loose]);
    cluster.fni("odd", "domain: a.test, function: [1, 2]");
    cluster.set("FunctionIngress", "empty", "{}");
    cluster.fni("api", API);
    cluster.ready("api");
    cluster.problem("odd", "InvalidSpec", "spec.function: it is");
    cluster.reason("empty", "InvalidSpec");
}

#[test]
fn it_serves_just_the_namespaces_that_it_is_given_and_settles_conflicts_across_them() {
    let cluster = Cluster::start("1.34");
    ["one", "two"]
        .into_iter()
        .for_each(|name| cluster.namespace(name));
    let operator = cluster.operator(&["-n", "openfaas, one", "--gateway-service", "gateway:http"]);
    cluster.fni("two/api", "domain: two.example.test, function: api");
    cluster.fni("one/api", API);
    cluster.ready("one/api");
    cluster.fni("api", API);
    cluster.problem("api", "RouteConflict", "FunctionIngress one/api");
    cluster.delete("FunctionIngress", "one/api");
    cluster.ready("api");
    assert_eq!(
        cluster.ingress("api")["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["port"],
        json!({"name": "http"})
    );
    assert_eq!(cluster.ingress("two/api"), Value::Null);

    drop(operator);
    let _operator = cluster.operator(&["-A"]);
    cluster.ready("two/api");
    // All at once, so that their plans overlap.
    std::thread::scope(|scope| {
        (0..8).for_each(|n| {
            _ = scope.spawn({
                let cluster = &cluster;
                move || cluster.fni(&format!("race-{n}"), "domain: race.test, function: f")
            })
        })
    });
    cluster.settled_writes();
    assert_eq!(
        cluster
            .list("Ingress")
            .iter()
            .filter(|ingress| text(&ingress["metadata"]["name"]).starts_with("race"))
            .count(),
        1
    );
}

#[test]
fn every_example_becomes_ready_and_addresses_show_a_move_between_classes() {
    let cluster = Cluster::start("1.34");
    ["traefik", "gateway-api", "cert-manager"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    cluster.namespace("infra");
    ["feed", "oauth2-proxy"]
        .into_iter()
        .for_each(|name| cluster.service(name, "127.0.0.1"));
    cluster.class("nginx", "k8s.io/ingress-nginx");
    cluster.class("traefik", "traefik.io/ingress-controller");
    cluster.class("nginx-internal", "k8s.io/ingress-nginx");
    cluster.class(
        "webapprouting.kubernetes.azure.com",
        "webapprouting.kubernetes.azure.com/nginx",
    );
    crate::gateway_api::envoy_gateway(&cluster, "");
    let _operator = cluster.operator(&[]);
    let applied = cluster
        .tool(
            "kubectl-1.34",
            &["apply", "-f", &format!("{ROOT}/examples"), "-o", "name"],
        )
        .success();
    // Those in folders need other flags, and have tests of their own.
    let files = std::fs::read_dir(format!("{ROOT}/examples"))
        .unwrap()
        .filter(|file| file.as_ref().unwrap().path().is_file());
    assert!(applied.lines().count() >= files.count());
    crate::gateway_api::accept(&cluster, "search");
    for name in applied.lines() {
        cluster.ready(name.split_once('/').unwrap().1);
    }
    for (name, address) in [("reports", "192.0.2.1"), ("reports-internal", "192.0.2.2")] {
        cluster.set_status(
            "Ingress",
            name,
            &json!({"loadBalancer": {"ingress": [{"ip": address}]}}),
        );
        until_eq(
            || cluster.ready(name)["addresses"].clone(),
            json!([address]),
        );
    }
}
