//! A root is withheld while it would get the requests of a route that cannot be served.

use crate::api::Kind;
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::tests::fake_cluster::{FakeCluster, annotations};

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
    let ingress = fake.ingress("api");
    assert_eq!(ingress["spec"]["rules"].as_array().unwrap().len(), 1);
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
fn a_root_is_not_published_over_a_route_that_cannot_be() {
    let mut fake = FakeCluster::new();
    let api = |routes| {
        format!("{{domain: a.b, function: home, ingressType: traefik, routes: [{routes}]}}")
    };
    let regex = "{path: '/v[12]/(.+)', function: g}";
    fake.apply("api", &api(regex));
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "Not written until this is fixed, so that no request goes astray: /",
    );
    assert_eq!(fake.all(Kind::Ingress).len(), 0);
    assert_eq!(fake.all(MIDDLEWARE).len(), 0);
    assert_eq!(fake.report("api").url, None);

    // A root that has those requests already can still be edited.
    fake.apply("api", &api(""));
    fake.apply_annotated("api", "note: new", &api(regex));
    assert_eq!(annotations(&fake.ingress("api"))["note"], "new");
}
