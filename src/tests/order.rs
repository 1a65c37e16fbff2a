//! The writes that particular edits take. The simulator covers the breadth.

use std::convert::Infallible;

use serde_json::json;

use super::fake_cluster::{FakeCluster, annotations, key, paths, yaml};
use super::gateway_api::{ENVOY, answer, answer_policies, spec, with_gateway};
use crate::api::json::text;
use crate::api::{Kind, Object, Spec};
use crate::cluster::{Cluster, Ending};
use crate::model::Reason;
use crate::pipeline::{self, Applied, Writer};
use crate::plan::{Plan, Step};
use crate::proxy;
use crate::proxy::envoy_gateway::kinds::SECURITY_POLICY;
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::served::ParsedObject;

const GUARD: &str = "nginx.ingress.kubernetes.io/auth-type";

/// The plan for an edit, which is not carried out.
fn plan(fake: &mut FakeCluster, name: &str, spec: &str) -> Plan {
    fake.insert(Kind::FunctionIngress, name, json!({"spec": yaml(spec)}));
    let pass = pipeline::begin(&mut fake.cluster, &key(name), &fake.settings).unwrap();
    fake.cluster.end_pass(&key(name), Ending::Failed);
    pass.plan
}

fn steps(plan: &Plan) -> Vec<String> {
    let describe = |object: &Object| {
        let parsed = ParsedObject::of(object, proxy::profiles());
        let places: Vec<_> = parsed
            .locations()
            .iter()
            .map(|at| format!(" {}{}", at.host, at.mount))
            .collect();
        format!(
            "{}{}{}",
            if parsed.record.temporary {
                "temporary "
            } else {
                ""
            },
            object.kind.name(),
            places.concat()
        )
    };
    let step = |step: &Step| match step {
        Step::Pause => "pause".into(),
        Step::Write(write) => match (&write.old, &write.new) {
            (None, Some(new)) => format!("create {}", describe(new)),
            (Some(_), Some(new)) => format!("update {}", describe(new)),
            (old, None) => format!("delete {}", describe(old.as_ref().unwrap())),
        },
    };
    plan.steps.iter().map(step).collect()
}

