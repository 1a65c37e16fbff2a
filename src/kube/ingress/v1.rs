//! The shape of an Ingress in `networking.k8s.io/v1`, which is served from 1.19.

use std::convert::identity;

use k8s_openapi::api::core::v1::TypedLocalObjectReference;
use k8s_openapi::api::networking::v1 as wire;
use serde_json::Value;

use super::IngressShape;
use super::omit_empty::{read_list, write_list, write_string};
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
        Ok(read_spec(read_built_in(json)?))
    }

    fn write(&self, spec: IngressSpec) -> Value {
        to_json(write_spec(spec))
    }
}

fn write_spec(spec: IngressSpec) -> wire::IngressSpec {
    wire::IngressSpec {
        ingress_class_name: spec.class,
        default_backend: spec.default_backend.map(write_backend),
        tls: write_list(spec.tls, write_tls),
        rules: write_list(spec.rules, write_rule),
    }
}

fn read_spec(spec: wire::IngressSpec) -> IngressSpec {
    IngressSpec {
        class: spec.ingress_class_name,
        default_backend: spec.default_backend.map(read_backend),
        tls: read_list(spec.tls, read_tls),
        rules: read_list(spec.rules, read_rule),
    }
}

fn write_tls(tls: TlsEntry) -> wire::IngressTLS {
    wire::IngressTLS {
        hosts: write_list(tls.hosts, identity),
        secret_name: tls.secret,
    }
}

fn read_tls(tls: wire::IngressTLS) -> TlsEntry {
    TlsEntry {
        hosts: tls.hosts.unwrap_or_default(),
        secret: tls.secret_name,
    }
}

fn write_rule(rule: Rule) -> wire::IngressRule {
    let paths = write_list(rule.paths, write_path);
    wire::IngressRule {
        host: write_string(rule.host),
        http: paths.map(|paths| wire::HTTPIngressRuleValue { paths }),
    }
}

fn read_rule(rule: wire::IngressRule) -> Rule {
    Rule {
        host: rule.host.unwrap_or_default(),
        paths: read_list(rule.http.map(|http| http.paths), read_path),
    }
}

fn write_path(path: IngressPath) -> wire::HTTPIngressPath {
    wire::HTTPIngressPath {
        path: path.path,
        path_type: path
            .path_type
            .as_ref()
            .map(PathType::to_string)
            .unwrap_or_default(),
        backend: write_backend(path.backend),
    }
}

fn read_path(path: wire::HTTPIngressPath) -> IngressPath {
    IngressPath {
        path: path.path,
        path_type: PathType::parse(&path.path_type).ok(),
        backend: read_backend(path.backend),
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
    if let Some(resource) = backend.resource {
        return IngressBackend::Resource {
            group: resource.api_group,
            kind: resource.kind,
            name: resource.name,
        };
    }
    let service = backend.service.unwrap_or_default();
    let port = service.port.unwrap_or_default();
    let port = match port.name {
        Some(name) => Port::Name(name),
        None => Port::Number(port.number.unwrap_or_default()),
    };
    IngressBackend::Service(Backend {
        service: service.name,
        port,
    })
}
