//! An older CRD hides the fields that it lacks. That is not an edit, and changes no route.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use super::gateway_api::{ENVOY, with_gateway};
use crate::api::json::to_json;
use crate::api::schema_version::{CURRENT, FIELDS, FIRST, WITH_POLICY};
use crate::api::{Kind, function_ingress};
use crate::model::Reason;

const GUARD: &str = "policy: {allowFrom: [10.0.0.0/8]}";
const ON_A_GATEWAY: &str = "parentRefs: [{name: edge, namespace: infra}]";

/// Fields that use one that our first CRD lacks.
fn example_of(field: &str) -> String {
    let in_a_route = |fields: &str| format!("routes: [{{path: /b, function: b, {fields}}}]");
    let variants = "variants: [{function: g, methods: [POST]}]";
    match field {
        "policy" => GUARD.into(),
        "redirectFrom" => "redirectFrom: [c.d]".into(),
        "methods" => format!("{ON_A_GATEWAY}, methods: [GET]"),
        "variants" => format!("{ON_A_GATEWAY}, {variants}"),
        "routes.policy" => in_a_route("policy: {maxBodySize: 1}"),
        "routes.inheritPolicy" => format!("{GUARD}, {}", in_a_route("inheritPolicy: false")),
        "routes.methods" => format!("{ON_A_GATEWAY}, {}", in_a_route("methods: [GET]")),
        "routes.variants" => format!("{ON_A_GATEWAY}, {}", in_a_route(variants)),
        _ => panic!("{field} is new, and needs an example"),
    }
}

/// The spec as the API server shows it under the CRD of this version.
fn pruned(mut spec: Value, version: i64) -> Value {
    fn remove(value: &mut Value, field: &str) {
        match (value, field.split_once('.')) {
            (Value::Array(items), _) => items.iter_mut().for_each(|item| remove(item, field)),
            (Value::Object(fields), None) => drop(fields.remove(field)),
            (Value::Object(fields), Some((first, rest))) => {
                if let Some(inner) = fields.get_mut(first) {
                    remove(inner, rest);
                }
            }
            _ => {}
        }
    }
    for (_, fields) in FIELDS.into_iter().filter(|(since, _)| *since > version) {
        for field in fields {
            remove(&mut spec, field);
        }
    }
    spec
}

/// Gives the routes that there then are.
fn show(fake: &mut FakeCluster, generation: i64, spec: &Value, status: &Value) -> Vec<Value> {
    let object = json!({"metadata": {"generation": generation}, "spec": spec, "status": status});
    fake.put(Kind::FunctionIngress, "api", object);
    [fake.all(Kind::Ingress), fake.all(Kind::HttpRoute)].concat()
}

/// The status of generation 1, under the CRD of this version.
fn status(reason: &str, version: i64) -> Value {
    let shown = (version >= WITH_POLICY).then_some(version);
    json!({"observedGeneration": 1, "schemaVersion": shown, "conditions": [{"type": "Ready", "reason": reason}]})
}

fn check_hiding(field: &str, older: i64) {
    let whole = yaml(&format!(
        "{{domain: a.b, function: f, {}}}",
        example_of(field)
    ));
    let hidden = pruned(whole.clone(), older);
    for (restarts, generation, status) in [
        (false, 1, Value::Null),
        (true, 1, status("Reconciled", CURRENT)),
        (true, 1, status("BackendNotFound", older)),
        (true, 2, status("Reconciled", older)),
    ] {
        let mut fake = with_gateway(ENVOY, "{}");
        let routes = show(&mut fake, 1, &whole, &Value::Null);
        if restarts {
            fake.cluster.remove(Kind::FunctionIngress, &key("api"));
        }
        assert_eq!(
            show(&mut fake, generation, &hidden, &status),
            routes,
            "{field}, {status}"
        );
        fake.assert_outcome("api", Reason::Unsupported, "older");
    }

    let mut fake = with_gateway(ENVOY, "{}");
    let routes = show(&mut fake, 1, &whole, &Value::Null);
    let edited = show(&mut fake, 2, &hidden, &status("Reconciled", CURRENT));
    assert_ne!(edited, routes, "an edit still takes {field} away");
}

