//! Two FunctionIngresses that want one path.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, key, paths, yaml};
use super::simulator::seeds;
use crate::api::Kind;
use crate::cluster::NextRun;
use crate::model::Reason;
use crate::pipeline::in_memory;

/// A spec for this path of the host `a.b`.
fn spec_at(path: &str) -> String {
    format!("{{domain: a.b, function: f, path: '{path}'}}")
}

#[test]
fn the_older_gets_a_free_path_and_the_other_takes_over_when_it_goes() {
    let mut fake = FakeCluster::new();
    for (name, path) in [
        ("z/old", "/a"),
        ("b/young", "/a/(.*)"),
        ("a/youngest", "/a/"),
    ] {
        fake.insert(
            Kind::FunctionIngress,
            name,
            json!({"spec": yaml(&spec_at(path))}),
        );
    }
    fake.settle();
    fake.assert_ready("z/old");
    fake.assert_outcome(
        "b/young",
        Reason::RouteConflict,
        "FunctionIngress z/old already has a.b/a on nginx",
    );
    assert_eq!(fake.ingress("b/young"), Value::Null);
    fake.delete("z/old");
    fake.assert_ready("b/young");
    fake.assert_outcome("a/youngest", Reason::RouteConflict, "b/young");
}

#[test]
fn a_served_path_is_kept_against_an_older_claim_and_through_a_bad_edit() {
    let mut fake = FakeCluster::new();
    fake.apply("old", &spec_at("/old"));
    fake.apply("young", &spec_at("/a"));
    fake.apply("young", &spec_at("/a/(*.)"));
    fake.apply("old", &spec_at("/a"));
    fake.assert_outcome("old", Reason::RouteConflict, "young");
    assert_eq!(paths(&fake.ingress("old"))[0], "/old/(.*)");
    assert_eq!(paths(&fake.ingress("young"))[0], "/a/(.*)");
}

#[test]
fn other_classes_hosts_and_path_types_and_canaries_do_not_conflict() {
    let mut fake = FakeCluster::new();
    fake.apply("first", &spec_at("/a"));
    fake.apply(
        "class",
        "{domain: a.b, function: f, path: /a, ingressType: traefik}",
    );
    fake.apply("host", "{domain: '*.b', function: f, path: /a}");
    fake.apply(
        "exact",
        "{domain: a.b, function: f, path: /a, pathType: Exact}",
    );
    fake.apply_annotated(
        "canary",
        "nginx.ingress.kubernetes.io/canary: 'true'",
        "{domain: a.b, function: f, path: /a, bypassGateway: true}",
    );
    for name in ["first", "class", "host", "exact", "canary"] {
        fake.assert_ready(name);
    }
}

#[test]
fn one_route_in_conflict_through_an_alias_does_not_hold_up_the_others() {
    let mut fake = FakeCluster::new();
    fake.apply("first", &spec_at("/a"));
    fake.apply(
        "api",
        "{domain: c.d, aliases: [a.b], function: home, routes: [{path: /a, function: g}]}",
    );
    fake.assert_outcome("api", Reason::RouteConflict, "spec.routes[0]");
    assert_eq!(
        [
            fake.request_nginx("a.b", "/a/1"),
            fake.request_nginx("a.b", "/x"),
            fake.request_nginx("c.d", "/a/1"),
            fake.request_nginx("c.d", "/x")
        ],
        [
            "/function/f/1",
            "/function/home/x",
            "/function/g/1",
            "/function/home/x"
        ],
        "where the route is free, the root does not get its requests"
    );
}

