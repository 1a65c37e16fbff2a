//! On ingress-nginx, a path is respelt before another route would hide it or clash with it.

use serde_json::json;

use super::plans::{plan_edit, steps, store_writes};
use crate::api::Kind;
use crate::cluster::Ending;
use crate::model::Reason;
use crate::pipeline;
use crate::tests::fake_cluster::{FakeCluster, annotations, key, paths, yaml};

#[test]
fn an_exact_path_is_respelt_once_and_before_its_prefix_is_written() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "exact",
        "{domain: a.b, function: e, path: /a, pathType: Exact}",
    );
    let prefix = "{domain: a.b, function: f, path: /a}";
    assert_eq!(
        steps(&plan_edit(&mut fake, "prefix", prefix)),
        [] as [&str; 0]
    );
    for expected in [&["update Ingress a.b/a (Exact)"][..], &[]] {
        let pass = pipeline::begin(&mut fake.cluster, &key("exact"), &fake.settings).unwrap();
        assert_eq!(steps(&pass.plan), expected);
        store_writes(&mut fake, &pass.plan);
        fake.cluster.end_pass(&key("exact"), Ending::Done);
        // The prefix's write is never made, as if it were refused each time.
        assert_eq!(
            steps(&plan_edit(&mut fake, "prefix", prefix)),
            ["create Ingress a.b/a"]
        );
    }
    assert_eq!(paths(&fake.ingress("exact")), ["/a$$(.*)"]);
}

#[test]
fn a_root_waits_for_a_neighbour_whose_path_it_would_hide() {
    let mut fake = FakeCluster::new();
    let socket = "{domain: a.b, function: ws, bypassGateway: true, path: /ws}";
    fake.apply("socket", socket);
    // An invalid edit leaves the neighbour unable to respell its path.
    fake.apply("socket", "{domain: a.b}");
    fake.apply("root", "{domain: a.b, function: home}");
    fake.assert_outcome(
        "root",
        Reason::RouteConflict,
        "FunctionIngress openfaas/socket has to update its route on the same host first",
    );
    assert_eq!(
        [
            fake.request_nginx("a.b", "/ws"),
            fake.request_nginx("a.b", "/x")
        ],
        ["/ws", "[Nowhere]"]
    );

    // Once the neighbour is mended, both are served.
    fake.apply("socket", socket);
    assert_eq!(
        [
            fake.request_nginx("a.b", "/ws"),
            fake.request_nginx("a.b", "/x")
        ],
        ["/ws", "/function/home/x"]
    );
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
        [
            fake.request_nginx("a.b", "/ws"),
            fake.request_nginx("a.b", "/api/1")
        ],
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
        steps(&plan_edit(
            &mut fake,
            "root",
            "{domain: a.b, function: home}"
        )),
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
    let edit = plan_edit(&mut fake, "api", &api("{path: /a/b/c, function: f}"));
    assert_eq!(
        steps(&edit),
        ["update Ingress a.b/w (Exact)", "create Ingress a.b/a/b/c"]
    );
    let rewrite = edit.writes().nth(1).unwrap();
    assert!(!edit.start.after_refusal().allows(rewrite));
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
    let canary = "nginx.ingress.kubernetes.io/canary";
    assert_eq!(annotations(&fake.ingress("exact"))[canary], json!("false"));
    assert_eq!(annotations(&fake.ingress("prefix"))[canary], json!(null));
    assert_eq!(paths(&fake.ingress("exact")), ["Exact /w"]);
    assert_eq!(paths(&fake.ingress("prefix")), ["Prefix /w"]);
}
