//! A route is never served without a kind of guard that its policy asks for. The simulator tries refused writes.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use super::gateway_api::{ENVOY, answer, answer_policies, spec, with_gateway};
use crate::api::json::{items, text};
use crate::api::{Kind, Status};
use crate::cluster::ListFailure;
use crate::model::Reason;
use crate::proxy::envoy_gateway::kinds::SECURITY_POLICY;
use crate::proxy::traefik::middleware::MIDDLEWARE;

const GUARD: &str = "policy: {allowFrom: [10.0.0.0/8]}";
/// A second route, which asks for no guard.
const HOOK: &str = "routes: [{path: /hook, function: hook, inheritPolicy: false}]";

/// Returns a spec that mounts `/admin` on this class, with these fields too.
fn admin_on(class: &str, fields: &str) -> String {
    format!("{{domain: a.b, function: f, path: /admin, ingressType: {class}, {fields}}}")
}

#[test]
fn an_open_route_whose_guard_cannot_be_written_is_withdrawn_and_the_others_stay() {
    for (edit, reason) in [
        (
            admin_on(
                "nginx",
                &format!("policy: {{allowFrom: [10.0.0.0/33]}}, {HOOK}"),
            ),
            Reason::InvalidSpec,
        ),
        (
            admin_on("nginx", &format!("policy: {{allowFrom: []}}, {HOOK}")),
            Reason::InvalidSpec,
        ),
        (
            admin_on(
                "nginx",
                &format!("policy: {{allowfrom: [10.0.0.0/8]}}, {HOOK}"),
            ),
            Reason::InvalidSpec,
        ),
        (
            admin_on("nginx", &format!("{GUARD}, timeout: soon, {HOOK}")),
            Reason::InvalidSpec,
        ),
        (
            admin_on("nginx", &format!("{GUARD}, port: 3000000000, {HOOK}")),
            Reason::InvalidSpec,
        ),
        (
            admin_on("nginx", &format!("policy: {{allowFrom: ~}}, {HOOK}")),
            Reason::InvalidSpec,
        ),
        (
            admin_on("nginx", &format!("{GUARD}, {HOOK}")).replace("/admin", "/admin//x"),
            Reason::InvalidSpec,
        ),
        (
            admin_on("nginx", &format!("{GUARD}, {HOOK}")).replace("/admin", "/taken"),
            Reason::RouteConflict,
        ),
        (
            admin_on("skipper", &format!("{GUARD}, {HOOK}")),
            Reason::Unsupported,
        ),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("other", "{domain: a.b, function: g, path: /taken}");
        fake.apply("api", &admin_on("nginx", HOOK));
        fake.apply("api", &edit);
        assert_eq!(fake.outcome("api").reason, reason, "{edit}");
        assert_eq!(
            [
                fake.request_nginx("a.b", "/admin/x"),
                fake.request_nginx("a.b", "/hook/x")
            ],
            ["[Nowhere]", "/function/hook/x"],
            "{edit}"
        );
    }
}

#[test]
fn the_status_names_the_route_that_is_withdrawn_and_the_one_that_stays() {
    let mut fake = FakeCluster::new();
    fake.apply("api", &admin_on("nginx", HOOK));
    fake.apply(
        "api",
        &admin_on("nginx", &format!("policy: {{basicAuth: {{}}}}, {HOOK}")),
    );
    let ending = "Served meanwhile: a.b/hook on class nginx. Not served without the guards of its policy: /admin";
    fake.assert_outcome("api", Reason::InvalidSpec, ending);
}

/// Applies these routes beside one for `/taken`, and returns where requests below `/old` and `/hook` then go.
fn edit_and_request(fake: &mut FakeCluster, class: &str, routes: &str) -> [String; 2] {
    let routes = format!("[{{path: /taken, function: t}}, {routes}]");
    fake.apply(
        "api",
        &format!("{{domain: a.b, ingressType: {class}, routes: {routes}}}"),
    );
    let paths = ["/old/x", "/hook/x"];
    if class == "nginx" {
        paths.map(|path| fake.request_nginx("a.b", path))
    } else {
        paths.map(|path| fake.request_traefik("a.b", path))
    }
}

#[test]
fn a_path_that_is_left_over_needs_the_guards_of_the_function_that_it_reaches() {
    for class in ["nginx", "traefik"] {
        let mut fake = FakeCluster::new();
        fake.apply(
            "other",
            &format!("{{domain: a.b, function: g, path: /taken, ingressType: {class}}}"),
        );

        edit_and_request(
            &mut fake,
            class,
            "{path: /old, function: admin}, {path: /hook, function: hook}",
        );
        assert_eq!(
            edit_and_request(
                &mut fake,
                class,
                "{path: /new, function: admin}, {path: /h, function: hook}"
            ),
            ["/function/admin/x", "/function/hook/x"]
        );
        assert_eq!(
            edit_and_request(
                &mut fake,
                class,
                &format!("{{path: /new, function: admin, {GUARD}}}, {{path: /h, function: hook}}")
            ),
            ["[Nowhere]", "/function/hook/x"]
        );
    }
}

