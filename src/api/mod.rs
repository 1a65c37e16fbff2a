//! Kubernetes objects as structs: our own resources, and the parts of other kinds that we read or write.

pub mod annotation;
pub mod bounded;
mod capabilities;
pub mod cert_manager;
pub mod crds;
pub mod domain_grant;
pub mod foreign;
pub mod function_ingress;
pub mod function_ingress_set;
pub mod gateway;
mod ingress;
pub mod json;
pub mod json_schema;
mod key;
mod kind;
mod kind_info;
mod labels;
mod object;
mod proxy_kind;
mod reported;
pub mod schema_version;
mod service;
pub mod split;
mod text;

pub use capabilities::Capabilities;
pub use ingress::{IngressBackend, IngressPath, IngressSpec, PathType, Rule, TlsEntry};
pub use key::Key;
pub use kind::Kind;
pub use kind_info::{Feature, KindInfo};
pub use labels::Labels;
pub use object::{ClassSpec, Id, Meta, Object, Owner, Spec, Status};
pub use proxy_kind::{KindRole, ProxyKind};
pub use reported::{Reported, ReportedCondition};
pub use service::{Backend, Port, ServicePort, ServiceSpec, ServiceType};
pub use text::Text;
