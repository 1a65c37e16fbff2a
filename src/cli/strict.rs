//! Checks a manifest of one of our own kinds, so that a slip in its kind, version or fields does not go unnoticed.

use anyhow::{Context, anyhow, bail, ensure};
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::api::domain_grant::DomainGrantSpec;
use crate::api::function_ingress::FunctionIngressSpec;
use crate::api::function_ingress_set::FunctionIngressSetSpec;
use crate::api::json::{in_plain_words, text};
use crate::api::{Kind, crds};
use crate::kube::discovery::OLD_CRD;
use crate::kube::versions;
use crate::values::dns_name;

/// One of our objects with every field that it may have, so that any other is noticed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only deserialising it matters")]
struct Strict<Spec> {
    api_version: String,
    kind: String,
    metadata: ObjectMeta,
    spec: Spec,
    status: Option<Value>,
}

/// Which of our kinds a document is meant to be. A misspelt one must not pass for some other program's object.
pub fn intended_kind(document: &Value) -> Option<Kind> {
    let kind = text(&document["kind"]).to_ascii_lowercase();
    if kind.starts_with("domaingrant") || has_our_field(document, "domains") {
        return Some(Kind::DomainGrant);
    }
    let is_named_like_ours = kind.starts_with("functioningres");
    let is_shaped_like_set =
        text(&document["apiVersion"]) == crds::API_VERSION && has_our_field(document, "template");
    if (is_named_like_ours && kind.contains("set")) || is_shaped_like_set {
        return Some(Kind::FunctionIngressSet);
    }
    if is_named_like_ours || has_our_field(document, "domain") {
        return Some(Kind::FunctionIngress);
    }
    None
}

/// Whether a document is in one of OpenFaaS's API groups, and has this field in its spec.
fn has_our_field(document: &Value, field: &str) -> bool {
    text(&document["apiVersion"]).contains("openfaas.com/") && document["spec"].get(field).is_some()
}

/// Refuses what the API server would refuse, and what it would drop without a word.
pub fn check(kind: Kind, document: &Value) -> anyhow::Result<()> {
    ensure!(
        document["kind"] == kind.name(),
        "kind: write it as {}",
        kind.name()
    );
    let typed = text(&document["apiVersion"]);
    let usual = versions(kind).join(" or ");
    let is_old = kind == Kind::FunctionIngress && typed == OLD_CRD;
    ensure!(typed == usual || is_old, "apiVersion: write it as {usual}");
    match kind {
        Kind::DomainGrant => check_fields::<DomainGrantSpec>(document),
        Kind::FunctionIngressSet => check_fields::<FunctionIngressSetSpec>(document),
        _ => check_fields::<FunctionIngressSpec>(document),
    }
}

fn check_fields<Spec: DeserializeOwned>(document: &Value) -> anyhow::Result<()> {
    let mut first_unknown = None;
    let mut note_unknown = |path: serde_ignored::Path| {
        if first_unknown.is_none() {
            first_unknown = Some(dotted_path(&path));
        }
    };
    let parsed = serde_path_to_error::deserialize::<_, Strict<Spec>>(
        serde_ignored::Deserializer::new(document, &mut note_unknown),
    );
    // A misspelt field is often a missing one too, and the spelling is the cause.
    if let Some(field) = first_unknown {
        bail!(
            "unknown field {}; check its spelling and indentation",
            field.trim_start_matches('.')
        );
    }
    let object = parsed.map_err(|error| anyhow!(in_plain_words(&error)))?;
    let name = object.metadata.name.context("metadata.name is missing")?;
    ensure!(
        dns_name(&name).as_ref() == Ok(&name),
        "metadata.name: use lower-case letters, digits, inner dashes and dots"
    );
    Ok(())
}

/// Writes the way to a field as `.spec.routes[0].path`.
fn dotted_path(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => String::new(),
        Seq { parent, index } => format!("{}[{index}]", dotted_path(parent)),
        Map { parent, key } => format!("{}.{key}", dotted_path(parent)),
        Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => {
            dotted_path(parent)
        }
    }
}