#[test]
fn duplicates_that_exist_are_reported_and_kept() {
    let mut fake = FakeCluster::new();
    for name in ["old", "young"] {
        let record =
            json!({"metadata": {"name": name}, "spec": {"domain": "a.b", "function": "f"}})
                .to_string();
        let notes = json!({"com.openfaas.spec": record, "kubernetes.io/ingress.class": "nginx"});
        fake.insert(
            Kind::Ingress,
            name,
            json!({"metadata": {"annotations": notes}, "spec": {"rules": [{"host": "a.b"}]}}),
        );
        fake.insert(
            Kind::FunctionIngress,
            name,
            json!({"spec": yaml(&spec_at("/"))}),
        );
    }
    fake.settle();
    fake.assert_ready("old");
    fake.assert_outcome("young", Reason::RouteConflict, "openfaas/old also serves");
    assert_eq!(
        annotations(&fake.ingress("young")),
        annotations(&fake.ingress("old"))
    );
}

#[test]
fn paths_can_be_traded_round_a_circle() {
    let mut fake = FakeCluster::new();
    for edits in [
        [("a", "/1"), ("b", "/2"), ("c", "/3")],
        [("a", "/2"), ("b", "/3"), ("c", "/1")],
    ] {
        for (name, path) in edits {
            fake.apply(name, &spec_at(path));
        }
        for (name, path) in edits {
            fake.assert_ready(name);
            assert_eq!(paths(&fake.ingress(name))[0], format!("{path}/(.*)"));
        }
    }
}

#[test]
fn a_path_that_is_promised_in_a_swap_does_not_go_to_an_older_outsider() {
    let mut fake = FakeCluster::new();
    for (name, path) in [("outsider", "/0"), ("a", "/1"), ("b", "/2")] {
        fake.apply(name, &spec_at(path));
    }
    for (name, path) in [("outsider", "/1"), ("b", "/1"), ("a", "/2")] {
        fake.apply(name, &spec_at(path));
    }
    for (name, path) in [("outsider", "/0"), ("a", "/2"), ("b", "/1")] {
        assert_eq!(paths(&fake.ingress(name))[0], format!("{path}/(.*)"));
    }
}

#[test]
fn one_more_path_on_a_crowded_host_wakes_no_crowd() {
    let mut fake = FakeCluster::new();
    let spec = |number: usize| {
        json!({"spec": {
            "domain": "a.b", "function": "f", "path": format!("/{number}"), "pathType": "Prefix",
            "bypassGateway": number % 2 == 1, "tls": {"enabled": true, "issuerRef": {"name": "ca"}},
        }})
    };
    for number in 0..50 {
        fake.insert(Kind::FunctionIngress, &format!("f{number}"), spec(number));
    }
    fake.settle();
    fake.insert(Kind::FunctionIngress, "more", spec(50));
    let planned = in_memory::settle(&mut fake.cluster, &fake.settings);
    assert_eq!(
        planned.keys().map(|key| key.name()).collect::<Vec<_>>(),
        ["f0", "more"],
        "only it, and the one that asks for the certificate"
    );
}

/// Calls `check` after each edit, with every Ingress and a description of the step. `FakeCluster::settle` checks that
/// everyone who was affected was woken, and that writes stop.
fn make_random_edits(seed: u64, check: impl Fn(&[Value], &str)) {
    for controller in [
        "k8s.io/ingress-nginx",
        "traefik.io/ingress-controller",
        "nginx.org/ingress-controller",
    ] {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut fake = FakeCluster::with_controller(controller);
        for step in 0..250 {
            let name = format!("f{}", rng.u8(0..6));
            if rng.u8(0..6) == 0 {
                fake.delete_and_collect(&name);
                continue;
            }
            let tls = if rng.bool() {
                json!({"enabled": true, "secretName": "shared", "issuerRef": {"name": "ca"}})
            } else {
                Value::Null
            };
            let domain = rng.choice(["a.b", "c.d"]);
            let path = rng.choice(["/", "/a", "/a/b", "/c"]);
            let spec = json!({"domain": domain, "function": "f", "path": path, "bypassGateway": rng.bool(), "tls": tls});
            fake.put(Kind::FunctionIngress, &name, json!({"spec": spec}));
            check(
                &fake.all(Kind::Ingress),
                &format!("{controller}, seed {seed}, step {step}"),
            );
        }
    }
}

