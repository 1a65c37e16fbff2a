//! HTTPRoutes: through a real Traefik Gateway, and with the test standing in for other controllers.

use std::process::Command;

use crate::harness::*;

pub const PARENT: &str = "parentRefs: [{name: edge, namespace: infra}]";

pub fn envoy_gateway(cluster: &Cluster, more: &str) {
    let anyone = "allowedRoutes: {namespaces: {from: All}}";
    cluster.set(
        "GatewayClass",
        "envoy",
        "spec: {controllerName: gateway.envoyproxy.io/gatewayclass-controller}",
    );
    cluster.set(
        "Gateway",
        "infra/edge",
        &format!(
            "spec: {{gatewayClassName: envoy, listeners: [{{name: http, protocol: HTTP, port: 80, {anyone}}}], {more}}}"
        ),
    );
}

pub fn condition(kind: &str, status: &str, reason: &str, object: &Value) -> Value {
    let generation = &object["metadata"]["generation"];
    json!({"type": kind, "status": status, "reason": reason, "message": "", "observedGeneration": generation, "lastTransitionTime": "2026-01-01T00:00:00Z"})
}

fn answer(cluster: &Cluster, name: &str, resolved: &str) {
    let route = until(|| cluster.get("HTTPRoute", name), Value::is_object);
    let conditions = [
        condition("Accepted", "True", "Accepted", &route),
        condition("ResolvedRefs", resolved, "RefNotPermitted", &route),
    ];
    let parent = |parent| json!({"parentRef": parent, "controllerName": "example.test/stand-in", "conditions": conditions});
    cluster.set_status(
        "HTTPRoute",
        name,
        &json!({"parents": items(&route["spec"]["parentRefs"]).iter().map(parent).collect::<Value>()}),
    );
}

pub fn accept(cluster: &Cluster, name: &str) {
    answer(cluster, name, "True");
}

/// Traefik's Gateway takes no back end on loopback, so such a test runs itself again in a network of its own.
/// This is true in that run.
pub fn is_in_own_network() -> bool {
    is_in_own_network_with("")
}

/// The same with this line in `/etc/hosts`, for that run alone.
pub fn is_in_own_network_with(host: &str) -> bool {
    if std::env::var_os("INGRESS_OPERATOR_TEST_NETWORK").is_some() {
        return true;
    }
    let hosts = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&hosts, format!("127.0.0.1 localhost\n{host}\n")).unwrap();
    let set_up = "ip link set lo up && ip address add 192.0.2.1/32 dev lo && ip address add 192.0.2.2/32 dev lo && \
                  mount --bind \"$0\" /etc/hosts && exec \"$@\"";
    let mut again = Command::new("unshare");
    again
        .args(["--net", "--mount", "--map-root-user", "sh", "-c", set_up])
        .arg(hosts.path());
    again.arg(std::env::current_exe().unwrap());
    again
        .args(["--exact", std::thread::current().name().unwrap()])
        .env("INGRESS_OPERATOR_TEST_NETWORK", "1");
    Output::of(&mut again, "").says(0, &["1 passed"]);
    false
}

pub fn traefik_gateway() -> (Cluster, Traefik) {
    let cluster = Cluster::start("1.34");
    for (name, address) in [("gateway", "192.0.2.1"), ("ws", "192.0.2.2")] {
        Cluster::listen(name, address);
        let ports = "ports: [{name: http, port: 8080}]";
        cluster.set("Service", name, &format!("spec: {{{ports}}}"));
        let endpoints = format!(
            "addressType: IPv4, {ports}, endpoints: [{{addresses: [{address}], conditions: {{ready: true}}}}]"
        );
        cluster.set(
            "EndpointSlice",
            name,
            &format!(
                "{{metadata: {{labels: {{kubernetes.io/service-name: {name}}}}}, {endpoints}}}"
            ),
        );
    }
    let traefik = gateway_for(&cluster);
    (cluster, traefik)
}

