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

/// Returns the text of spec fields that use `field`, which our first CRD lacks.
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

/// Removes a field, given by its dotted path, from a value or from each of its items.
fn remove_field(value: &mut Value, field: &str) {
    match (value, field.split_once('.')) {
        (Value::Array(items), _) => {
            for item in items {
                remove_field(item, field);
            }
        }
        (Value::Object(fields), None) => {
            fields.remove(field);
        }
        (Value::Object(fields), Some((first, rest))) => {
            if let Some(inner) = fields.get_mut(first) {
                remove_field(inner, rest);
            }
        }
        _ => {}
    }
}

/// Returns the spec as the API server shows it under the CRD of this version.
fn pruned(mut spec: Value, version: i64) -> Value {
    for (since, fields) in FIELDS {
        if since > version {
            for field in fields {
                remove_field(&mut spec, field);
            }
        }
    }
    spec
}

/// Shows the operator this state of the FunctionIngress, and returns the routes that then exist.
fn show(fake: &mut FakeCluster, generation: i64, spec: &Value, status: &Value) -> Vec<Value> {
    let object = json!({"metadata": {"generation": generation}, "spec": spec, "status": status});
    fake.put(Kind::FunctionIngress, "api", object);
    [fake.all(Kind::Ingress), fake.all(Kind::HttpRoute)].concat()
}

/// Returns the status of generation 1, under the CRD of this version.
fn status(reason: &str, version: i64) -> Value {
    let shown = if version >= WITH_POLICY {
        json!(version)
    } else {
        Value::Null
    };
    json!({"observedGeneration": 1, "schemaVersion": shown, "conditions": [{"type": "Ready", "reason": reason}]})
}

/// What becomes of the operator while the CRD is replaced.
#[derive(PartialEq)]
enum Operator {
    KeepsRunning,
    Restarts,
}

/// Checks that the routes stay when the CRD of version `older` hides `field`, and change when an edit removes it.
fn check_hiding(field: &str, older: i64) {
    let whole = yaml(&format!(
        "{{domain: a.b, function: f, {}}}",
        example_of(field)
    ));
    let hidden = pruned(whole.clone(), older);
    for (operator, generation, status) in [
        (Operator::KeepsRunning, 1, Value::Null),
        (Operator::Restarts, 1, status("Reconciled", CURRENT)),
        (Operator::Restarts, 1, status("BackendNotFound", older)),
        (Operator::Restarts, 2, status("Reconciled", older)),
    ] {
        let mut fake = with_gateway(ENVOY, "{}");
        let routes = show(&mut fake, 1, &whole, &Value::Null);
        if operator == Operator::Restarts {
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

/// Adds the dotted path of each field in a schema to `found`.
fn collect_fields(schema: &Value, prefix: &str, found: &mut BTreeSet<String>) {
    // The server keeps whatever is in a policy, so no CRD that has it hides a part of it.
    if prefix.ends_with("policy.") {
        return;
    }
    let Some(properties) = schema.get("items").unwrap_or(schema)["properties"].as_object() else {
        return;
    };
    for (name, inner) in properties {
        found.insert(format!("{prefix}{name}"));
        collect_fields(inner, &format!("{prefix}{name}."), found);
    }
}

#[test]
fn every_field_of_the_crd_has_a_version() {
    let crd = to_json(function_ingress::definition());
    let mut found = BTreeSet::new();
    collect_fields(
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

/// Returns a spec with a policy, which our first CRD would hide.
fn guarded_spec() -> Value {
    yaml(&format!("{{domain: a.b, function: f, {GUARD}}}"))
}

#[test]
fn an_edit_that_removes_a_policy_and_is_unsupported_is_not_taken_for_an_older_crd_after_a_restart()
{
    let mut fake = FakeCluster::new();
    show(&mut fake, 1, &guarded_spec(), &Value::Null);
    let edited = yaml("{domain: a.b, function: f, ingressType: unknown}");
    show(&mut fake, 2, &edited, &status("Reconciled", CURRENT));
    let before = fake.outcome("api");
    assert!(
        before.reason == Reason::Unsupported && !before.message.contains("older"),
        "{before}"
    );

    // After a restart, the operator has only the status that it wrote to go by.
    let mut written = fake.status("api");
    written["schemaVersion"] = json!(CURRENT);
    fake.cluster.remove(Kind::FunctionIngress, &key("api"));
    show(&mut fake, 2, &edited, &written);
    assert_eq!(fake.outcome("api"), before);
}

#[test]
fn what_an_older_crd_has_lost_for_good_is_still_missed_once_the_current_one_is_back() {
    let mut fake = FakeCluster::new();
    let routes = show(&mut fake, 1, &guarded_spec(), &Value::Null);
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
    let routes = show(&mut fake, 1, &guarded_spec(), &Value::Null);
    fake.cluster.remove(Kind::FunctionIngress, &key("api"));
    let metadata = json!({"generation": 1, "resourceVersion": "7"});
    fake.put(
        Kind::FunctionIngress,
        "api",
        json!({"metadata": metadata, "spec": yaml("{domain: a.b, function: f}")}),
    );
    assert_eq!(fake.all(Kind::Ingress), routes);
}
