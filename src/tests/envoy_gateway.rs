//! A route's policies beside a Gateway's own, and what Envoy Gateway's answers really mean. The statuses here have the
//! shape of those that releases 1.8.3 and 1.9.0 write.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, yaml};
use super::gateway_api::{ENVOY, answer, answer_policies, spec, with_gateway};
use crate::api::json::items;
use crate::api::{Kind, Status};
use crate::cluster::ListFailure;
use crate::model::Reason;
use crate::proxy::envoy_gateway::kinds::{
    GATEWAY_SECURITY_POLICY, GATEWAY_TRAFFIC_POLICY, SECURITY_POLICY,
};

const PASSWORD: &str = "policy: {basicAuth: {secretName: users}}";
const SSO: &str = "policy: {forwardAuth: {url: 'http://sso.openfaas.svc/check'}}";
const CORS: &str = "policy: {cors: {origins: ['*']}}";
const ALLOWS_LISTENER_SETS: &str = "allowedListeners: {namespaces: {from: All}}";

/// An ancestor in a policy's status, which says that the Gateway has accepted the policy.
const ACCEPTED_ON_GATEWAY: &str = "{ancestorRef: {kind: Gateway, namespace: infra, name: edge}, \
    conditions: [{type: Accepted, status: 'True'}]}";

/// Makes a cluster whose Gateway allows ListenerSets, and has an HTTPS listener for `*.b`.
fn with_wildcard_listener() -> FakeCluster {
    let listener = "{name: https, protocol: HTTPS, port: 443, hostname: '*.b', \
        allowedRoutes: {namespaces: {from: All}}}";
    with_gateway(
        ENVOY,
        &format!("{{listeners: [{listener}], {ALLOWS_LISTENER_SETS}}}"),
    )
}

/// Attaches the policy `infra/own` to the Gateway, or to the listener that `section` names.
fn put_gateway_policy(fake: &mut FakeCluster, kind: Kind, section: Option<&str>, fields: &str) {
    let mut spec = yaml(&format!("{{{fields}}}"));
    spec["targetRefs"] = json!([{"kind": "Gateway", "name": "edge", "sectionName": section}]);
    fake.put(kind, "infra/own", json!({"spec": spec}));
}

/// Applies a spec as `api`, and has the Gateway accept its policies and routes.
fn serve(fake: &mut FakeCluster, fields: &str) {
    fake.apply("api", &spec(fields));
    answer_policies(fake, "True");
    answer(fake, "True");
}

/// Gives every SecurityPolicy of ours this list of ancestors.
fn report_ancestors(fake: &mut FakeCluster, ancestors: &str) {
    for mut policy in Vec::from_iter(fake.cluster.all(SECURITY_POLICY)) {
        let status = yaml(&format!("ancestors: [{ancestors}]"));
        policy.status = Status::Reported(serde_json::from_value(status).unwrap());
        fake.cluster.put(policy, 0);
    }
    fake.settle();
    answer(fake, "True");
}

/// Gives the kinds of parent on which some rule has a back end.
fn open_parents(fake: &FakeCluster) -> Vec<Value> {
    let mut kinds = Vec::new();
    for route in fake.all(Kind::HttpRoute) {
        let rules = items(&route["spec"]["rules"]);
        if !rules.iter().any(|rule| rule["backendRefs"].is_array()) {
            continue;
        }
        for parent in items(&route["spec"]["parentRefs"]) {
            kinds.push(parent["kind"].clone());
        }
    }
    kinds
}

/// Gives an ancestor which says that the first ListenerSet has accepted a policy.
fn accepted_on_listener_set(fake: &FakeCluster) -> String {
    let name = &fake.all(Kind::ListenerSet)[0]["metadata"]["name"];
    format!(
        "{{ancestorRef: {{kind: ListenerSet, namespace: openfaas, name: {name}}}, \
         conditions: [{{type: Accepted, status: 'True'}}]}}"
    )
}

/// Checks that there is no ListenerSet, and that the route is served on the Gateway's own listeners.
#[track_caller]
fn assert_open_without_a_listener_set(fake: &FakeCluster) {
    assert_eq!(fake.all(Kind::ListenerSet), [""; 0]);
    assert_eq!(open_parents(fake), ["Gateway"]);
}

