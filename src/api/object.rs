//! Kubernetes objects, cut down to what the operator reads and independent of their API version.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cert_manager::CertificateSpec;
use super::gateway::{GatewaySpec, HttpRouteSpec, ListenerSetSpec, Reference, ReferenceGrantSpec};
use super::{IngressSpec, Key, Kind, Labels, Reported, ServiceSpec, Text, annotation};
use crate::values::Host;

/// A kind and a name, which is enough to tell the objects of one FunctionIngress apart.
pub type Id = (Kind, String);

/// An object of any kind that the operator knows.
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

/// An object's metadata, apart from its namespace and name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meta {
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    /// When the object was created, in seconds since the epoch.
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
    /// The spec stays as it is stored, since another CRD's schema may have let anything in. `validate` reads it.
    FunctionIngress(Value),
    FunctionIngressSet(Value),
    DomainGrant(Value),
    Service(ServiceSpec),
    Class(ClassSpec),
    Gateway(GatewaySpec),
    Certificate(CertificateSpec),
    /// The spec of a proxy's own kind. That proxy's folder has its type.
    OfProxy(Value),
    ReferenceGrant(ReferenceGrantSpec),
    ListenerSet(ListenerSetSpec),
    Ingress(IngressSpec),
    HttpRoute(HttpRouteSpec),
    /// The object is someone else's, and only its name matters.
    Unread,
}

/// The spec of an IngressClass or a GatewayClass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassSpec {
    #[serde(alias = "controllerName")]
    pub controller: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    None,
    /// The status of one of our own kinds. It stays as it is stored, so that a patch can remove what does not belong.
    Own(Value),
    /// The status that another controller wrote.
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
        let position = sorted
            .binary_search_by(|object| (object.kind, object.key.name()).cmp(&(kind, name)))
            .ok()?;
        sorted.get(position)
    }

    /// A sentence that names the object and says why it could not be read, if it could not.
    pub fn why_unreadable(&self) -> Option<String> {
        let why = self.unreadable.as_ref()?;
        Some(format!("{self} cannot be read ({why})"))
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

    /// The names of [`Self::hosts`], as text. The empty name is any host.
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

    /// What another controller has said about this object.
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

    /// The owner that is marked as the controller.
    pub fn controller(&self) -> Option<&Owner> {
        self.meta
            .owners
            .iter()
            .find(|owner| owner.controller == Some(true))
    }

    /// A controller reference to this object.
    pub fn as_owner(&self, api_version: &str) -> Owner {
        // Some clusters allow this only to those who may update the owner's finalizers.
        let block_owner_deletion = match self.kind {
            Kind::FunctionIngress => Some(true),
            _ => None,
        };
        Owner {
            api_version: api_version.into(),
            kind: self.kind.name().into(),
            name: self.key.name().into(),
            uid: self.meta.uid.clone(),
            controller: Some(true),
            block_owner_deletion,
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.kind.is_namespaced() {
            write!(f, "{} {}", self.kind.name(), self.key)
        } else {
            write!(f, "{} {}", self.kind.name(), self.key.name())
        }
    }
}

impl Reference {
    /// A reference to an object of a proxy's own kind, in its preferred API group.
    pub fn to(object: &Object) -> Self {
        let group = match object.kind {
            Kind::OfProxy(kind) => kind.preferred_group(),
            _ => None,
        };
        Self::new(
            group.unwrap_or_default(),
            object.kind.name(),
            object.key.name(),
        )
    }
}
