//! What a DomainGrant gives, what it does not, and what becomes of a route when it changes.

use crate::cluster::Task;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use super::gateway_api::ENVOY;
use super::teams::{PARENT, accept_all, platform};
use crate::api::json::{items, text};
use crate::api::{Kind, Object};
use crate::cluster::{ListFailure, View};
use crate::model::Reason;
use crate::served::ParsedObject;
use crate::{proxy, status};

const NGINX: &str = "nginx.ingress.kubernetes.io";

fn shared() -> FakeCluster {
    let mut fake = platform(ENVOY);
    let annotations = format!(
        "[external-dns.alpha.kubernetes.io/*, {NGINX}/*, {NGINX}/proxy-buffer*, cert-manager.io/*]"
    );
    let domains = "[' Pay.Test. ', '*.pay.test', api.test/pay/]";
    fake.grant(
        "pay",
        &format!("namespaces: [pay], domains: {domains}, functionNamespaces: [shared], annotations: {annotations}"),
    );
    fake.grant("wide", "namespaces: [wide], domains: ['*.test']");
    fake.function("pay/ws", "{}");
    fake.put(
        Kind::Service,
        "pay/out",
        yaml("spec: {type: ExternalName, externalName: gateway.openfaas, selector: {a: b}}"),
    );
    fake.put(
        Kind::Service,
        "pay/by-hand",
        yaml("spec: {ports: [{port: 8080}]}"),
    );
    fake
}

/// Each host and mount that a FunctionIngress's objects serve.
fn served(fake: &FakeCluster, name: &str) -> Vec<String> {
    let places = |object: &Object| {
        let locations = ParsedObject::of(object, proxy::profiles())
            .locations()
            .into_iter();
        Vec::from_iter(locations.map(|at| format!("{}{}", at.host, at.mount)))
    };
    let mut all: Vec<_> = fake
        .cluster
        .owned_by(&key(name))
        .iter()
        .flat_map(places)
        .collect();
    all.sort();
    all.dedup();
    all
}

#[test]
fn what_is_granted_is_served() {
    for (namespace, annotations, spec) in [
        (
            "pay",
            "",
            "domain: pay.test, aliases: [a.b.pay.test, '*.x.pay.test'], redirectFrom: [www.pay.test], function: f",
        ),
        (
            "pay",
            "",
            "domain: '*.pay.test', function: f.shared, tls: {enabled: true, redirect: true}",
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /pay, function: f, routes: [{path: /pay/x, pathType: Exact, function: g, functionNamespace: shared}]",
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /pay/(.*), function: f, tls: {enabled: true, secretName: ''}",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: ws, bypassGateway: true",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: f, policy: {forwardAuth: {url: 'http://gateway.openfaas:8080/function/login.pay'}}",
        ),
        (
            "pay",
            "external-dns.alpha.kubernetes.io/ttl: '60', argocd.argoproj.io/sync-wave: '1'",
            "domain: pay.test, function: f",
        ),
        (
            "pay",
            &format!("{NGINX}/proxy-body-size: 1m"),
            "domain: api.test, path: /pay, function: f",
        ),
        (
            "pay",
            &format!("{NGINX}/proxy-buffering: 'on'"),
            "domain: pay.test, function: f",
        ),
        ("wide", "", "domain: shop.test, function: f"),
        ("wide", "", "domain: api.test, path: /payroll, function: f"),
        ("wide", "", "domain: '*.shop.test', function: f"),
    ] {
        let (mut fake, name) = (shared(), format!("{namespace}/api"));
        fake.annotated(&name, &format!("{{{annotations}}}"), &format!("{{{spec}}}"));
        assert_eq!(
            fake.outcome(&name).reason,
            Reason::Reconciled,
            "{spec}: {}",
            fake.outcome(&name)
        );
    }
}