#[test]
fn a_guarded_route_is_closed_on_a_listener_set_until_that_has_accepted_the_guard() {
    let mut fake = with_gateway(ENVOY, &format!("{{{ALLOWS_LISTENER_SETS}}}"));
    fake.apply("api", &spec(PASSWORD));
    report_ancestors(&mut fake, ACCEPTED_ON_GATEWAY);
    fake.apply("api", &spec(&format!("{PASSWORD}, tls: {{enabled: true}}")));
    report_ancestors(&mut fake, ACCEPTED_ON_GATEWAY);
    fake.assert_outcome(
        "api",
        Reason::NotAccepted,
        "through a ListenerSet only from 1.9",
    );
    assert_eq!(open_parents(&fake), ["Gateway"], "what was served stays");

    // The route opens on the ListenerSet once that has accepted the guard.
    let both = format!("{ACCEPTED_ON_GATEWAY}, {}", accepted_on_listener_set(&fake));
    report_ancestors(&mut fake, &both);
    fake.assert_ready("api");
    assert_eq!(open_parents(&fake), ["Gateway", "ListenerSet"]);

    // An earlier release has left it like this on 1.8, where it is open over HTTPS.
    report_ancestors(&mut fake, ACCEPTED_ON_GATEWAY);
    assert_eq!(open_parents(&fake), [""; 0]);
}

#[test]
fn merged_counts_as_accepted_in_a_status_that_is_cut_short() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec(PASSWORD));
    let listener = "{kind: Gateway, namespace: infra, name: edge, sectionName: http}";
    report_ancestors(
        &mut fake,
        &format!(
            "{{ancestorRef: {listener}, \
             conditions: [{{type: Merged, status: 'True'}}, {{type: Aggregated, status: 'True'}}]}}"
        ),
    );
    fake.assert_ready("api");
    assert_eq!(open_parents(&fake), ["Gateway"]);
}

/// Gives an ancestor which says that the Gateway has refused a policy.
fn refused_on_gateway(reason: &str, message: &str) -> String {
    let condition =
        json!({"type": "Accepted", "status": "False", "reason": reason, "message": message});
    format!("{{ancestorRef: {{namespace: infra, name: edge}}, conditions: [{condition}]}}")
}

#[test]
fn a_route_keeps_its_back_end_while_the_gateway_itself_answers_500() {
    let mut fake = with_gateway(ENVOY, "{}");
    serve(&mut fake, SSO);
    report_ancestors(
        &mut fake,
        &refused_on_gateway(
            "Invalid",
            "ExtAuth: no ready endpoints for the related Service openfaas/sso.",
        ),
    );
    fake.assert_outcome("api", Reason::NotAccepted, "no ready endpoints");
    assert_eq!(
        open_parents(&fake),
        ["Gateway"],
        "so that it recovers with no operator"
    );

    // A policy that has lost to another is not in force, so the route is closed.
    report_ancestors(
        &mut fake,
        &refused_on_gateway(
            "Conflicted",
            "Unable to target HTTPRoute api, another SecurityPolicy has already attached to it",
        ),
    );
    assert_eq!(open_parents(&fake), [""; 0]);
}

#[test]
fn no_security_policy_stays_where_the_crd_would_drop_its_merge_type() {
    for (policy, stays_open) in [(CORS, true), (PASSWORD, false)] {
        let mut fake = with_gateway(ENVOY, "{}");
        serve(&mut fake, policy);
        let mut capabilities = fake.cluster.capabilities().clone();
        capabilities.has_newer_field.insert(SECURITY_POLICY, false);
        fake.cluster.set_capabilities(capabilities);
        fake.settle();
        fake.assert_outcome("api", Reason::Unsupported, "upgrade it and its CRDs to 1.8");
        assert_eq!(fake.all(SECURITY_POLICY), [""; 0]);
        assert_eq!(!open_parents(&fake).is_empty(), stays_open);

        fake.delete_and_collect("api");
        serve(&mut fake, policy);
        assert_eq!(
            open_parents(&fake),
            [""; 0],
            "a new route is not published without its policy"
        );
    }
}

#[test]
fn cors_leaves_nothing_to_the_gateways_policy() {
    let mut fake = with_gateway(ENVOY, "{}");
    serve(&mut fake, CORS);
    let cors = &fake.all(SECURITY_POLICY)[0]["spec"]["cors"];
    assert_eq!(
        json!([cors["allowCredentials"], cors["exposeHeaders"]]),
        json!([false, ["Content-Length"]])
    );
}

