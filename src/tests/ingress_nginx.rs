//! Nothing that is written for ingress-nginx makes it skip an Ingress, crash, or stop reloading. Each input here did
//! one of those on release 1.15.1, and each limit is one that it has.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, yaml};
use crate::api::Kind;
use crate::api::json::items;
use crate::model::Reason;

/// What comes before the slash in each of ingress-nginx's annotations.
const PREFIX: &str = "nginx.ingress.kubernetes.io";
const LOGIN: &str = "forwardAuth: {url: 'http://sso.auth.svc:4180/check'}";

/// What the real controller and nginx did with odd values of one annotation.
#[derive(Deserialize)]
struct TriedAnnotation {
    annotation: String,
    /// The other settings that each value was tried with.
    with: BTreeMap<String, String>,
    /// The values for which the controller skipped the Ingress.
    skipped: Vec<String>,
    /// The values that nginx refused.
    refused: Vec<String>,
}

/// Makes a cluster whose FunctionIngress `api` has these annotations, which are named without their prefix.
fn with_settings(settings: &BTreeMap<String, String>) -> FakeCluster {
    let keys = settings
        .iter()
        .map(|(name, value)| (format!("{PREFIX}/{name}"), value));
    let mut fake = FakeCluster::new();
    fake.apply_annotated(
        "api",
        &json!(BTreeMap::from_iter(keys)).to_string(),
        "{domain: a.b, function: f, bypassGateway: true}",
    );
    fake
}

/// Gives an annotation of the Ingress `api`, which is named without its prefix.
fn setting(fake: &FakeCluster, name: &str) -> Value {
    annotations(&fake.ingress("api"))[format!("{PREFIX}/{name}")].clone()
}

#[test]
fn no_value_that_the_controller_skips_or_that_nginx_refuses_is_written() {
    let mut written = Vec::new();
    for line in include_str!("../../tests/conformance/ingress-nginx-values.jsonl").lines() {
        let mut tried: TriedAnnotation = serde_json::from_str(line).unwrap();
        for value in tried.skipped.iter().chain(&tried.refused) {
            tried.with.insert(tried.annotation.clone(), value.clone());
            let fake = with_settings(&tried.with);
            if fake.outcome("api").reason != Reason::Unsupported
                || !fake.all(Kind::Ingress).is_empty()
            {
                written.push(format!("{}: {value:?}", tried.annotation));
            }
        }
    }
    assert_eq!(written, [""; 0]);
}

#[test]
fn a_value_that_the_controller_takes_or_only_ignores_is_written() {
    for settings in [
        "{proxy-read-timeout: 60s, proxy-body-size: 10Mi, ssl-redirect: 'yes'}",
        "{proxy-body-size: '0', proxy-max-temp-file-size: '0', proxy-buffer-size: 128k, proxy-buffers-number: '8'}",
        "{proxy-buffer-size: 128k, proxy-busy-buffers-size: 256k, client-body-buffer-size: 1M}",
        "{auth-url: 'https://$host/oauth2/auth', auth-signin: 'https://$host/oauth2/start?rd=$escaped_request_uri'}",
        "{auth-url: 'http://sso/x', auth-cache-key: '${remote_user}$http_authorization', \
         auth-cache-duration: '200 202 10m, 401 5m'}",
        "{auth-type: basic, auth-secret: users, auth-realm: 'Authentication Required - foo'}",
        "{auth-realm: 'Ops, prod'}",
        r#"{proxy-cookie-path: '/ "/; Secure; HttpOnly"', auth-url: 'http://sso/?v=$ssl_client_verify'}"#,
        r"{server-alias: 'www.*, ~^www\d+\.example\.com$'}",
        "{upstream-vhost: $tenant, configuration-snippet: 'set $tenant a;'}",
        "{server-alias: 'a.example.com, *.b.example.com', custom-http-errors: '404, 503', default-backend: errors}",
        "{proxy-next-upstream: error timeout http_502, proxy-cookie-path: /a /b, limit-allowlist: '10.0.0.0/8, ::1'}",
        "{ssl-ciphers: 'ALL:!aNULL:!EXPORT56:RC4+RSA:+HIGH', upstream-hash-by: '$request_uri$host', \
         load-balance: ewma}",
    ] {
        let fake = with_settings(&serde_json::from_value(yaml(settings)).unwrap());
        assert_eq!(
            fake.outcome("api").reason,
            Reason::Reconciled,
            "{settings}: {}",
            fake.outcome("api")
        );
    }
}

/// Gives a policy with one response header, whose name has this length.
fn response_header_of_length(length: usize) -> String {
    let header = "a".repeat(length);
    format!("policy: {{forwardAuth: {{url: 'http://sso', responseHeaders: [{header}]}}}}")
}

/// Gives a policy with this many CORS origins, all of one length.
fn cors_origins(count: usize) -> String {
    let mut origins = Vec::new();
    for number in 100..100 + count {
        origins.push(format!("https://{}{number}.example.com", "a".repeat(39)));
    }
    format!("policy: {{cors: {{origins: {origins:?}}}}}")
}

/// Gives a policy with this many CORS headers, all of one length.
fn cors_headers(count: usize) -> String {
    let mut headers = Vec::new();
    for number in 100..100 + count {
        headers.push(format!("{}{number}", "a".repeat(95)));
    }
    format!("policy: {{cors: {{origins: ['*'], headers: {headers:?}}}}}")
}

/// Gives a path with this many characters after its slash, and a policy with these fields.
fn path_of_length(length: usize, policy: &str) -> String {
    format!("path: /{}, policy: {{{policy}}}", "a".repeat(length))
}

