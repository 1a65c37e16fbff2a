//! `networking.k8s.io/v1`, served from 1.19.

use k8s_openapi::api::core::v1::TypedLocalObjectReference;
use k8s_openapi::api::networking::v1 as wire;
use serde_json::Value;

use super::{IngressShape, read_list, write_list};
use crate::api::bounded::ReadError;
use crate::api::json::to_json;
use crate::api::{
    Backend, IngressBackend, IngressPath, IngressSpec, PathType, Port, Rule, TlsEntry,
};
use crate::kube::decode::read_built_in;

pub struct V1;

impl V1 {
    pub const API_VERSION: &str = "networking.k8s.io/v1";
}

impl IngressShape for V1 {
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
        path_type: path
            .path_type
            .map(|known| known.to_string())
            .unwrap_or_default(),
        backend: write_backend(path.backend),
    };
    wire::IngressSpec {
        ingress_class_name: spec.class,
        default_backend: spec.default_backend.map(write_backend),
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
        path_type: PathType::parse(&path.path_type).ok(),
        backend: read_backend(path.backend),
    };
    IngressSpec {
        class: spec.ingress_class_name,
        default_backend: spec.default_backend.map(read_backend),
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
        IngressBackend::Service(Backend { service, port }) => {
            let port = match port {
                Port::Number(number) => wire::ServiceBackendPort {
                    number: Some(number),
                    name: None,
                },
                Port::Name(name) => wire::ServiceBackendPort {
                    number: None,
                    name: Some(name),
                },
            };
            let service = wire::IngressServiceBackend {
                name: service,
                port: Some(port),
            };
            wire::IngressBackend {
                service: Some(service),
                resource: None,
            }
        }
        IngressBackend::Resource { group, kind, name } => wire::IngressBackend {
            service: None,
            resource: Some(TypedLocalObjectReference {
                api_group: group,
                kind,
                name,
            }),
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
    let service = backend.service.unwrap_or_default();
    let port = service.port.unwrap_or_default();
    let port = port
        .name
        .map_or(Port::Number(port.number.unwrap_or_default()), Port::Name);
    IngressBackend::Service(Backend {
        service: service.name,
        port,
    })
}