#[test]
fn the_status_says_which_of_the_gateways_settings_are_replaced() {
    let mut fake = with_gateway(ENVOY, "{}");
    serve(
        &mut fake,
        "policy: {basicAuth: {secretName: users}, rateLimit: {perSecond: 1}}",
    );
    assert_eq!(fake.outcome("api").message, "Every route is written");
    put_gateway_policy(
        &mut fake,
        GATEWAY_SECURITY_POLICY,
        None,
        "basicAuth: {users: {name: staff}}, cors: {}",
    );
    put_gateway_policy(
        &mut fake,
        GATEWAY_TRAFFIC_POLICY,
        Some("http"),
        "rateLimit: {local: {}}",
    );
    assert_eq!(
        fake.outcome("api").message,
        "Every route is written. \
         policy.basicAuth replaces the same setting of SecurityPolicy infra/own, and does not add to it. \
         policy.rateLimit replaces the same setting of BackendTrafficPolicy infra/own, and does not add to it"
    );
}

#[test]
fn forward_auth_goes_while_the_gateway_has_a_login_service_that_it_cannot_be_merged_with() {
    let mut fake = with_gateway(ENVOY, "{}");
    serve(&mut fake, SSO);
    for (ext_auth, words) in [
        ("http: {path: /check}", "extAuth.http.path"),
        ("grpc: {}", "extAuth.grpc"),
    ] {
        put_gateway_policy(
            &mut fake,
            GATEWAY_SECURITY_POLICY,
            None,
            &format!("extAuth: {{{ext_auth}}}"),
        );
        fake.assert_outcome("api", Reason::Unsupported, words);
        assert_eq!(open_parents(&fake), [""; 0]);
        assert_eq!(fake.all(SECURITY_POLICY), [""; 0]);
    }

    // The route returns beside a login service that can be merged.
    put_gateway_policy(
        &mut fake,
        GATEWAY_SECURITY_POLICY,
        None,
        "extAuth: {http: {pathOverride: /check}}",
    );
    serve(&mut fake, SSO);
    fake.assert_ready("api");

    // While the Gateway's policies cannot be read, the clash is only possible, and the route stays.
    let forbidden = ListFailure::Forbidden("securitypolicies cannot be read".into());
    fake.cluster
        .set_list_failure(&(GATEWAY_SECURITY_POLICY, None), Some(forbidden));
    fake.settle();
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "could clash with a SecurityPolicy of the Gateway's own",
    );
    assert_eq!(open_parents(&fake), ["Gateway"]);
}

#[test]
fn a_wildcard_route_is_checked_against_the_policy_of_a_listener_for_one_of_its_hosts() {
    let listener = "{name: shop, protocol: HTTP, port: 80, hostname: shop.b}";
    let mut fake = with_gateway(ENVOY, &format!("{{listeners: [{listener}]}}"));
    let login = "extAuth: {http: {path: /check}}";
    put_gateway_policy(&mut fake, GATEWAY_SECURITY_POLICY, Some("shop"), login);
    fake.apply("api", &spec(SSO).replace("domain: a.b", "domain: '*.b'"));
    fake.assert_outcome("api", Reason::Unsupported, "extAuth.http.path");
}

#[test]
fn a_policy_that_chooses_its_gateway_by_labels_is_found_by_its_status() {
    let mut fake = with_gateway(ENVOY, "{}");
    let spec = yaml(
        "{targetSelectors: [{kind: Gateway, matchLabels: {a: b}}], extAuth: {http: {path: /check}}}",
    );
    fake.put(
        GATEWAY_SECURITY_POLICY,
        "infra/own",
        json!({"spec": spec, "status": yaml(&format!("ancestors: [{ACCEPTED_ON_GATEWAY}]"))}),
    );
    serve(&mut fake, SSO);
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "extAuth.http.path of SecurityPolicy infra/own",
    );
}

#[test]
fn no_listener_set_takes_a_host_from_a_listener_that_is_named_or_has_a_policy() {
    let mut fake = with_wildcard_listener();
    let whole = spec("tls: {enabled: true}");
    fake.apply("api", &whole);
    assert_eq!(fake.all(Kind::ListenerSet).len(), 1);

    // The route names the listener.
    fake.apply(
        "api",
        &whole.replace("name: edge", "name: edge, sectionName: https"),
    );
    assert_open_without_a_listener_set(&fake);

    // The listener has a policy.
    fake.apply("api", &whole);
    put_gateway_policy(
        &mut fake,
        GATEWAY_SECURITY_POLICY,
        Some("https"),
        "basicAuth: {users: {name: staff}}",
    );
    assert_open_without_a_listener_set(&fake);
}

#[test]
fn a_header_that_ordinary_requests_have_cannot_be_a_response_header() {
    for header in [
        "X-Request-Id",
        "x-forwarded-for",
        "Host",
        "Cookie",
        "X-Envoy-Internal",
    ] {
        let mut fake = with_gateway(ENVOY, "{}");
        serve(
            &mut fake,
            &SSO.replace("check'", &format!("check', responseHeaders: [{header}]")),
        );
        fake.assert_outcome(
            "api",
            Reason::Unsupported,
            &format!("ordinary requests have {header}"),
        );
    }
}