/// Starts Traefik as the Gateway `infra/edge`.
pub fn gateway_for(cluster: &Cluster) -> Traefik {
    cluster.install("traefik");
    cluster.install("gateway-api");
    let traefik = cluster.traefik(
        "3.7",
        &[
            "--providers.kubernetesgateway.statusAddress.ip=192.0.2.1",
            "--providers.kubernetescrd",
        ],
    );
    cluster.namespace("infra");
    cluster.certificate("infra/edge");
    cluster.set(
        "GatewayClass",
        "traefik",
        "spec: {controllerName: traefik.io/gateway-controller}",
    );
    let anyone = yaml("namespaces: {from: All}");
    let listeners = json!([
        {"name": "http", "protocol": "HTTP", "port": traefik.http, "allowedRoutes": anyone},
        {"name": "https", "protocol": "HTTPS", "port": traefik.https, "allowedRoutes": anyone, "tls": yaml("{mode: Terminate, certificateRefs: [{group: '', kind: Secret, name: edge}]}")},
    ]);
    cluster.set(
        "Gateway",
        "infra/edge",
        &json!({"spec": {"gatewayClassName": "traefik", "listeners": listeners}}).to_string(),
    );
    traefik
}

#[test]
fn no_request_fails_on_the_way_from_ingress_to_httproute_and_back() {
    if !is_in_own_network() {
        return;
    }
    const ANSWER: &str = "gateway got /function/fn/7";
    let (cluster, gateway) = traefik_gateway();
    let ingress = cluster.traefik_for_ingress("3.7");
    let operator = cluster.operator(&[]);
    let request = |traefik: &Traefik| traefik.get("a.test", "/v1/7");
    let step = |how: &str, via_ingress: &str, via_gateway: &str| {
        cluster.fni(
            "api",
            &format!("domain: a.test, function: fn, path: /v1, {how}"),
        );
        cluster.ready("api");
        until_eq(
            || [request(&ingress), request(&gateway)],
            [via_ingress, via_gateway],
        );
    };
    let both = format!("ingressType: traefik, {PARENT}");
    step("ingressType: traefik", ANSWER, "404");
    let mut answers = under_load(|| request(&ingress), || step(&both, ANSWER, ANSWER));
    answers.extend(under_load(
        || request(&gateway),
        || step(PARENT, "404", ANSWER),
    ));
    answers.extend(under_load(
        || request(&gateway),
        || step(&both, ANSWER, ANSWER),
    ));
    answers.extend(under_load(
        || request(&ingress),
        || step("ingressType: traefik", ANSWER, "404"),
    ));
    assert_eq!(Vec::from_iter(answers), [ANSWER]);

    cluster.certificate("secure.example.test-cert");
    cluster.fni("secure", &format!("{PARENT}, domain: secure.example.test, function: fn, path: /v1, tls: {{enabled: true, redirect: true}}"));
    let status = until(
        || cluster.ready("secure"),
        |status| status["addresses"] == json!(["192.0.2.1"]),
    );
    assert_eq!(
        status["url"],
        format!("https://secure.example.test:{}/v1", gateway.https)
    );
    until_eq(
        || gateway.get_https("secure.example.test", "/v1/x"),
        "gateway got /function/fn/x",
    );
    let redirect = || get(gateway.http, "secure.example.test", "/v1/x?y=1").location;
    until_eq(
        redirect,
        format!("https://secure.example.test:{}/v1/x?y=1", gateway.https),
    );
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn the_crds_can_come_and_go_and_status_follows_the_gateway() {
    let cluster = Cluster::start("1.34");
    cluster.namespace("infra");
    let operator = cluster.operator(&["--gateway-service", "gateway:http"]);
    cluster.fni("bystander", "domain: b.test, function: f");
    cluster.fni(
        "api",
        &format!("domain: a.test, function: f, timeout: 90s, {PARENT}"),
    );
    cluster.problem("api", "Unsupported", "does not serve HTTPRoute");
    cluster.ready("bystander");
    let bystander = cluster.ingress("bystander");

    cluster.install("gateway-api");
    cluster.problem("api", "NotAccepted", "Gateway infra/edge does not exist");
    envoy_gateway(&cluster, "");
    cluster.problem("api", "NotAccepted", "has not answered");
    answer(&cluster, "api", "False");
    cluster.problem("api", "NotAccepted", "RefNotPermitted");
    accept(&cluster, "api");
    cluster.ready("api");

    let port =
        || cluster.get("HTTPRoute", "api")["spec"]["rules"][0]["backendRefs"][0]["port"].clone();
    assert_eq!(port(), 8080);
    cluster.patch(
        "Service",
        "gateway",
        "spec: {ports: [{name: http, port: 80}]}",
    );
    until_eq(port, 80);
    cluster.problem("api", "NotAccepted", "has not answered");
    let _operator = cluster.assert_quiet_restart(operator, &["--gateway-service", "gateway:http"]);

    let crd = "httproutes.gateway.networking.k8s.io";
    cluster.delete("CustomResourceDefinition", crd);
    cluster.problem("api", "Unsupported", "does not serve HTTPRoute");
    let mut beta = stand_in_crds("gateway-api")
        .into_iter()
        .find(|found| found["metadata"]["name"] == crd)
        .unwrap();
    beta["spec"]["versions"][0]["name"] = json!("v1beta1");
    until_eq(|| cluster.get("CustomResourceDefinition", crd), Value::Null);
    cluster.put_all([beta]);
    until_eq(
        || cluster.reason("api", "NotAccepted")["resources"][0]["apiVersion"].clone(),
        "gateway.networking.k8s.io/v1beta1",
    );
    assert_eq!(
        (cluster.ingress("bystander"), cluster.events("bystander")),
        (bystander, vec!["Normal Reconciled".into()])
    );
}

#[test]
fn the_certificate_is_taken_over_unchanged_and_the_largest_spec_is_accepted() {
    let cluster = Cluster::start("1.34");
    ["gateway-api", "cert-manager"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    cluster.namespace("infra");
    envoy_gateway(&cluster, "allowedListeners: {namespaces: {from: All}}");
    let operator = cluster.operator(&[]);
    let spec = "domain: a.test, function: f, tls: {enabled: true, issuerRef: {name: ca}}";
    cluster.fni("api", spec);
    cluster.ready("api");
    let owner = json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "name": "api", "uid": cluster.ingress("api")["metadata"]["uid"], "controller": true});
    let made = yaml(
        "{secretName: a.test-cert, dnsNames: [a.test], issuerRef: {name: ca, kind: Issuer}, privateKey: {algorithm: ECDSA}}",
    );
    let made = cluster.set(
        "Certificate",
        "a.test-cert",
        &json!({"metadata": {"ownerReferences": [owner]}, "spec": made}).to_string(),
    );
    let owner_of_the_same_certificate = || {
        let now = cluster.get("Certificate", "a.test-cert");
        assert_eq!(
            json!([now["spec"], now["metadata"]["uid"]]),
            json!([made["spec"], made["metadata"]["uid"]])
        );
        now["metadata"]["ownerReferences"][0]["kind"].clone()
    };

    cluster.fni("api", &format!("{spec}, {PARENT}"));
    accept(&cluster, "api");
    cluster.problem("api", "NotAccepted", "has not answered ListenerSet");
    assert_eq!(
        (
            owner_of_the_same_certificate(),
            cluster.list("Ingress").len()
        ),
        (json!("FunctionIngress"), 1)
    );
    let set = cluster.list("ListenerSet").remove(0);
    cluster.set_status(
        "ListenerSet",
        text(&set["metadata"]["name"]),
        &json!({"conditions": [condition("Accepted", "True", "Accepted", &set)]}),
    );
    cluster.ready("api");
    assert_eq!(cluster.list("Ingress").len(), 0);

    let aliases: Vec<_> = (0..15).map(|n| format!("h{n}.test")).collect();
    let routes: Vec<_> = (0..100).map(|n| json!({"path": format!("/{n}"), "function": "f", "pathType": if n % 2 == 0 { "Exact" } else { "Prefix" }})).collect();
    let tls = "tls: {enabled: true, redirect: true, issuerRef: {name: ca}}";
    cluster.fni(
        "large",
        &format!(
            "domain: '*.large.test', function: f, timeout: 24h, aliases: {aliases:?}, routes: {}, {tls}, {PARENT}",
            json!(routes)
        ),
    );
    assert_eq!(
        items(&cluster.reason("large", "NotAccepted")["resources"]).len(),
        7 + 7 + 2
    );
    let _operator = cluster.assert_quiet_restart(operator, &[]);
    assert_eq!(cluster.cli("admin", &["diff"]).success(), "");

    cluster.fni("api", spec);
    until_eq(owner_of_the_same_certificate, "Ingress");
}

