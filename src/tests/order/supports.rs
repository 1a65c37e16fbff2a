//! When the objects that a route needs are written: Middlewares, masters, listeners and attached policies.

use std::convert::Infallible;

use serde_json::json;

use super::plans::{plan_edit, position_of, steps, store_writes};
use crate::api::json::text;
use crate::api::{Kind, Object, Spec};
use crate::cluster::Cluster;
use crate::pipeline::{self, Applied, Writer};
use crate::proxy::envoy_gateway::kinds::SECURITY_POLICY;
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::tests::fake_cluster::{FakeCluster, key, paths};
use crate::tests::gateway_api::{ENVOY, answer, answer_policies, spec, with_gateway};

#[test]
fn a_new_function_on_traefik_gets_a_new_middleware_and_traefik_gets_time_to_see_it() {
    let mut fake = FakeCluster::new();
    // A new route has no requests to lose, so it needs no pause.
    let first = plan_edit(
        &mut fake,
        "api",
        "{domain: a.b, function: f, ingressType: traefik}",
    );
    assert_eq!(steps(&first), ["create Middleware", "create Ingress a.b/"]);

    // An edit pauses before the new Middleware is used, and again before the old one goes.
    fake.apply("api", "{domain: a.b, function: f, ingressType: traefik}");
    let edit = plan_edit(
        &mut fake,
        "api",
        "{domain: c.d, function: g, ingressType: traefik}",
    );
    assert_eq!(
        steps(&edit),
        [
            "create Middleware",
            "pause",
            "update Ingress c.d/",
            "pause",
            "delete Middleware"
        ]
    );
}

#[test]
fn a_master_goes_as_soon_as_its_successor_exists() {
    let mut fake = FakeCluster::with_controller("nginx.org/ingress-controller");
    let holder = "leaves";
    let successor = "stays";
    fake.apply(
        holder,
        "{domain: a.b, function: f, routes: [{path: /x, function: x}]}",
    );
    fake.apply(holder, "{domain: a.b, function: f}");
    fake.apply(successor, "{domain: a.b, function: g, path: /g}");
    let moved = "{domain: c.d, function: f}";
    let edit = plan_edit(&mut fake, holder, moved);
    store_writes(&mut fake, &edit);

    // The successor has written its master, and its pass has not ended.
    let pass = pipeline::begin(&mut fake.cluster, &key(successor), &fake.settings).unwrap();
    assert_eq!(steps(&pass.plan), ["create Ingress"]);
    store_writes(&mut fake, &pass.plan);
    assert_eq!(
        steps(&plan_edit(&mut fake, holder, moved)),
        ["delete Ingress"]
    );
}

fn listener_hosts(set: &Object) -> Vec<String> {
    let mut hosts = Vec::new();
    for listener in &set.listener_set().unwrap().listeners {
        hosts.push(listener.hostname.as_ref().unwrap().to_string());
    }
    hosts
}

#[test]
fn a_listener_stays_until_the_routes_have_left_its_host() {
    let mut fake = with_gateway(ENVOY, "{allowedListeners: {namespaces: {from: All}}}");
    let api = spec("tls: {enabled: true, secretName: shared}");
    fake.apply("api", &api);
    answer(&mut fake, "True");
    let edit = plan_edit(&mut fake, "api", &api.replace("a.b", "c.d"));
    assert_eq!(
        listener_hosts(edit.writes().next().unwrap().new.as_ref().unwrap()),
        ["c.d", "a.b"]
    );
    fake.settle();
    let sets = fake.cluster.all(Kind::ListenerSet);
    let hosts = Vec::from_iter(sets.map(|set| listener_hosts(&set)));
    assert_eq!(hosts, [["c.d"]]);
}

#[test]
fn a_field_that_is_added_by_hand_to_another_projects_kind_is_removed() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec("ingressType: traefik"));
    let before = [fake.all(Kind::HttpRoute), fake.all(MIDDLEWARE)];
    fake.edit(Kind::HttpRoute, "api", |route| {
        let Spec::HttpRoute(spec) = &mut route.spec else {
            panic!("not an HTTPRoute")
        };
        spec.rules[0].matches[0]
            .other
            .insert("method".into(), json!("GET"));
    });
    fake.edit(
        MIDDLEWARE,
        text(&before[1][0]["metadata"]["name"]),
        |middleware| {
            let Spec::OfProxy(spec) = &mut middleware.spec else {
                panic!("not a proxy's own kind")
            };
            spec["compress"] = json!({});
        },
    );
    assert_eq!([fake.all(Kind::HttpRoute), fake.all(MIDDLEWARE)], before);
}

