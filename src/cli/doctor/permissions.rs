//! Asks the API server whether the operator may do each thing that it would.

use std::collections::BTreeSet;

use futures::future::join_all;
use kube::Client;
use kube::api::PostParams;
use serde_json::json;

use super::Findings;
use crate::api::{Capabilities, Key, Kind};
use crate::cli::snapshot::api;
use crate::cluster::Namespaces;
use crate::kube::transport::words;
use crate::kube::{resource, versions};

struct Need {
    group: String,
    resource: &'static str,
    verbs: &'static [&'static str],
    namespace: Option<String>,
    /// The one object that is meant.
    name: Option<String>,
    purpose: &'static str,
}

/// What the operator is asked to do, which decides the rights that it needs.
pub struct Duties<'a> {
    pub capabilities: &'a Capabilities,
    pub namespaces: &'a Namespaces,
    pub lease: Option<Key>,
    pub has_sets: bool,
    /// The namespaces in which a FunctionIngress has a weight through the gateway.
    pub with_weights: BTreeSet<String>,
}

fn needs(
    Duties {
        capabilities,
        namespaces,
        lease,
        has_sets,
        with_weights,
    }: &Duties,
) -> Vec<Need> {
    const WRITE: &[&str] = &["create", "patch", "delete"];
    let mut needs = Vec::new();
    let mut add = |scoped_as, group: &str, resource, verbs, purpose| {
        let scopes = namespaces.scopes(scoped_as).into_iter();
        // The gateway's own namespace needs nothing to stand for it.
        let is_for_teams = resource == Kind::Service.about().plural && verbs == WRITE;
        needs.extend(
            scopes
                .filter(|(_, namespace)| !is_for_teams || *namespace != namespaces.gateway)
                .map(|(_, namespace)| Need {
                    group: group.into(),
                    resource,
                    verbs,
                    namespace,
                    name: None,
                    purpose,
                }),
        );
    };
    for (kind, version) in capabilities
        .in_use()
        .filter(|(kind, _)| *kind != Kind::FunctionIngressSet || *has_sets)
    {
        let (group, about) = (&resource(kind, version).group, kind.about());
        let verbs: &[_] = match kind {
            Kind::FunctionIngress | Kind::FunctionIngressSet => &["get", "list", "watch"],
            Kind::Service => &["list", "watch"],
            _ if kind.is_owned() || kind == Kind::ReferenceGrant => {
                &["list", "watch", "create", "patch", "delete"]
            }
            _ => &["list", "watch"],
        };
        add(kind, group, about.plural, verbs, about.needed_for);
        match kind {
            Kind::DomainGrant => {
                add(
                    kind,
                    group,
                    "domaingrants/status",
                    &["patch"],
                    "a grant's status",
                );
                add(
                    Kind::FunctionIngress,
                    "",
                    Kind::Service.about().plural,
                    WRITE,
                    "teams' Ingresses",
                );
            }
            Kind::FunctionIngressSet => {
                add(
                    kind,
                    group,
                    "functioningresssets/status",
                    &["patch"],
                    "a set's status",
                );
                add(
                    kind,
                    "openfaas.com",
                    Kind::FunctionIngress.about().plural,
                    WRITE,
                    about.needed_for,
                );
            }
            _ => {}
        }
    }
    add(
        Kind::FunctionIngress,
        "openfaas.com",
        "functioningresses/status",
        &["patch"],
        "status",
    );
    add(Kind::FunctionIngress, "", "events", &["create"], "Events");
    for namespace in with_weights.iter().cloned().map(Some) {
        let (resource, purpose) = (
            Kind::Service.about().plural,
            "weights through the gateway (the chart's rbac.weights)",
        );
        needs.push(Need {
            group: String::new(),
            resource,
            verbs: WRITE,
            namespace,
            name: None,
            purpose,
        });
    }
    if let Some(lease) = lease {
        // A create cannot be limited by name.
        for (verbs, name) in [
            (&["create"][..], None),
            (&["get", "update"], Some(lease.name().into())),
        ] {
            let (group, namespace) = ("coordination.k8s.io".into(), Some(lease.namespace().into()));
            needs.push(Need {
                group,
                resource: "leases",
                verbs,
                namespace,
                name,
                purpose: "leader election",
            });
        }
    }
    needs
}

