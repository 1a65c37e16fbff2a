//! Which proxy serves a class.

use super::{Profile, Profiles, Surroundings};
use crate::api::{Capabilities, Key, Kind, Object};

/// All that is known about one ingress class.
#[derive(Default)]
pub struct ClassEvidence<'a> {
    /// In lower case.
    pub name: &'a str,
    /// Its IngressClass's `spec.controller`.
    pub controller: Option<&'a str>,
    /// The proxy that the user says it is.
    pub stated: Option<&'static Profile>,
    /// The proxy that one of our Ingresses of this class was written for. What an IngressClass once said outlasts it.
    pub recorded: Option<&'static Profile>,
    /// The proxy that an adopted Ingress's rewrite is for.
    pub adopted: Option<&'static Profile>,
}

impl Profiles {
    pub fn of_class(
        self,
        evidence: &ClassEvidence,
        capabilities: &Capabilities,
    ) -> Option<&'static Profile> {
        let by_name = self.by_class_name(evidence.name);
        let proxy = match evidence.controller {
            Some(controller) => self.by_controller_or_name(controller, evidence.name),
            None => evidence
                .stated
                .or(evidence.recorded)
                .or(by_name)
                .or(evidence.adopted),
        }?;
        let newest = proxy.older_than.map_or(proxy, |old| old.newer);
        // Once a route is written for the newer release, losing sight of its CRDs does not mean the older one.
        if evidence.controller.is_some()
            || evidence
                .recorded
                .is_some_and(|recorded| recorded.name == newest.name)
        {
            return Some(newest);
        }
        let is_meant = |old: &&Profile| {
            old.older_than
                .is_some_and(|old| old.newer.name == newest.name && (old.is_meant)(capabilities))
        };
        Some(self.of_kind(Kind::Ingress).find(is_meant).unwrap_or(newest))
    }

    /// The proxy of a class about which only its name and its IngressClass are known.
    pub fn behind_class(self, class: &str, around: &dyn Surroundings) -> Option<&'static Profile> {
        let name = class.to_ascii_lowercase();
        let found = around.get(Kind::IngressClass, &Key::new("", &name)).found();
        match found.as_ref().and_then(Object::class_spec) {
            Some(spec) => self.by_controller_or_name(&spec.controller, &name),
            None => self.by_class_name(&name),
        }
    }

    fn by_controller_or_name(self, controller: &str, class: &str) -> Option<&'static Profile> {
        self.running_as(Kind::Ingress, controller)
            .or(self.by_class_name(class))
    }

    pub fn by_class_name(self, class: &str) -> Option<&'static Profile> {
        self.of_kind(Kind::Ingress)
            .find(|proxy| proxy.class == Some(class))
    }

    /// The proxy for routes of this kind whose IngressClass or GatewayClass names this controller.
    pub fn running_as(self, kind: Kind, controller: &str) -> Option<&'static Profile> {
        self.of_kind(kind).find(|proxy| proxy.runs_as(controller))
    }
}
