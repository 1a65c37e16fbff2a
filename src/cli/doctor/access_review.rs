//! Asks the API server whether someone may do one thing.

use kube::Client;
use kube::api::PostParams;
use serde_json::json;

use crate::api::{Key, Kind, function_ingress};
use crate::cli::snapshot::api;
use crate::kube::{resource, versions};

/// What a review asks about, apart from the verb.
pub struct ResourceAttributes {
    pub group: String,
    /// The plural, and after a slash any subresource.
    pub resource: &'static str,
    /// `None` stands for the whole cluster.
    pub namespace: Option<String>,
    /// The one object that is meant, if only one is.
    pub name: Option<String>,
}

/// Whether the caller may do this to a kind. If the server does not say, it is taken that they may.
pub async fn caller_may(client: &Client, verb: &str, kind: Kind, namespace: &str) -> bool {
    let group = match versions(kind).first() {
        Some(version) => resource(kind, version).group,
        None => String::new(),
    };
    let attributes = ResourceAttributes {
        group,
        resource: kind.about().plural,
        namespace: Some(namespace.into()),
        name: None,
    };
    is_allowed(client, &attributes, verb, None)
        .await
        .unwrap_or(true)
}

/// Whether the caller may write a FunctionIngress's status, as only an operator needs to.
pub async fn may_write_status(client: &Client, namespace: &str) -> bool {
    let attributes = ResourceAttributes {
        group: resource(Kind::FunctionIngress, function_ingress::API_VERSION).group,
        resource: "functioningresses/status",
        namespace: Some(namespace.into()),
        name: None,
    };
    is_allowed(client, &attributes, "patch", None)
        .await
        .unwrap_or(true)
}

/// Asks whether the ServiceAccount, or else the caller, may do this. A review changes nothing, although it is a POST.
pub async fn is_allowed(
    client: &Client,
    attributes: &ResourceAttributes,
    verb: &str,
    account: Option<&Key>,
) -> kube::Result<bool> {
    const API_VERSION: &str = "authorization.k8s.io/v1";
    let (resource, subresource) = attributes
        .resource
        .split_once('/')
        .unwrap_or((attributes.resource, ""));
    let mut spec = json!({"resourceAttributes": {
        "group": attributes.group, "resource": resource, "subresource": subresource, "verb": verb,
        "namespace": attributes.namespace, "name": attributes.name,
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
    let plural = format!("{}s", kind.to_ascii_lowercase());
    let reviews = api(client, API_VERSION, &plural, None);
    let answer = reviews.create(&PostParams::default(), &review).await?;
    Ok(answer.data["status"]["allowed"] == true)
}