/// A cluster with one route, whose guard is an object of its own.
struct GuardedRoute {
    fake: FakeCluster,
    guard_kind: Kind,
    route_kind: Kind,
}

/// Returns a guarded route on Traefik, and one on Envoy Gateway.
fn guarded_routes() -> [GuardedRoute; 2] {
    let mut traefik = FakeCluster::new();
    traefik.apply("api", &admin_on("traefik", GUARD));
    answer_policies(&mut traefik, "True");
    let mut envoy = with_gateway(ENVOY, "{}");
    envoy.apply("api", &spec(GUARD));
    answer_policies(&mut envoy, "True");
    [
        GuardedRoute {
            fake: traefik,
            guard_kind: MIDDLEWARE,
            route_kind: Kind::Ingress,
        },
        GuardedRoute {
            fake: envoy,
            guard_kind: SECURITY_POLICY,
            route_kind: Kind::HttpRoute,
        },
    ]
}

#[test]
fn a_guard_that_is_emptied_by_hand_takes_its_route_down_unless_it_can_be_put_back() {
    for GuardedRoute {
        mut fake,
        guard_kind,
        route_kind,
    } in guarded_routes()
    {
        let mut guard = fake
            .all(guard_kind)
            .into_iter()
            .find(|object| object["spec"].to_string().contains("10.0.0.0/8"))
            .unwrap();
        guard["spec"] = json!({"compress": {}});
        fake.insert(guard_kind, text(&guard["metadata"]["name"].clone()), guard);
        let plan = crate::pipeline::begin(&mut fake.cluster, &key("api"), &fake.settings)
            .unwrap()
            .plan;
        let mended_by: Vec<_> = plan
            .withdrawals
            .iter()
            .flat_map(|withdrawal| &withdrawal.mended_by)
            .map(|id| id.0)
            .collect();
        assert_eq!(
            mended_by,
            [if guard_kind == MIDDLEWARE {
                guard_kind
            } else {
                route_kind
            }]
        );
    }
}

#[test]
fn a_route_that_has_that_kind_of_guard_keeps_its_last_good_one() {
    let login = "nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8";
    let listed = "traefik.ingress.kubernetes.io/router.middlewares: openfaas-office@kubernetescrd";
    for (class, annotation, policy) in [
        ("nginx", "{}", GUARD),
        ("traefik", "{}", GUARD),
        ("nginx", login, ""),
        ("traefik", listed, ""),
    ] {
        let mut fake = FakeCluster::new();
        fake.put(
            MIDDLEWARE,
            "office",
            yaml("spec: {ipWhiteList: {sourceRange: [10.0.0.0/8]}}"),
        );
        fake.apply_annotated("api", annotation, &admin_on(class, policy));
        let before = fake.ingress("api");
        fake.apply("api", &admin_on(class, "policy: {allowFrom: [nonsense]}"));
        assert_eq!(
            (fake.outcome("api").reason, fake.ingress("api")),
            (Reason::InvalidSpec, before),
            "{class}, {annotation}"
        );
        fake.apply(
            "api",
            &admin_on(
                class,
                "policy: {allowFrom: [nonsense], basicAuth: {secretName: users}}",
            ),
        );
        assert_eq!(fake.ingress("api"), Value::Null, "it lacks the second kind");
    }
}

#[test]
fn a_mistake_in_a_limit_withdraws_nothing() {
    let mut fake = FakeCluster::new();
    fake.apply("api", &admin_on("nginx", ""));
    fake.apply("api", &admin_on("nginx", "policy: {maxBodySize: 10m}"));
    assert_eq!(fake.request_nginx("a.b", "/admin/x"), "/function/f/x");
}

#[test]
fn a_guard_that_cannot_be_looked_at_withdraws_nothing() {
    for GuardedRoute {
        mut fake,
        guard_kind,
        route_kind,
    } in guarded_routes()
    {
        let before = fake.all(route_kind);
        // As after a restart with no right to list them.
        fake.cluster.set_list_failure(
            &(guard_kind, None),
            Some(ListFailure::Forbidden("forbidden".into())),
        );
        fake.cluster.sweep(&(guard_kind, None), None);
        fake.settle();
        assert_eq!(
            (fake.outcome("api").reason, fake.all(route_kind)),
            (Reason::Unsupported, before)
        );
    }
}

