//! Chooses the annotations and labels that are copied from a FunctionIngress to its objects.

use crate::api::Labels;
use crate::model::record;

const BOOKKEEPING_DOMAINS: [&str; 9] = [
    "kubectl.kubernetes.io",
    "applyset.kubernetes.io",
    "config.kubernetes.io",
    "config.k8s.io",
    "helm.sh",
    "meta.helm.sh",
    "argocd.argoproj.io",
    "fluxcd.io",
    "kapp.k14s.io",
];
const BOOKKEEPING_KEYS: [&str; 5] = [
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "kubernetes.io/change-cause",
    record::ANNOTATION,
    record::INCUMBENT_ANNOTATION,
];

/// Leaves out deployment tools' bookkeeping: a copy would make them take the Ingress for theirs, and prune it.
pub fn without_bookkeeping(metadata: &Labels) -> Labels {
    metadata
        .iter()
        .filter(|(key, _)| !is_bookkeeping(key))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn is_bookkeeping(key: &str) -> bool {
    if BOOKKEEPING_KEYS.contains(&key) {
        return true;
    }
    let Some((domain, _)) = key.split_once('/') else {
        return false;
    };
    BOOKKEEPING_DOMAINS.contains(&domain) || domain.ends_with(".fluxcd.io")
}
