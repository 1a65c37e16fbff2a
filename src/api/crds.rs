//! Our CustomResourceDefinitions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSON,
};
use kube::CustomResourceExt;

use super::domain_grant::DomainGrant;
use super::function_ingress;
use super::function_ingress_set::FunctionIngressSet;

/// Of DomainGrant and FunctionIngressSet. FunctionIngress is in the group that openfaas/ingress-operator gave it.
pub const API_VERSION: &str = "ingress-operator.openfaas.com/v1";
/// What to do if one of those two is missing.
pub const APPLY_ALL: &str = "run `ingress-operator crd --all | kubectl apply -f -`";

pub fn all() -> [CustomResourceDefinition; 3] {
    let mut all = [
        function_ingress::definition(),
        DomainGrant::crd(),
        FunctionIngressSet::crd(),
    ];
    for spec in all.iter_mut().map(|crd| &mut crd.spec) {
        spec.names.categories = None;
        spec.names.short_names.take_if(|names| names.is_empty());
        let schemas = spec
            .versions
            .iter_mut()
            .filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut());
        // Helm, Flux and other readers of kstatus take an object with no status for ready.
        for status in schemas.filter_map(|schema| schema.properties.as_mut()?.get_mut("status")) {
            status.default = Some(JSON(serde_json::json!({"observedGeneration": -1})));
        }
    }
    all
}
