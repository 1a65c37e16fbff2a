//! A policy as people type it.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, yaml};
use crate::api::Kind;
use crate::model::Reason;

/// Returns a cluster where the FunctionIngress `api` has these fields, besides a domain and a function.
fn applied_with(fields: &str) -> FakeCluster {
    let mut fake = FakeCluster::new();
    fake.apply("api", &format!("{{domain: a.b, function: f, {fields}}}"));
    fake
}

#[test]
fn untidy_values_give_the_same_objects_as_clean_ones() {
    let defaults = "methods: [GET, HEAD, POST, PUT, PATCH, DELETE], headers: [Authorization, Content-Type], maxAge: 600s";
    for (untidy, clean) in [
        (
            "allowFrom: [' 192.0.2.7 ', '[2001:DB8::1]']",
            "allowFrom: [192.0.2.7/32, '2001:db8::1/128']",
        ),
        (
            "allowFrom: [10.1.2.3/8, 10.0.0.0/8]",
            "allowFrom: [10.0.0.0/8]",
        ),
        (
            "rateLimit: {perSecond: 5}",
            "rateLimit: {perSecond: 5, burst: 5}",
        ),
        (
            "cors: {origins: ['HTTPS://App.Example.com/']}",
            "cors: {origins: ['https://app.example.com']}",
        ),
        (
            "cors: {origins: ['https://a.b:443', 'http://bücher.b:80/']}",
            "cors: {origins: ['https://a.b', 'http://xn--bcher-kva.b']}",
        ),
        (
            "cors: {origins: ['*'], methods: [get, ' Post', GET]}",
            "cors: {origins: ['*'], methods: [GET, POST]}",
        ),
        (
            "cors: {origins: ['*'], credentials: false}",
            &format!("cors: {{origins: ['*'], {defaults}}}"),
        ),
        (
            "basicAuth: {secretName: ' Users '}",
            "basicAuth: {secretName: users}",
        ),
        (
            "forwardAuth: {url: ' HTTP://Auth.svc:80 '}",
            "forwardAuth: {url: 'http://auth.svc:80/'}",
        ),
        ("maxBodySize: 3000000000", "maxBodySize: 3G"),
        ("maxBodySize: 1.5Ki", "maxBodySize: 1536"),
        ("maxBodySize: ' 2 M'", "maxBodySize: '2e6'"),
    ] {
        let [untidy_cluster, clean_cluster] =
            [untidy, clean].map(|policy| applied_with(&format!("policy: {{{policy}}}")));
        clean_cluster.assert_ready("api");
        assert_eq!(
            untidy_cluster.all(Kind::Ingress),
            clean_cluster.all(Kind::Ingress),
            "{untidy}"
        );
    }
}

#[test]
fn a_range_that_is_wider_than_its_address_suggests_gets_a_warning() {
    assert_eq!(
        applied_with("policy: {allowFrom: [192.0.2.7/3]}").warnings("api"),
        ["policy.allowFrom: 192.0.2.7/3 lets in all of 192.0.0.0/3"]
    );
}

#[test]
fn an_empty_policy_and_no_redirects_change_nothing() {
    assert_eq!(
        applied_with("policy: {}, redirectFrom: []").all(Kind::Ingress),
        applied_with("").all(Kind::Ingress)
    );
}

#[test]
fn untidy_hosts_that_redirect_give_the_same_objects_as_clean_ones() {
    assert_eq!(
        applied_with("redirectFrom: [C.d., c.d]").all(Kind::Ingress),
        applied_with("redirectFrom: [c.d]").all(Kind::Ingress)
    );
}