#[test]
fn what_is_not_granted_is_refused_with_the_grant_that_it_needs() {
    let path_only = "domain: api.test, path: /pay, function: f";
    let own = "domain: pay.test, function: f";
    for (namespace, annotations, spec, words) in [
        (
            "nobody",
            "",
            "domain: a.example, path: /x, function: f",
            r#"namespaces: [nobody] and domains: ["a.example/x"]"#,
        ),
        (
            "pay",
            "",
            "domain: shop.test, function: f",
            "DomainGrant wide keeps *.test for others",
        ),
        ("pay", "", "domain: '', function: f", "every host"),
        (
            "pay",
            "",
            &format!("{own}, aliases: [notpay.test]"),
            "notpay.test",
        ),
        (
            "pay",
            "",
            &format!("{own}, redirectFrom: [api.test]"),
            "spec.redirectFrom: this is about the whole host",
        ),
        (
            "pay",
            "",
            "domain: api.test, function: f",
            r#"domains: ["api.test"]"#,
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /payroll, function: f",
            "api.test/payroll",
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /Pay, function: f",
            "api.test/Pay",
        ),
        (
            "pay",
            "",
            &format!("{path_only}, routes: [{{path: /other, function: g}}]"),
            "spec.routes[0]: ",
        ),
        (
            "pay",
            "",
            &format!("{path_only}, tls: {{enabled: true}}"),
            "spec.tls: this is about the whole host",
        ),
        (
            "pay",
            "",
            &format!("{path_only}, tls: {{enabled: true, secretName: '', redirect: true}}"),
            "spec.tls.redirect: ",
        ),
        (
            "pay",
            "cert-manager.io/cluster-issuer: ca",
            path_only,
            "cert-manager.io/cluster-issuer: this is about the whole host",
        ),
        (
            "pay",
            &format!("{NGINX}/proxy-buffering: 'on'"),
            path_only,
            "about the whole host",
        ),
        (
            "wide",
            "",
            "domain: pay.test, function: f",
            "DomainGrant pay keeps pay.test for others",
        ),
        (
            "wide",
            "",
            "domain: x.pay.test, function: f",
            "keeps *.pay.test",
        ),
        (
            "wide",
            "",
            "domain: api.test, path: /PAY/x, function: f",
            "keeps api.test/pay",
        ),
        (
            "wide",
            "",
            "domain: '*.test', function: f",
            "*.test would get requests for ",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: f.other",
            "functionNamespaces: [other]",
        ),
        (
            "pay",
            "",
            &format!("{own}, functionNamespace: openfaas-fn"),
            "functionNamespaces: [openfaas-fn]",
        ),
        (
            "pay",
            "",
            &format!("{own}, routes: [{{path: /a, function: g.other, async: true}}]"),
            "spec.routes[0].function: ",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: f.other.pay",
            "is not NAME.NAMESPACE",
        ),
        (
            "pay",
            "",
            &format!("{own}, path: '/a/([0-9]+)'"),
            "is a regex",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: ws, bypassGateway: true, path: '/a(b)', pathType: Prefix",
            "for a regex",
        ),
        (
            "pay",
            "",
            &format!("{own}, rewrite: false"),
            "remove rewrite: false",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: out, bypassGateway: true",
            "is of type ExternalName",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: by-hand, bypassGateway: true",
            "has no selector",
        ),
        (
            "pay",
            "",
            &format!(
                "{own}, policy: {{forwardAuth: {{url: 'http://gateway.openfaas.svc:8080/function/x.other'}}}}"
            ),
            "[other]",
        ),
        (
            "pay",
            "",
            &format!(
                "{own}, policy: {{forwardAuth: {{url: 'http://gateway.openfaas:8080/system/info'}}}}"
            ),
            "/system/info",
        ),
        (
            "wide",
            "a.test/b: c",
            "domain: shop.test, function: f",
            "annotations: [a.test/b]",
        ),
        (
            "pay",
            &format!("{NGINX}/upstream-vhost: x"),
            own,
            "may not set",
        ),
        (
            "pay",
            &format!("{NGINX}/rewrite-target: /function/f.pay/$1"),
            own,
            "no DomainGrant allows it",
        ),
        (
            "pay",
            &format!("{NGINX}/server-alias: shop.test"),
            own,
            "no DomainGrant allows it",
        ),
        (
            "pay",
            &format!("{NGINX}/configuration-snippet: 'gzip on;'"),
            own,
            "no DomainGrant allows it",
        ),
        (
            "pay",
            "traefik.ingress.kubernetes.io/Router.Priority: '9999'",
            own,
            "no DomainGrant allows it",
        ),
    ] {
        let (mut fake, name) = (shared(), format!("{namespace}/api"));
        fake.annotated(&name, &format!("{{{annotations}}}"), &format!("{{{spec}}}"));
        fake.assert_outcome(&name, Reason::NotAllowed, words);
        assert_eq!(fake.cluster.owned_by(&key(&name)), [], "{spec}");
    }
}

