//! Cuts an object down to the fields that planning reads.

use super::index::bears_on_host;
use crate::api::annotation::{self, LAST_APPLIED};
use crate::api::{
    Backend, IngressBackend, IngressSpec, Kind, KindRole, Labels, Meta, Object, Owner, Port, Spec,
    Status,
};
use crate::model::{Record, comparable, record};
use crate::served::Profiles;

/// How many characters are kept of an annotation on someone else's Ingress. It is the longest name of a class.
const MAX_VALUE: usize = 253;

pub fn trim(object: &mut Object, profiles: Profiles) {
    match object.kind {
        Kind::FunctionIngress => {
            object.meta.annotations.remove(LAST_APPLIED);
        }
        Kind::FunctionIngressSet | Kind::DomainGrant => {
            object.meta.annotations = Labels::new();
            object.meta.labels = Labels::new();
        }
        Kind::ReferenceGrant if Record::of(object).is_some() => {}
        // Anyone's Certificate may be taken over.
        Kind::Certificate => {}
        kind if kind.has_role(KindRole::GatewayPolicy) => trim_gateway_policy(object),
        _ if record::owner_of(object).is_some() => {}
        _ => trim_read_only(object, profiles),
    }
}

fn trim_gateway_policy(policy: &mut Object) {
    policy.meta = Meta {
        created: policy.meta.created,
        ..Meta::default()
    };
    if let Status::Reported(reported) = &mut policy.status {
        for ancestor in &mut reported.ancestors {
            // These conditions list every route that has a policy of its own.
            ancestor.conditions.clear();
        }
    }
}

/// Trims an object that the operator never writes. Its `resourceVersion` goes too, so that a change to a field that
/// is not read wakes nobody.
fn trim_read_only(object: &mut Object, profiles: Profiles) {
    if object.kind != Kind::Gateway {
        object.status = Status::None;
    }
    let mut annotations = Labels::new();
    match &mut object.spec {
        Spec::Ingress(spec) => {
            trim_ingress_spec(spec);
            annotations = ingress_annotations(&object.meta.annotations, profiles);
        }
        Spec::Service(spec) => {
            spec.keep_only_what_is_read();
            if spec.is_for_function(object.key.name()) {
                annotations = function_annotations(&object.meta.annotations);
            }
        }
        Spec::HttpRoute(_) | Spec::ListenerSet(_) | Spec::ReferenceGrant(_) => {
            object.spec = Spec::Unread
        }
        Spec::OfProxy(_) if let Kind::OfProxy(kind) = object.kind => (kind.trim)(object),
        _ => {}
    }
    if let Status::Reported(reported) = &mut object.status {
        // Both of these change with each route that attaches.
        reported.conditions = Default::default();
        reported.listeners = Default::default();
    }
    object.meta = Meta {
        owners: trimmed_owners(object),
        annotations,
        ..Meta::default()
    };
}

fn trim_ingress_spec(spec: &mut IngressSpec) {
    spec.default_backend = None;
    spec.tls = Default::default();
    let nowhere = IngressBackend::Service(Backend {
        service: String::new(),
        port: Port::Number(0),
    });
    for rule in &mut spec.rules {
        for path in &mut rule.paths {
            path.backend = nowhere.clone();
        }
    }
}

/// The annotations of someone else's Ingress that give its class, or that bear on other paths on its hosts.
fn ingress_annotations(annotations: &Labels, profiles: Profiles) -> Labels {
    let mut kept = Labels::new();
    for (key, value) in annotations {
        if key == annotation::CLASS || bears_on_host(key, profiles) {
            let shortened = String::from_iter(value.chars().take(MAX_VALUE));
            kept.insert(key.clone(), shortened.into());
        }
    }
    kept
}

/// The annotations of a function's Service by which a set can choose it.
fn function_annotations(annotations: &Labels) -> Labels {
    let mut kept = Labels::new();
    for (key, value) in annotations {
        if key != LAST_APPLIED && key != record::ANNOTATION {
            kept.insert(key.clone(), comparable(value).into());
        }
    }
    kept
}

/// The controller's ownerReference without its UID, for the kinds whose controller is read.
fn trimmed_owners(object: &Object) -> Vec<Owner> {
    match object.controller() {
        Some(controller) if object.kind.is_owned() && object.kind != Kind::Service => vec![Owner {
            uid: String::new(),
            ..controller.clone()
        }],
        _ => Vec::new(),
    }
}
