//! What comes of a route's policy once Envoy Gateway has merged it into the Gateway's own.
//!
//! It merges field by field, and does not check the result as its CRD checks each part. So it can report `Accepted` for a
//! policy that Envoy then refuses, along with every later change to that listener.

use crate::api::envoy::AttachedSpec;
use crate::api::{Kind, Object};
use crate::model::{Field, OnGateways};

/// Gives a sentence for each of the Gateway's settings that the policy replaces, or says why the policy must not exist.
pub fn check(
    policy: &Object,
    stored: Option<&Object>,
    gateways: &OnGateways,
) -> Result<Vec<String>, String> {
    let Some(ours) = policy.attached() else {
        return Ok(Vec::new());
    };
    if policy.kind == Kind::SecurityPolicy {
        check_crd(
            ours,
            stored.and_then(Object::attached),
            gateways.merges_security_policies,
        )?;
    }
    let mut remarks = Vec::new();
    for policy in &gateways.own_policies {
        let Some(theirs) = policy.attached() else {
            continue;
        };
        check_login_services(ours, theirs, policy)?;
        for field in Field::ALL {
            if ours.has(field) && theirs.has(field) {
                remarks.push(format!(
                    "{field} replaces the same setting of {policy}, and does not add to it"
                ));
            }
        }
    }
    Ok(remarks)
}

fn check_crd(
    ours: &AttachedSpec,
    stored: Option<&AttachedSpec>,
    merges: Option<bool>,
) -> Result<(), String> {
    const RISK: &str = "merge a route's SecurityPolicy into the Gateway's, whose login and allow-list would be lost";
    // A guarded route stays closed unless its policy is stored just as it was written.
    let is_guard = Field::ALL
        .into_iter()
        .any(|field| field.is_guard() && ours.has(field));
    match merges {
        Some(true) => Ok(()),
        None if is_guard || stored.is_some_and(|stored| stored.merge_type.is_some()) => Ok(()),
        None => Err(format!(
            "it is not known yet whether this Envoy Gateway can {RISK}; if this lasts, check that the operator can get /openapi/v3"
        )),
        Some(false) => Err(format!(
            "this release of Envoy Gateway cannot {RISK}; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors"
        )),
    }
}

/// Ours has `http.pathOverride`, which goes with neither `http.path` nor `grpc`.
fn check_login_services(
    ours: &AttachedSpec,
    theirs: &AttachedSpec,
    policy: &Object,
) -> Result<(), String> {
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
    Err(format!(
        "{} cannot be merged with {clashing} of {policy}, and Envoy would refuse the result; remove it, or have the \
         Gateway's policy use extAuth.http.pathOverride",
        Field::ForwardAuth
    ))
}
