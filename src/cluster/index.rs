//! The objects that belong to no FunctionIngress, by what a plan needs to ask about them.

use crate::api::{Key, Object, Spec, collapse, traefik};
use crate::model::{Domain, Grant, Mount, Profiles, Purpose, record};

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Heading {
    /// The Ingresses that have a path on this host at or below this one, which is in lower case and has no last slash.
    Paths(String, String),
    /// Those that may make every path on this host a regex.
    Regexes(String),
    /// The Middlewares that go by this reference although their names are spelt otherwise, such as with a dot.
    Collapsed(String),
    /// The Services of the functions in this namespace.
    Functions(String),
    /// The FunctionIngresses of this set.
    MadeBy(Key),
    /// The DomainGrants that name this namespace.
    GrantsTo(String),
    /// Those that have an entry for this host or wildcard and this path, which is in lower case.
    Granted(String, String),
    /// Those that have one on it for a longer path.
    GrantedBelow(String, String),
    /// Those that have one for a host within this wildcard.
    GrantedWithin(String),
}

pub fn headings(object: &Object, profiles: Profiles) -> Vec<Heading> {
    let mut headings = Vec::new();
    match &object.spec {
        Spec::Middleware(_) if collapse(object.key.name()) != object.key.name() => {
            headings.push(Heading::Collapsed(traefik::reference_to(&object.key)));
        }
        Spec::Service(spec) if spec.is_for_function(object.key.name()) => {
            headings.push(Heading::Functions(object.key.namespace().into()));
        }
        Spec::FunctionIngress(_) => headings.extend(record::set_of(object).map(Heading::MadeBy)),
        Spec::DomainGrant(spec) => {
            let Grant {
                namespaces,
                domains,
                ..
            } = Grant::read(object.key.name(), spec);
            headings.extend(namespaces.into_iter().map(Heading::GrantsTo));
            for domain in domains {
                let (host, mount) = (&domain.host, domain.mount().in_lower_case());
                headings.push(Heading::Granted(
                    host.clone(),
                    domain.path.to_ascii_lowercase(),
                ));
                headings.extend(
                    mount
                        .ancestors()
                        .map(|path| Heading::GrantedBelow(host.clone(), path.into())),
                );
                headings.extend(Domain::hosts_over(host).skip(1).map(Heading::GrantedWithin));
            }
        }
        Spec::Ingress(spec) => {
            for rule in spec.rules.iter().filter(|rule| rule.is_route()) {
                let at = |path: &str| {
                    Heading::Paths(
                        rule.host.clone(),
                        path.trim_end_matches('/').to_ascii_lowercase(),
                    )
                };
                headings.push(at(""));
                for mount in rule.paths.iter().filter_map(Mount::of_path) {
                    headings.extend(mount.ancestors().chain([mount.path()]).map(at));
                }
                let makes_regexes = object
                    .meta
                    .annotations
                    .keys()
                    .any(|key| bears_on_host(key, profiles));
                headings.extend(makes_regexes.then(|| Heading::Regexes(rule.host.clone())));
            }
        }
        _ => {}
    }
    headings.sort();
    headings.dedup();
    headings
}

/// Whether an annotation on someone else's Ingress can change how the other paths on its hosts match.
pub fn bears_on_host(key: &str, profiles: Profiles) -> bool {
    let mut proxies = profiles
        .known
        .iter()
        .filter(|proxy| proxy.matching.rewrites_affect_host);
    proxies.any(|proxy| {
        matches!(
            proxy.purpose_of(key),
            Some(Purpose::Rewrite | Purpose::Regexes | Purpose::Canary)
        )
    })
}