#[test]
fn a_team_with_only_a_path_says_nothing_of_the_hosts_certificate() {
    let mut fake = shared();
    fake.apply(
        "pay/api",
        "{domain: api.test, path: /pay, function: f, tls: {enabled: true, secretName: ''}}",
    );
    assert_eq!(
        fake.report("pay/api").url.as_deref(),
        Some("https://api.test/pay")
    );
    assert_eq!(fake.ingress("pay/api")["spec"]["tls"], Value::Null);
}

#[test]
fn a_mount_above_another_teams_path_is_served_and_told() {
    let mut fake = shared();
    fake.apply("wide/site", "{domain: api.test, function: f}");
    fake.assert_ready("wide/site");
    assert!(
        fake.warnings("wide/site")[0].starts_with("DomainGrant pay keeps api.test/pay for others")
    );
}

#[test]
fn two_grants_with_one_entry_share_it() {
    let mut fake = shared();
    fake.grant("too", "namespaces: [too], domains: [pay.test]");
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.apply("too/api", "{domain: pay.test, path: /too, function: f}");
    ["pay/api", "too/api"]
        .into_iter()
        .for_each(|name| fake.assert_ready(name));
}

#[test]
fn revoking_withdraws_what_was_revoked_and_no_more_whatever_the_spec_says() {
    for (how, is_invalid) in ["ingressType: nginx", "ingressType: traefik", PARENT]
        .into_iter()
        .flat_map(|how| [(how, false), (how, true)])
    {
        let mut fake = platform("traefik.io/gateway-controller");
        let grant = |fake: &mut FakeCluster, domains: &str, functions: &str| {
            fake.grant(
                "pay",
                &format!(
                    "namespaces: [pay], domains: [{domains}], functionNamespaces: [{functions}]"
                ),
            );
        };
        grant(&mut fake, "pay.test, alias.test", "shared");
        let routes = "routes: [{path: /a, function: a.shared}, {path: /b, function: b}]";
        fake.apply(
            "pay/api",
            &format!("{{domain: pay.test, aliases: [alias.test], function: f, {routes}, {how}}}"),
        );
        if is_invalid {
            fake.apply("pay/api", "{domain: 'not a host', function: f}");
        }
        assert_eq!(served(&fake, "pay/api").len(), 6);
        grant(&mut fake, "pay.test", "shared");
        assert_eq!(
            served(&fake, "pay/api"),
            ["pay.test/", "pay.test/a", "pay.test/b"],
            "{how}"
        );
        grant(&mut fake, "pay.test", "");
        assert_eq!(
            served(&fake, "pay/api"),
            ["pay.test/", "pay.test/b"],
            "{how}"
        );
        grant(&mut fake, "pay.test/b", "");
        assert_eq!(served(&fake, "pay/api"), ["pay.test/b"], "{how}");
        let rules = fake
            .all(Kind::HttpRoute)
            .iter()
            .map(|route| items(&route["spec"]["rules"]).len())
            .sum::<usize>();
        assert_eq!(
            rules,
            if how == PARENT { 2 } else { 0 },
            "no rule of a withdrawn mount is left"
        );
        fake.remove(Kind::DomainGrant, "/pay");
        assert_eq!(served(&fake, "pay/api"), [] as [&str; 0]);
        if !is_invalid {
            fake.assert_outcome("pay/api", Reason::NotAllowed, "Nothing is served meanwhile");
            assert_eq!(
                (
                    fake.cluster.owned_by(&key("pay/api")),
                    fake.cluster.all(Kind::ReferenceGrant).count()
                ),
                (vec![], 0)
            );
            grant(&mut fake, "pay.test, alias.test", "shared");
            assert_eq!(served(&fake, "pay/api").len(), 6);
        }
    }
}

#[test]
fn a_revoked_host_leaves_the_certificate_and_the_listeners() {
    let tls = "domain: pay.test, aliases: [alias.test], function: f, tls: {enabled: true, issuerRef: {name: ca}}";
    for how in ["ingressType: nginx", PARENT] {
        let mut fake = platform(ENVOY);
        fake.grant("alias", "namespaces: [pay], domains: [alias.test]");
        fake.apply("pay/api", &format!("{{{tls}, {how}}}"));
        accept_all(&mut fake);
        fake.assert_ready("pay/api");
        fake.remove(Kind::DomainGrant, "/alias");
        let left: Vec<_> = proxy::kinds()
            .iter()
            .copied()
            .flat_map(|kind| fake.all(kind))
            .map(|it| it["spec"].to_string())
            .collect();
        assert!(
            left.iter().all(|spec| !spec.contains("alias.test")),
            "{left:?}"
        );
        assert_eq!(
            left.iter().filter(|spec| spec.contains("pay.test")).count(),
            if how == PARENT { 3 } else { 1 }
        );
    }
}

