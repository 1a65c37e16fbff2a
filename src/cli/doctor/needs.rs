//! Lists the rights that the operator needs, given what it is asked to do.

use std::collections::BTreeSet;

use super::access_review::ResourceAttributes;
use crate::api::{Capabilities, Key, Kind};
use crate::cluster::Namespaces;
use crate::kube::resource;
use crate::model::ValidSpec;

const CORE_GROUP: &str = "";
const OUR_GROUP: &str = "openfaas.com";
const WRITE: &[&str] = &["create", "patch", "delete"];

/// Some verbs that the operator needs on one resource in one place.
pub struct Need {
    pub attributes: ResourceAttributes,
    pub verbs: &'static [&'static str],
    /// The end of the sentence "This is needed for…".
    pub purpose: &'static str,
}

/// What the operator is asked to do, which decides the rights that it needs.
pub struct Duties<'a> {
    pub capabilities: &'a Capabilities,
    pub namespaces: &'a Namespaces,
    pub lease: Option<Key>,
    pub has_sets: bool,
    /// The namespaces in which a FunctionIngress has a weight through the gateway.
    pub with_weights: BTreeSet<String>,
}

/// A need that does not yet say where it is needed.
struct PolicyRule<'a> {
    group: &'a str,
    resource: &'static str,
    verbs: &'static [&'static str],
    purpose: &'static str,
}

impl PolicyRule<'_> {
    fn in_namespace(&self, namespace: Option<String>) -> Need {
        let attributes = ResourceAttributes {
            group: self.group.into(),
            resource: self.resource,
            namespace,
            name: None,
        };
        Need {
            attributes,
            verbs: self.verbs,
            purpose: self.purpose,
        }
    }
}

impl Duties<'_> {
    pub fn needs(&self) -> Vec<Need> {
        let mut needs = Vec::new();
        for (kind, version) in self.capabilities.in_use() {
            if kind != Kind::FunctionIngressSet || self.has_sets {
                needs.extend(self.needs_for_kind(kind, &resource(kind, version).group));
            }
        }
        let status = PolicyRule {
            group: OUR_GROUP,
            resource: "functioningresses/status",
            verbs: &["patch"],
            purpose: "status",
        };
        needs.extend(self.wherever_watched(Kind::FunctionIngress, &status));
        let events = PolicyRule {
            group: CORE_GROUP,
            resource: "events",
            verbs: &["create"],
            purpose: "Events",
        };
        needs.extend(self.wherever_watched(Kind::FunctionIngress, &events));

        let weights = writing_services("weights through the gateway (the chart's rbac.weights)");
        for namespace in &self.with_weights {
            needs.push(weights.in_namespace(Some(namespace.clone())));
        }
        if let Some(lease) = &self.lease {
            needs.extend(needs_for_lease(lease));
        }
        needs
    }

    fn needs_for_kind(&self, kind: Kind, group: &str) -> Vec<Need> {
        let about = kind.about();
        let objects = PolicyRule {
            group,
            resource: about.plural,
            verbs: verbs_for(kind),
            purpose: about.needed_for,
        };
        let mut needs = self.wherever_watched(kind, &objects);
        if kind == Kind::DomainGrant {
            let status = PolicyRule {
                group,
                resource: "domaingrants/status",
                verbs: &["patch"],
                purpose: "a grant's status",
            };
            needs.extend(self.wherever_watched(kind, &status));
            let stand_ins = writing_services("teams' Ingresses");
            for need in self.wherever_watched(Kind::FunctionIngress, &stand_ins) {
                // The gateway's own namespace needs no Service to stand for the gateway.
                if need.attributes.namespace != self.namespaces.gateway {
                    needs.push(need);
                }
            }
        } else if kind == Kind::FunctionIngressSet {
            let status = PolicyRule {
                group,
                resource: "functioningresssets/status",
                verbs: &["patch"],
                purpose: "a set's status",
            };
            needs.extend(self.wherever_watched(kind, &status));
            let members = PolicyRule {
                group: OUR_GROUP,
                resource: Kind::FunctionIngress.about().plural,
                verbs: WRITE,
                purpose: about.needed_for,
            };
            needs.extend(self.wherever_watched(kind, &members));
        }
        needs
    }

    /// Repeats a rule for each place in which the operator watches `kind`.
    fn wherever_watched(&self, kind: Kind, rule: &PolicyRule) -> Vec<Need> {
        let scopes = self.namespaces.scopes(kind).into_iter();
        scopes
            .map(|(_, namespace)| rule.in_namespace(namespace))
            .collect()
    }
}

fn verbs_for(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::FunctionIngress | Kind::FunctionIngressSet => &["get", "list", "watch"],
        Kind::Service => &["list", "watch"],
        _ if kind.is_owned() || kind == Kind::ReferenceGrant => {
            &["list", "watch", "create", "patch", "delete"]
        }
        _ => &["list", "watch"],
    }
}

fn writing_services(purpose: &'static str) -> PolicyRule<'static> {
    PolicyRule {
        group: CORE_GROUP,
        resource: Kind::Service.about().plural,
        verbs: WRITE,
        purpose,
    }
}

fn needs_for_lease(lease: &Key) -> [Need; 2] {
    // A create cannot be limited by name.
    let create = PolicyRule {
        group: "coordination.k8s.io",
        resource: "leases",
        verbs: &["create"],
        purpose: "leader election",
    };
    let renew = PolicyRule {
        verbs: &["get", "update"],
        ..create
    };
    let mut renew = renew.in_namespace(Some(lease.namespace().into()));
    renew.attributes.name = Some(lease.name().into());
    [create.in_namespace(Some(lease.namespace().into())), renew]
}

/// Finds the namespaces for [`Duties::with_weights`].
pub fn namespaces_with_weights(specs: &[ValidSpec]) -> BTreeSet<String> {
    let mut namespaces = BTreeSet::new();
    for spec in specs {
        if spec.team.is_none() && !spec.parents.is_empty() && spec.gateway_share().is_some() {
            namespaces.insert(spec.key.namespace().into());
        }
    }
    namespaces
}