#[test]
fn an_attached_guard_is_not_loosened_until_a_new_longer_route_has_its_own() {
    let strict = "policy: {allowFrom: [10.0.0.0/16]}";
    for looser in [
        "null",
        "{allowFrom: [10.0.0.0/8]}",
        "{cors: {origins: ['*']}}",
    ] {
        let mut fake = with_gateway(ENVOY, "{}");
        fake.apply("api", &spec(strict));
        answer_policies(&mut fake, "True");
        let guard = fake.cluster.all(SECURITY_POLICY).next().unwrap().id();
        let moved = spec(&format!(
            "policy: {looser}, routes: [{{path: /admin, function: f, {strict}}}]"
        ));
        let edit = plan_edit(&mut fake, "api", &moved);

        // When the longer route is refused, no write before it, or still allowed after it, touches the guard.
        let refused = position_of(&steps(&edit), "create HTTPRoute a.b/admin");
        let mut progress = edit.start.after_refusal();
        for (number, write) in edit.writes().enumerate() {
            if number < refused || (number > refused && progress.allows(write)) {
                assert_ne!(write.id, guard, "{looser}: {:?}", steps(&edit));
                progress.note(write);
            }
        }

        // When nothing is refused, the edit goes through.
        fake.apply("api", &moved);
        answer_policies(&mut fake, "True");
        answer(&mut fake, "True");
        fake.assert_ready("api");
        assert_eq!(fake.all(Kind::HttpRoute).len(), 2);
    }
}

#[test]
fn an_attached_guard_changes_in_place_above_a_new_route_that_has_no_guard() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec("policy: {allowFrom: [10.0.0.0/8]}"));
    answer_policies(&mut fake, "True");
    let edit = spec(
        "policy: {allowFrom: [10.0.0.0/16]}, routes: [{path: /hook, function: g, inheritPolicy: false}]",
    );
    assert_eq!(
        steps(&plan_edit(&mut fake, "api", &edit))[0],
        "update SecurityPolicy"
    );
}

#[test]
fn a_policy_outlasts_its_route_until_envoy_gateway_has_seen_the_route_go() {
    let admin = "routes: [{path: /admin, function: g, policy: {basicAuth: {secretName: users}}}]";
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec(admin));
    answer_policies(&mut fake, "True");
    answer(&mut fake, "True");
    assert_eq!(
        steps(&plan_edit(&mut fake, "api", &spec(""))),
        [
            "delete HTTPRoute a.b/admin",
            "pause",
            "delete SecurityPolicy"
        ]
    );
}

/// A cluster in which no pause ever ends.
struct EndlessPause<'a>(&'a mut Cluster);

impl Writer for EndlessPause<'_> {
    type Error = Infallible;

    async fn put(&mut self, old: Option<&Object>, new: &Object) -> Result<Object, Infallible> {
        Writer::put(self.0, old, new).await
    }

    async fn delete(&mut self, old: &Object) -> Result<(), Infallible> {
        self.0.delete(old).await
    }

    fn is_refusal(_: &Infallible) -> bool {
        false
    }

    fn pause_has_elapsed(&mut self) -> bool {
        false
    }
}

#[tokio::test]
async fn a_route_that_lacks_its_guard_does_not_wait_for_another_routes_pause() {
    let api = |function: &str, admin: &str| {
        format!(
            "{{domain: a.b, path: /x, function: {function}, ingressType: traefik, \
             routes: [{{function: admin, {admin}}}]}}"
        )
    };
    let mut fake = FakeCluster::new();
    fake.apply(
        "other",
        "{domain: a.b, path: /taken, function: o, ingressType: traefik}",
    );
    fake.apply("api", &api("f", "path: /admin"));
    let guarded = "path: /taken, policy: {allowFrom: [10.0.0.0/8]}";
    let edit = plan_edit(&mut fake, "api", &api("g", guarded));
    let applied = pipeline::apply(&edit, &mut EndlessPause(&mut fake.cluster)).await;
    assert!(matches!(applied, Applied::Paused));
    let served = Vec::from_iter(fake.all(Kind::Ingress).iter().flat_map(paths));
    assert!(served.iter().any(|path| path.contains("/x")), "{served:?}");
    assert!(
        !served.iter().any(|path| path.contains("/admin")),
        "{served:?}"
    );
}
