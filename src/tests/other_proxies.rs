//! What real requests have shown of HAProxy, Skipper and F5 NGINX, and what AWS's controller makes of a path.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use serde_json::Value;

use super::fake_cluster::{FakeCluster, annotations, paths};
use crate::api::Kind;
use crate::api::json::text;
use crate::model::Reason;

const HAPROXY: &str = "haproxy.org/ingress-controller";
const SKIPPER: &str = "zalando.org/skipper";

/// Makes a cluster with this controller, and a FunctionIngress `api` with these annotations and fields.
fn cluster_with(controller: &str, own_annotations: &str, fields: &str) -> FakeCluster {
    let mut fake = FakeCluster::with_controller(controller);
    fake.apply_annotated(
        "api",
        &format!("{{{own_annotations}}}"),
        &format!("{{function: f, {fields}}}"),
    );
    fake
}

#[test]
fn haproxys_back_end_guards_and_rewrites_before_the_users_own_snippet() {
    let own_annotations = "haproxy.com/backend-config-snippet: option forwardfor";
    let fake = cluster_with(
        HAPROXY,
        own_annotations,
        "domain: a.b, policy: {allowFrom: [10.0.0.0/8]}",
    );
    let written = annotations(&fake.ingress("api"));
    assert_eq!(
        Vec::from_iter(text(&written["haproxy.org/backend-config-snippet"]).lines()),
        [
            "acl ingress_operator_allowed src 10.0.0.0/8",
            "http-request deny unless ingress_operator_allowed",
            "http-request set-path %[var(txn.path)]",
            r"http-request replace-path (.*) /function/f\1",
            "option forwardfor",
        ]
    );
    assert_eq!(written["haproxy.com/backend-config-snippet"], Value::Null);
    assert_eq!(written["haproxy.org/standalone-backend"], "true");
}

#[test]
fn on_haproxy_a_route_that_is_rewritten_cannot_give_up_its_own_back_end() {
    // On the back end that all routes share, our snippet would send every request to this function.
    cluster_with(
        HAPROXY,
        "haproxy.org/standalone-backend: 'false'",
        "domain: a.b",
    )
    .assert_outcome(
        "api",
        Reason::Unsupported,
        "remove haproxy.org/standalone-backend",
    );
}

#[test]
fn haproxys_snippet_does_not_replace_one_that_was_added_by_hand() {
    let key = "haproxy.org/backend-config-snippet";
    let deny = "http-request deny unless { src 10.0.0.0/8 }";
    let mut fake = cluster_with(HAPROXY, "", "domain: a.b, bypassGateway: true");
    fake.edit(Kind::Ingress, "api", |ingress| {
        ingress.meta.annotations.insert(key.into(), deny.into());
    });
    fake.apply("api", "{domain: a.b, function: f}");
    fake.assert_outcome("api", Reason::Unsupported, "would replace it");
    assert_eq!(annotations(&fake.ingress("api"))[key], deny);

    // Once the FunctionIngress has that snippet, it follows ours.
    fake.apply_annotated(
        "api",
        &format!("{{{key}: '{deny}'}}"),
        "{domain: a.b, function: f}",
    );
    fake.assert_ready("api");
    assert!(text(&annotations(&fake.ingress("api"))[key]).ends_with(deny));
}

#[test]
fn on_haproxy_an_ingress_with_a_dot_in_its_name_is_replaced() {
    let mut fake = FakeCluster::new();
    fake.apply("x.y", "{domain: a.b, function: f}");
    fake.put(
        Kind::IngressClass,
        "/nginx",
        serde_json::json!({"spec": {"controller": HAPROXY}}),
    );
    fake.assert_ready("x.y");
    let [ingress] = &fake.all(Kind::Ingress)[..] else {
        panic!("there is not exactly one Ingress")
    };
    assert!(text(&ingress["metadata"]["name"]).starts_with("x-y-"));
}

/// Whether an address is in any of a list of ranges, which has commas between them.
fn is_in_ranges(address: IpAddr, list: &str) -> bool {
    let ranges = Vec::from_iter(list.split(',').map(|range| range.parse::<IpNet>().unwrap()));
    ranges.iter().any(|range| range.contains(&address))
}

