//! The paths that ingress-nginx's admission webhook refuses, and how an Ingress gets them past it.

use super::annotations::{ANNOTATIONS, key};
use crate::api::{IngressPath, Labels, Object, Spec};
use crate::served::Purpose;

/// Whether an Exact or Prefix path may be written with this text.
pub fn is_plain(path: &str) -> bool {
    let is_refused_by_strict_validation = path.contains(['.', '~', ':', '@', '=']);
    // A path that looks like a regex, or is encoded, is left as typed for the webhook to judge.
    !is_refused_by_strict_validation || path.contains(['*', '+', '(', ')', '$', '%'])
}

/// The hosts and paths that no other Ingress may have. The webhook refuses a duplicate, unless either Ingress has the
/// canary annotation.
pub fn exclusive_paths(ingress: &Object) -> Vec<(String, String)> {
    let Some(spec) = ingress.ingress() else {
        return Vec::new();
    };
    if ANNOTATIONS
        .annotation_for(Purpose::TakesShare, &ingress.meta.annotations)
        .is_some()
    {
        return Vec::new();
    }
    let mut paths = Vec::new();
    for rule in &spec.rules {
        for path in &rule.paths {
            if !path.is_acme_challenge()
                && let Some(text) = &path.path
            {
                paths.push((rule.host.clone(), text.clone()));
            }
        }
    }
    paths
}

/// Lets an Ingress have another's path. The canary annotation does that even as `false`.
pub fn exempt(annotations: &mut Labels) {
    annotations
        .entry(key("canary"))
        .or_insert_with(|| "false".into());
}

/// Exempts an Ingress from the webhook, and respells its regexes for admission policies that only compare paths.
pub fn share_paths(ingress: &mut Object) {
    exempt(&mut ingress.meta.annotations);
    let Spec::Ingress(spec) = &mut ingress.spec else {
        return;
    };
    for rule in &mut spec.rules {
        let mut respelt = Vec::new();
        for path in &rule.paths {
            for text in other_spelling(path) {
                respelt.push(IngressPath {
                    path: Some(text),
                    ..path.clone()
                });
            }
        }
        rule.paths = respelt;
    }
}

/// For a regex that ends in `(.*)`, gives others that match the same requests and sort in the same place. Any other
/// path keeps its text.
fn other_spelling(path: &IngressPath) -> Vec<String> {
    let text = path.text();
    if !path.is_untyped() {
        return vec![text.into()];
    }
    match text.strip_suffix("(.*)") {
        Some(start) if start.ends_with('$') => vec![format!("{start}(.?)")],
        Some(start) => vec![format!("{start}(.+)"), format!("{start}$()")],
        None => vec![text.into()],
    }
}
