//! Which version of the FunctionIngress CRD brought each field. A CRD that is older hides the field.

use serde_json::Value;

/// The CRD of openfaas/ingress-operator.
pub const INCUMBENTS: i64 = 0;
/// Our first CRD. Its status does not say which version it is.
pub const FIRST: i64 = 1;
/// The first CRD with `policy`.
pub const WITH_POLICY: i64 = 2;
/// The CRD gives this to every object, as the default of `status.schemaVersion`.
pub const CURRENT: i64 = WITH_POLICY;

/// Every field of a spec, under the version that brought it. A policy's fields are left out, since the server keeps
/// whatever is in a policy.
///
/// Any other new field needs a new version. The tests fail until it is here, and until a CRD that hides it changes no
/// route.
pub const FIELDS: [(i64, &[&str]); 3] = [
    (
        INCUMBENTS,
        &[
            "domain",
            "function",
            "functionNamespace",
            "path",
            "ingressType",
            "bypassGateway",
            "tls",
            "tls.enabled",
            "tls.issuerRef",
            "tls.issuerRef.name",
            "tls.issuerRef.kind",
        ],
    ),
    (
        FIRST,
        &[
            "aliases",
            "pathType",
            "async",
            "port",
            "rewrite",
            "timeout",
            "parentRefs",
            "parentRefs.name",
            "parentRefs.namespace",
            "parentRefs.sectionName",
            "tls.secretName",
            "tls.redirect",
            "tls.issuerRef.group",
            "routes",
            "routes.function",
            "routes.functionNamespace",
            "routes.path",
            "routes.pathType",
            "routes.async",
            "routes.bypassGateway",
            "routes.port",
        ],
    ),
    (
        WITH_POLICY,
        &[
            "policy",
            "redirectFrom",
            "methods",
            "variants",
            "routes.policy",
            "routes.inheritPolicy",
            "routes.methods",
            "routes.variants",
            "variants.function",
            "variants.functionNamespace",
            "variants.async",
            "variants.port",
            "variants.headers",
            "variants.methods",
            "variants.weight",
            "routes.variants.function",
            "routes.variants.functionNamespace",
            "routes.variants.async",
            "routes.variants.port",
            "routes.variants.headers",
            "routes.variants.methods",
            "routes.variants.weight",
        ],
    ),
];

/// The oldest version that shows all of this spec.
pub fn needed_by(spec: &Value) -> i64 {
    for (version, fields) in FIELDS.into_iter().rev() {
        if fields.iter().any(|field| has_field(spec, field)) {
            return version;
        }
    }
    INCUMBENTS
}

/// Whether a field such as `tls.enabled` is set. A list has a field if any of its items has.
fn has_field(value: &Value, field: &str) -> bool {
    if let Value::Array(items) = value {
        return items.iter().any(|item| has_field(item, field));
    }
    match field.split_once('.') {
        Some((first, rest)) => has_field(&value[first], rest),
        None => !value[field].is_null(),
    }
}
