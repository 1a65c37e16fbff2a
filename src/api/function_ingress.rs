//! The `FunctionIngress` resource as users write it. The doc comments become the schema's descriptions.
//!
//! The schema stays as loose as that of openfaas/ingress-operator for the fields that both have, or objects
//! already stored could no longer be updated. `validate` is the strict half.

#![allow(
    clippy::duplicated_attributes,
    reason = "printer columns repeat their type"
)]

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::PolicySpec;

pub const API_VERSION: &str = "openfaas.com/v1";
/// What to do about a CRD that is missing or old.
pub const APPLY: &str = "run `ingress-operator crd | kubectl apply -f -`";
pub const MAX_ALIASES: usize = 15;
pub const MAX_ROUTES: usize = 100;
pub const MAX_VARIANTS: usize = 8;

/// The hosts and paths at which functions are published.
#[derive(CustomResource, Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "openfaas.com",
    version = "v1",
    kind = "FunctionIngress",
    plural = "functioningresses",
    shortname = "fni",
    namespaced,
    status = "FunctionIngressStatus",
    doc = "FunctionIngress gives OpenFaaS functions a custom domain and TLS.",
    printcolumn(name = "URL", type_ = "string", json_path = ".status.url"),
    printcolumn(name = "Function", type_ = "string", json_path = ".spec.function"),
    printcolumn(name = "Class", type_ = "string", json_path = ".status.class"),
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
    printcolumn(name = "Address", type_ = "string", json_path = ".status.addresses[0]"),
    printcolumn(
        name = "Age",
        type_ = "date",
        json_path = ".metadata.creationTimestamp"
    )
)]
#[serde(rename_all = "camelCase")]
pub struct FunctionIngressSpec {
    /// The host, such as "api.example.com". "*.example.com" is a wildcard, and "" is any host.
    pub domain: String,
    /// Further hosts with the same routes.
    #[schemars(length(max = MAX_ALIASES))]
    pub aliases: Option<Vec<String>>,
    /// The ingress class. Defaults to the operator's --default-class, unless parentRefs is given.
    pub ingress_type: Option<String>,
    /// The function to publish. Required unless routes is given.
    pub function: Option<String>,
    /// The function's namespace. Defaults to the gateway's default, or for a team to its own. Routes inherit it.
    pub function_namespace: Option<String>,
    /// Where the function is mounted, such as "/v1/users". Defaults to "/".
    pub path: Option<String>,
    /// Prefix (the default), Exact or ImplementationSpecific.
    pub path_type: Option<String>,
    /// Queue requests through /async-function/.
    pub r#async: Option<bool>,
    /// Send requests straight to the Service named by function, with the path untouched.
    pub bypass_gateway: Option<bool>,
    /// With bypassGateway, the Service's port, as a number or a name. Defaults to 8080.
    pub port: Option<IntOrString>,
    /// Match only requests with these methods, such as GET. Needs a Gateway.
    pub methods: Option<Vec<String>>,
    /// Other functions that get some of the requests. The first that matches wins.
    #[schemars(length(max = MAX_VARIANTS))]
    pub variants: Option<Vec<VariantSpec>>,
    /// Set to false when your own annotations rewrite the path.
    pub rewrite: Option<bool>,
    /// More functions on the same hosts.
    #[schemars(length(max = MAX_ROUTES))]
    pub routes: Option<Vec<RouteSpec>>,
    /// HTTPS for all the hosts.
    pub tls: Option<TlsSpec>,
    /// Gateway API parents. Gives HTTPRoutes in place of Ingresses, or beside them if ingressType is set too.
    pub parent_refs: Option<Vec<ParentRef>>,
    /// How long the proxy waits for the function, such as "2m".
    pub timeout: Option<String>,
    /// Guards and limits for every route, which mean the same behind every proxy.
    pub policy: Option<PolicySpec>,
    /// Hosts that redirect to domain, with the same path and query.
    #[schemars(length(max = MAX_ALIASES))]
    pub redirect_from: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RouteSpec {
    /// The function to publish.
    pub function: String,
    /// The function's namespace. Defaults to spec.functionNamespace.
    pub function_namespace: Option<String>,
    /// Where the function is mounted. Defaults to "/".
    pub path: Option<String>,
    /// Prefix (the default), Exact or ImplementationSpecific.
    pub path_type: Option<String>,
    /// Queue requests through /async-function/.
    pub r#async: Option<bool>,
    /// Send requests straight to the Service named by function, with the path untouched.
    pub bypass_gateway: Option<bool>,
    /// With bypassGateway, the Service's port, as a number or a name. Defaults to 8080.
    pub port: Option<IntOrString>,
    /// Match only requests with these methods, such as GET. Needs a Gateway.
    pub methods: Option<Vec<String>>,
    /// Other functions that get some of this route's requests. The first that matches wins.
    #[schemars(length(max = MAX_VARIANTS))]
    pub variants: Option<Vec<VariantSpec>>,
    /// Guards and limits for this route. Each field replaces the same field of spec.policy.
    pub policy: Option<PolicySpec>,
    /// Set to false to take nothing from spec.policy.
    pub inherit_policy: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VariantSpec {
    /// The function that gets these requests. It has the route's path, policy and bypassGateway.
    pub function: String,
    /// The function's namespace. Defaults to the route's.
    pub function_namespace: Option<String>,
    /// Queue these requests through /async-function/.
    pub r#async: Option<bool>,
    /// With bypassGateway, the Service's port, as a number or a name. Defaults to the route's.
    pub port: Option<IntOrString>,
    /// It gets the requests that have all of these headers, with exactly these values.
    pub headers: Option<std::collections::BTreeMap<String, String>>,
    /// It gets the requests that have one of these methods, and any headers that are given.
    pub methods: Option<Vec<String>>,
    /// In place of headers and methods: the percentage that it gets of the requests that match no variant.
    pub weight: Option<i32>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TlsSpec {
    /// Serve HTTPS.
    pub enabled: Option<bool>,
    /// The cert-manager issuer that signs the certificate. Leave it out to use an existing secret.
    pub issuer_ref: Option<IssuerRef>,
    /// The certificate's secret. Defaults to "DOMAIN-cert"; "" is the controller's default certificate.
    pub secret_name: Option<String>,
    /// Redirect HTTP to HTTPS. Unset leaves the controller's default.
    pub redirect: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct IssuerRef {
    /// The issuer's name.
    pub name: String,
    /// Issuer (the default), ClusterIssuer, or an external issuer's kind.
    pub kind: Option<String>,
    /// An external issuer's API group. Defaults to cert-manager.io.
    pub group: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ParentRef {
    /// The Gateway's name.
    pub name: String,
    /// The Gateway's namespace. Defaults to that of the FunctionIngress.
    pub namespace: Option<String>,
    /// One listener of the Gateway. Defaults to all that match.
    pub section_name: Option<String>,
}

/// What the operator did about the spec.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionIngressStatus {
    /// The generation that this status describes. It is -1 until an operator has seen the object.
    pub observed_generation: Option<i64>,
    /// Filled in by the CRD. It is missing under a CRD that is too old to have policy.
    #[schemars(extend("default" = super::schema_version::CURRENT))]
    pub schema_version: Option<i64>,
    /// Where the first route is served.
    pub url: Option<String>,
    /// The ingress class in use, or the Gateway.
    pub class: Option<String>,
    /// The IP addresses or host names that the ingress controller or Gateway publishes.
    pub addresses: Option<Vec<String>>,
    /// The objects that the operator wrote.
    pub resources: Option<Vec<ResourceRef>>,
    /// Ready; Stalled while the spec is invalid; CertificateReady and FunctionsDeployed where those can be told.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Option<Vec<Condition>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceRef {
    pub api_version: String,
    pub kind: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// What the condition is about.
    pub r#type: String,
    /// True, False or Unknown.
    pub status: String,
    /// The cause, as one word that programs can rely on.
    pub reason: String,
    /// The cause and what to do about it, for people.
    pub message: String,
    /// The generation that the condition describes.
    pub observed_generation: Option<i64>,
    /// When status last changed.
    #[schemars(extend("format" = "date-time"))]
    pub last_transition_time: String,
}

/// The CRD. It also serves `v1alpha2`, because the API server refuses a CRD that drops a stored version.
pub fn definition() -> CustomResourceDefinition {
    let mut crd = FunctionIngress::crd();
    crd.spec.names.categories = None;
    if let Some(mut old) = crd.spec.versions.first().cloned() {
        old.name = "v1alpha2".into();
        old.storage = false;
        crd.spec.versions.push(old);
    }
    crd
}

pub const READY: &str = "Ready";
/// The condition that tells an `Unsupported` spec whose fields were removed on purpose from one that an older CRD
/// pruned.
pub const SPEC_INTACT: &str = "SpecIntact";
/// The reason that [`SPEC_INTACT`] gives.
pub const EDITED: &str = "Edited";
