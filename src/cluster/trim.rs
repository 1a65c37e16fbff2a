//! Cuts an object down to the fields that planning reads.

use super::index::bears_on_host;
use crate::api::annotation::{self, LAST_APPLIED};
use crate::api::{
    Backend, IngressBackend, Kind, KindRole, Labels, Meta, Object, Owner, Port, Spec, Status,
};
use crate::model::{Record, comparable, record};
use crate::served::Profiles;

/// Of an annotation on someone else's Ingress: the longest name of a class.
const MAX_VALUE: usize = 253;

/// What is only read loses its `resourceVersion` too, so that a change to another field wakes nobody.
pub fn trim(object: &mut Object, profiles: Profiles) {
    match object.kind {
        Kind::FunctionIngress => {
            object.meta.annotations.remove(LAST_APPLIED);
            return;
        }
        Kind::FunctionIngressSet | Kind::DomainGrant => {
            (object.meta.annotations, object.meta.labels) = Default::default();
            return;
        }
        Kind::ReferenceGrant if Record::of(object).is_some() => return,
        // Anyone's Certificate may be taken over.
        Kind::Certificate => return,
        kind if kind.has_role(KindRole::GatewayPolicy) => {
            object.meta = Meta {
                created: object.meta.created,
                ..Meta::default()
            };
            if let Status::Reported(reported) = &mut object.status {
                for ancestor in &mut reported.ancestors {
                    // They list every route that has a policy of its own.
                    ancestor.conditions.clear();
                }
            }
            return;
        }
        _ if record::owner_of(object).is_some() => return,
        Kind::Gateway => {}
        _ => object.status = Status::None,
    }
    let mut annotations = Labels::new();
    match &mut object.spec {
        Spec::Ingress(spec) => {
            (spec.default_backend, spec.tls) = Default::default();
            let nowhere = IngressBackend::Service(Backend {
                service: String::new(),
                port: Port::Number(0),
            });
            spec.rules
                .iter_mut()
                .flat_map(|rule| &mut rule.paths)
                .for_each(|path| path.backend = nowhere.clone());
            let is_read = |key: &str| key == annotation::CLASS || bears_on_host(key, profiles);
            let read = object
                .meta
                .annotations
                .iter()
                .filter(|(key, _)| is_read(key));
            annotations.extend(read.map(|(key, value)| {
                (
                    key.clone(),
                    String::from_iter(value.chars().take(MAX_VALUE)).into(),
                )
            }));
        }
        Spec::Service(spec) => {
            spec.keep_only_what_is_read();
            // A set chooses among functions by these.
            let read = object
                .meta
                .annotations
                .iter()
                .filter(|_| spec.is_for_function(object.key.name()));
            let read =
                read.filter(|(key, _)| ![LAST_APPLIED, record::ANNOTATION].contains(&key.as_str()));
            annotations.extend(read.map(|(key, value)| (key.clone(), comparable(value).into())));
        }
        Spec::HttpRoute(_) | Spec::ListenerSet(_) | Spec::ReferenceGrant(_) => {
            object.spec = Spec::Unread
        }
        Spec::OfProxy(_) if let Kind::OfProxy(kind) = object.kind => (kind.trim)(object),
        _ => {}
    }
    if let Status::Reported(reported) = &mut object.status {
        // They change with each route that attaches.
        (reported.conditions, reported.listeners) = Default::default();
    }
    let controller = object
        .controller()
        .filter(|_| object.kind.is_owned() && object.kind != Kind::Service)
        .cloned();
    let owners = Vec::from_iter(controller.map(|owner| Owner {
        uid: String::new(),
        ..owner
    }));
    object.meta = Meta {
        owners,
        annotations,
        ..Meta::default()
    };
}
