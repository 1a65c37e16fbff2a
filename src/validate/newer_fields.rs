//! Tells whether a spec depends on fields that the incumbent's CRD would hide.

use super::destination::DEFAULT_PORT;
use super::tls::{annotated_issuer, default_secret};
use crate::api::function_ingress::FunctionIngressSpec;
use crate::api::{PathType, cert_manager};
use crate::model::{Route, Secret, Tls, ValidSpec};
use crate::values::given;

/// Whether the top-level route or the TLS would differ without those fields. This goes by their effect, so that
/// spelling out a default changes nothing.
pub fn has_newer_fields(typed: &FunctionIngressSpec, valid: &ValidSpec) -> bool {
    for route in &valid.routes {
        if route.index.is_none() && top_route_has_newer_fields(route, typed) {
            return true;
        }
    }
    if let Some(tls) = &valid.tls
        && tls_has_newer_fields(tls, valid)
    {
        return true;
    }
    !valid.rewrite || valid.timeout_seconds.is_some()
}

fn top_route_has_newer_fields(route: &Route, typed: &FunctionIngressSpec) -> bool {
    if !route.policy.is_empty() || !route.methods.is_empty() || !route.variants.is_empty() {
        return true;
    }
    let bypasses_gateway = route.target.is_none();
    if bypasses_gateway {
        given(&typed.path_type).is_some() || route.backend.port != DEFAULT_PORT
    } else {
        route.is_async() || route.path_type == Some(PathType::Exact)
    }
}

fn tls_has_newer_fields(tls: &Tls, valid: &ValidSpec) -> bool {
    if tls.redirect.is_some() {
        return true;
    }
    if tls.secret != Secret::KeyVault && tls.secret != default_secret(&valid.key, &valid.host) {
        return true;
    }
    let Some(issuer) = &tls.issuer else {
        return false;
    };
    // A group that comes from an annotation is not in the spec, so no CRD hides it.
    issuer.group != cert_manager::GROUP && annotated_issuer(&valid.annotations).is_none()
}