#[test]
fn a_value_is_written_up_to_nginxs_limit_and_refused_past_it() {
    for (within, past, words) in [
        (
            response_header_of_length(46),
            response_header_of_length(47),
            "give each header a shorter name",
        ),
        (cors_origins(59), cors_origins(60), "give fewer origins"),
        (cors_headers(40), cors_headers(41), "cors-allow-headers"),
        (
            path_of_length(3970, ""),
            path_of_length(4089, ""),
            "its path would take",
        ),
        (
            path_of_length(2990, LOGIN),
            path_of_length(3099, LOGIN),
            "its path would take",
        ),
        (
            "path: /etc/hosts".into(),
            "path: /etc/passwd".into(),
            "skips an Ingress that has /etc/passwd",
        ),
        (
            "path: /by_lua".into(),
            "path: /a_by_lua".into(),
            "skips an Ingress that has _by_lua",
        ),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("api", &format!("{{domain: a.b, function: f, {within}}}"));
        fake.assert_ready("api");
        let last_good = fake.ingress("api");
        fake.apply("api", &format!("{{domain: a.b, function: f, {past}}}"));
        fake.assert_outcome("api", Reason::Unsupported, words);
        assert_eq!(fake.ingress("api"), last_good);
    }
}

#[test]
fn a_rate_limit_is_refused_if_the_name_is_too_long_for_nginx() {
    for (length, reason) in [(125, Reason::Reconciled), (126, Reason::Unsupported)] {
        let mut fake = FakeCluster::new();
        let name = "a".repeat(length);
        fake.apply(
            &name,
            "{domain: a.b, function: f, policy: {rateLimit: {perSecond: 1}}}",
        );
        assert_eq!(fake.outcome(&name).reason, reason);
    }
}

#[test]
fn a_served_route_does_not_stay_open_behind_an_edit_that_the_controller_would_skip() {
    let mut fake = FakeCluster::new();
    fake.apply("api", "{domain: a.b, function: f}");
    let realm = format!("{{{PREFIX}/auth-realm: 'Ops, prod'}}");
    fake.apply_annotated(
        "api",
        &realm,
        "{domain: a.b, function: f, policy: {basicAuth: {secretName: users}}}",
    );
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "refuses the value of nginx.ingress.kubernetes.io/auth-realm",
    );
    assert_eq!(fake.ingress("api"), Value::Null);
}

#[test]
fn an_alias_has_to_be_a_name_that_nginx_takes() {
    for alias in ["a.*.com", "*", "a..com", "~("] {
        let fake = with_settings(&[("server-alias".into(), format!("www.a.b, {alias}"))].into());
        fake.assert_outcome("api", Reason::Unsupported, &format!("{alias:?} is not"));
    }
}

fn is_canary(ingress: &Value) -> bool {
    ingress["metadata"]["annotations"][format!("{PREFIX}/canary")] == "true"
}

#[test]
fn no_canary_has_an_empty_rule() {
    let bypass = "domain: a.b, function: one, bypassGateway: true";
    for (annotations, variants) in [
        ("{}", "variants: [{function: two, weight: 10}]"),
        ("{nginx.ingress.kubernetes.io/canary: 'true'}", ""),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("x-y", "{domain: c.d, function: f}");
        fake.apply_annotated("x.y", annotations, &format!("{{{bypass}, {variants}}}"));
        let canary = fake.all(Kind::Ingress).into_iter().find(is_canary).unwrap();
        assert!(
            items(&canary["spec"]["rules"])
                .iter()
                .all(|rule| rule["http"].is_object()),
            "{canary}"
        );
    }
}

#[test]
fn a_login_service_gets_its_full_name_and_room_for_its_cookies() {
    let mut fake = FakeCluster::new();
    fake.settings.cluster_domain = "corp.internal".into();
    let spec = format!("{{domain: a.b, function: f, policy: {{{LOGIN}}}}}");
    fake.apply("api", &spec);
    assert_eq!(
        setting(&fake, "auth-url"),
        "http://sso.auth.svc.corp.internal:4180/check"
    );
    assert_eq!(setting(&fake, "proxy-buffer-size"), "64k");

    // nginx would refuse our busy buffers beside the user's larger buffer.
    fake.apply_annotated(
        "api",
        &format!("{{{PREFIX}/proxy-buffer-size: 256k}}"),
        &spec,
    );
    assert_eq!(
        [
            setting(&fake, "proxy-buffer-size"),
            setting(&fake, "proxy-busy-buffers-size")
        ],
        [json!("256k"), Value::Null]
    );
}

#[test]
fn an_exact_root_gets_past_the_webhook_whichever_route_comes_first() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, function: f, bypassGateway: true, path: /, pathType: Exact}",
    );
    assert_eq!(setting(&fake, "canary"), "false");
}

/// Whether the Ingress `api` keeps a trailing slash when it redirects to HTTPS.
fn keeps_slash(fake: &FakeCluster) -> bool {
    setting(fake, "preserve-trailing-slash") == "true"
}

#[test]
fn the_redirect_keeps_a_trailing_slash_unless_that_would_change_an_adopted_ingress() {
    let api = |tls: &str| format!("{{domain: a.b, function: f, tls: {{enabled: true, {tls}}}}}");
    let mut fake = FakeCluster::new();
    fake.apply("api", &api(""));
    assert!(keeps_slash(&fake));

    // An Ingress with no record is adopted, and does not gain the annotation.
    fake.edit(Kind::Ingress, "api", |ingress| {
        let annotations = &mut ingress.meta.annotations;
        annotations.remove(crate::model::record::ANNOTATION);
        annotations.remove(&format!("{PREFIX}/preserve-trailing-slash"));
    });
    fake.assert_ready("api");
    assert!(!keeps_slash(&fake));

    // It gains it once the spec asks for the redirect.
    fake.apply("api", &api("redirect: true"));
    assert!(keeps_slash(&fake));
}
