//! Input that is made to take long. Each of these took minutes, or for ever, when the work was not in proportion.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use super::gateway_api;
use crate::api::Kind;
use crate::kube::{decode, versions};
use crate::model::record::ANNOTATION;
use crate::model::{Outcome, Reason, Record};
use crate::proxy::traefik::middleware::MIDDLEWARE;

/// The annotation that lists an Ingress's Middlewares on Traefik.
const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";
const IN_MEMORY: &str = "4 MiB, apart from values of 1 KiB or more that are not a list of filters";
const ON_TRAEFIK: &str = "{domain: a.b, function: f, ingressType: traefik}";

/// Returns a Middleware that chains those with these names.
fn chain(names: impl Iterator<Item = String>) -> Value {
    json!({"spec": {"chain": {"middlewares": names.map(|name| json!({"name": name})).collect::<Vec<_>>()}}})
}

#[test]
fn a_chain_that_names_itself_counts_as_a_middleware_that_is_missing() {
    let mut fake = FakeCluster::new();
    let itself = ["loop", "openfaas-loop@kubernetescrd"]
        .into_iter()
        .cycle()
        .take(50)
        .map(String::from);
    fake.put(MIDDLEWARE, "loop", chain(itself));
    fake.apply_annotated(
        "api",
        &format!("{LIST}: openfaas-loop@kubernetescrd"),
        ON_TRAEFIK,
    );
    fake.assert_outcome(
        "api",
        Reason::BackendNotFound,
        "does not exist or chains itself",
    );
}

#[test]
fn rewrites_are_found_at_the_end_of_chains_that_fan_out() {
    let mut fake = FakeCluster::new();
    for level in 0..15 {
        fake.insert(
            MIDDLEWARE,
            &format!("m{level}"),
            chain((0..50).map(|_| format!("m{}", level + 1))),
        );
    }
    fake.put(
        MIDDLEWARE,
        "m15",
        json!({"spec": {"addPrefix": {"prefix": "/function/f"}}}),
    );
    fake.apply_annotated(
        "api",
        &format!("{LIST}: openfaas-m0@kubernetescrd"),
        ON_TRAEFIK,
    );
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "is too long to check, past 8 steps or 1024 bytes",
    );
}

#[test]
fn a_name_that_no_middleware_can_have_is_not_looked_for() {
    let mut fake = FakeCluster::new();
    fake.apply_annotated(
        "api",
        &format!("{LIST}: a{}a@kubernetescrd", "-".repeat(200_000)),
        ON_TRAEFIK,
    );
    let warnings = &fake.report("api").warning_texts();
    assert_eq!(
        (warnings.len(), warnings[0].len()),
        (1, 2003),
        "and the message about it is cut short"
    );
}

/// Returns routes for `/0`, `/1` and so on.
fn numbered_routes(count: usize) -> Vec<Value> {
    Vec::from_iter((0..count).map(|n| json!({"path": format!("/{n}"), "function": "f"})))
}

/// Returns 100 routes, whose paths are two digits and then `end`.
fn routes_ending_in(end: &str) -> Vec<Value> {
    Vec::from_iter((0..100).map(|n| json!({"path": format!("/{n:02}{end}"), "function": "f"})))
}

/// Returns parentRefs for `g0`, `g1` and so on.
fn numbered_parents(count: usize) -> Vec<Value> {
    Vec::from_iter((0..count).map(|n| json!({"name": format!("g{n}")})))
}

/// Returns `count` annotations that mean nothing, each with a value of `size` bytes.
fn filler_annotations(count: usize, size: usize) -> Value {
    Value::from_iter((0..count).map(|n| (format!("k{n}"), "v".repeat(size))))
}

/// Returns the refusal of metadata whose copies pass this limit.
fn too_many_copies(limit: &str) -> String {
    format!(
        "metadata: its annotations and labels are copied to each of its objects, and the limit for all of those is \
         {limit}; remove some, or move some routes to another FunctionIngress"
    )
}