#[test]
fn what_would_stop_envoy_or_remove_a_gateways_guard_is_found_in_the_cluster() {
    let cluster = Cluster::start("1.34");
    cluster.install("gateway-api");
    cluster.namespace("infra");
    envoy_gateway(&cluster, "");
    // As in Envoy Gateway 1.7, the CRD lists its fields, and mergeType is not among them.
    let mut older = stand_in_crds("envoy");
    let anything = yaml("{type: object, x-kubernetes-preserve-unknown-fields: true}");
    older[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = json!({
        "type": "object", "properties": {"spec": {"type": "object", "properties": {"cors": anything}}},
    });
    cluster.put_all(older);
    let index = || {
        cluster
            .call_for_text("GET", "/openapi/v3", &Value::Null)
            .unwrap()
    };
    until(index, |text| text.contains("gateway.envoyproxy.io"));
    let _operator = cluster.operator(&[]);
    let route = format!("domain: a.test, function: f, {PARENT}");
    cluster.fni(
        "api",
        &format!("{route}, policy: {{forwardAuth: {{url: 'http://sso.openfaas.svc/check'}}}}"),
    );
    cluster.problem("api", "Unsupported", "upgrade it and its CRDs to 1.8");
    assert!(
        cluster
            .writes()
            .iter()
            .all(|write| !write.contains("securitypolicies"))
    );

    // The upgrade is noticed with no restart, and so is a policy in a namespace that is not watched.
    cluster.put_all(stand_in_crds("envoy"));
    until_eq(|| cluster.list("SecurityPolicy").len(), 1);
    let on_gateway = "targetRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: edge}]";
    cluster.set(
        "SecurityPolicy",
        "infra/staff",
        &format!("spec: {{{on_gateway}, extAuth: {{http: {{path: /check}}}}}}"),
    );
    cluster.problem(
        "api",
        "Unsupported",
        "extAuth.http.path of SecurityPolicy infra/staff",
    );
    assert_eq!(cluster.list("SecurityPolicy"), [] as [Value; 0]);

    let line = "a:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=";
    cluster.fni(
        "api",
        &format!("{route}, policy: {{basicAuth: {{secretName: users}}}}"),
    );
    for (lines, words) in [
        (
            format!("{line}\n{line}\n"),
            "Secret openfaas/users lists the user \"a\" twice in .htpasswd; remove line 2",
        ),
        (
            line.replace('=', ""),
            "Secret openfaas/users has a damaged line 1",
        ),
    ] {
        cluster.set(
            "Secret",
            "users",
            &json!({"stringData": {".htpasswd": lines}}).to_string(),
        );
        let output = cluster.cli("admin", &["doctor"]);
        output.says(1, &[words]);
        assert!(!output.stdout.contains("5en6G6"));
    }
}
