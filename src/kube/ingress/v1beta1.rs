//! `networking.k8s.io/v1beta1`, served up to 1.21.

use k8s_openapi_v1beta1::api::core::v1::TypedLocalObjectReference;
use k8s_openapi_v1beta1::api::networking::v1beta1 as wire;
use k8s_openapi_v1beta1::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;

use super::{IngressShape, read_list, write_list};
use crate::api::bounded::ReadError;
use crate::api::json::to_json;
use crate::api::{
    Backend, IngressBackend, IngressPath, IngressSpec, PathType, Port, Rule, TlsEntry,
};
use crate::kube::decode::read_built_in;

pub struct V1beta1;

impl V1beta1 {
    pub const API_VERSION: &str = "networking.k8s.io/v1beta1";
}

impl IngressShape for V1beta1 {
    fn api_version(&self) -> &'static str {
        Self::API_VERSION
    }

    fn read(&self, json: &str) -> Result<IngressSpec, ReadError> {
        Ok(from_wire(read_built_in(json)?))
    }

    fn write(&self, spec: IngressSpec) -> Value {
        to_json(to_wire(spec))
    }
}

fn to_wire(spec: IngressSpec) -> wire::IngressSpec {
    let path = |path: IngressPath| wire::HTTPIngressPath {
        path: path.path,
        path_type: path.path_type.map(|known| known.to_string()),
        backend: write_backend(path.backend),
    };
    wire::IngressSpec {
        ingress_class_name: spec.class,
        backend: spec.default_backend.map(write_backend),
        tls: write_list(spec.tls, |tls| wire::IngressTLS {
            hosts: write_list(tls.hosts, |h| h),
            secret_name: tls.secret,
        }),
        rules: write_list(spec.rules, |rule| wire::IngressRule {
            host: Some(rule.host).filter(|host| !host.is_empty()),
            http: write_list(rule.paths, path).map(|paths| wire::HTTPIngressRuleValue { paths }),
        }),
    }
}

fn from_wire(spec: wire::IngressSpec) -> IngressSpec {
    let path = |path: wire::HTTPIngressPath| IngressPath {
        path: path.path,
        path_type: path
            .path_type
            .and_then(|typed| PathType::parse(&typed).ok()),
        backend: read_backend(path.backend),
    };
    IngressSpec {
        class: spec.ingress_class_name,
        default_backend: spec.backend.map(read_backend),
        tls: read_list(spec.tls, |tls| TlsEntry {
            hosts: tls.hosts.unwrap_or_default(),
            secret: tls.secret_name,
        }),
        rules: read_list(spec.rules, |rule| Rule {
            host: rule.host.unwrap_or_default(),
            paths: read_list(rule.http.map(|http| http.paths), path),
        }),
    }
}

fn write_backend(backend: IngressBackend) -> wire::IngressBackend {
    match backend {
        IngressBackend::Service(Backend { service, port }) => wire::IngressBackend {
            service_name: Some(service),
            service_port: Some(match port {
                Port::Number(number) => IntOrString::Int(number),
                Port::Name(name) => IntOrString::String(name),
            }),
            resource: None,
        },
        IngressBackend::Resource { group, kind, name } => wire::IngressBackend {
            resource: Some(TypedLocalObjectReference {
                api_group: group,
                kind,
                name,
            }),
            ..Default::default()
        },
    }
}

fn read_backend(backend: wire::IngressBackend) -> IngressBackend {
    if let Some(TypedLocalObjectReference {
        api_group,
        kind,
        name,
    }) = backend.resource
    {
        return IngressBackend::Resource {
            group: api_group,
            kind,
            name,
        };
    }
    let port = match backend.service_port.unwrap_or_default() {
        IntOrString::Int(number) => Port::Number(number),
        IntOrString::String(name) => Port::Name(name),
    };
    IngressBackend::Service(Backend {
        service: backend.service_name.unwrap_or_default(),
        port,
    })
}