/// Returns the refusal of a spec that has too many of `what`, over all of its hosts and parents.
fn product_too_large(what: &str, total: usize, limit: usize) -> String {
    format!(
        "spec: its {what}, times its hosts, times its parentRefs come to {total}, and the limit is {limit}; move some \
         routes to another FunctionIngress"
    )
}

/// Checks that a FunctionIngress with these annotations and fields gets exactly this refusal, and no Ingress.
#[track_caller]
fn assert_refused(annotations: Value, fields: Value, reason: Reason, message: &str) {
    let mut spec = json!({"domain": "a.b", "function": "f"});
    spec.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    let mut fake = FakeCluster::new();
    fake.put(
        Kind::FunctionIngress,
        "api",
        json!({"metadata": {"annotations": annotations}, "spec": spec}),
    );
    let message = format!("{message}. Nothing is served meanwhile");
    assert_eq!(fake.outcome("api"), Outcome { reason, message });
    assert_eq!(fake.all(Kind::Ingress).len(), 0);
}

#[test]
fn past_a_limit_on_copies_of_annotations_the_refusal_names_it() {
    let routes = numbered_routes(100);
    let aliases: Vec<_> = (0..15).map(|n| format!("{n}.b")).collect();
    assert_refused(
        filler_annotations(500, 1),
        json!({"routes": routes}),
        Reason::Unsupported,
        &too_many_copies("50,000 copies"),
    );
    assert_refused(
        filler_annotations(50, 1000),
        json!({"routes": routes}),
        Reason::Unsupported,
        &too_many_copies(IN_MEMORY),
    );
    assert_refused(
        json!({LIST: vec![format!("{}@file", "a".repeat(380)); 100].join(",")}),
        json!({"routes": routes, "aliases": aliases, "ingressType": "traefik"}),
        Reason::Unsupported,
        &too_many_copies(IN_MEMORY),
    );
    assert_refused(
        filler_annotations(1, 50_000),
        json!({"routes": routes, "aliases": aliases, "ingressType": "traefik"}),
        Reason::Unsupported,
        &too_many_copies("64 MiB"),
    );
}

#[test]
fn past_a_limit_on_routes_times_hosts_the_refusal_names_it() {
    let routes = numbered_routes(100);
    let aliases: Vec<_> = (0..15).map(|n| format!("{n}.b")).collect();
    let parents = numbered_parents(20);
    assert_refused(
        json!({}),
        json!({"routes": routes, "aliases": ["c.d"], "parentRefs": parents}),
        Reason::InvalidSpec,
        &product_too_large("routes", 4040, 4000),
    );
    assert_refused(
        json!({}),
        json!({"routes": routes_ending_in(&"/a".repeat(12)), "aliases": aliases}),
        Reason::InvalidSpec,
        &product_too_large("paths' segments", 20_816, 20_000),
    );
    assert_refused(
        json!({}),
        json!({"routes": routes_ending_in(&"a".repeat(397)), "aliases": aliases}),
        Reason::InvalidSpec,
        &product_too_large("paths' bytes", 640_016, 500_000),
    );
}

#[test]
fn past_a_limit_on_one_field_the_refusal_names_it() {
    let parents = numbered_parents(33);
    assert_refused(
        json!({}),
        json!({"path": "/a".repeat(50_000)}),
        Reason::InvalidSpec,
        "spec.path: is too long; a path has at most 4096 bytes and 64 segments",
    );
    assert_refused(
        json!({}),
        json!({"path": "/a".repeat(65), "bypassGateway": true, "pathType": "Prefix"}),
        Reason::InvalidSpec,
        "spec.path: is too long; a path has at most 4096 bytes and 64 segments",
    );
    assert_refused(
        json!({}),
        json!({"domain": "é".repeat(50_000)}),
        Reason::InvalidSpec,
        "spec.domain: is too long; a host name has at most 253 characters",
    );
    assert_refused(
        json!({}),
        json!({"parentRefs": parents}),
        Reason::InvalidSpec,
        "spec.parentRefs: has 33 items, and the limit is 32; move some to another FunctionIngress",
    );
}

