//! A CRD's schema as a JSON Schema, for editors and kubeconform.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Value, json};

use super::json::{text, to_json};

pub fn of(crd: &CustomResourceDefinition) -> Value {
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

fn convert(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    if fields.contains_key("x-kubernetes-int-or-string") {
        fields.remove("anyOf");
        fields.insert("type".into(), json!(["integer", "string", "null"]));
    } else if let (Some(true), Some(kind)) = (
        fields.get("nullable").and_then(Value::as_bool),
        fields.get("type"),
    ) {
        fields.insert("type".into(), json!([kind, "null"]));
    }
    fields.retain(|name, _| {
        !name.starts_with("x-kubernetes-") && !["nullable", "format"].contains(&name.as_str())
    });
    // The API server would drop a misspelt field, or the operator would refuse it.
    if let Some(properties) = fields.get_mut("properties").and_then(Value::as_object_mut) {
        properties.values_mut().for_each(convert);
        fields.insert("additionalProperties".into(), false.into());
    }
    fields
        .iter_mut()
        .filter(|(name, _)| ["items", "additionalProperties"].contains(&name.as_str()))
        .for_each(|(_, it)| convert(it));
}
