//! Kubernetes objects, cut down to what the operator reads and independent of their API version.

use std::collections::BTreeMap;
use std::fmt;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cert_manager::CertificateSpec;
use super::gateway::{GatewaySpec, HttpRouteSpec, ListenerSetSpec, ReferenceGrantSpec};
use super::{IngressSpec, Kind, Reported, ServiceSpec, Text, annotation};
use crate::values::Host;

/// Labels or annotations.
pub type Labels = BTreeMap<String, Text>;

/// `namespace/name`, one word wide and cheap to clone. The namespace of a cluster-wide object is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(ArcStr);

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self([namespace, "/", name].concat().into())
    }

    pub fn namespace(&self) -> &str {
        self.parts().0
    }

    pub fn name(&self) -> &str {
        self.parts().1
    }

    fn parts(&self) -> (&str, &str) {
        self.0.split_once('/').unwrap_or_default()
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
    pub status: Status,
    /// Why the object could not be read whole, naming the field. `spec` then has only what could.
    pub unreadable: Option<String>,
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
    /// As it is stored, since another CRD's schema may have let anything in. `validate` reads it.
    FunctionIngress(Value),
    FunctionIngressSet(Value),
    DomainGrant(Value),
    Service(ServiceSpec),
    Class(ClassSpec),
    Gateway(GatewaySpec),
    Certificate(CertificateSpec),
    /// Of a proxy's own kind, whose folder has its type.
    OfProxy(Value),
    ReferenceGrant(ReferenceGrantSpec),
    ListenerSet(ListenerSetSpec),
    Ingress(IngressSpec),
    HttpRoute(HttpRouteSpec),
    /// Someone else's, of which only the name matters.
    Unread,
}

/// An IngressClass's, or a GatewayClass's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassSpec {
    #[serde(alias = "controllerName")]
    pub controller: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    None,
    /// Of one of our own kinds. It is as it is stored, so that a patch can remove what does not belong.
    Own(Value),
    Reported(Box<Reported>),
}

/// Declares a method that gives an object's spec, if that is of this kind.
macro_rules! specs {
    ($($method:ident: $variant:ident($type:ty),)*) => {$(
        pub fn $method(&self) -> Option<&$type> {
            if let Spec::$variant(spec) = &self.spec { Some(spec) } else { None }
        }
    )*};
}

impl Object {
    pub fn new(kind: Kind, key: Key, spec: Spec) -> Self {
        Self {
            kind,
            key,
            meta: Meta::default(),
            spec,
            status: Status::None,
            unreadable: None,
        }
    }

    /// Looks among the objects of one namespace, which are in order of kind and name.
    pub fn find<'a>(sorted: &'a [Self], kind: Kind, name: &str) -> Option<&'a Self> {
        sorted.get(
            sorted
                .binary_search_by(|object| (object.kind, object.key.name()).cmp(&(kind, name)))
                .ok()?,
        )
    }

    /// A sentence that names the object and says why it could not be read, if it could not.
    pub fn why_unreadable(&self) -> Option<String> {
        Some(format!(
            "{self} cannot be read ({})",
            self.unreadable.as_ref()?
        ))
    }

    pub fn id(&self) -> Id {
        (self.kind, self.key.name().into())
    }

    /// The `resourceVersion` as a number, which grows with each write to the kind.
    pub fn version(&self) -> u64 {
        self.meta.resource_version.parse().unwrap_or_default()
    }

    specs! {
        function_ingress: FunctionIngress(Value),
        set: FunctionIngressSet(Value),
        domain_grant: DomainGrant(Value),
        reference_grant: ReferenceGrant(ReferenceGrantSpec),
        service: Service(ServiceSpec),
        class_spec: Class(ClassSpec),
        gateway: Gateway(GatewaySpec),
        certificate: Certificate(CertificateSpec),
        proxy_spec: OfProxy(Value),
        listener_set: ListenerSet(ListenerSetSpec),
        ingress: Ingress(IngressSpec),
        http_route: HttpRoute(HttpRouteSpec),
    }

    /// An Ingress's class, whichever way it is named.
    pub fn class(&self) -> Option<&str> {
        let spec = self.ingress()?;
        self.meta
            .annotations
            .get(annotation::CLASS)
            .map(Text::as_str)
            .or(spec.class.as_deref())
    }

    /// The hosts that an Ingress or an HTTPRoute has routes for.
    pub fn hosts(&self) -> Vec<Host> {
        self.host_names().into_iter().map(Host::stored).collect()
    }

    /// The same as text. The empty name is any host.
    pub fn host_names(&self) -> Vec<&str> {
        let mut hosts: Vec<_> = match &self.spec {
            Spec::Ingress(spec) => spec
                .rules
                .iter()
                .filter(|rule| rule.is_route())
                .map(|rule| rule.host.as_str())
                .collect(),
            Spec::HttpRoute(spec) if spec.hostnames.is_empty() => vec![""],
            Spec::HttpRoute(spec) => spec.hostnames.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        };
        hosts.dedup();
        hosts
    }

    /// What another controller has said about it.
    pub fn reported(&self) -> Option<&Reported> {
        if let Status::Reported(reported) = &self.status {
            Some(reported)
        } else {
            None
        }
    }

    /// The status of one of our own kinds.
    pub fn own_status(&self) -> &Value {
        if let Status::Own(status) = &self.status {
            status
        } else {
            &Value::Null
        }
    }

    pub fn controller(&self) -> Option<&Owner> {
        self.meta
            .owners
            .iter()
            .find(|owner| owner.controller == Some(true))
    }

    /// A controller reference to this object.
    pub fn as_owner(&self, api_version: &str) -> Owner {
        Owner {
            api_version: api_version.into(),
            kind: self.kind.name().into(),
            name: self.key.name().into(),
            uid: self.meta.uid.clone(),
            controller: Some(true),
            // Some clusters allow this only to those who may update the owner's finalizers.
            block_owner_deletion: (self.kind == Kind::FunctionIngress).then_some(true),
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.is_namespaced() {
            true => write!(f, "{} {}", self.kind.name(), self.key),
            false => write!(f, "{} {}", self.kind.name(), self.key.name()),
        }
    }
}
