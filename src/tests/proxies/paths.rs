//! When a path is written as it was typed, and when it is respelt or gets a warning.

use crate::api::Kind;
use crate::model::Reason;
use crate::tests::fake_cluster::{FakeCluster, paths};

#[test]
fn a_regex_passes_as_typed_only_to_a_controller_that_takes_regexes() {
    let mut fake = FakeCluster::new();
    fake.apply("api", "{domain: a.b, function: fn, path: '/v[12]/(.+)'}");
    assert_eq!(paths(&fake.ingress("api")), ["/v[12]/(.+)"]);
    fake.apply(
        "other",
        "{domain: a.b, function: fn, path: '/v[12]/(.+)', ingressType: traefik}",
    );
    fake.assert_outcome("other", Reason::Unsupported, "takes no regex");
}

#[test]
fn a_bypass_path_is_as_typed_until_another_mount_would_hide_it() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "ws",
        "{domain: a.b, function: ws, bypassGateway: true, path: /ws}",
    );
    fake.apply(
        "long",
        "{domain: a.b, function: ws, bypassGateway: true, path: /socket}",
    );
    assert_eq!(paths(&fake.ingress("ws")), ["/ws"]);
    fake.apply("root", "{domain: a.b, function: fn}");
    assert_eq!(paths(&fake.ingress("ws")), ["/ws/(.*)", "/ws$(.*)"]);
    assert_eq!(paths(&fake.ingress("long")), ["/socket"]);
    fake.delete("root");
    assert_eq!(
        paths(&fake.ingress("ws")),
        ["/ws/(.*)", "/ws$(.*)"],
        "for as long as the proxy sees the root"
    );
    fake.delete_and_collect("root");
    assert_eq!(paths(&fake.ingress("ws")), ["/ws"]);
}

#[test]
fn a_regex_on_the_host_does_not_hide_a_bypass_path() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "ws",
        "{domain: a.b, function: ws, bypassGateway: true, path: /ws}",
    );
    fake.apply("rest", "{domain: a.b, function: fn, path: '/(.+)'}");
    assert_eq!(paths(&fake.ingress("ws")), ["/ws/(.*)", "/ws$(.*)"]);
}

#[test]
fn a_prefix_gives_up_its_bare_path_only_on_the_host_that_has_it_as_exact() {
    let mut fake = FakeCluster::with_controller("haproxy-ingress.github.io/controller");
    fake.apply(
        "exact",
        "{domain: c.d, function: e, path: /a, pathType: Exact}",
    );
    fake.apply(
        "api",
        "{domain: a.b, aliases: [c.d], function: fn, path: /a, bypassGateway: true}",
    );
    let all: Vec<_> = fake.all(Kind::Ingress).iter().map(paths).collect();
    assert_eq!(all, [vec!["/a"], vec!["Prefix /a/"], vec!["Exact /a"]]);
}

#[test]
fn what_is_written_as_asked_but_looks_like_a_mistake_gets_a_warning() {
    for (fields, warning) in [
        (
            "rewrite: false",
            Some(
                "rewrite is false, and there is no annotation to rewrite with, so the whole gateway may be published",
            ),
        ),
        (
            "path: '/b/*'",
            Some(r#""/b/*" is taken for a regex, and the function gets only its first group"#),
        ),
        (
            "path: '/users/:id'",
            Some("spec.path: a segment such as :id matches only that very text"),
        ),
        (
            "path: '/v1/(*.)', ingressType: traefik",
            Some(
                "spec.path: it ends in /(*.), which is not a regex, and is taken for the prefix /v1",
            ),
        ),
        ("path: '/(?:a|b)/(.+)'", None),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("api", &format!("{{domain: a.b, function: fn, {fields}}}"));
        fake.assert_ready("api");
        assert_eq!(fake.warnings("api"), warning.as_slice(), "{fields}");
    }
}