#[test]
fn a_revoked_annotation_or_a_service_that_comes_to_lead_out_withdraws_the_route() {
    let mut fake = shared();
    fake.annotated(
        "pay/noted",
        "{external-dns.alpha.kubernetes.io/ttl: '60'}",
        "{domain: pay.test, function: f}",
    );
    fake.apply(
        "pay/ws",
        "{domain: pay.test, path: /ws, function: ws, bypassGateway: true}",
    );
    fake.remove(Kind::Service, "pay/ws");
    fake.assert_outcome("pay/ws", Reason::BackendNotFound, "Routed meanwhile");
    fake.put(
        Kind::Service,
        "pay/ws",
        yaml("spec: {type: ExternalName, externalName: gateway.openfaas}"),
    );
    fake.grant("pay", "namespaces: [pay], domains: [pay.test]");
    ["pay/noted", "pay/ws"]
        .into_iter()
        .for_each(|name| fake.assert_outcome(name, Reason::NotAllowed, "Nothing is served"));

    fake.apply(
        "pay/early",
        "{domain: pay.test, path: /early, function: later, bypassGateway: true}",
    );
    fake.assert_outcome("pay/early", Reason::BackendNotFound, "Nothing is served");
}

#[test]
fn an_edit_beyond_the_grant_takes_nothing_down() {
    let mut fake = shared();
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    let before = fake.cluster.owned_by(&key("pay/api"));
    fake.apply("pay/api", "{domain: shop.test, function: f}");
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "Served meanwhile: pay.test/ on class nginx",
    );
    assert_eq!(fake.cluster.owned_by(&key("pay/api")), before);
}

#[test]
fn a_more_specific_grant_takes_its_host_from_a_wider_one() {
    let mut fake = shared();
    fake.apply("wide/shop", "{domain: shop.test, function: f}");
    fake.apply("shop/shop", "{domain: shop.test, function: f}");
    fake.grant("shop", "namespaces: [shop], domains: [shop.test]");
    fake.assert_outcome("wide/shop", Reason::NotAllowed, "Nothing is served");
    assert_eq!(fake.request("shop.test", "/x"), "/function/f.shop/x");
}

#[test]
fn while_grants_cannot_be_read_a_team_keeps_what_it_has_and_gets_no_more() {
    for why in [
        ListFailure::Forbidden("forbidden".into()),
        ListFailure::Failing("down".into()),
    ] {
        let mut fake = shared();
        let spec = "{domain: pay.test, function: f.shared, tls: {enabled: true}}";
        fake.annotated(
            "pay/api",
            "{external-dns.alpha.kubernetes.io/ttl: '60'}",
            spec,
        );
        let before = fake.cluster.owned_by(&key("pay/api"));
        fake.cluster
            .set_list_failure(&(Kind::DomainGrant, None), Some(why));
        // As after a restart.
        fake.cluster.sweep(&(Kind::DomainGrant, None), None);
        fake.apply("pay/new", "{domain: x.pay.test, function: f}");
        fake.assert_outcome(
            "pay/new",
            Reason::NotAllowed,
            "it needs a DomainGrant, but ",
        );
        fake.assert_ready("pay/api");
        assert_eq!(
            (
                fake.cluster.owned_by(&key("pay/api")),
                fake.cluster.owned_by(&key("pay/new"))
            ),
            (before, vec![])
        );
    }
}

