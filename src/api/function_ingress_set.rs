//! The `FunctionIngressSet` resource as users write it. The doc comments become the schema's descriptions.

#![allow(
    clippy::duplicated_attributes,
    reason = "printer columns repeat their type"
)]

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Labels;
use super::function_ingress::{self, Condition};

/// What stands for each function's name in a template.
pub const PLACEHOLDER: &str = "{function}";

/// Which functions get a FunctionIngress, and what each looks like.
#[derive(CustomResource, Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "ingress-operator.openfaas.com",
    version = "v1",
    kind = "FunctionIngressSet",
    shortname = "fniset",
    namespaced,
    status = "FunctionIngressSetStatus",
    doc = "FunctionIngressSet keeps one FunctionIngress for each deployed function that matches.",
    printcolumn(
        name = "Domain",
        type_ = "string",
        json_path = ".spec.template.spec.domain"
    ),
    printcolumn(name = "Functions", type_ = "integer", json_path = ".status.functions"),
    printcolumn(
        name = "Ready functions",
        type_ = "integer",
        json_path = ".status.readyFunctions"
    ),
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
pub struct FunctionIngressSetSpec {
    /// The functions to publish. Defaults to all those in the default namespace.
    pub functions: Option<Functions>,
    /// Each function's FunctionIngress.
    pub template: Template,
}

// The server keeps a field that it does not know. If it dropped a misspelt one, every function would be published.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct Functions {
    /// Where they are deployed. Defaults to a team's own namespace, or else to the first of --function-namespaces.
    pub namespace: Option<String>,
    /// A function has to have all of these annotations, with these values.
    pub annotations: Option<Labels>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct Template {
    /// Each FunctionIngress's annotations and labels.
    pub metadata: Option<TemplateMetadata>,
    /// Each FunctionIngress's spec, less function and functionNamespace. "{function}" stands for the function's name in
    /// hosts, paths, tls.secretName and the functions of routes and variants.
    pub spec: function_ingress::FunctionIngressSpec,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct TemplateMetadata {
    pub annotations: Option<Labels>,
    pub labels: Option<Labels>,
}

/// How far the operator has got.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionIngressSetStatus {
    /// The generation that this status describes. It is -1 until an operator has seen the object.
    pub observed_generation: Option<i64>,
    /// How many functions match.
    pub functions: Option<i64>,
    /// How many of those have a FunctionIngress that is Ready.
    pub ready_functions: Option<i64>,
    /// Ready, which names the first function that is not.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Option<Vec<Condition>>,
}
