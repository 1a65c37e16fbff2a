//! The `DomainGrant` resource as users write it. The doc comments become the schema's descriptions.

#![allow(
    clippy::duplicated_attributes,
    reason = "printer columns repeat their type"
)]

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::function_ingress::Condition;

/// The most items in each of a grant's lists.
pub const MAX_ITEMS: usize = 1000;

/// What the FunctionIngresses in some namespaces may publish.
#[derive(CustomResource, Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "ingress-operator.openfaas.com",
    version = "v1",
    kind = "DomainGrant",
    status = "DomainGrantStatus",
    doc = "DomainGrant lets the FunctionIngresses in some namespaces publish on some domains.",
    printcolumn(
        name = "Namespaces",
        type_ = "string",
        json_path = ".status.namespaces"
    ),
    printcolumn(name = "Domains", type_ = "string", json_path = ".status.domains"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].status"
    ),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].reason"
    ),
    printcolumn(
        name = "Age",
        type_ = "date",
        json_path = ".metadata.creationTimestamp"
    )
)]
#[serde(rename_all = "camelCase")]
pub struct DomainGrantSpec {
    /// The namespaces that may use the grant. With none, it only keeps its domains out of wider grants.
    #[schemars(length(max = MAX_ITEMS))]
    pub namespaces: Vec<String>,
    /// Each is a host, a wildcard such as "*.example.com", or either with a path, such as "api.example.com/payments".
    /// The most specific entry of all grants decides who has a host and path.
    #[schemars(length(max = MAX_ITEMS))]
    pub domains: Vec<String>,
    /// The namespaces whose functions they may publish, besides their own.
    #[schemars(length(max = MAX_ITEMS))]
    pub function_namespaces: Option<Vec<String>>,
    /// The annotations that they may set. A key can end in *. Defaults to none.
    #[schemars(length(max = MAX_ITEMS))]
    pub annotations: Option<Vec<String>>,
}

/// What the operator made of the grant.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DomainGrantStatus {
    /// The generation that this status describes. It is -1 until an operator has seen the object.
    pub observed_generation: Option<i64>,
    /// The first few namespaces that are in force, for kubectl to show.
    pub namespaces: Option<String>,
    /// The first few domains that are in force, for kubectl to show.
    pub domains: Option<String>,
    /// Ready, which is false if the grant has a mistake.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Option<Vec<Condition>>,
}
