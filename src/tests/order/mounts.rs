//! The order in which routes arrive and leave, and the temporary objects that stand in for them.

use super::plans::{plan_edit, position_of, steps};
use crate::api::Kind;
use crate::tests::fake_cluster::{FakeCluster, annotations, key, paths, yaml};

const GUARD: &str = "nginx.ingress.kubernetes.io/auth-type";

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
        assert_eq!(steps(&plan_edit(&mut fake, "api", &api(to))), expected);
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
        steps(&plan_edit(&mut fake, "api", &api("domain: c.d"))),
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
    for write in plan_edit(&mut fake, "api", &moved).writes() {
        let new = write.new.as_deref().unwrap();
        if new.host_names() == ["*.b"] {
            fake.cluster.put(new.clone(), 0);
        } else if new.key == key("api") {
            break;
        }
    }
    let retry = steps(&plan_edit(&mut fake, "api", &moved));
    let stand_in = position_of(&retry, "create temporary Ingress a.b/x");
    let update = position_of(&retry, "update Ingress a.b/y *.b/y");
    assert!(stand_in < update);
}

#[test]
fn an_ingress_that_is_in_the_way_of_its_replacement_goes_only_once_its_path_is_served_without_it() {
    let mut fake = FakeCluster::new();
    fake.apply("api", "{domain: a.b, function: f, path: /a}");
    let edit = plan_edit(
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
            "{{domain: {host}, function: f, path: /a, routes: [{{function: home}}], \
             tls: {{enabled: true, issuerRef: {{name: ca}}}}}}"
        )
    };
    fake.apply("api", &api("a.b"));
    fake.edit(Kind::Ingress, "api", |ingress| {
        ingress
            .meta
            .annotations
            .insert(GUARD.into(), "basic".into());
    });
    let edit = plan_edit(&mut fake, "api", &api("c.d"));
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
fn a_temporary_object_stays_until_the_route_that_it_stands_in_for_is_written() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, aliases: [c.d], function: f, path: /a, routes: [{path: /a/b, function: g}]}",
    );
    let edit = plan_edit(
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
