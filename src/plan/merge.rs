//! An existing object with our part replaced, and everyone else's part kept.

use std::collections::BTreeSet;

use crate::api::{IngressSpec, Labels, Object, Owner, Rule, Spec, annotation};
use crate::model::Record;

/// Gives `old` with our part replaced by `wanted`. The record on `old` says which part is ours.
///
/// The *record* is the annotation in which the operator notes which keys it wrote. So an annotation that the spec has
/// dropped goes, and one that was added by hand stays. With no record, no key is known to be ours.
pub fn merge(old: &Object, wanted: Object) -> Object {
    let mut ours = Record::of(old).unwrap_or_default();
    if wanted.ingress().is_some() {
        // These count as ours whoever added them, since they would overrule or contradict ours.
        ours.annotations.insert(annotation::CLASS.into());
        if annotation::asks_for_certificate(&wanted.meta.annotations) {
            ours.annotations.insert(annotation::ISSUER.into());
            ours.annotations.insert(annotation::CLUSTER_ISSUER.into());
        }
    }

    let mut new = old.clone();
    // An object that could not be read then differs from the result, even if its outline does not, and so is written.
    new.unreadable = None;
    replace_keys(
        &mut new.meta.annotations,
        &ours.annotations,
        wanted.meta.annotations,
    );
    replace_keys(&mut new.meta.labels, &ours.labels, wanted.meta.labels);
    take_ownership(&mut new.meta.owners, wanted.meta.owners);
    new.spec = match (wanted.spec, old.ingress()) {
        (Spec::Ingress(spec), Some(old_spec)) => {
            Spec::Ingress(merge_ingress(old_spec, spec, &ours))
        }
        (spec, _) => spec,
    };
    new
}

/// Removes the keys that were ours from some labels or annotations, and adds the wanted ones. Other writers' keys stay,
/// unless we want the same key.
fn replace_keys(map: &mut Labels, were_ours: &BTreeSet<String>, wanted: Labels) {
    map.retain(|key, _| !were_ours.contains(key));
    map.extend(wanted);
}

/// Adds the wanted ownerReferences if any is missing. They replace the controller, and other references to themselves.
///
/// An object can have only one controller, so an earlier one has to go. Other owners stay.
fn take_ownership(owners: &mut Vec<Owner>, wanted: Vec<Owner>) {
    // Removing them and adding them again could change their order, which would cause a needless write.
    if wanted.iter().all(|owner| owners.contains(owner)) {
        return;
    }
    owners.retain(|owner| owner.controller != Some(true));
    for owner in &wanted {
        owners.retain(|other| other.uid != owner.uid);
    }
    owners.extend(wanted);
}

/// Gives the wanted spec, with what others have added to the old one: `tls` if we set none, and ACME challenges.
///
/// If the record says that the old `tls` was ours, the spec has dropped it, and so it goes.
fn merge_ingress(old: &IngressSpec, mut wanted: IngressSpec, old_record: &Record) -> IngressSpec {
    let was_tls_ours = old_record.tls;
    if wanted.tls.is_empty() && !was_tls_ours {
        wanted.tls = old.tls.clone();
    }
    wanted.rules = with_challenges(wanted.rules, &old.rules);
    wanted
}

/// Gives the wanted rules, with the ACME challenge paths that cert-manager has put among the old ones.
///
/// cert-manager can answer a challenge by adding `/.well-known/acme-challenge/TOKEN` to our Ingress. If a write dropped
/// that path, the challenge would fail.
fn with_challenges(mut wanted: Vec<Rule>, old: &[Rule]) -> Vec<Rule> {
    let SplitRules { challenges, ours } = split_off_challenges(old, &wanted);
    // If our part has not changed, cert-manager's paths stay just where they are, so that there is nothing to write.
    if ours == wanted {
        return old.to_vec();
    }
    for mut challenge in challenges {
        match wanted.iter_mut().find(|rule| rule.host == challenge.host) {
            Some(rule) => {
                // The challenges come before our paths.
                challenge.paths.append(&mut rule.paths);
                rule.paths = challenge.paths;
            }
            None => wanted.push(challenge),
        }
    }
    wanted
}

/// An Ingress's rules, split by who wrote their paths.
#[derive(Default)]
struct SplitRules {
    /// The paths that cert-manager has added, in a rule for each host.
    challenges: Vec<Rule>,
    /// The rules as they would be without cert-manager.
    ours: Vec<Rule>,
}

/// Splits the old rules into cert-manager's challenges and the rest, so that the rest can be compared with the wanted
/// rules. A path that looks like a challenge is ours if the wanted rules have it too.
fn split_off_challenges(old: &[Rule], wanted: &[Rule]) -> SplitRules {
    let mut split = SplitRules::default();
    for Rule { host, paths } in old {
        let mut challenges = Vec::new();
        let mut our_paths = Vec::new();
        for path in paths {
            let is_challenge = path.is_acme_challenge()
                && !wanted
                    .iter()
                    .any(|rule| rule.host == *host && rule.paths.contains(path));
            if is_challenge {
                challenges.push(path.clone());
            } else {
                our_paths.push(path.clone());
            }
        }

        // A rule with only challenges, for a host that we do not want, is cert-manager's as a whole.
        let has_only_challenges = !challenges.is_empty() && our_paths.is_empty();
        if !has_only_challenges || wanted.iter().any(|rule| rule.host == *host) {
            split.ours.push(Rule {
                host: host.clone(),
                paths: our_paths,
            });
        }
        if !challenges.is_empty() {
            split.challenges.push(Rule {
                host: host.clone(),
                paths: challenges,
            });
        }
    }
    split
}