pub async fn check(
    client: &Client,
    duties: &Duties<'_>,
    account: Option<&Key>,
    findings: &mut Findings,
) {
    findings.section(account.map_or(
        "Permissions (yours; see --service-account)".into(),
        |account| format!("Permissions of {account}"),
    ));
    let earlier = findings.problems;
    for need in needs(duties) {
        let answers = join_all(
            need.verbs
                .iter()
                .map(|verb| is_allowed(client, &need, verb, account)),
        )
        .await;
        let answers = match answers.into_iter().collect::<kube::Result<Vec<_>>>() {
            Ok(answers) => answers,
            Err(error) => return findings.note(format_args!("not checked: {}", words(&error))),
        };
        let denied: Vec<_> = need
            .verbs
            .iter()
            .zip(answers)
            .filter(|(_, allowed)| !allowed)
            .map(|(verb, _)| *verb)
            .collect();
        if !denied.is_empty() {
            let Need {
                group,
                resource,
                namespace,
                purpose,
                ..
            } = need;
            let role = namespace.map_or("a ClusterRole".into(), |namespace| {
                format!("a Role in {namespace}")
            });
            let verbs = denied.join(", ");
            findings.problem(format_args!(
                "cannot {verbs} {resource}, needed for {purpose}; grant that in {role}, for the API group {group:?}"
            ));
        }
    }
    if findings.problems == earlier {
        findings.ok("everything that the operator does is allowed");
    }
}

/// Whether the caller may. If the server does not say, it is taken that they may.
pub async fn may(client: &Client, verb: &str, kind: Kind, namespace: &str) -> bool {
    let group = versions(kind)
        .first()
        .map(|version| resource(kind, version).group)
        .unwrap_or_default();
    let (resource, namespace) = (kind.about().plural, Some(namespace.into()));
    let need = Need {
        group,
        resource,
        verbs: &[],
        namespace,
        name: None,
        purpose: "",
    };
    is_allowed(client, &need, verb, None).await.unwrap_or(true)
}

/// Whether the caller may write a FunctionIngress's status, as only an operator needs to.
pub async fn may_report(client: &Client, namespace: &str) -> bool {
    let (group, namespace) = (
        resource(
            Kind::FunctionIngress,
            crate::api::function_ingress::API_VERSION,
        )
        .group,
        Some(namespace.into()),
    );
    let need = Need {
        group,
        resource: "functioningresses/status",
        verbs: &[],
        namespace,
        name: None,
        purpose: "",
    };
    is_allowed(client, &need, "patch", None)
        .await
        .unwrap_or(true)
}

/// A review is a question, although it is asked with a POST.
async fn is_allowed(
    client: &Client,
    need: &Need,
    verb: &str,
    account: Option<&Key>,
) -> kube::Result<bool> {
    const API_VERSION: &str = "authorization.k8s.io/v1";
    let (resource, subresource) = need.resource.split_once('/').unwrap_or((need.resource, ""));
    let mut spec = json!({"resourceAttributes": {
        "group": need.group, "resource": resource, "subresource": subresource, "verb": verb,
        "namespace": need.namespace, "name": need.name,
    }});
    let mut kind = "SelfSubjectAccessReview";
    if let Some(account) = account {
        let namespace = account.namespace();
        kind = "SubjectAccessReview";
        spec["user"] = json!(format!(
            "system:serviceaccount:{namespace}:{}",
            account.name()
        ));
        spec["groups"] = json!([
            "system:authenticated",
            "system:serviceaccounts",
            format!("system:serviceaccounts:{namespace}")
        ]);
    }
    let review = json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {}, "spec": spec});
    let review = serde_json::from_value(review).map_err(kube::Error::SerdeError)?;
    let reviews = api(
        client,
        API_VERSION,
        &format!("{}s", kind.to_ascii_lowercase()),
        None,
    );
    Ok(reviews.create(&PostParams::default(), &review).await?.data["status"]["allowed"] == true)
}
