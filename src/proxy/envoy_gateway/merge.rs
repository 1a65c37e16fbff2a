//! What comes of a route's policy once Envoy Gateway has merged it into the Gateway's own.
//!
//! It merges field by field, and does not check the result as its CRD checks each part. So it can report `Accepted` for a
//! policy that Envoy then refuses, along with every later change to that listener.

use super::kinds::{AttachedSpec, SECURITY_POLICY};
use super::refusal::{Caveat, Refusal};
use crate::api::Object;
use crate::cluster::View;
use crate::model::{Obstacle, Warning};
use crate::policy::Field;
use crate::resolve::OnGateways;

/// Gives a sentence for each of the Gateway's settings that the policy replaces, or says why the policy must not exist.
pub fn check(
    policy: &Object,
    stored: Option<&Object>,
    gateways: &OnGateways,
    view: &View,
) -> Result<Vec<Warning>, Obstacle> {
    let Some(ours) = &AttachedSpec::of(policy) else {
        return Ok(Vec::new());
    };
    if policy.kind == SECURITY_POLICY {
        check_crd(
            ours,
            stored.and_then(AttachedSpec::of).as_ref(),
            view.capabilities()
                .has_newer_field
                .get(&SECURITY_POLICY)
                .copied(),
        )?;
    }
    let mut remarks = Vec::new();
    for policy in &gateways.own_policies {
        let Some(theirs) = &AttachedSpec::of(policy) else {
            continue;
        };
        check_login_services(ours, theirs, policy)?;
        for field in Field::ALL {
            if ours.has(field) && theirs.has(field) {
                remarks.push(
                    Caveat::ReplacesGatewaysSetting {
                        field,
                        policy: policy.to_string(),
                    }
                    .into(),
                );
            }
        }
    }
    Ok(remarks)
}

fn check_crd(
    ours: &AttachedSpec,
    stored: Option<&AttachedSpec>,
    merges: Option<bool>,
) -> Result<(), Obstacle> {
    // A guarded route stays closed unless its policy is stored just as it was written.
    let is_guard = Field::ALL
        .into_iter()
        .any(|field| field.is_guard() && ours.has(field));
    match merges {
        Some(true) => Ok(()),
        None if is_guard || stored.is_some_and(|stored| stored.merge_type.is_some()) => Ok(()),
        None => Err(Refusal::MergeUnknown.into()),
        Some(false) => Err(Refusal::NoMerge.into()),
    }
}

/// Ours has `http.pathOverride`, which goes with neither `http.path` nor `grpc`.
fn check_login_services(
    ours: &AttachedSpec,
    theirs: &AttachedSpec,
    policy: &Object,
) -> Result<(), Obstacle> {
    let (Some(_), Some(login)) = (&ours.ext_auth, &theirs.ext_auth) else {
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
        field: Field::ForwardAuth,
        clashing,
        policy: policy.to_string(),
    }
    .into())
}
