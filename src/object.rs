//! Kubernetes objects, cut down to what the operator reads and independent of their API version.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::capabilities::Kind;
use crate::ingress::IngressSpec;
use crate::model::{Labels, annotation};

/// `namespace/name`, cheap to clone. The namespace of a cluster-wide object is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(Arc<str>);

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self(format!("{namespace}/{name}").into())
    }

    pub fn namespace(&self) -> &str {
        self.0.split_once('/').map_or("", |(namespace, _)| namespace)
    }

    pub fn name(&self) -> &str {
        self.0.split_once('/').map_or("", |(_, name)| name)
    }

    pub fn sibling(&self, name: &str) -> Self {
        Self::new(self.namespace(), name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A kind and a name, which is enough to tell the objects of one FunctionIngress apart.
pub type Id = (Kind, String);

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: Kind,
    pub key: Key,
    pub meta: Meta,
    pub spec: Spec,
    pub status: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meta {
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    /// Seconds since the epoch.
    pub created: i64,
    pub terminating: bool,
    pub annotations: Labels,
    pub labels: Labels,
    pub owners: Vec<Owner>,
}

/// An ownerReference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Owner {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub controller: Option<bool>,
    pub block_owner_deletion: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spec {
    Ingress(IngressSpec),
    Json(Value),
}

impl Object {
    pub fn new(kind: Kind, key: Key, spec: Spec) -> Self {
        Self { kind, key, meta: Meta::default(), spec, status: Value::Null }
    }

    pub fn id(&self) -> Id {
        (self.kind, self.key.name().into())
    }

    /// The `resourceVersion` as a number, which grows with each write to the kind.
    pub fn version(&self) -> u64 {
        self.meta.resource_version.parse().unwrap_or_default()
    }

    pub fn ingress(&self) -> Option<&IngressSpec> {
        match &self.spec {
            Spec::Ingress(spec) => Some(spec),
            Spec::Json(_) => None,
        }
    }

    /// An Ingress's class, whichever way it is named.
    pub fn class(&self) -> Option<&str> {
        let spec = self.ingress()?;
        self.meta.annotations.get(annotation::CLASS).or(spec.class.as_ref()).map(String::as_str)
    }

    /// The spec of any kind but Ingress.
    pub fn json(&self) -> &Value {
        match &self.spec {
            Spec::Ingress(_) => &Value::Null,
            Spec::Json(spec) => spec,
        }
    }

    pub fn controller(&self) -> Option<&Owner> {
        self.meta.owners.iter().find(|owner| owner.controller == Some(true))
    }

    /// A controller reference to this object.
    pub fn as_owner(&self, api_version: &str) -> Owner {
        Owner {
            api_version: api_version.into(),
            kind: self.kind.name().into(),
            name: self.key.name().into(),
            uid: self.meta.uid.clone(),
            controller: Some(true),
            block_owner_deletion: Some(true),
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.name(), self.key)
    }
}

/// A JSON list's items. Other programs' objects can hold anything, so a value of another type has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string's text, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The condition of this type among `holder.conditions`.
pub fn condition<'a>(holder: &'a Value, kind: &str) -> Option<&'a Value> {
    items(&holder["conditions"]).iter().find(|condition| condition["type"] == kind)
}

/// `value` as JSON, without the nulls that stand for unset fields.
pub fn to_json(value: impl Serialize) -> Value {
    let mut json = serde_json::to_value(value).unwrap_or_default();
    drop_nulls(&mut json);
    json
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The JSON merge patch (RFC 7386) that turns `old` into `new` and names no other field.
pub fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return new.clone() };
    let removed = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    let changed = new
        .iter()
        .filter(|&(key, value)| old.get(key) != Some(value))
        .map(|(key, value)| (key.clone(), merge_patch(old.get(key).unwrap_or(&Value::Null), value)));
    Value::Object(removed.chain(changed).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_names_only_what_changed() {
        let old = json!({"a": {"kept": 1, "gone": 2}, "list": [1, 2], "same": true});
        let new = json!({"a": {"kept": 1, "new": 3}, "list": [1], "same": true});
        assert_eq!(merge_patch(&old, &new), json!({"a": {"gone": null, "new": 3}, "list": [1]}));
    }
}
