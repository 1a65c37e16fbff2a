//! A CRD's schema as a JSON Schema, for editors and kubeconform.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Map, Value, json};

use super::json::{text, to_json};

/// The JSON Schema for a whole manifest of the CRD's first version.
pub fn from_crd(crd: &CustomResourceDefinition) -> Value {
    let version = to_json(crd.spec.versions.first());
    let mut schema = version["schema"]["openAPIV3Schema"].clone();
    convert(&mut schema);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["required"] = json!(["apiVersion", "kind", "metadata", "spec"]);
    schema["properties"]["apiVersion"] =
        json!({"const": format!("{}/{}", crd.spec.group, text(&version["name"]))});
    schema["properties"]["kind"] = json!({"const": crd.spec.names.kind});
    schema["properties"]["metadata"] = json!({"type": "object"});
    schema["properties"]["status"] =
        json!({"type": "object", "description": "The operator writes this."});
    schema
}

/// Turns an OpenAPI schema, and each one inside it, into a JSON Schema.
fn convert(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    convert_type(keywords);
    keywords.retain(|keyword, _| !is_only_for_kubernetes(keyword));
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        for property in properties.values_mut() {
            convert(property);
        }
        // The API server would drop a misspelt field, or the operator would refuse it.
        keywords.insert("additionalProperties".into(), false.into());
    }
    for keyword in ["items", "additionalProperties"] {
        if let Some(inner) = keywords.get_mut(keyword) {
            convert(inner);
        }
    }
}

/// JSON Schema has a list of types where a CRD has `nullable` or `x-kubernetes-int-or-string`.
fn convert_type(keywords: &mut Map<String, Value>) {
    if keywords.contains_key("x-kubernetes-int-or-string") {
        keywords.remove("anyOf");
        keywords.insert("type".into(), json!(["integer", "string", "null"]));
    } else if keywords.get("nullable") == Some(&Value::Bool(true))
        && let Some(own_type) = keywords.get("type")
    {
        keywords.insert("type".into(), json!([own_type, "null"]));
    }
}

fn is_only_for_kubernetes(keyword: &str) -> bool {
    keyword.starts_with("x-kubernetes-") || keyword == "nullable" || keyword == "format"
}
