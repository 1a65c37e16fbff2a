//! The shape of an Ingress in `networking.k8s.io/v1beta1`, which is served up to 1.21.

use std::convert::identity;

use k8s_openapi_v1beta1::api::core::v1::TypedLocalObjectReference;
use k8s_openapi_v1beta1::api::networking::v1beta1 as wire;
use k8s_openapi_v1beta1::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;

use super::IngressShape;
use super::omit_empty::{read_list, write_list, write_string};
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
        Ok(read_spec(read_built_in(json)?))
    }

    fn write(&self, spec: IngressSpec) -> Value {
        to_json(write_spec(spec))
    }
}

fn write_spec(spec: IngressSpec) -> wire::IngressSpec {
    wire::IngressSpec {
        ingress_class_name: spec.class,
        backend: spec.default_backend.map(write_backend),
        tls: write_list(spec.tls, write_tls),
        rules: write_list(spec.rules, write_rule),
    }
}

fn read_spec(spec: wire::IngressSpec) -> IngressSpec {
    IngressSpec {
        class: spec.ingress_class_name,
        default_backend: spec.backend.map(read_backend),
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
        path_type: path.path_type.as_ref().map(PathType::to_string),
        backend: write_backend(path.backend),
    }
}

fn read_path(path: wire::HTTPIngressPath) -> IngressPath {
    IngressPath {
        path: path.path,
        path_type: path
            .path_type
            .and_then(|typed| PathType::parse(&typed).ok()),
        backend: read_backend(path.backend),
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
    if let Some(resource) = backend.resource {
        return IngressBackend::Resource {
            group: resource.api_group,
            kind: resource.kind,
            name: resource.name,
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