#[test]
fn after_any_edits_no_path_is_served_twice() {
    for seed in seeds(3..5) {
        make_random_edits(seed, |ingresses, moment| {
            let mut served = BTreeSet::new();
            for ingress in ingresses {
                for path in paths(ingress) {
                    let place = format!("{} {path}", ingress["spec"]["rules"][0]["host"]);
                    assert!(served.insert(place.clone()), "{moment}: {place}");
                }
            }
        });
    }
}

#[test]
fn after_one_series_of_random_edits_each_secret_has_one_asker() {
    make_random_edits(3, |ingresses, moment| {
        let askers = ingresses
            .iter()
            .filter(|ingress| annotations(ingress).get("cert-manager.io/issuer").is_some())
            .count();
        // A master that is kept only for others' sake no longer asks.
        let is_needed = ingresses
            .iter()
            .any(|ingress| !paths(ingress).is_empty() && ingress.to_string().contains("shared"));
        assert_eq!(askers, usize::from(is_needed), "{moment}");
    });
}

#[test]
fn case_and_canaries_count_as_each_controller_counts_them() {
    let canary = "nginx.ingress.kubernetes.io/canary: 'true'";
    for (class, annotations, path, reason) in [
        ("nginx", "{}", "/API", Reason::RouteConflict),
        ("traefik", "{}", "/API", Reason::Reconciled),
        ("traefik", canary, "/api", Reason::RouteConflict),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply(
            "first",
            &format!("{{domain: a.b, function: f, path: /api, ingressType: {class}}}"),
        );
        fake.apply_annotated(
            "second",
            annotations,
            &format!("{{domain: a.b, function: f, path: {path}, ingressType: {class}}}"),
        );
        fake.assert_outcome("second", reason, "");
    }
}

#[test]
fn a_path_that_is_kept_during_a_conflict_is_named_and_goes_afterwards() {
    let mut fake = FakeCluster::new();
    fake.apply("first", &spec_at("/a"));
    fake.apply(
        "api",
        "{domain: a.b, routes: [{path: /admin, function: f}]}",
    );
    fake.apply("api", "{domain: a.b, routes: [{path: /a, function: f}]}");
    fake.assert_outcome(
        "api",
        Reason::RouteConflict,
        "Still served until then: /admin",
    );
    fake.delete("first");
    assert_eq!(
        fake.all(Kind::Ingress)
            .iter()
            .map(|ingress| paths(ingress).remove(0))
            .collect::<Vec<_>>(),
        ["/a/(.*)"]
    );
}

#[test]
fn one_that_is_backing_off_is_woken_by_its_own_edit_and_not_by_a_neighbours() {
    let mut fake = FakeCluster::new();
    fake.apply("holder", &spec_at("/a"));
    fake.apply("failing", &spec_at("/a"));
    fake.back_off("failing");
    fake.cluster.remove(Kind::FunctionIngress, &key("holder"));
    assert_eq!(fake.take_due(), []);

    // An edit of its own spec does wake it.
    fake.insert(
        Kind::FunctionIngress,
        "failing",
        json!({"spec": yaml(&spec_at("/b"))}),
    );
    let passes = fake.run_due(|fake, _| {
        fake.insert(
            Kind::FunctionIngress,
            "failing",
            json!({"spec": yaml(&spec_at("/c"))}),
        );
        NextRun::Backoff
    });
    assert_eq!(
        passes.len(),
        2,
        "an edit during the failing pass counts too"
    );
}

#[test]
fn routes_move_to_another_host_together_or_not_at_all() {
    let mut fake = FakeCluster::new();
    fake.apply("holder", "{domain: c.d, function: f}");
    fake.apply(
        "api",
        "{domain: a.b, function: a, routes: [{path: /b, function: b}]}",
    );
    let before = fake.all(Kind::Ingress);
    fake.apply(
        "api",
        "{domain: c.d, function: a, routes: [{path: /b, function: b}]}",
    );
    fake.assert_outcome("api", Reason::RouteConflict, "holder");
    assert_eq!(fake.all(Kind::Ingress), before);
}
