//! What comes of a route's policy once Envoy Gateway has merged it into the Gateway's own.
//!
//! It merges field by field, and does not check the result as its CRD checks each part. So it can report `Accepted` for a
//! policy that Envoy then refuses, along with every later change to that listener.

use crate::api::envoy::AttachedSpec;
use crate::api::{Kind, Object};
use crate::model::{Field, OnGateways};

/// Gives a sentence for each of the Gateway's settings that the policy replaces, or says why the policy must not exist.
pub fn check(
    kind: Kind,
    ours: &AttachedSpec,
    gateways: &OnGateways,
) -> Result<Vec<String>, String> {
    if kind == Kind::SecurityPolicy && !gateways.merges_security_policies {
        return Err(
            "this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose login and \
             allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the guards and policy.cors"
                .into(),
        );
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
