//! Annotations that Kubernetes, cert-manager and AKS define. A proxy's own are in its file under `proxy/`.

use super::Labels;

pub const CLASS: &str = "kubernetes.io/ingress.class";
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const ISSUER: &str = "cert-manager.io/issuer";
pub const CLUSTER_ISSUER: &str = "cert-manager.io/cluster-issuer";
pub const ISSUER_KIND: &str = "cert-manager.io/issuer-kind";
pub const ISSUER_GROUP: &str = "cert-manager.io/issuer-group";
/// Asks for a certificate from cert-manager's default issuer.
pub const TLS_ACME: &str = "kubernetes.io/tls-acme";
/// Makes cert-manager add its challenge paths to the Ingress, and not make one of its own.
pub const EDIT_IN_PLACE: &str = "acme.cert-manager.io/http01-edit-in-place";
pub const KEY_VAULT_URI: &str = "kubernetes.azure.com/tls-cert-keyvault-uri";
pub const KEY_VAULT_MANAGED: &str = "kubernetes.azure.com/tls-cert-keyvault-managed";

/// The annotations with which an Ingress has a certificate made or fetched.
pub const FOR_CERTIFICATES: [&str; 7] = [
    ISSUER,
    CLUSTER_ISSUER,
    ISSUER_KIND,
    ISSUER_GROUP,
    TLS_ACME,
    KEY_VAULT_URI,
    KEY_VAULT_MANAGED,
];

/// Whether the annotation is there, and is true as Go reads a boolean.
pub fn is_true(annotations: &Labels, key: &str) -> bool {
    let Some(value) = annotations.get(key) else {
        return false;
    };
    let value = value.trim();
    value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("t") || value == "1"
}

/// Whether these annotations have cert-manager make a certificate for an Ingress.
pub fn asks_for_certificate(annotations: &Labels) -> bool {
    annotations.contains_key(ISSUER)
        || annotations.contains_key(CLUSTER_ISSUER)
        || is_true(annotations, TLS_ACME)
}

/// The items of a value that is a list with commas.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}
