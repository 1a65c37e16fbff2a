//! Checks which kinds the cluster serves, and that our CRDs in it are current.

use kube::Client;
use serde_json::Value;

use super::findings::Findings;
use crate::api::function_ingress::APPLY;
use crate::api::json::{items, text, to_json};
use crate::api::{Capabilities, Kind, crds};
use crate::cli::snapshot::api;
use crate::cluster::Namespaces;
use crate::proxy;

pub fn check_kinds(capabilities: &Capabilities, namespaces: &Namespaces, findings: &mut Findings) {
    let has_teams = namespaces.gateway.is_some();
    for &kind in proxy::kinds().iter() {
        if kind == Kind::Service
            || kind.is_second_of_its_name()
            || (kind.is_for_teams() && !has_teams)
        {
            continue;
        }
        let name = kind.name();
        if let Some(version) = capabilities.api_version(kind) {
            findings.ok(format_args!("{name} as {version}"));
        } else if let Some(why) = capabilities.why_missing(kind)
            && (kind.is_required() || kind == Kind::DomainGrant)
        {
            findings.problem(why);
        } else {
            let purpose = kind.about().needed_for;
            findings.ok(format_args!(
                "no {name}, which is needed only for {purpose}"
            ));
        }
    }
}

pub async fn check_crds(client: &Client, capabilities: &Capabilities, findings: &mut Findings) {
    if capabilities.why_missing(Kind::FunctionIngress).is_none() && !capabilities.has_status {
        findings.problem(format_args!(
            "the FunctionIngress CRD is an old one, with no status and none of the newer fields; {APPLY}"
        ));
        return;
    }
    let crd_api = api(
        client,
        "apiextensions.k8s.io/v1",
        "customresourcedefinitions",
        None,
    );
    for ours in crds::all().map(to_json) {
        let Ok(installed) = crd_api.get(text(&ours["metadata"]["name"])).await else {
            continue;
        };
        let version_name = &ours["spec"]["versions"][0]["name"];
        let our_schema = schema_of(&ours, version_name);
        let installed_schema = schema_of(&installed.data, version_name);
        if let Some(lack) = first_lack(our_schema, installed_schema, "") {
            let kind = text(&ours["spec"]["names"]["kind"]);
            let fix = if kind == Kind::FunctionIngress.name() {
                APPLY
            } else {
                crds::APPLY_ALL
            };
            findings.problem(format_args!(
                "the {kind} CRD is an old one, which {lack}; {fix}"
            ));
        }
    }
}

/// Gives the schema of one version of a CRD, or null if it has no such version.
fn schema_of<'a>(crd: &'a Value, version_name: &Value) -> &'a Value {
    for version in items(&crd["spec"]["versions"]) {
        if version["name"] == *version_name {
            return &version["schema"]["openAPIV3Schema"];
        }
    }
    &Value::Null
}

/// Describes the first thing that our schema has at or below `path`, and the installed one does not.
fn first_lack(ours: &Value, installed: &Value, path: &str) -> Option<String> {
    let shown_path = path.trim_start_matches('.');
    if installed.is_null() && !path.is_empty() {
        return Some(format!("drops {shown_path}"));
    }
    if let Some(properties) = ours["properties"].as_object() {
        for (name, property) in properties {
            let property_path = format!("{path}.{name}");
            if let Some(lack) = first_lack(property, &installed["properties"][name], &property_path)
            {
                return Some(lack);
            }
        }
    }
    if let Some(item) = ours.get("items")
        && let Some(lack) = first_lack(item, &installed["items"], &format!("{path}[]"))
    {
        return Some(lack);
    }
    if let Some(default) = ours.get("default")
        && *default != installed["default"]
    {
        return Some(format!("lacks the default for {shown_path}"));
    }
    None
}