/// Returns the rewritten path of each HTTPRoute rule that has a back end, in sorted order.
fn reachable_rewrites(fake: &FakeCluster) -> Vec<String> {
    let mut rewrites = Vec::new();
    for route in fake.all(Kind::HttpRoute) {
        for rule in items(&route["spec"]["rules"]) {
            if rule["backendRefs"].is_array() {
                let path = &rule["filters"][0]["urlRewrite"]["path"];
                rewrites.push(text(&path["replacePrefixMatch"]).to_owned());
            }
        }
    }
    rewrites.sort();
    rewrites
}

/// Applies `/admin` with these fields beside the hook, and has the Gateway accept the routes, but not the policies.
fn edit_on_gateway(fake: &mut FakeCluster, fields: &str) {
    fake.apply("api", &spec(&format!("path: /admin, {HOOK}, {fields}")));
    answer(fake, "True");
}

#[test]
fn on_envoy_gateway_a_route_gets_its_back_end_only_once_its_guard_is_accepted() {
    let mut fake = with_gateway(ENVOY, "{}");

    edit_on_gateway(&mut fake, "");

    // A new guard takes the back end away until the Gateway accepts the policy.
    edit_on_gateway(&mut fake, GUARD);
    fake.assert_outcome(
        "api",
        Reason::NotAccepted,
        "has not answered SecurityPolicy",
    );
    assert_eq!(reachable_rewrites(&fake), ["/function/hook"]);
    answer_policies(&mut fake, "False");
    fake.assert_outcome("api", Reason::NotAccepted, "refused SecurityPolicy");
    assert_eq!(reachable_rewrites(&fake), ["/function/hook"]);
    answer_policies(&mut fake, "True");
    answer(&mut fake, "True");
    fake.assert_ready("api");
    assert_eq!(reachable_rewrites(&fake), ["/function/f", "/function/hook"]);
    let owners = fake.all(SECURITY_POLICY)[0]["metadata"]["ownerReferences"].clone();
    assert_eq!(
        json!([owners[0]["kind"], owners[1]["kind"]]),
        json!(["FunctionIngress", "HTTPRoute"]),
        "so it is collected last"
    );

    // A route that is already guarded keeps serving through an edit.
    edit_on_gateway(
        &mut fake,
        "policy: {allowFrom: [10.1.0.0/16], rateLimit: {perSecond: 1}}",
    );
    fake.assert_outcome("api", Reason::NotAccepted, "has not answered");
    assert_eq!(
        reachable_rewrites(&fake),
        ["/function/f", "/function/hook"],
        "a change of the guard alone is made in place"
    );
    answer_policies(&mut fake, "True");
    edit_on_gateway(&mut fake, "async: true, policy: {allowFrom: [10.2.0.0/16]}");
    assert_eq!(
        reachable_rewrites(&fake),
        ["/function/f", "/function/hook"],
        "when both change, the old route stays meanwhile"
    );
    answer_policies(&mut fake, "True");
    assert_eq!(
        (reachable_rewrites(&fake), fake.all(SECURITY_POLICY).len()),
        (vec!["/async-function/f".into(), "/function/hook".into()], 1)
    );

    // A later refusal takes the back end away again, until the guard is no longer asked for.
    answer_policies(&mut fake, "False");
    assert_eq!(reachable_rewrites(&fake), ["/function/hook"]);
    edit_on_gateway(&mut fake, "");
    assert_eq!(
        (reachable_rewrites(&fake).len(), fake.all(SECURITY_POLICY)),
        (2, vec![])
    );
}

#[test]
fn one_gateways_answer_to_a_policy_does_not_speak_for_another() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec(GUARD));
    for (gateway, reason) in [
        ("earlier", Reason::NotAccepted),
        ("edge", Reason::Reconciled),
    ] {
        let status = yaml(&format!(
            "ancestors: [{{ancestorRef: {{namespace: infra, name: {gateway}}}, conditions: [{{type: Accepted, status: 'True'}}]}}]"
        ));
        let name = text(&fake.all(SECURITY_POLICY)[0]["metadata"]["name"]).to_owned();
        fake.edit(SECURITY_POLICY, &name, |policy| {
            policy.status = Status::Reported(serde_json::from_value(status).unwrap())
        });
        answer(&mut fake, "True");
        assert_eq!(fake.outcome("api").reason, reason);
    }
}

#[test]
fn no_annotation_switches_a_login_off() {
    let mut fake = FakeCluster::new();
    for annotation in [
        "auth-request-redirect: https://$host",
        "auth-always-set-cookie: 'yes'",
        "auth-cache-duration: '200;'",
    ] {
        let login = admin_on("nginx", "policy: {forwardAuth: {url: 'http://sso'}}");
        fake.apply_annotated(
            "api",
            &format!("nginx.ingress.kubernetes.io/{annotation}"),
            &login,
        );
        fake.assert_outcome(
            "api",
            Reason::Unsupported,
            "would then skip this Ingress or its guards",
        );
    }
}

