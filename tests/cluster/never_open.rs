//! No stranger reaches a function whose policy has a guard: not in a move, and not when a write or a CRD fails it.

use axum::extract::Request;

use crate::gateway_api::{PARENT, accept, condition, envoy_gateway, is_in_own_network};
use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;
use crate::policy::{GOT, LOGIN, STRANGER, Stage, WAYS};

const GUARDS: &str = "policy: {allowFrom: [127.0.0.1], basicAuth: {secretName: users}}";

#[test]
fn no_stranger_is_answered_while_a_guarded_function_moves_through_every_proxy_and_back() {
    if !is_in_own_network() {
        return;
    }
    let Stage {
        cluster, proxies, ..
    } = &Stage::new();
    let server = Proxy::start(cluster, &[cluster.port]);
    let _operator = cluster.operator(&[&server.master()]);
    // So that the proxies serve requests from every state in between.
    server.rule(|request| {
        if request.method() == "GET" {
            Action::Forward(0)
        } else {
            Action::Delay(150)
        }
    });
    let member = Call {
        path: "/admin/x",
        headers: &[LOGIN],
        ..Call::GET
    };
    let everywhere = |call: Call| {
        proxies
            .each_ref()
            .map(|proxy| call.send(proxy, "a.test").brief())
    };
    let strangers = || {
        [
            Call {
                from: STRANGER,
                ..member
            },
            Call {
                headers: &[],
                ..member
            },
        ]
        .map(everywhere)
        .concat()
        .join(", ")
    };
    let answers = under_load(strangers, || {
        for way in [0, 1, 2, 1, 0, 2, 0] {
            let routes = format!(
                "routes: [{{path: /admin, function: fn, {GUARDS}}}, {{path: /b, function: b}}]"
            );
            cluster.fni("api", &format!("domain: a.test, {routes}, {}", WAYS[way]));
            cluster.ready("api");
            until_eq(
                || everywhere(member),
                [0, 1, 2].map(|at| if at == way { GOT } else { "404" }),
            );
        }
    });
    assert_eq!(answers.iter().find(|answer| answer.contains("got")), None);
    assert!(
        answers.iter().any(|answer| answer.contains("403"))
            && answers.iter().any(|answer| answer.contains("401"))
    );
}

#[test]
fn an_open_route_is_withdrawn_for_as_long_as_its_guard_cannot_be_written() {
    if !is_in_own_network() {
        return;
    }
    let Stage {
        cluster, proxies, ..
    } = &Stage::new();
    let server = Proxy::start(cluster, &[cluster.port]);
    let _operator = cluster.operator(&[&server.master()]);
    for (way, refused, code) in [
        (0, "ingresses", 403),
        (1, "middlewares", 403),
        (1, "middlewares", 500),
        (2, "middlewares", 403),
    ] {
        let edit = |policy: &str| {
            let hook = "routes: [{path: /hook, function: fn, inheritPolicy: false}]";
            cluster.fni(
                "api",
                &format!(
                    "domain: a.test, function: fn, path: /admin, {hook}, {}, {policy}",
                    WAYS[way]
                ),
            );
        };
        let answers = || ["/admin/x", "/hook/x"].map(|path| proxies[way].get("a.test", path));
        edit("");
        cluster.ready("api");
        until_eq(answers, [GOT, GOT]);
        let is_refused = move |request: &Request| {
            ["POST", "PATCH"].contains(&request.method().as_str())
                && request
                    .uri()
                    .path()
                    .split('/')
                    .any(|segment| segment == refused)
        };
        server.rule(move |request| {
            if is_refused(request) {
                Action::Refuse(code)
            } else {
                Action::Forward(0)
            }
        });
        edit(GUARDS);
        cluster.problem(
            "api",
            "WriteFailed",
            "Not served without the guards of its policy: /admin",
        );
        until_eq(answers, ["404", GOT]);

        server.rule(|_| Action::Forward(0));
        cluster.ready("api");
        until_eq(answers, ["401", GOT]);
        edit("policy: {allowFrom: [127.0.0.1/33], basicAuth: {secretName: users}}");
        cluster.problem(
            "api",
            "InvalidSpec",
            "Served meanwhile: a.test/admin, a.test/hook",
        );
        assert_eq!(answers(), ["401", GOT]);
    }

    cluster.fni("open", "domain: b.test, function: fn");
    cluster.ready("open");
    server.rule(|request| {
        if request.method() == "DELETE" {
            Action::Refuse(403)
        } else {
            Action::Forward(0)
        }
    });
    cluster.fni(
        "open",
        "domain: b.test, function: fn, policy: {basicauth: {secretName: users}}",
    );
    cluster.problem(
        "open",
        "InvalidSpec",
        "It is open now on class nginx, where policy.basicAuth is not in force",
    );
}