#[test]
fn a_new_function_on_traefik_gets_a_new_middleware_and_traefik_gets_time_to_see_it() {
    let mut fake = FakeCluster::new();
    let first = plan(
        &mut fake,
        "api",
        "{domain: a.b, function: f, ingressType: traefik}",
    );
    assert_eq!(steps(&first), ["create Middleware", "create Ingress a.b/"]);
    fake.apply("api", "{domain: a.b, function: f, ingressType: traefik}");
    let edit = plan(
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
fn longer_mounts_arrive_first_and_leave_last() {
    let api = |hosts| format!("{{{hosts}, function: f, routes: [{{path: /a, function: a}}]}}");
    for (from, to, expected) in [
        (
            "domain: a.b",
            "domain: a.b, aliases: [c.d]",
            &["update Ingress a.b/a c.d/a", "update Ingress a.b/ c.d/"][..],
        ),
        (
            "domain: a.b, aliases: [c.d]",
            "domain: a.b",
            &["update Ingress a.b/", "update Ingress a.b/a"],
        ),
        (
            "domain: a.b",
            "domain: c.d",
            &[
                "create temporary Ingress c.d/a",
                "update Ingress c.d/",
                "update Ingress c.d/a",
                "delete temporary Ingress c.d/a",
            ],
        ),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("api", &api(from));
        assert_eq!(steps(&plan(&mut fake, "api", &api(to))), expected);
    }
}

#[test]
fn a_route_leaves_its_host_only_once_the_redirect_on_its_new_one_has_gone() {
    let mut fake = FakeCluster::new();
    let api = |hosts| format!("{{{hosts}, function: f, bypassGateway: true}}");
    fake.apply("api", &api("domain: a.b, redirectFrom: [c.d]"));
    let expected = [
        "create temporary Ingress c.d/",
        "delete Ingress c.d/",
        "update Ingress c.d/",
        "delete temporary Ingress c.d/",
    ];
    assert_eq!(
        steps(&plan(&mut fake, "api", &api("domain: c.d"))),
        expected
    );
}

#[test]
fn a_wildcard_does_not_stand_in_for_a_named_host() {
    let mut fake = FakeCluster::new();
    let api = |routes| format!("{{domain: a.b, aliases: ['*.b'], function: f, {routes}}}");
    fake.apply(
        "api",
        &api("path: /x, routes: [{path: /stays, function: g}]"),
    );
    let moved = api("path: /y, routes: [{path: /stays, function: g}, {path: /x, function: f}]");
    // The stand-in for the wildcard is written, and the one for the named host is refused.
    for write in plan(&mut fake, "api", &moved).writes() {
        let new = write.new.as_deref().unwrap();
        if new.host_names() == ["*.b"] {
            fake.cluster.put(new.clone(), 0);
        } else if new.key == key("api") {
            break;
        }
    }
    let retry = steps(&plan(&mut fake, "api", &moved));
    let place = |step: &str| retry.iter().position(|found| found == step).expect(step);
    assert!(place("create temporary Ingress a.b/x") < place("update Ingress a.b/y *.b/y"));
}

#[test]
fn a_root_does_not_take_a_redirects_place_over_a_route_that_cannot_be_served() {
    let mut fake = FakeCluster::new();
    let top = "domain: a.b, function: home, ingressType: traefik";
    fake.apply("api", &format!("{{{top}, redirectFrom: [c.d]}}"));
    let regex = "{path: '/v[12]/(.+)', function: g}";
    fake.apply(
        "api",
        &format!("{{{top}, aliases: [c.d], routes: [{regex}]}}"),
    );
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "Not written until this is fixed",
    );
    assert_eq!(
        fake.ingress("api")["spec"]["rules"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn anothers_route_is_no_cover_for_one_that_cannot_be_served() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "other",
        "{domain: a.b, function: o, path: /a, ingressType: skipper}",
    );
    let routes =
        "{path: /a, function: g}, {path: /a/admin, function: h, policy: {allowFrom: [10.0.0.0/8]}}";
    let api = format!("{{domain: a.b, function: home, ingressType: skipper, routes: [{routes}]}}");
    fake.apply("api", &api);
    fake.assert_outcome("api", Reason::Unsupported, "policy.allowFrom");
    assert_eq!(fake.all(Kind::Ingress).len(), 1);
}

#[test]
fn an_ingress_that_is_in_the_way_of_its_replacement_goes_only_once_its_path_is_served_without_it() {
    let mut fake = FakeCluster::new();
    fake.apply("api", "{domain: a.b, function: f, path: /a}");
    let edit = plan(
        &mut fake,
        "api",
        "{domain: a.b, routes: [{function: f, path: /a}]}",
    );
    let expected = [
        "create temporary Ingress a.b/a",
        "delete Ingress a.b/a",
        "create Ingress a.b/a",
        "delete temporary Ingress a.b/a",
    ];
    assert_eq!(steps(&edit), expected);
}

#[test]
fn a_temporary_ingress_has_the_guards_that_were_added_by_hand_and_asks_for_no_certificate() {
    let mut fake = FakeCluster::new();
    let api = |host| {
        format!(
            "{{domain: {host}, function: f, path: /a, routes: [{{function: home}}], tls: {{enabled: true, issuerRef: {{name: ca}}}}}}"
        )
    };
    fake.apply("api", &api("a.b"));
    fake.edit(Kind::Ingress, "api", |ingress| {
        drop(
            ingress
                .meta
                .annotations
                .insert(GUARD.into(), "basic".into()),
        )
    });
    let edit = plan(&mut fake, "api", &api("c.d"));
    let temporary = crate::kube::encode(
        edit.writes().next().unwrap().new.as_ref().unwrap(),
        "networking.k8s.io/v1",
    );
    let expected = "
        kubernetes.io/ingress.class: nginx
        nginx.ingress.kubernetes.io/auth-type: basic
        nginx.ingress.kubernetes.io/canary: 'false'
        nginx.ingress.kubernetes.io/preserve-trailing-slash: 'true'
        nginx.ingress.kubernetes.io/rewrite-target: /function/f/$1";
    assert_eq!(annotations(&temporary), yaml(expected));
    assert_eq!(paths(&temporary), ["/a/(.+)", "/a/$()", "/a$(.?)"]);
}

#[test]
fn an_exact_path_is_respelt_once_and_before_its_prefix_is_written() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "exact",
        "{domain: a.b, function: e, path: /a, pathType: Exact}",
    );
    let prefix = "{domain: a.b, function: f, path: /a}";
    assert_eq!(steps(&plan(&mut fake, "prefix", prefix)), [] as [&str; 0]);
    for expected in [&["update Ingress a.b/a (Exact)"][..], &[]] {
        let pass = pipeline::begin(&mut fake.cluster, &key("exact"), &fake.settings).unwrap();
        assert_eq!(steps(&pass.plan), expected);
        pass.plan
            .writes()
            .for_each(|write| fake.cluster.put(write.new.as_deref().unwrap().clone(), 0));
        fake.cluster.end_pass(&key("exact"), Ending::Done);
        // Refused each time.
        assert_eq!(
            steps(&plan(&mut fake, "prefix", prefix)),
            ["create Ingress a.b/a"]
        );
    }
    assert_eq!(paths(&fake.ingress("exact")), ["/a$$(.*)"]);
}

