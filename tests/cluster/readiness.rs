//! Ready is true, and a route that works stays up, under real requests.

use crate::gateway_api::{PARENT, accept, envoy_gateway, is_in_own_network, traefik_gateway};
use crate::harness::*;
use crate::recording::Recording;

#[test]
fn routes_on_ingress_classes_are_ready_only_if_they_are_served_and_take_nobodys_requests() {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    ["gateway", "ws"]
        .into_iter()
        .for_each(|name| cluster.backend(name));
    cluster.class("traefik", "traefik.io/ingress-controller");
    let (nginx, traefik) = (
        cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]),
        cluster.traefik_for_ingress("3.7"),
    );
    let _operator = cluster.operator(&[]);

    cluster.fni("default", "domain: a.test, function: fn");
    cluster.problem(
        "default",
        "NotAccepted",
        "set ingressType to one of: traefik. Written, and perhaps not served",
    );
    assert_eq!(traefik.get("a.test", "/x"), "404");
    cluster.fni(
        "default",
        "domain: a.test, function: fn, ingressType: traefik",
    );
    cluster.ready("default");
    until_eq(|| traefik.get("a.test", "/x"), "gateway got /function/fn/x");

    cluster.class("nginx", "k8s.io/ingress-nginx");
    for (name, class, path, proxy) in [
        ("documented", "nginx", "/api(/|$)(.*)", &nginx),
        ("moved", "traefik", "/api(/|$)(.*)", &traefik),
        ("misspelt", "traefik", "/api/(*.)", &traefik),
    ] {
        cluster.fni(
            name,
            &format!("domain: {name}.test, function: fn, ingressType: {class}, path: '{path}'"),
        );
        cluster.ready(name);
        until_eq(
            || proxy.get(&format!("{name}.test"), "/api/a/b"),
            "gateway got /function/fn/a/b",
        );
        assert_eq!(proxy.get(&format!("{name}.test"), "/apix"), "404");
    }
    until_eq(
        || cluster.events("misspelt"),
        ["Normal Reconciled", "Warning CheckSpec"],
    );

    let path =
        "{path: /api, pathType: Prefix, backend: {service: {name: ws, port: {number: 8080}}}}";
    cluster.set(
        "Ingress",
        "by-hand",
        &format!("spec: {{ingressClassName: nginx, rules: [{{host: b.test, http: {{paths: [{path}]}}}}]}}"),
    );
    until_eq(|| nginx.get("b.test", "/api/1"), "ws got /api/1");
    let answers = under_load(
        || nginx.get("b.test", "/api/1"),
        || {
            cluster.fni("root", "domain: b.test, function: fn");
            cluster.problem(
                "root",
                "RouteConflict",
                "Ingress openfaas/by-hand serves b.test/api",
            );
        },
    );
    assert_eq!(Vec::from_iter(answers), ["ws got /api/1"]);
    cluster.delete("Ingress", "by-hand");
    cluster.ready("root");
    until_eq(
        || nginx.get("b.test", "/api/1"),
        "gateway got /function/fn/api/1",
    );
}

#[test]
fn routes_stay_while_the_incumbents_crd_hides_them() {
    let cluster = Cluster::start("1.34");
    cluster.backend("gateway");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    let nginx = cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]);
    let operator = cluster.operator(&[]);
    cluster.fni("api", "domain: a.test, aliases: [b.test], function: home, routes: [{path: /users, function: users}]");
    cluster.fni("queued", "domain: c.test, function: q, async: true");
    cluster.fni("plain", "domain: d.test, function: one");
    let request = || {
        ["b.test", "c.test"]
            .map(|host| nginx.get(host, "/users/1"))
            .join(", ")
    };
    let served = "gateway got /function/users/1, gateway got /async-function/q/users/1";
    until_eq(request, served);
    cluster.ready("plain");
    let ingresses = || {
        Vec::from_iter(
            cluster
                .list("Ingress")
                .into_iter()
                .filter(|it| it["metadata"]["name"] != "plain"),
        )
    };
    let before = ingresses();

    let mut last = None;
    let answers = under_load(request, || {
        let mut crd = crate::takeover::incumbent_crd("v1");
        crd["metadata"]["annotations"].take();
        cluster.put_all([crd]);
        let refusals = |name| {
            cluster
                .events(name)
                .iter()
                .filter(|event| *event == "Warning Unsupported")
                .count()
        };
        until(
            || ["api", "queued"].map(refusals),
            |counts| !counts.contains(&0),
        );
        cluster.cli("admin", &["doctor"]).says(
            1,
            &[
                "openfaas/api",
                "an older FunctionIngress CRD has been put back",
            ],
        );

        drop(operator);
        let operator = cluster.operator(&[]);
        cluster.fni("plain", "domain: d.test, function: two");
        until_eq(|| nginx.get("d.test", "/"), "gateway got /function/two/");
        cluster.settled_writes();

        cluster.apply(&read("crds/functioningresses.yaml"));
        ["api", "queued", "plain"]
            .into_iter()
            .for_each(|name| drop(cluster.ready(name)));
        cluster.fni("api", "domain: a.test, aliases: [b.test], function: home, routes: [{path: /users, function: users}], rewrite: true");
        cluster.ready("api");
        last = Some(operator);
    });
    assert_eq!(
        (Vec::from_iter(answers), ingresses()),
        (vec![served.to_owned()], before)
    );
}