#[test]
fn a_mistake_in_a_grant_shows_in_its_status_and_withdraws_nothing() {
    for (spec, words) in [
        (
            "namespaces: [pay], domains: ['https://pay.test']",
            "spec.domains[0]: \"https://pay.test\" is a URL",
        ),
        (
            "namespaces: [pay], domains: ['pay.test,b.test']",
            "is a list",
        ),
        ("namespaces: [pay], domains: ['pay.test:443']", "has a port"),
        (
            "namespaces: [pay], domains: ['*']",
            "no grant can give every host",
        ),
        (
            "namespaces: [pay], domains: ['pay.test/(a|b)']",
            "has a regex",
        ),
        (
            "namespaces: [pay_], domains: [pay.test]",
            "spec.namespaces[0]",
        ),
        (
            "namespaces: [pay], domains: [pay.test], annotations: ['*/ttl']",
            "is not an annotation's key",
        ),
        (
            &format!(
                "namespaces: [pay], domains: [pay.test], annotations: [{NGINX}/server-snippet]"
            ),
            "cannot be granted",
        ),
    ] {
        let mut fake = shared();
        fake.apply("pay/api", "{domain: pay.test, function: f}");
        fake.grant("pay", spec);
        let name = key("/pay");
        let outcome = status::outcome_of_grant(
            View::for_task(&fake.cluster, &name).grant(&name).unwrap(),
            proxy::profiles(),
        );
        assert!(
            outcome.reason == Reason::InvalidSpec && outcome.message.contains(words),
            "{outcome}"
        );
        assert_eq!(served(&fake, "pay/api"), ["pay.test/"], "{spec}");
    }
    // It does not keep the host from being given to another.
    let mut fake = shared();
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.grant("pay", "namespaces: [pay], domains: ['https://pay.test']");
    fake.grant("next", "namespaces: [next], domains: [pay.test]");
    assert_eq!(served(&fake, "pay/api"), [] as [&str; 0]);
}

#[test]
fn routes_that_have_outlived_their_function_ingress_are_withdrawn_too() {
    for terminates in [false, true] {
        let mut fake = shared();
        fake.apply("pay/api", "{domain: pay.test, function: f}");
        match terminates {
            true => fake.edit(Kind::FunctionIngress, "pay/api", |object| {
                object.meta.terminating = true
            }),
            false => fake.delete("pay/api"),
        }
        assert_eq!(served(&fake, "pay/api"), ["pay.test/"]);
        fake.remove(Kind::DomainGrant, "/pay");
        assert_eq!(served(&fake, "pay/api"), [] as [&str; 0]);
    }
}

#[test]
fn switching_teams_on_moves_what_is_granted_and_withdraws_the_rest() {
    let mut before = FakeCluster::new();
    ["pay", "other"].into_iter().for_each(|team| {
        before.apply(
            &format!("{team}/api"),
            &format!("{{domain: {team}.test, function: f}}"),
        )
    });
    let mut fake = platform(ENVOY);
    proxy::kinds()
        .iter()
        .copied()
        .flat_map(|kind| before.cluster.all(kind))
        .for_each(|object| fake.cluster.put(object, 0));
    fake.settle();
    assert_eq!(
        [
            fake.request("pay.test", "/x"),
            fake.request("other.test", "/x")
        ],
        ["/function/f.pay/x", "[Nowhere]"]
    );
}

#[test]
fn editing_a_grant_wakes_only_its_own_function_ingresses_even_one_that_backs_off() {
    let mut fake = platform(ENVOY);
    for number in 0..20 {
        fake.grant(
            &format!("t{number}"),
            &format!("namespaces: [t{number}], domains: [t{number}.test, api.test/t{number}]"),
        );
        fake.apply(
            &format!("t{number}/host"),
            &format!("{{domain: t{number}.test, function: f}}"),
        );
        fake.apply(
            &format!("t{number}/path"),
            &format!("{{domain: api.test, path: /t{number}, function: f}}"),
        );
    }
    fake.back_off("t7/host");
    fake.insert(
        Kind::DomainGrant,
        "/t7",
        json!({"spec": yaml("{namespaces: [t7], domains: [api.test/t7]}")}),
    );
    let due = Vec::from_iter(
        fake.take_due()
            .iter()
            .map(|subject| subject.key().name().to_owned()),
    );
    assert_eq!(due, ["t7", "host", "path"]);

    let grant = fake.get(Kind::DomainGrant, "/t7");
    fake.insert(
        Kind::DomainGrant,
        "/t7",
        json!({"spec": grant["spec"], "status": {"observedGeneration": 2}}),
    );
    assert_eq!(
        fake.take_due(),
        [Task::Grant(key("/t7")).into()],
        "{} has only a new status",
        text(&grant["metadata"]["name"])
    );
}

#[test]
fn a_granted_annotation_is_never_taken_for_a_rewrite() {
    let mut fake = shared();
    fake.put(
        Kind::IngressClass,
        "/contour",
        yaml("spec: {controller: projectcontour.io/ingress-controller}"),
    );
    let made_up = "external-dns.alpha.kubernetes.io/rewrite: /function/f.pay/";
    fake.annotated(
        "pay/api",
        made_up,
        "{domain: pay.test, function: f, path: /, pathType: Prefix, ingressType: contour}",
    );
    fake.assert_outcome("pay/api", Reason::Unsupported, "");
    assert_eq!(served(&fake, "pay/api"), [] as [&str; 0]);
}