#[test]
fn no_field_is_lost_to_an_older_crd_of_ours() {
    for (since, fields) in FIELDS {
        for field in fields {
            // A field within another of the same version is hidden along with that one.
            if field
                .rsplit_once('.')
                .is_some_and(|(outer, _)| fields.contains(&outer))
            {
                continue;
            }
            for older in FIRST..since {
                check_hiding(field, older);
            }
        }
    }
}

#[test]
fn every_field_of_the_crd_has_a_version() {
    fn collect(schema: &Value, prefix: &str, found: &mut BTreeSet<String>) {
        let properties = schema.get("items").unwrap_or(schema)["properties"].as_object();
        // The server keeps whatever is in a policy, so no CRD that has it hides a part of it.
        if prefix.ends_with("policy.") {
            return;
        }
        for (name, inner) in properties.into_iter().flatten() {
            found.insert(format!("{prefix}{name}"));
            collect(inner, &format!("{prefix}{name}."), found);
        }
    }
    let crd = to_json(function_ingress::definition());
    let mut found = BTreeSet::new();
    collect(
        &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"],
        "",
        &mut found,
    );
    let listed = FIELDS
        .iter()
        .flat_map(|(_, fields)| *fields)
        .map(|field| field.to_string());
    assert_eq!(found, listed.collect());
    assert_eq!(FIELDS.last().unwrap().0, CURRENT);
}

#[test]
fn an_edit_that_removes_a_policy_and_is_unsupported_is_not_taken_for_an_older_crd_after_a_restart()
{
    let mut fake = FakeCluster::new();
    show(
        &mut fake,
        1,
        &yaml(&format!("{{domain: a.b, function: f, {GUARD}}}")),
        &Value::Null,
    );
    let edited = yaml("{domain: a.b, function: f, ingressType: unknown}");
    show(&mut fake, 2, &edited, &status("Reconciled", CURRENT));
    let before = fake.outcome("api");
    assert!(
        before.reason == Reason::Unsupported && !before.message.contains("older"),
        "{before}"
    );

    let mut written = fake.status("api");
    written["schemaVersion"] = json!(CURRENT);
    fake.cluster.remove(Kind::FunctionIngress, &key("api"));
    show(&mut fake, 2, &edited, &written);
    assert_eq!(fake.outcome("api"), before);
}

#[test]
fn what_an_older_crd_has_lost_for_good_is_still_missed_once_the_current_one_is_back() {
    let mut fake = FakeCluster::new();
    let routes = show(
        &mut fake,
        1,
        &yaml(&format!("{{domain: a.b, function: f, {GUARD}}}")),
        &Value::Null,
    );
    let hidden = yaml("{domain: a.b, function: g}");
    show(&mut fake, 2, &hidden, &status("Reconciled", FIRST));
    let mut written = fake.status("api");
    written["schemaVersion"] = json!(CURRENT);
    assert_eq!(show(&mut fake, 2, &hidden, &written), routes);
    fake.assert_outcome("api", Reason::Unsupported, "has hidden policy");
}

#[test]
fn a_stored_object_with_no_status_at_all_is_under_an_older_crd() {
    let mut fake = FakeCluster::new();
    let routes = show(
        &mut fake,
        1,
        &yaml(&format!("{{domain: a.b, function: f, {GUARD}}}")),
        &Value::Null,
    );
    fake.cluster.remove(Kind::FunctionIngress, &key("api"));
    let metadata = json!({"generation": 1, "resourceVersion": "7"});
    fake.put(
        Kind::FunctionIngress,
        "api",
        json!({"metadata": metadata, "spec": yaml("{domain: a.b, function: f}")}),
    );
    assert_eq!(fake.all(Kind::Ingress), routes);
}