#[test]
fn no_cors_policy_is_created_while_the_crd_is_not_known() {
    let mut fake = with_gateway(ENVOY, "{}");
    serve(&mut fake, CORS);
    let mut capabilities = fake.cluster.capabilities().clone();
    capabilities.has_newer_field.clear();
    fake.cluster.set_capabilities(capabilities);
    fake.settle();
    fake.assert_ready("api");

    // A policy that exists has stayed, but a new one is not made.
    fake.delete_and_collect("api");
    serve(&mut fake, CORS);
    fake.assert_outcome("api", Reason::Unsupported, "it is not known yet");
    assert_eq!(fake.all(SECURITY_POLICY), [""; 0]);
}

#[test]
fn only_the_policy_that_is_merged_into_a_routes_can_clash_with_it() {
    let mut fake = with_gateway(ENVOY, "{}");
    let clashing = "extAuth: {http: {path: /check}}";
    // This policy's status names the Gateway only because its route is on that.
    let teams = yaml(&format!(
        "{{targetSelectors: [{{kind: Gateway}}], {clashing}}}"
    ));
    let status = yaml(&format!("ancestors: [{ACCEPTED_ON_GATEWAY}]"));
    fake.put(
        GATEWAY_SECURITY_POLICY,
        "team/own",
        json!({"spec": teams, "status": status}),
    );
    serve(&mut fake, SSO);
    fake.assert_ready("api");

    // The listener's policy takes the place of the whole Gateway's, until it is removed.
    put_gateway_policy(&mut fake, GATEWAY_SECURITY_POLICY, Some("http"), "cors: {}");
    let whole = yaml(&format!(
        "{{targetRefs: [{{kind: Gateway, name: edge}}], {clashing}}}"
    ));
    fake.put(
        GATEWAY_SECURITY_POLICY,
        "infra/whole",
        json!({"spec": whole}),
    );
    fake.assert_ready("api");
    fake.remove(GATEWAY_SECURITY_POLICY, "infra/own");
    fake.assert_outcome("api", Reason::Unsupported, "SecurityPolicy infra/whole");
}

#[test]
fn all_who_share_a_host_or_a_secret_agree_on_which_listener_has_the_host() {
    let whole = spec("tls: {enabled: true, secretName: shared}");
    for host in ["a.b", "c.b"] {
        let named = whole
            .replace("name: edge", "name: edge, sectionName: https")
            .replace("domain: a.b", &format!("domain: {host}, path: /admin"));
        for order in [
            [("whole", &whole), ("named", &named)],
            [("named", &named), ("whole", &whole)],
        ] {
            let mut fake = with_wildcard_listener();
            for (name, spec) in order {
                fake.apply(name, spec);
            }
            let sets = json!(fake.all(Kind::ListenerSet)).to_string();
            for route in fake.all(Kind::HttpRoute) {
                let is_in_set =
                    sets.contains(&format!("\"hostname\":{}", route["spec"]["hostnames"][0]));
                let is_attached = route["spec"]["parentRefs"]
                    .to_string()
                    .contains("ListenerSet");
                assert_eq!(is_attached, is_in_set, "{host}, {order:?}: {route}");
            }
        }
    }
}

#[test]
fn no_listener_set_takes_a_new_host_while_the_listeners_policies_are_not_known() {
    let mut fake = with_wildcard_listener();
    let forbidden = ListFailure::Forbidden("securitypolicies cannot be read".into());
    fake.cluster
        .set_list_failure(&(GATEWAY_SECURITY_POLICY, None), Some(forbidden));
    fake.apply("api", &spec("tls: {enabled: true}"));
    assert_open_without_a_listener_set(&fake);
}

#[test]
fn a_value_that_envoy_gateways_crds_would_refuse_is_unsupported() {
    let label = "a".repeat(60);
    let origin = CORS.replace(
        '*',
        &format!("https://{label}.{label}.{label}.{label}.example"),
    );
    let header = SSO.replace(
        "check'",
        &format!("check', responseHeaders: [{}]", "h".repeat(257)),
    );
    for (policy, words) in [
        (origin, "253 characters in an origin"),
        (header, "256 characters in one of"),
    ] {
        let mut fake = with_gateway(ENVOY, "{}");
        serve(&mut fake, &policy);
        fake.assert_outcome("api", Reason::Unsupported, words);
    }
}