#[test]
fn a_root_is_not_published_over_a_route_that_cannot_be() {
    let mut fake = FakeCluster::new();
    let with = |routes| {
        format!("{{domain: a.b, function: home, ingressType: traefik, routes: [{routes}]}}")
    };
    let regex = "{path: '/v[12]/(.+)', function: g}";
    fake.apply("api", &with(regex));
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "Not written until this is fixed, so that no request goes astray: /",
    );
    assert_eq!(
        (
            fake.all(Kind::Ingress).len(),
            fake.all(MIDDLEWARE).len(),
            &fake.report("api").url
        ),
        (0, 0, &None)
    );

    // One that has those requests already can still be edited.
    fake.apply("api", &with(""));
    fake.annotated("api", "note: new", &with(regex));
    assert_eq!(annotations(&fake.ingress("api"))["note"], "new");
}

#[test]
fn a_root_waits_for_a_neighbour_whose_path_it_would_hide() {
    let mut fake = FakeCluster::new();
    let socket = "{domain: a.b, function: ws, bypassGateway: true, path: /ws}";
    fake.apply("socket", socket);
    fake.apply("socket", "{domain: a.b}");
    fake.apply("root", "{domain: a.b, function: home}");
    fake.assert_outcome(
        "root",
        Reason::RouteConflict,
        "FunctionIngress openfaas/socket has to update its route on the same host first",
    );
    assert_eq!(
        [fake.request("a.b", "/ws"), fake.request("a.b", "/x")],
        ["/ws", "[Nowhere]"]
    );
    fake.apply("socket", socket);
    assert_eq!(
        [fake.request("a.b", "/ws"), fake.request("a.b", "/x")],
        ["/ws", "/function/home/x"]
    );
}

#[test]
fn a_master_goes_as_soon_as_its_successor_exists() {
    let mut fake = FakeCluster::with_controller("nginx.org/ingress-controller");
    let (holder, successor) = ("leaves", "stays");
    fake.apply(
        holder,
        "{domain: a.b, function: f, routes: [{path: /x, function: x}]}",
    );
    fake.apply(holder, "{domain: a.b, function: f}");
    fake.apply(successor, "{domain: a.b, function: g, path: /g}");
    let moved = "{domain: c.d, function: f}";
    for write in plan(&mut fake, holder, moved).writes() {
        fake.cluster.put(write.new.as_deref().unwrap().clone(), 0);
    }
    // The successor has written its master, and its pass has not ended.
    let pass = pipeline::begin(&mut fake.cluster, &key(successor), &fake.settings).unwrap();
    assert_eq!(steps(&pass.plan), ["create Ingress"]);
    for write in pass.plan.writes() {
        fake.cluster.put(write.new.as_deref().unwrap().clone(), 0);
    }
    assert_eq!(steps(&plan(&mut fake, holder, moved)), ["delete Ingress"]);
}

#[test]
fn a_listener_stays_until_the_routes_have_left_its_host() {
    let mut fake = with_gateway(ENVOY, "{allowedListeners: {namespaces: {from: All}}}");
    let api = spec("tls: {enabled: true, secretName: shared}");
    fake.apply("api", &api);
    answer(&mut fake, "True");
    let hosts = |set: &Object| {
        set.listener_set()
            .unwrap()
            .listeners
            .iter()
            .map(|it| it.hostname.clone().unwrap())
            .collect::<Vec<_>>()
    };
    let edit = plan(&mut fake, "api", &api.replace("a.b", "c.d"));
    assert_eq!(
        hosts(edit.writes().next().unwrap().new.as_ref().unwrap()),
        ["c.d", "a.b"]
    );
    fake.settle();
    assert_eq!(
        fake.cluster
            .all(Kind::ListenerSet)
            .map(|set| hosts(&set))
            .collect::<Vec<_>>(),
        [["c.d"]]
    );
}

#[test]
fn a_field_that_is_added_by_hand_to_another_projects_kind_is_removed() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec("ingressType: traefik"));
    let before = [fake.all(Kind::HttpRoute), fake.all(MIDDLEWARE)];
    fake.edit(Kind::HttpRoute, "api", |route| {
        let Spec::HttpRoute(spec) = &mut route.spec else {
            panic!()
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
                panic!()
            };
            spec["compress"] = json!({});
        },
    );
    assert_eq!([fake.all(Kind::HttpRoute), fake.all(MIDDLEWARE)], before);
}