#[test]
fn no_annotation_switches_a_redirect_off() {
    let mut fake = FakeCluster::without_middlewares(20);
    fake.apply_annotated(
        "api",
        "traefik.ingress.kubernetes.io/redirect-entry-point: https",
        &admin_on("traefik", "redirectFrom: [c.d]"),
    );
    let redirect = fake
        .all(Kind::Ingress)
        .into_iter()
        .find(|ingress| ingress["spec"]["rules"][0]["host"] == "c.d")
        .unwrap();
    assert!(!redirect.to_string().contains("entry-point"), "{redirect}");
}

/// Whether the Ingress has the range of [`GUARD`].
fn is_guarded(fake: &FakeCluster) -> bool {
    fake.ingress("api").to_string().contains("10.0.0.0/8")
}

#[test]
fn a_guard_stays_where_it_is_if_the_longer_route_that_it_moves_to_is_unsupported() {
    let bypassing =
        |fields: &str| format!("{{domain: a.b, function: f, bypassGateway: true, {fields}}}");
    let admin = |fields: &str| {
        format!("routes: [{{path: /admin, function: f, bypassGateway: true, {fields}}}]")
    };

    for by_annotation in [false, true] {
        let mut fake = FakeCluster::new();
        if by_annotation {
            fake.apply_annotated(
                "api",
                "nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8",
                &bypassing(""),
            );
        } else {
            fake.apply("api", &bypassing(GUARD));
        }
        fake.apply(
            "api",
            &bypassing(&admin(&format!("methods: [POST], {GUARD}"))),
        );
        fake.assert_outcome(
            "api",
            Reason::Unsupported,
            "because / would get the requests for /admin without policy.allowFrom",
        );
        assert!(is_guarded(&fake));

        // The guard goes once the longer route does not ask for it.
        fake.apply("api", &bypassing(&admin("methods: [POST]")));
        assert!(!is_guarded(&fake));
    }
}

#[test]
fn a_guard_stays_for_a_longer_route_that_only_one_of_two_proxies_can_serve() {
    let mut fake = with_gateway(ENVOY, "{}");
    let admin = format!("routes: [{{path: /admin, function: g, methods: [POST], {GUARD}}}]");
    for fields in [GUARD.into(), format!("{GUARD}, {admin}"), admin] {
        fake.apply("api", &spec(&format!("ingressType: nginx, {fields}")));
        answer_policies(&mut fake, "True");
        assert!(is_guarded(&fake), "{fields}");
    }
}

#[test]
fn a_list_of_every_address_is_not_the_guard_that_a_policy_asks_for() {
    for class in ["nginx", "traefik"] {
        for everyone in ["[0.0.0.0/0]", "[' 10.0.0.0/0', '::/0']"] {
            let mut fake = FakeCluster::new();
            let open = format!("policy: {{allowFrom: {everyone}}}");
            fake.apply("api", &admin_on(class, &open));
            fake.assert_ready("api");
            fake.apply("api", &admin_on(class, &format!("{open}, timeout: soon")));
            assert_eq!(
                fake.all(Kind::Ingress).len(),
                1,
                "it has all that it asks for"
            );
            fake.apply("api", &admin_on(class, &format!("{GUARD}, timeout: soon")));
            assert_eq!(
                fake.all(Kind::Ingress),
                [] as [Value; 0],
                "{class}, {everyone}"
            );
        }
    }
}

#[test]
fn a_guard_counts_on_an_adopted_ingress_that_has_no_rewrite_to_tell_its_proxy_by() {
    let mut fake = FakeCluster::new();
    let copy = json!({"metadata": {"name": "api"}, "spec": {"domain": "a.b", "function": "f", "bypassGateway": true}});
    let annotations = json!({
        "com.openfaas.spec": copy.to_string(),
        "kubernetes.io/ingress.class": "nginx",
        "nginx.ingress.kubernetes.io/whitelist-source-range": "10.0.0.0/8",
    });
    let path = "{path: /, pathType: ImplementationSpecific, backend: {service: {name: f, port: {number: 8080}}}}";
    let spec = yaml(&format!(
        "rules: [{{host: a.b, http: {{paths: [{path}]}}}}]"
    ));
    fake.insert(
        Kind::Ingress,
        "api",
        json!({"metadata": {"annotations": annotations}, "spec": spec}),
    );
    fake.apply(
        "api",
        &format!("{{domain: a.b, function: f, bypassGateway: true, {GUARD}, timeout: soon}}"),
    );
    assert!(fake.ingress("api").is_object());
}