#[test]
fn a_login_asks_only_a_granted_function_whatever_it_calls_the_gateway() {
    for url in [
        "http://gateway-external.openfaas/function/f.secret",
        "https://gw.test/%66unction/f.secret",
    ] {
        let mut fake = shared();
        fake.apply(
            "pay/api",
            &format!(
                "{{domain: pay.test, function: f, policy: {{forwardAuth: {{url: '{url}'}}}}}}"
            ),
        );
        fake.assert_outcome("pay/api", Reason::NotAllowed, "policy.forwardAuth.url");
    }
    let mut fake = shared();
    fake.annotated(
        "pay/api",
        &format!("{NGINX}/auth-url: http://a.test"),
        "{domain: pay.test, function: f}",
    );
    fake.assert_outcome("pay/api", Reason::NotAllowed, "may not set");
    fake.annotated(
        "pay/api",
        "external-dns.alpha.kubernetes.io/target: x",
        "{domain: api.test, path: /pay, function: f}",
    );
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "this is about the whole host",
    );
}

#[test]
fn a_mistake_in_another_teams_grant_keeps_no_route_unless_it_is_about_namespaces() {
    for (wide, left) in [
        ("namespaces: [wide], annotations: ['*/ttl']", 0),
        ("namespaces: [wide, 'p ay']", 1),
    ] {
        let mut fake = shared();
        fake.apply("pay/api", "{domain: pay.test, function: f}");
        fake.grant("wide", &format!("domains: ['*.test'], {wide}"));
        fake.remove(Kind::DomainGrant, "/pay");
        assert_eq!(served(&fake, "pay/api").len(), left, "{wide}");
        assert_eq!(
            fake.report("pay/api")
                .warning_texts()
                .iter()
                .filter(|it| it.contains("has a mistake"))
                .count(),
            left
        );
    }
}

#[test]
fn switching_teams_on_keeps_a_granted_route_that_cannot_be_moved() {
    let mut fake = platform(ENVOY);
    fake.put(
        Kind::IngressClass,
        "/f5",
        yaml("spec: {controller: nginx.org/ingress-controller}"),
    );
    let gateway = fake.settings.gateway_namespace.take();
    fake.apply(
        "pay/api",
        "{domain: pay.test, function: f, ingressType: f5}",
    );
    fake.settings.gateway_namespace = gateway;
    fake.cluster.schedule.wake_all();
    fake.settle();
    fake.assert_outcome(
        "pay/api",
        Reason::Unsupported,
        "Served meanwhile: pay.test/",
    );
    fake.remove(Kind::DomainGrant, "/pay");
    assert_eq!(served(&fake, "pay/api"), [] as [&str; 0]);
}

#[test]
fn a_team_that_loses_its_grant_does_not_keep_an_f5_master() {
    let mut fake = platform(ENVOY);
    let class = yaml("spec: {controller: nginx.org/ingress-controller}");
    fake.put(Kind::IngressClass, "/nginx", class);
    fake.function("pay/f", "{}");
    let route = "function: f, bypassGateway: true";
    fake.apply(
        "pay/api",
        &format!("{{domain: pay.test, {route}, routes: [{{path: /a, {route}}}]}}"),
    );
    assert_eq!(fake.all(Kind::Ingress).len(), 3);
    fake.remove(Kind::DomainGrant, "/pay");
    assert_eq!(fake.cluster.owned_by(&key("pay/api")), []);
}

#[test]
fn a_path_that_two_are_granted_at_once_goes_to_the_older() {
    for (older, younger) in [("a/api", "b/api"), ("b/api", "a/api")] {
        let mut fake = platform(ENVOY);
        // The older's namespace has had the last turn.
        for (name, function) in [(older, "f"), (younger, "f"), (older, "g")] {
            fake.apply(
                name,
                &format!("{{domain: both.test, function: {function}}}"),
            );
            fake.cluster.roster.memo(&key(name)).unwrap().reason = Some(Reason::NotAllowed);
        }
        fake.grant("both", "namespaces: [a, b], domains: [both.test]");
        fake.assert_ready(older);
    }
}