#[test]
fn past_a_limit_on_a_list_of_filters_the_refusal_names_it() {
    let list = vec!["a@file"; 101].join(",");
    let filters = vec!["compress()"; 3000].join(" -> ");
    assert_refused(
        json!({LIST: list}),
        json!({"ingressType": "traefik"}),
        Reason::InvalidSpec,
        &format!("{LIST} lists 101 Middlewares, and the limit is 100; use a chain"),
    );
    assert_refused(
        json!({"zalando.org/skipper-filter": filters}),
        json!({"ingressType": "skipper"}),
        Reason::Unsupported,
        "spec: zalando.org/skipper-filter is longer than the limit of 32 KiB; shorten it",
    );
}

#[test]
fn the_longest_path_is_served() {
    let mut fake = FakeCluster::new();
    let path = format!("/{}", "a".repeat(63)).repeat(64);
    fake.apply(
        "api",
        &format!(
            "{{domain: a.b, function: f, bypassGateway: true, path: {path}, ingressType: traefik}}"
        ),
    );
    assert_eq!(fake.request_traefik("a.b", &path), path);
}

#[test]
fn two_large_function_ingresses_can_swap_their_hosts() {
    let mut fake = FakeCluster::new();
    let routes = numbered_routes(50);
    for (name, hosts) in [("one", "a"), ("two", "b"), ("one", "b"), ("two", "a")] {
        let aliases: Vec<_> = (0..15).map(|n| format!("{n}.{hosts}")).collect();
        fake.put(
            Kind::FunctionIngress,
            name,
            json!({"spec": {"domain": hosts, "aliases": aliases, "routes": routes}}),
        );
    }
    fake.assert_ready("one");
    fake.assert_ready("two");
}

#[test]
fn copies_on_a_gateway_count_by_the_http_routes_that_there_are() {
    let routes = numbered_routes(100);
    let mut spec = yaml(&gateway_api::spec(""));
    spec["routes"] = json!(routes);
    for (count, reason, http_routes) in [
        (500, Reason::NotAccepted, 7),
        (8000, Reason::Unsupported, 0),
    ] {
        let mut fake = gateway_api::with_gateway(gateway_api::ENVOY, "");
        let notes = filler_annotations(count, 1);
        fake.put(
            Kind::FunctionIngress,
            "api",
            json!({"metadata": {"annotations": notes}, "spec": spec}),
        );
        assert_eq!(
            (fake.outcome("api").reason, fake.all(Kind::HttpRoute).len()),
            (reason, http_routes)
        );
    }
}

/// Reads the record of an Ingress that has this many hosts, and claims these mounts on each.
fn read_forged_record(hosts: usize, mounts: Vec<String>) -> Option<Record> {
    let mounts = Vec::from_iter(mounts.iter().map(|path| json!({"prefix": path})));
    let record = json!({"v": 1, "name": "forged", "mounts": mounts}).to_string();
    let rules = Vec::from_iter((0..hosts).map(|n| json!({"host": format!("h{n}.test")})));
    let manifest = json!({"metadata": {"name": "forged", "annotations": {ANNOTATION: record}}, "spec": {"rules": rules}});
    let ingress = decode(
        Kind::Ingress,
        versions(Kind::Ingress)[0],
        &manifest.to_string(),
    )
    .unwrap();
    Record::of(&ingress)
}

#[test]
fn a_forged_record_that_claims_more_than_any_spec_could_is_not_believed() {
    assert!(read_forged_record(16, vec![format!("/{}", "a".repeat(63)).repeat(64)]).is_some());
    assert!(read_forged_record(5000, (0..16).map(|n| format!("/{n}")).collect()).is_none());
    assert!(read_forged_record(1, (0..5000).map(|n| format!("/{n}")).collect()).is_none());
    assert!(read_forged_record(1, vec!["/a".repeat(20_000)]).is_none());
}