#[test]
fn a_neighbour_that_is_stuck_holds_up_no_route_that_leaves_its_path_alone() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "socket",
        "{domain: a.b, function: ws, bypassGateway: true, path: /ws}",
    );
    fake.apply("socket", "{domain: a.b}");
    fake.apply("api", "{domain: a.b, function: api, path: /api}");
    assert_eq!(
        [fake.request("a.b", "/ws"), fake.request("a.b", "/api/1")],
        ["/ws", "/function/api/1"]
    );
}

#[test]
fn a_root_waits_for_a_path_that_is_still_being_written() {
    let mut fake = FakeCluster::new();
    fake.insert(
        Kind::FunctionIngress,
        "socket",
        yaml("spec: {domain: a.b, function: ws, bypassGateway: true, path: /ws}"),
    );
    let under_way = pipeline::begin(&mut fake.cluster, &key("socket"), &fake.settings).unwrap();
    assert_eq!(steps(&under_way.plan), ["create Ingress a.b/ws"]);
    assert_eq!(
        steps(&plan(&mut fake, "root", "{domain: a.b, function: home}")),
        [] as [&str; 0]
    );
}

#[test]
fn a_plain_exact_path_is_respelt_before_a_rewrite_comes_to_its_host_or_none_comes() {
    let mut fake = FakeCluster::new();
    let api = |routes| {
        format!(
            "{{domain: a.b, function: ws, bypassGateway: true, path: /w, pathType: Exact, routes: [{routes}]}}"
        )
    };
    fake.apply("api", &api(""));
    let edit = plan(&mut fake, "api", &api("{path: /a/b/c, function: f}"));
    assert_eq!(
        steps(&edit),
        ["update Ingress a.b/w (Exact)", "create Ingress a.b/a/b/c"]
    );
    assert!(
        !edit
            .start
            .after_refusal()
            .allows(edit.writes().nth(1).unwrap())
    );
}

#[test]
fn a_plain_exact_path_and_a_prefix_of_the_same_text_get_past_the_webhook() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "exact",
        "{domain: a.b, function: e, bypassGateway: true, path: /w, pathType: Exact}",
    );
    fake.apply(
        "prefix",
        "{domain: a.b, function: p, bypassGateway: true, path: /w, pathType: Prefix}",
    );
    let canary =
        |name| annotations(&fake.ingress(name))["nginx.ingress.kubernetes.io/canary"].clone();
    assert_eq!(
        [canary("exact"), canary("prefix")],
        [json!("false"), json!(null)]
    );
    assert_eq!(
        [
            paths(&fake.ingress("exact")),
            paths(&fake.ingress("prefix"))
        ],
        [["Exact /w"], ["Prefix /w"]]
    );
}

#[test]
fn a_canary_does_not_change_while_it_gets_the_requests_of_a_longer_route_that_is_refused() {
    let api = |variants: &str, routes: &str| {
        format!(
            "{{domain: a.b, function: f, bypassGateway: true, variants: [{variants}], routes: [{routes}]}}"
        )
    };
    let (v0, v1) = ("{function: v0, weight: 100}", "{function: v1, weight: 100}");
    for (before, after) in [("", v0), (v0, v1), (v0, "")] {
        let mut fake = FakeCluster::new();
        fake.apply("api", &api(before, ""));
        let edit = plan(
            &mut fake,
            "api",
            &api(after, "{path: /b, function: g, bypassGateway: true}"),
        );
        assert_eq!(steps(&edit)[0], "create Ingress a.b/b");
        let (canary, others): (Vec<_>, Vec<_>) = edit
            .writes()
            .partition(|it| it.id.1.starts_with("0-canary-"));
        let mut progress = edit.start.after_refusal();
        others[1..].iter().for_each(|write| progress.note(write));
        assert!(!progress.allows(canary[0]), "from {before:?} to {after:?}");
        progress.note(others[0]);
        assert!(progress.allows(canary[0]), "from {before:?} to {after:?}");
    }
}

#[test]
fn a_canary_goes_before_its_path_leads_to_another_service_and_after_it_is_promoted() {
    for (edit, first) in [
        ("function: f", "delete"),
        ("function: g, bypassGateway: true", "delete"),
        ("routes: [{path: /, function: f}]", "delete"),
        ("function: f, pathType: Exact", "delete"),
        ("function: v, bypassGateway: true", "update"),
        ("function: f, bypassGateway: true", "update"),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("api", "{domain: a.b, function: f, bypassGateway: true, variants: [{function: v, weight: 100}]}");
        let edit = plan(&mut fake, "api", &format!("{{domain: a.b, {edit}}}"));
        let writes = Vec::from_iter(edit.writes());
        assert_eq!(steps(&edit)[0], format!("{first} Ingress a.b/"));
        assert_eq!(writes[0].id.1.starts_with("0-canary-"), first == "delete");
        assert!(!edit.start.after_refusal().allows(writes[1]));
    }
}