#[test]
fn on_haproxy_a_range_of_ipv6_leaves_ipv4_clients_out() {
    for (controller, key) in [
        (HAPROXY, "haproxy.org/allow-list"),
        (
            "haproxy-ingress.github.io/controller",
            "haproxy-ingress.github.io/allowlist-source-range",
        ),
    ] {
        let fake = cluster_with(controller, "", "domain: a.b, policy: {allowFrom: ['::/0']}");
        let written = annotations(&fake.ingress("api"));
        let allowed = text(&written[key]);
        for address in [
            "::1",
            "::fffe:ffff:ffff",
            "::1:0:0:0",
            "2001:db8::1",
            "ffff::",
        ] {
            assert!(is_in_ranges(address.parse().unwrap(), allowed), "{address}");
        }
        for address in [Ipv4Addr::UNSPECIFIED, Ipv4Addr::BROADCAST] {
            let mapped = address.to_ipv6_mapped().into();
            assert!(!is_in_ranges(mapped, allowed), "{address}");
        }
    }
}

#[test]
fn skipper_cannot_apply_forward_auth() {
    let fake = cluster_with(
        SKIPPER,
        "",
        "domain: a.b, policy: {forwardAuth: {url: 'http://sso'}}",
    );
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "policy.forwardAuth cannot be applied to one route on Skipper",
    );
}

#[test]
fn skipper_redirects_only_for_those_who_vouch_for_their_load_balancer() {
    let redirect = "domain: a.b, tls: {enabled: true, redirect: true}";
    cluster_with(SKIPPER, "", redirect).assert_outcome(
        "api",
        Reason::Unsupported,
        "X-Forwarded-Proto",
    );
    cluster_with(
        SKIPPER,
        "zalando.org/skipper-ingress-redirect: 'true'",
        redirect,
    )
    .assert_ready("api");
}

#[test]
fn on_skipper_a_route_for_any_host_is_spelt_to_come_last() {
    assert_eq!(
        paths(&cluster_with(SKIPPER, "", "domain: ''").ingress("api")),
        ["/"]
    );
}

#[test]
fn on_skipper_similar_hosts_are_kept_apart() {
    for (alias, count) in [("c.d.test", 2), ("e.test", 1)] {
        let fake = cluster_with(
            SKIPPER,
            "",
            &format!("domain: c-d.test, aliases: [{alias}]"),
        );
        assert_eq!(fake.all(Kind::Ingress).len(), count);
    }
}

#[test]
fn f5s_burst_does_not_count_the_first_request() {
    let fake = cluster_with(
        "nginx.org/ingress-controller",
        "",
        "domain: a.b, policy: {rateLimit: {perMinute: 1, burst: 3}}",
    );
    assert_eq!(
        annotations(&fake.ingress("api"))["nginx.org/limit-req-burst"],
        "2"
    );
}

#[test]
fn on_aws_a_path_is_a_prefix_unless_it_is_written_as_a_glob() {
    let transform =
        r#"alb.ingress.kubernetes.io/transforms.gateway: '[{"replace": "/function/f/$1"}]'"#;
    for (own_annotations, fields, expected) in [
        ("", "bypassGateway: true", "Prefix /"),
        ("", "bypassGateway: true, path: /ws", "Prefix /ws"),
        ("", "bypassGateway: true, path: /ws/*", "/ws/*"),
        (transform, "rewrite: false", "Prefix /"),
        (transform, "rewrite: false, path: '/a/(.*)'", "Prefix /a"),
    ] {
        let mut fake = FakeCluster::new();
        fake.put(
            Kind::IngressClass,
            "/aws",
            serde_json::json!({"spec": {"controller": "ingress.k8s.aws/alb"}}),
        );
        fake.apply_annotated(
            "api",
            &format!("{{{own_annotations}}}"),
            &format!("{{domain: a.b, function: f, ingressType: aws, {fields}}}"),
        );
        assert_eq!(paths(&fake.ingress("api")), [expected], "{fields}");
    }
}
