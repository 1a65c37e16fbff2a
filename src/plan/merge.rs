//! An existing object with our part replaced, and everyone else's part kept.

use std::collections::BTreeSet;

use crate::api::{IngressSpec, Labels, Object, Rule, Spec, annotation};
use crate::model::Record;

pub fn merge(old: &Object, desired: Object) -> Object {
    let mut was = Record::of(old).unwrap_or_default();
    // One that could not be read differs from ours, even if its outline does not.
    let mut new = Object {
        unreadable: None,
        ..old.clone()
    };
    if desired.ingress().is_some() {
        // Whoever added these, they would overrule or contradict ours.
        was.annotations.insert(annotation::CLASS.into());
        if annotation::asks_for_certificate(&desired.meta.annotations) {
            was.annotations
                .extend([annotation::ISSUER.into(), annotation::CLUSTER_ISSUER.into()]);
        }
    }
    replace_keys(
        &mut new.meta.annotations,
        &was.annotations,
        desired.meta.annotations,
    );
    replace_keys(&mut new.meta.labels, &was.labels, desired.meta.labels);
    if !desired
        .meta
        .owners
        .iter()
        .all(|ours| old.meta.owners.contains(ours))
    {
        new.meta.owners.retain(|owner| {
            owner.controller != Some(true)
                && desired.meta.owners.iter().all(|ours| ours.uid != owner.uid)
        });
        new.meta.owners.extend(desired.meta.owners);
    }
    new.spec = match (desired.spec, old.ingress()) {
        (Spec::Ingress(spec), Some(old)) => Spec::Ingress(IngressSpec {
            tls: if spec.tls.is_empty() && !was.tls {
                old.tls.clone()
            } else {
                spec.tls
            },
            rules: with_challenges(spec.rules, &old.rules),
            ..spec
        }),
        (spec, _) => spec,
    };
    new
}

fn replace_keys(map: &mut Labels, were_ours: &BTreeSet<String>, ours: Labels) {
    map.retain(|key, _| !were_ours.contains(key));
    map.extend(ours);
}

/// `ours`, with the ACME challenge paths that cert-manager has put among `old`.
fn with_challenges(mut ours: Vec<Rule>, old: &[Rule]) -> Vec<Rule> {
    let is_ours = |host: &str, path| {
        ours.iter()
            .any(|rule| rule.host == host && rule.paths.contains(path))
    };
    let (mut challenges, mut rest) = (Vec::new(), Vec::new());
    for Rule { host, paths } in old {
        let (theirs, other): (Vec<_>, Vec<_>) = paths
            .iter()
            .partition(|path| path.is_acme_challenge() && !is_ours(host, path));
        let rule = |paths: Vec<&_>| Rule {
            host: host.clone(),
            paths: paths.into_iter().cloned().collect(),
        };
        if theirs.is_empty() || !other.is_empty() || ours.iter().any(|rule| rule.host == *host) {
            rest.push(rule(other));
        }
        challenges.extend((!theirs.is_empty()).then(|| rule(theirs)));
    }
    if rest == ours {
        return old.to_vec();
    }
    for challenge in challenges {
        match ours.iter_mut().find(|rule| rule.host == challenge.host) {
            Some(rule) => rule.paths = [challenge.paths, std::mem::take(&mut rule.paths)].concat(),
            None => ours.push(challenge),
        }
    }
    ours
}
