//! Our CustomResourceDefinitions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionVersion, JSON, JSONSchemaProps,
};
use kube::CustomResourceExt;

use super::domain_grant::DomainGrant;
use super::function_ingress;
use super::function_ingress_set::FunctionIngressSet;

/// The API version of DomainGrant and FunctionIngressSet. FunctionIngress is in the group that
/// openfaas/ingress-operator gave it.
pub const API_VERSION: &str = "ingress-operator.openfaas.com/v1";
/// What to do if the CRD of DomainGrant or of FunctionIngressSet is missing.
pub const APPLY_ALL: &str = "run `ingress-operator crd --all | kubectl apply -f -`";

pub fn all() -> [CustomResourceDefinition; 3] {
    let mut all = [
        function_ingress::definition(),
        DomainGrant::crd(),
        FunctionIngressSet::crd(),
    ];
    for crd in &mut all {
        let names = &mut crd.spec.names;
        names.categories = None;
        if names.short_names.as_ref().is_some_and(Vec::is_empty) {
            names.short_names = None;
        }
        for version in &mut crd.spec.versions {
            // Helm, Flux and other readers of kstatus take an object with no status for ready.
            if let Some(status) = status_schema(version) {
                status.default = Some(JSON(serde_json::json!({"observedGeneration": -1})));
            }
        }
    }
    all
}

fn status_schema(version: &mut CustomResourceDefinitionVersion) -> Option<&mut JSONSchemaProps> {
    let schema = version.schema.as_mut()?.open_api_v3_schema.as_mut()?;
    schema.properties.as_mut()?.get_mut("status")
}