#[test]
fn an_edit_that_no_listener_would_take_leaves_the_route_that_is_served() {
    if !is_in_own_network() {
        return;
    }
    let (cluster, traefik) = traefik_gateway();
    let mut gateway = cluster.get("Gateway", "infra/edge");
    gateway["spec"]["listeners"][0]["hostname"] = json!("*.example.test");
    gateway["spec"]["listeners"][1]["allowedRoutes"] = yaml("namespaces: {from: Same}");
    gateway["spec"]["listeners"][1]["hostname"] = json!("*.example.test");
    cluster.put(gateway);
    let _operator = cluster.operator(&[]);
    cluster.fni(
        "api",
        &format!("domain: a.example.test, function: fn, async: true, {PARENT}"),
    );
    cluster.ready("api");
    let request = || traefik.get("a.example.test", "/x");
    until_eq(request, "gateway got /async-function/fn/x");
    assert_eq!(traefik.get("a.example.test", "/%252e%252e/other"), "503");
    let before = cluster.get("HTTPRoute", "api")["spec"].clone();
    let answers = under_load(request, || {
        cluster.fni(
            "api",
            &format!("domain: a.other.test, function: fn, {PARENT}"),
        );
        cluster.problem("api", "NotAccepted", "NoMatchingListenerHostname");
        cluster.fni(
            "api",
            "domain: a.example.test, function: fn, parentRefs: [{name: edge, namespace: infra, sectionName: https}]",
        );
        cluster.problem("api", "NotAccepted", "NotAllowedByListeners");
    });
    assert_eq!(
        Vec::from_iter(answers),
        ["gateway got /async-function/fn/x"]
    );
    assert_eq!(cluster.get("HTTPRoute", "api")["spec"], before);
}

#[test]
fn a_timeout_that_the_crd_drops_gives_a_warning_and_the_route_is_ready() {
    let cluster = Cluster::start("1.34");
    cluster.put_all(stand_in_crds("gateway-api").into_iter().map(|mut crd| {
        if crd["spec"]["names"]["kind"] == "HTTPRoute" {
            let any = yaml("{x-kubernetes-preserve-unknown-fields: true}");
            let rule = json!({"type": "object", "properties": {"matches": any, "filters": any, "backendRefs": any}});
            let spec = json!({"parentRefs": any, "hostnames": any, "rules": {"type": "array", "items": rule}});
            let fields = json!({"spec": {"type": "object", "properties": spec}, "status": any});
            crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = json!({"type": "object", "properties": fields});
        }
        crd
    }));
    cluster.namespace("infra");
    envoy_gateway(&cluster, "");
    let operator = cluster.operator(&[]);
    cluster.fni(
        "api",
        &format!("domain: a.test, function: f, timeout: 90s, {PARENT}"),
    );
    accept(&cluster, "api");
    cluster.ready("api");
    until(
        || cluster.events("api"),
        |events| events.contains(&"Warning CheckSpec".into()),
    );
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn diff_and_doctor_name_each_route_that_a_release_serves_and_this_one_would_refuse() {
    let cluster = Cluster::start("1.34");
    Recording::named("release-259beee-refused").restore(&cluster, &[]);
    let before = cluster.list("Ingress");

    let diff = cluster.cli("admin", &["diff"]);
    let named: Vec<_> = diff
        .stdout
        .lines()
        .map(|line| line.split(": ").take(2).collect::<Vec<_>>().join(": "))
        .collect();
    assert_eq!(
        named,
        ["open", "unguarded"].map(|name| format!(
            "! FunctionIngress openfaas/{name} is Ready now, and would not be: Unsupported"
        ))
    );
    diff.says(1, &["may be published now", "It is open now"]);
    let news = "is Ready now, and would not be with this release";
    cluster.cli("admin", &["doctor"]).says(
        1,
        &[
            &format!("openfaas/open {news}"),
            &format!("openfaas/unguarded {news}"),
            "2 problems",
        ],
    );

    let _operator = cluster.operator(&[]);
    ["open", "unguarded"]
        .into_iter()
        .for_each(|name| drop(cluster.reason(name, "Unsupported")));
    assert_eq!(
        (
            cluster.list("Ingress"),
            cluster.cli("admin", &["diff"]).success()
        ),
        (before, String::new())
    );
}