#[test]
fn a_wrong_value_names_its_field_and_cause_and_writes_nothing() {
    let many = json!(Vec::from_iter((0..1001).map(|n| format!(
        "10.0.{}.{}",
        n / 256,
        n % 256
    ))));
    for (policy, message) in [
        ("allowFrom: []", ".allowFrom: is empty"),
        ("allowFrom: ~", ".allowFrom: has no value"),
        ("basicAuth: ~", ".basicAuth: has no value"),
        (
            "cors: {origins: ['*'], maxAge: '18446744073709551615s 1000ms'}",
            ".cors.maxAge: \"18446744073709551615s 1000ms\" is not",
        ),
        (
            &format!("allowFrom: {many}"),
            ".allowFrom: has 1001 items, and the limit is 1000",
        ),
        (
            "allowFrom: ['10.0.0.0/8, 10.1.0.0/16']",
            ".allowFrom[0]: \"10.0.0.0/8, 10.1.0.0/16\" is a list",
        ),
        (
            "allowFrom: [10.0.0.0/8, 10.0.0.0/33]",
            ".allowFrom[1]: \"10.0.0.0/33\" is not an IP address",
        ),
        (
            "allowFrom: [office.example.com]",
            ".allowFrom[0]: \"office.example.com\" is not an IP address",
        ),
        (
            "allowfrom: [10.0.0.0/8]",
            ": \"allowfrom\" is not a field; use allowFrom, rateLimit",
        ),
        ("rateLimit: {burst: 5}", ".rateLimit: needs one rate"),
        (
            "rateLimit: {perSecond: 1, perMinute: 5}",
            ".rateLimit: needs one rate",
        ),
        ("rateLimit: {perSecond: 0}", ".rateLimit.perSecond: is 0"),
        (
            "rateLimit: {perMinute: 1, burst: -1}",
            ".rateLimit.burst: is -1",
        ),
        ("cors: {}", ".cors.origins: is required"),
        ("cors: {origins: []}", ".cors.origins: is empty"),
        (
            "cors: {origins: [app.b]}",
            ".cors.origins[0]: \"app.b\" has no scheme",
        ),
        (
            "cors: {origins: ['https://a.b/app']}",
            ".cors.origins[0]: \"https://a.b/app\" has a path",
        ),
        (
            "cors: {origins: ['https://*.b']}",
            ".cors.origins[0]: \"https://*.b\" has a wildcard",
        ),
        (
            "cors: {origins: ['*', 'https://a.b']}",
            ".cors.origins: \"*\" already means every origin",
        ),
        (
            "cors: {origins: ['*'], credentials: true}",
            ".cors.credentials: browsers refuse",
        ),
        (
            "cors: {origins: ['*'], methods: [FETCH]}",
            ".cors.methods[0]: \"FETCH\" is not a method",
        ),
        (
            "cors: {origins: ['*'], headers: ['*']}",
            ".cors.headers[0]: \"*\" does not work on every proxy",
        ),
        (
            "cors: {origins: ['*'], maxAge: '600'}",
            ".cors.maxAge: \"600\" is not a time",
        ),
        ("basicAuth: {}", ".basicAuth.secretName: is required"),
        (
            "basicAuth: {secretName: other/users}",
            ".basicAuth.secretName: \"other/users\" is not a valid name",
        ),
        (
            "forwardAuth: {url: /auth}",
            ".forwardAuth.url: \"/auth\" has no scheme",
        ),
        (
            "forwardAuth: {url: 'https://$host/auth'}",
            ".forwardAuth.url: \"https://$host/auth\" has a $",
        ),
        (
            "forwardAuth: {url: 'http://a:b@c.d'}",
            ".forwardAuth.url: \"http://a:b@c.d\" has a user name",
        ),
        (
            "forwardAuth: {url: 'http://a:99999'}",
            ".forwardAuth.url: \"http://a:99999\" has no valid port",
        ),
        (
            "basicAuth: {secretName: a}, forwardAuth: {url: 'http://a'}",
            ": basicAuth and forwardAuth are two logins",
        ),
        (
            "maxBodySize: 10m",
            ".maxBodySize: \"10m\" is megabytes to nginx, but thousandths of a byte here; write 10Mi",
        ),
        ("maxBodySize: 10MB", ".maxBodySize: \"10MB\" is not a size"),
        ("maxBodySize: 0", ".maxBodySize: \"0\" is not a size"),
        ("maxBodySize: NaN", ".maxBodySize: \"NaN\" is not a size"),
    ] {
        let policy = policy.replace("NaN", "'NaN'");
        for (fields, location) in [
            (format!("policy: {{{policy}}}"), "spec.policy"),
            (
                format!("routes: [{{path: /b, function: b, policy: {{{policy}}}}}]"),
                "spec.routes[0].policy",
            ),
        ] {
            let fake = applied_with(&fields);
            fake.assert_outcome("api", Reason::InvalidSpec, &format!("{location}{message}"));
            assert_eq!(fake.ingress("api"), Value::Null);
        }
    }
}

#[test]
fn a_wrong_redirect_or_timeout_names_its_cause() {
    for (fields, message) in [
        (
            "redirectFrom: [a.b]",
            "a.b would redirect a.b, which is served",
        ),
        (
            "redirectFrom: ['*.d'], aliases: [c.d]",
            "*.d would redirect c.d, which is served",
        ),
        (
            "redirectFrom: ['https://c.d']",
            "spec.redirectFrom[0]: \"https://c.d\" is a URL",
        ),
        (
            "timeout: '1844 6744 0737 0955 1615s 1000ms'",
            "is not a time from 1s to 24h",
        ),
        ("redirectFrom: ['']", "already means every host"),
    ] {
        applied_with(fields).assert_outcome("api", Reason::InvalidSpec, message);
    }
}

/// Whether a character is one that cannot end or escape a value in a proxy's configuration.
fn is_plain_text(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-._~/:,?&=* ".contains(character)
}

#[test]
fn no_value_can_bring_more_than_text_into_an_annotation() {
    let mut rng = fastrand::Rng::with_seed(11);
    let marks: Vec<char> = "\"'`;{}$\\\n\r\t #,|()*<>é\0".chars().collect();
    let places = [
        ("allowFrom: [X]", "10.0.0.0/8"),
        ("cors: {origins: [X]}", "https://a.b:8443"),
        ("cors: {origins: ['*'], methods: [X]}", "GET"),
        ("cors: {origins: ['*'], headers: [X]}", "X-A"),
        ("cors: {origins: ['*'], exposeHeaders: [X]}", "X-A"),
        ("basicAuth: {secretName: X}", "users"),
        ("forwardAuth: {url: X}", "http://auth:80/a?b=c"),
        (
            "forwardAuth: {url: 'http://a', responseHeaders: [X]}",
            "X-A",
        ),
    ];
    let mut accepted = 0;
    for _ in 0..600 {
        let (shape, value) = places[rng.usize(..places.len())];
        let mut value = value.to_owned();
        value.insert(rng.usize(..=value.len()), marks[rng.usize(..marks.len())]);
        let policy = yaml(&format!("{{{}}}", shape.replace('X', "VALUE")))
            .to_string()
            .replace("\"VALUE\"", &json!(value).to_string());
        let mut fake = FakeCluster::new();
        let policy: Value = serde_json::from_str(&policy).unwrap();
        fake.put(
            Kind::FunctionIngress,
            "api",
            json!({"spec": {"domain": "a.b", "function": "f", "bypassGateway": true, "policy": policy}}),
        );
        let annotations = annotations(&fake.ingress("api"));
        for (key, written) in annotations.as_object().unwrap() {
            assert!(
                written.as_str().unwrap().chars().all(is_plain_text),
                "{value:?} gives {key}: {written}"
            );
            accepted += 1;
        }
    }
    assert!(accepted > 0);
}
