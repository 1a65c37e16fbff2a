//! How an object is kept in memory: only the fields that planning reads, as MessagePack.

use serde_json::{Value, json};

use crate::capabilities::Kind;
use crate::object::{Key, Meta, Object, Owner, Spec, condition, items};
use crate::record;

pub struct Packed {
    bytes: Box<[u8]>,
    pub version: u64,
    pub listing: u32,
}

impl Packed {
    /// Leaves `object` as it will be when unpacked.
    pub fn new(object: &mut Object, listing: u32) -> Self {
        let version = object.version();
        trim(object);
        let bytes = rmp_serde::to_vec(&(&object.meta, &object.spec, &object.status)).unwrap_or_default();
        // A copy of the exact size: shrinking the buffer in place leaves holes in the heap.
        Self { bytes: bytes.as_slice().into(), version, listing }
    }

    pub fn unpack(&self, kind: Kind, key: &Key) -> Option<Object> {
        let (meta, spec, status) = rmp_serde::from_slice(&self.bytes).ok()?;
        Some(Object { kind, key: key.clone(), meta, spec, status })
    }

    pub fn same_as(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

fn pick(value: &Value, fields: &[&str]) -> Value {
    fields.iter().filter_map(|&field| Some((field, value.get(field)?.clone()))).collect()
}

/// What is only read loses its `resourceVersion` too, so that a change to another field wakes nobody.
fn trim(object: &mut Object) {
    let spec = object.json();
    let (spec, status) = match object.kind {
        Kind::FunctionIngress => {
            object.meta.annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
            object.meta.owners.clear();
            return;
        }
        // Anyone's Certificate may be taken over. Patches name only these fields, so the others survive.
        Kind::Certificate => {
            object.spec = Spec::Json(pick(spec, &["secretName", "dnsNames", "issuerRef", "usages"]));
            object.status = json!({"conditions": Vec::from_iter(condition(&object.status, "Ready"))});
            return;
        }
        _ if record::owner_of(object).is_some() => return,
        Kind::Service => {
            let ports: Value = items(&spec["ports"]).iter().map(|port| pick(port, &["name", "port"])).collect();
            let mut kept = json!({"ports": ports});
            if spec["type"] == "ExternalName" {
                kept["type"] = spec["type"].clone();
            }
            (kept, Value::Null)
        }
        Kind::IngressClass | Kind::GatewayClass => (pick(spec, &["controller", "controllerName"]), Value::Null),
        Kind::Gateway => (spec.clone(), pick(&object.status, &["addresses"])),
        Kind::Middleware | Kind::FormerMiddleware => (spec.clone(), Value::Null),
        Kind::Ingress | Kind::HttpRoute | Kind::ListenerSet => (Value::Null, Value::Null),
    };
    let controller = object.controller().filter(|_| object.kind.is_written()).cloned();
    let owners = Vec::from_iter(controller.map(|owner| Owner { uid: String::new(), ..owner }));
    (object.meta, object.spec, object.status) = (Meta { owners, ..Meta::default() }, Spec::Json(spec), status);
}
