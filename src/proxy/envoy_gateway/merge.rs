//! What comes of a route's policy once Envoy Gateway has merged it into the Gateway's own.
//!
//! Envoy Gateway merges field by field, and does not check the result as its CRD checks each part. So it can report
//! `Accepted` for a policy that Envoy then refuses, along with every later change to that listener.

use super::kinds::SECURITY_POLICY;
use super::refusal::{Caveat, Refusal};
use super::spec::AttachedSpec;
use crate::api::Object;
use crate::cluster::View;
use crate::model::{Obstacle, Warning};
use crate::policy::PolicyField;
use crate::resolve::OnGateways;

/// Gives a remark for each of the Gateway's settings that the policy replaces, or says why the policy must not exist.
pub fn check(
    policy: &Object,
    stored: Option<&Object>,
    gateways: &OnGateways,
    view: &View,
) -> Result<Vec<Warning>, Obstacle> {
    let Some(route_spec) = &AttachedSpec::of(policy) else {
        return Ok(Vec::new());
    };
    if policy.kind == SECURITY_POLICY {
        check_crd_can_merge(route_spec, stored, view)?;
    }
    let mut remarks = Vec::new();
    for gateway_policy in &gateways.gateways_policies {
        let Some(gateway_spec) = &AttachedSpec::of(gateway_policy) else {
            continue;
        };
        check_login_services(route_spec, gateway_spec, gateway_policy)?;
        for field in PolicyField::ALL {
            if route_spec.has(field) && gateway_spec.has(field) {
                let policy = gateway_policy.to_string();
                remarks.push(Caveat::ReplacesGatewaysSetting { field, policy }.into());
            }
        }
    }
    Ok(remarks)
}

/// Refuses a SecurityPolicy whose `mergeType` the installed CRD would drop, or might drop unnoticed.
fn check_crd_can_merge(
    spec: &AttachedSpec,
    stored: Option<&Object>,
    view: &View,
) -> Result<(), Obstacle> {
    // A guarded route stays closed unless its policy is stored just as it was written.
    let is_guard = PolicyField::ALL
        .into_iter()
        .any(|field| field.is_guard() && spec.has(field));
    let has_kept_merge_type = stored
        .and_then(AttachedSpec::of)
        .is_some_and(|stored| stored.merge_type.is_some());
    match view.capabilities().has_newer_field.get(&SECURITY_POLICY) {
        Some(true) => Ok(()),
        Some(false) => Err(Refusal::NoMerge.into()),
        None if is_guard || has_kept_merge_type => Ok(()),
        None => Err(Refusal::MergeUnknown.into()),
    }
}

/// Refuses two logins that cannot be merged. The route's has `http.pathOverride`, which goes with neither `http.path`
/// nor `grpc`.
fn check_login_services(
    route_spec: &AttachedSpec,
    gateway_spec: &AttachedSpec,
    gateway_policy: &Object,
) -> Result<(), Obstacle> {
    let (Some(_), Some(login)) = (&route_spec.ext_auth, &gateway_spec.ext_auth) else {
        return Ok(());
    };
    let clashing = if login.other.contains_key("grpc") {
        "extAuth.grpc"
    } else if login.http.other.contains_key("path") {
        "extAuth.http.path"
    } else {
        return Ok(());
    };
    Err(Refusal::LoginsClash {
        field: PolicyField::ForwardAuth,
        clashing,
        policy: gateway_policy.to_string(),
    }
    .into())
}
