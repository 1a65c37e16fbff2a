//! The Ingresses that openfaas/ingress-operator, the incumbent, left behind.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{MISSPELT_REST, Mount};
use crate::api::json::text;
use crate::api::{Labels, Object, annotation, bounded};

/// The annotation in which the incumbent keeps a copy of the whole FunctionIngress.
pub const INCUMBENT_ANNOTATION: &str = "com.openfaas.spec";

const NGINX_REWRITE: &str = "nginx.ingress.kubernetes.io/rewrite-target";
const SKIPPER_FILTER: &str = "zalando.org/skipper-filter";
const TRAEFIK_REWRITE: &str = "traefik.ingress.kubernetes.io/rewrite-target";
const TRAEFIK_RULE_TYPE: &str = "traefik.ingress.kubernetes.io/rule-type";
const TRAEFIK_MIDDLEWARES: &str = "traefik.ingress.kubernetes.io/router.middlewares";

/// What the incumbent wrote on an Ingress, or failed to remove. Each field means what it does in a record.
pub(super) struct IncumbentWrites {
    pub annotations: BTreeSet<String>,
    pub mounts: Vec<Mount>,
    pub filters: Vec<String>,
    pub tls: bool,
    pub secret: Option<String>,
}

impl IncumbentWrites {
    /// Works the writes out from the incumbent's copy of the FunctionIngress, if `object` is an Ingress that has one.
    pub fn on(object: &Object) -> Option<Self> {
        let ingress = object.ingress()?;
        let present = &object.meta.annotations;
        let copy = bounded::parse(present.get(INCUMBENT_ANNOTATION)?).ok()?;
        let spec = copy.get("spec")?;
        if copy["metadata"]["name"] != object.key.name() {
            return None;
        }

        let copied = &copy["metadata"]["annotations"];
        let mut annotations = generated_annotations(spec, present);
        if let Some(copied) = copied.as_object() {
            annotations.extend(copied.keys().cloned());
        }
        let filters = annotation::items(text(&copied[TRAEFIK_MIDDLEWARES]));
        let tls = has_tls(spec);
        let secret = match ingress.tls.first() {
            Some(entry) if tls => entry.secret.clone(),
            _ => None,
        };
        Some(Self {
            annotations,
            mounts: mounts(spec),
            filters: filters.map(String::from).collect(),
            tls,
            secret,
        })
    }
}

/// Gives the keys of the annotations that the incumbent made from the spec.
fn generated_annotations(spec: &Value, present: &Labels) -> BTreeSet<String> {
    let target = gateway_path(spec);
    let mut keys = BTreeSet::new();
    if has_value(present, NGINX_REWRITE, &format!("{target}/$1")) {
        keys.insert(NGINX_REWRITE.into());
    }
    if has_value(present, SKIPPER_FILTER, &format!("setPath(\"{target}\")")) {
        keys.insert(SKIPPER_FILTER.into());
    }
    if has_value(present, TRAEFIK_REWRITE, &target) {
        keys.insert(TRAEFIK_REWRITE.into());
        keys.insert(TRAEFIK_RULE_TYPE.into());
    }
    let issuer = spec["tls"]["issuerRef"]["name"].as_str();
    for key in [annotation::ISSUER, annotation::CLUSTER_ISSUER] {
        if has_tls(spec) || issuer.is_some_and(|name| has_value(present, key, name)) {
            keys.insert(key.into());
        }
    }
    keys
}

/// Gives the path at which the gateway serves the spec's function.
fn gateway_path(spec: &Value) -> String {
    let function = text(&spec["function"]);
    match text(&spec["functionNamespace"]) {
        "" => format!("/function/{function}"),
        namespace => format!("/function/{function}.{namespace}"),
    }
}

/// Gives the spec's one mount, or none if its path is invalid.
fn mounts(spec: &Value) -> Vec<Mount> {
    let path = match text(&spec["path"]).trim_end_matches(MISSPELT_REST) {
        "" => "/",
        path => path,
    };
    match Mount::parse(path, None) {
        Ok(mount) => vec![mount],
        Err(_) => Vec::new(),
    }
}

fn has_tls(spec: &Value) -> bool {
    spec["tls"]["enabled"] == true
}

fn has_value(annotations: &Labels, key: &str, value: &str) -> bool {
    annotations.get(key).is_some_and(|found| found == value)
}