#[test]
fn on_envoy_gateway_ready_and_the_back_end_wait_for_the_policies() {
    let cluster = Cluster::start("1.34");
    cluster.install("gateway-api");
    cluster.namespace("infra");
    envoy_gateway(&cluster, "");
    let operator = cluster.operator(&[]);
    let limits = "rateLimit: {perSecond: 10}, maxBodySize: 10Mi, cors: {origins: ['https://a.test'], maxAge: 480h}";
    let sso = "forwardAuth: {url: 'http://sso.infra.svc:4180/check', responseHeaders: [X-Email]}";
    let edit = |login: &str| {
        let policy =
            format!("policy: {{allowFrom: [10.0.0.0/8, '2001:db8::1'], {login}, {limits}}}");
        cluster.fni(
            "api",
            &format!("domain: a.test, redirectFrom: [b.test], function: f, {PARENT}, {policy}"),
        );
    };
    edit(sso);
    cluster.problem("api", "Unsupported", "does not serve SecurityPolicy");
    cluster.install("envoy");

    let answer = |kind: &str, status: &str| {
        let policy = until(|| cluster.list(kind), |all| all.len() == 1).remove(0);
        let conditions = [condition("Accepted", status, "Invalid", &policy)];
        let ancestor = json!({"ancestorRef": {"namespace": "infra", "name": "edge"}, "controllerName": "example.test/stand-in", "conditions": conditions});
        cluster.set_status(
            kind,
            text(&policy["metadata"]["name"]),
            &json!({"ancestors": [ancestor]}),
        );
    };
    let serving = || {
        let has_back_end = |route: &Value| route["spec"]["rules"][0]["backendRefs"].is_array();
        cluster.list("HTTPRoute").into_iter().find(has_back_end)
    };
    let is_reachable = || serving().is_some();
    let accept_routes = || {
        let routes = until(|| cluster.list("HTTPRoute"), |all| all.len() == 2);
        routes
            .iter()
            .for_each(|route| accept(&cluster, text(&route["metadata"]["name"])));
    };
    for login in [sso, "basicAuth: {secretName: users}"] {
        edit(login);
        cluster.reason("api", "NotAccepted");
        accept_routes();
        until(
            || cluster.list("SecurityPolicy"),
            |all| all[0]["spec"]["extAuth"].is_object() == (login == sso),
        );
        cluster.problem("api", "NotAccepted", "has not answered SecurityPolicy");
        answer("SecurityPolicy", "False");
        cluster.problem("api", "NotAccepted", "refused SecurityPolicy");
        cluster.problem("api", "NotAccepted", ": Invalid. Served meanwhile");
        assert!(!is_reachable());
        answer("SecurityPolicy", "True");
        until_eq(is_reachable, true);
        accept_routes();
        cluster.problem(
            "api",
            "NotAccepted",
            "has not answered BackendTrafficPolicy",
        );
        answer("BackendTrafficPolicy", "True");
        cluster.ready("api");
    }
    let _operator = cluster.assert_quiet_restart(operator, &[]);
    assert_eq!(cluster.cli("admin", &["diff"]).success(), "");
    cluster
        .cli("admin", &["doctor"])
        .says(1, &["Secret openfaas/users does not exist", "1 problem"]);

    let _collector = cluster.serve("collector", &["1.34"]);
    cluster.delete("FunctionIngress", "api");
    until_eq(|| cluster.list("SecurityPolicy").len(), 0);
    let deletes = cluster.writes();
    assert_eq!(serving(), None, "the guard goes last: {deletes:?}");
}

#[test]
fn an_older_crd_takes_no_guard_away() {
    let cluster = Cluster::start("1.34");
    cluster.backend("gateway");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    let nginx = cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]);
    let operator = cluster.operator(&[]);
    let edit = |function: &str| {
        cluster.fni(
            "api",
            &format!("domain: a.test, function: {function}, policy: {{allowFrom: [10.0.0.0/8]}}"),
        )
    };
    edit("fn");
    cluster.fni("plain", "domain: b.test, function: fn");
    cluster
        .fni("mixed", "domain: c.test, routes: [{function: a}, {path: /b, function: b, policy: {maxBodySize: 1Mi}}]");
    until_eq(|| nginx.get("a.test", "/x"), "403");
    cluster.ready("api");
    drop(operator);

    let answers = under_load(
        || nginx.get("a.test", "/x"),
        || {
            cluster.apply(&read("tests/fixtures/release-259beee.crd.yaml"));
            until_eq(
                || cluster.get("FunctionIngress", "api")["spec"]["policy"].is_null(),
                true,
            );
            // As a deployment tool would go on applying it.
            edit("other");
            let _operator = cluster.operator(&[]);
            cluster.problem(
                "api",
                "Unsupported",
                "an older FunctionIngress CRD has hidden policy",
            );
            cluster.apply(&read("crds/functioningresses.yaml"));
            cluster.problem(
                "api",
                "Unsupported",
                "so nothing is changed; apply the whole FunctionIngress again",
            );
            edit("fn");
            cluster.ready("api");
        },
    );
    assert_eq!(Vec::from_iter(answers), ["403"]);

    cluster
        .fni("mixed", "domain: c.test, routes: [{function: a}, {path: /b, function: b, policy: {maxBodySize: 1Mi}}]");
    // The guide lists those whose guards the incumbent would drop.
    let page = read("docs/guides/take-over.md");
    let (_, rest) = page
        .split_once("kubectl get fni -A -o go-template='")
        .unwrap();
    let template = format!("go-template={}", rest.split_once('\'').unwrap().0);
    assert_eq!(
        cluster
            .tool("kubectl-1.34", &["get", "fni", "-A", "-o", &template])
            .success(),
        "openfaas/api\nopenfaas/mixed\n"
    );
}