#[test]
fn someone_elses_ingress_with_thousands_of_paths_is_still_read() {
    let backend = json!({"service": {"name": "shop", "port": {"number": 80}}});
    let paths = Vec::from_iter(
        (0..5000)
            .map(|n| json!({"path": format!("/{n}"), "pathType": "Prefix", "backend": backend})),
    );
    let mut fake = FakeCluster::new();
    let rules = json!([{"host": "a.b", "http": {"paths": paths}}]);
    fake.put(
        Kind::Ingress,
        "shop",
        json!({"spec": {"ingressClassName": "nginx", "rules": rules}}),
    );
    fake.apply("api", "{domain: a.b, function: f, path: /4999}");
    fake.assert_outcome(
        "api",
        Reason::RouteConflict,
        "Ingress openfaas/shop serves a.b/4999",
    );
}

#[test]
fn the_largest_valid_spec_is_within_the_limits_on_reading() {
    let words = |start: &str, count| Vec::from_iter((0..count).map(|n| format!("{start}{n}")));
    let policy = json!({
        "allowFrom": words("::", 1000),
        "rateLimit": {"perSecond": 1, "burst": 1},
        "cors": {"origins": words("http://o", 64), "methods": words("M", 64), "headers": words("h", 64), "exposeHeaders": words("h", 64)},
        "forwardAuth": {"url": "http://a", "responseHeaders": words("h", 64)},
    });
    let headers = Value::from_iter(words("h", 8).into_iter().map(|name| (name, "v")));
    let variant = json!({"function": "v", "methods": words("M", 9), "headers": headers});
    let route = json!({"function": "f", "methods": words("M", 9), "policy": policy, "variants": vec![variant; 8]});
    let spec = json!({"policy": policy, "routes": vec![route; 100]});
    assert_eq!(
        crate::api::bounded::check(&spec.to_string(), crate::api::bounded::MAX_COLLECTIONS),
        Ok(())
    );
}

#[test]
fn a_class_that_is_too_long_to_be_one_is_refused() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        &format!(
            "{{domain: a.b, function: f, bypassGateway: true, ingressType: {}}}",
            "c".repeat(254)
        ),
    );
    fake.assert_outcome(
        "api",
        Reason::InvalidSpec,
        "a class has at most 253 characters",
    );
}

#[test]
fn a_function_whose_service_cannot_be_read_keeps_its_route() {
    let mut fake = super::teams::platform(gateway_api::ENVOY);
    fake.deploy_function("openfaas-fn/a", "{}");
    fake.put(
        Kind::FunctionIngressSet,
        "all",
        yaml("spec: {template: {spec: {domain: '{function}.test'}}}"),
    );
    let spec =
        json!({"selector": {"faas_function": "a"}, "ports": vec![json!({"port": 8080}); 101_000]});
    fake.put(Kind::Service, "openfaas-fn/a", json!({"spec": spec}));
    assert!(
        fake.cluster
            .get(Kind::Service, &key("openfaas-fn/a"))
            .unwrap()
            .unreadable
            .is_some()
    );
    fake.assert_ready("all-a");
    assert!(fake.ingress("all-a").is_object());
}

#[test]
fn a_field_of_the_wrong_type_leaves_the_rest_of_an_object_readable() {
    let spec = json!({"buffering": {"maxRequestBodyBytes": -1}, "addPrefix": {"prefix": "/a"}, "plugin": {"x": [{}]}});
    let manifest = json!({"metadata": {"name": "m"}, "spec": spec}).to_string();
    let object = decode(MIDDLEWARE, versions(MIDDLEWARE)[0], &manifest).unwrap();
    assert_eq!(object.unreadable, None);
    assert_eq!(
        json!(object.proxy_spec()),
        json!({"buffering": {"maxRequestBodyBytes": 0}, "addPrefix": {"prefix": "/a"}, "plugin": {}})
    );
}

#[test]
fn a_spec_that_cannot_be_read_is_not_taken_for_one_that_a_crd_has_pruned() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, function: f, policy: {rateLimit: {perSecond: 1}}}",
    );
    fake.edit(Kind::FunctionIngress, "api", |object| {
        object.spec = crate::api::Spec::FunctionIngress(yaml("{domain: a.b, function: f}"));
        object.status = crate::api::Status::Own(json!({}));
        object.unreadable = Some("spec.x: it is nested more than 64 deep".into());
    });
    fake.assert_outcome("api", Reason::InvalidSpec, "spec.x: it is nested");
}
