//! The objects that belong to no FunctionIngress, by what a plan needs to ask about them.

use crate::api::{Key, Kind, Object, Rule, Spec};
use crate::model::{Domain, Grant, Mount, record};
use crate::served::{Profiles, Purpose};

/// A key of the index: one question that a plan can ask, to which the answer is a list of objects.
#[derive(Hash)]
pub enum IndexKey {
    /// The Ingresses that have a path on this host at or below this one, which is in lower case and has no last slash.
    Paths(String, String),
    /// The Ingresses that may make every path on this host a regex.
    Regexes(String),
    /// The objects of a proxy's own kind that it gives this label.
    Labelled(Kind, String),
    /// The Services of the functions in this namespace.
    Functions(String),
    /// The Services of the functions in this namespace that have this annotation, with this value.
    AnnotatedFunctions(String, String, String),
    /// The FunctionIngresses of this set.
    MadeBy(Key),
    /// The DomainGrants that name this namespace.
    GrantsTo(String),
    /// The DomainGrants that have an entry for this host or wildcard and this path, which is in lower case.
    Granted(String, String),
    /// The DomainGrants that have an entry for this host or wildcard and a path below this one.
    GrantedBelow(String, String),
    /// The DomainGrants that have an entry for a host within this wildcard.
    GrantedWithin(String),
}

/// Gives each of the object's index keys to `add`, some of them more than once.
pub fn for_each_index_key(object: &Object, profiles: Profiles, mut add: impl FnMut(IndexKey)) {
    let namespace = object.key.namespace();
    match &object.spec {
        Spec::OfProxy(_) if let Kind::OfProxy(kind) = object.kind => {
            for label in (kind.labels)(object) {
                add(IndexKey::Labelled(object.kind, label));
            }
        }
        Spec::Service(spec) if spec.is_for_function(object.key.name()) => {
            add(IndexKey::Functions(namespace.into()));
            for (key, value) in &object.meta.annotations {
                add(IndexKey::AnnotatedFunctions(
                    namespace.into(),
                    key.clone(),
                    value.into(),
                ));
            }
        }
        Spec::FunctionIngress(_) => {
            if let Some(set) = record::set_of(object) {
                add(IndexKey::MadeBy(set));
            }
        }
        Spec::DomainGrant(_) => add_for_grant(Grant::read(object), add),
        Spec::Ingress(spec) => {
            let makes_regexes = object
                .meta
                .annotations
                .keys()
                .any(|key| bears_on_host(key, profiles));
            for rule in &spec.rules {
                if !rule.is_route() {
                    continue;
                }
                add_for_rule(rule, &mut add);
                if makes_regexes {
                    add(IndexKey::Regexes(rule.host.clone()));
                }
            }
        }
        _ => {}
    }
}

fn add_for_grant(grant: Grant, mut add: impl FnMut(IndexKey)) {
    for namespace in grant.namespaces {
        add(IndexKey::GrantsTo(namespace));
    }
    for domain in grant.domains {
        let host = &domain.host;
        add(IndexKey::Granted(
            host.clone(),
            domain.path.to_ascii_lowercase(),
        ));
        for path in domain.mount().in_lower_case().ancestors() {
            add(IndexKey::GrantedBelow(host.clone(), path.into()));
        }
        for wildcard in Domain::hosts_over(host).skip(1) {
            add(IndexKey::GrantedWithin(wildcard));
        }
    }
}

fn add_for_rule(rule: &Rule, mut add: impl FnMut(IndexKey)) {
    add(paths_index_key(rule, ""));
    for mount in rule.paths.iter().filter_map(Mount::of_path) {
        for path in mount.ancestors().chain([mount.path()]) {
            add(paths_index_key(rule, path));
        }
    }
}

fn paths_index_key(rule: &Rule, path: &str) -> IndexKey {
    IndexKey::Paths(
        rule.host.clone(),
        path.trim_end_matches('/').to_ascii_lowercase(),
    )
}

/// Whether an annotation on someone else's Ingress can change how the other paths on its hosts match.
pub fn bears_on_host(key: &str, profiles: Profiles) -> bool {
    for proxy in profiles.known {
        if proxy.matching.rewrites_affect_host
            && let Some(Purpose::Rewrite | Purpose::Regexes | Purpose::TakesShare) =
                proxy.purpose_of(key)
        {
            return true;
        }
    }
    false
}