#[test]
fn a_temporary_object_stays_until_the_route_that_it_stands_in_for_is_written() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, aliases: [c.d], function: f, path: /a, routes: [{path: /a/b, function: g}]}",
    );
    let edit = plan(
        &mut fake,
        "api",
        "{domain: a.b, redirectFrom: [c.d], function: g, path: /a/b}",
    );
    assert_eq!(
        steps(&edit).last().unwrap(),
        "delete temporary Ingress a.b/a/b"
    );
    assert!(
        edit.writes()
            .any(|write| write.id.1 == "api" && !write.is_partial)
    );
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
        let edit = plan(&mut fake, "api", &moved);
        let refused = steps(&edit)
            .iter()
            .position(|step| step == "create HTTPRoute a.b/admin")
            .unwrap();
        let mut progress = edit.start.after_refusal();
        for (number, write) in edit.writes().enumerate() {
            if number < refused || (number > refused && progress.allows(write)) {
                assert_ne!(write.id, guard, "{looser}: {:?}", steps(&edit));
                progress.note(write);
            }
        }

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
        steps(&plan(&mut fake, "api", &edit))[0],
        "update SecurityPolicy"
    );
}

#[test]
fn a_canary_that_moves_is_made_anew_if_its_old_path_gets_another_service() {
    let api = |fields: &str| {
        format!(
            "{{domain: a.b, function: f, bypassGateway: true, variants: [{{function: v, weight: 5}}], {fields}}}"
        )
    };
    let mut fake = FakeCluster::new();
    fake.apply("api", &api(""));
    let moved = api("path: /x, routes: [{path: /, function: h}]");
    let edit = plan(&mut fake, "api", &moved);
    let of_canary = steps(&edit)
        .into_iter()
        .zip(edit.writes())
        .filter(|(_, it)| it.id.1.starts_with("0-canary-"));
    assert_eq!(
        Vec::from_iter(of_canary.map(|(step, _)| step)),
        ["delete Ingress a.b/", "create Ingress a.b/x"]
    );
    assert!(edit.writes().next().unwrap().id.1.starts_with("0-canary-"));
    fake.apply("api", &moved);
    fake.assert_ready("api");
}

#[test]
fn a_canary_stays_while_its_route_cannot_be_written() {
    let api = |fields: &str| {
        format!(
            "{{domain: a.b, bypassGateway: true, routes: [{{path: /b, function: b}}], {fields}}}"
        )
    };
    let mut fake = FakeCluster::new();
    fake.apply("other", "{domain: c.d, function: o}");
    fake.apply(
        "api",
        &api("function: f, variants: [{function: v, weight: 100}]"),
    );
    fake.apply("api", &api("function: g, aliases: [c.d]"));
    fake.assert_outcome("api", Reason::RouteConflict, "");
    assert!(
        fake.all(Kind::Ingress)
            .iter()
            .any(|it| text(&it["metadata"]["name"]).starts_with("0-canary-"))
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
        steps(&plan(&mut fake, "api", &spec(""))),
        [
            "delete HTTPRoute a.b/admin",
            "pause",
            "delete SecurityPolicy"
        ]
    );
}

/// A cluster in which no pause ever ends.
struct Hurried<'a>(&'a mut Cluster);

impl Writer for Hurried<'_> {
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
            "{{domain: a.b, path: /x, function: {function}, ingressType: traefik, routes: [{{function: admin, {admin}}}]}}"
        )
    };
    let mut fake = FakeCluster::new();
    fake.apply(
        "other",
        "{domain: a.b, path: /taken, function: o, ingressType: traefik}",
    );
    fake.apply("api", &api("f", "path: /admin"));
    let guarded = "path: /taken, policy: {allowFrom: [10.0.0.0/8]}";
    let edit = plan(&mut fake, "api", &api("g", guarded));
    let applied = pipeline::apply(&edit, &mut Hurried(&mut fake.cluster)).await;
    assert!(matches!(applied, Applied::Paused));
    let served = Vec::from_iter(fake.all(Kind::Ingress).iter().flat_map(paths));
    assert!(served.iter().any(|path| path.contains("/x")), "{served:?}");
    assert!(
        !served.iter().any(|path| path.contains("/admin")),
        "{served:?}"
    );
}
