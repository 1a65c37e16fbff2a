//! What an API server serves, and which version of each kind the operator therefore uses.

use std::collections::{BTreeMap, BTreeSet};

use super::ingress::{self, IngressPin, V1, V1beta1};
use super::schema::{Schema, newer_field};
use super::versions::{GATEWAY_V1, all_kinds_and_versions, versions};
use crate::api::crds::APPLY_ALL;
use crate::api::function_ingress::APPLY;
use crate::api::{Capabilities, Feature, Kind, KindRole, ProxyKind};
use crate::proxy;

/// Which of the served APIs the user lets the operator use.
#[derive(Clone, Debug, Default)]
pub struct Restrictions {
    pub pin: IngressPin,
    pub disabled: Vec<Feature>,
    /// The gateway serves other namespaces too.
    pub has_teams: bool,
}

/// What an API server said that it serves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServedApis {
    /// Each kind, once for each API version that serves it.
    pub kinds: Vec<(Kind, &'static str)>,
    /// The FunctionIngress CRD has a status.
    pub status_subresource: bool,
    /// The FunctionIngress CRD is there, but only as `v1alpha2`.
    pub old_crd: bool,
    /// The schema of each proxy's kind that declares a newer field, once the server has said what is in its CRD.
    pub schemas: BTreeMap<Kind, Schema>,
}

impl ServedApis {
    /// What a cluster of this 1.x release serves with every optional CRD installed. This is only for commands that
    /// have no such cluster to ask: the operator never goes by a version number.
    pub fn assumed(minor: u64) -> Self {
        let mut served = Self {
            status_subresource: true,
            ..Self::default()
        };
        for (kind, version) in all_kinds_and_versions() {
            if release_serves(minor, kind, version) {
                served.kinds.push((kind, version));
            }
        }
        for &kind in proxy::kinds() {
            if newer_field(kind).is_some() {
                served.schemas.insert(kind, Schema::assumed());
            }
        }
        served
    }

    /// What this cluster will serve once it runs this 1.x release.
    pub fn upgraded_to(&self, minor: u64) -> Self {
        let mut served = self.clone();
        served
            .kinds
            .retain(|&(kind, _)| !changes_with_release(kind));
        for (kind, version) in Self::assumed(minor).kinds {
            if changes_with_release(kind) {
                served.kinds.push((kind, version));
            }
        }
        served
    }

    /// The served versions of a kind, with the preferred one first.
    pub fn versions_of(&self, kind: Kind) -> impl Iterator<Item = &'static str> {
        versions(kind)
            .iter()
            .copied()
            .filter(move |&version| self.kinds.contains(&(kind, version)))
    }

    /// Whether any version of a kind is served.
    pub fn serves(&self, kind: Kind) -> bool {
        self.versions_of(kind).next().is_some()
    }

    /// Chooses a version of each kind, and works out what the operator can do with those.
    pub fn capabilities(&self, restrictions: &Restrictions) -> Capabilities {
        let mut chosen = BTreeMap::new();
        let mut served = BTreeSet::new();
        for &kind in proxy::kinds() {
            let version = self.version_for_kind(kind, restrictions);
            chosen.insert(kind, version.ok_or_else(|| self.why_unused(kind)));
            if self.serves(kind) {
                served.insert(kind);
            }
        }
        let mut has_newer_field = BTreeMap::new();
        for (&kind, schema) in &self.schemas {
            has_newer_field.insert(kind, schema.has_newer_field);
        }
        Capabilities {
            versions: chosen,
            served,
            has_status: self.status_subresource,
            // `pathType` and `ingressClassName` came in the same release as IngressClass.
            has_path_type: self.serves(Kind::IngressClass),
            serves_beta_ingress: self.kinds.contains(&(Kind::Ingress, V1beta1::API_VERSION)),
            has_route_timeouts: self.version_for_kind(Kind::HttpRoute, restrictions)
                == Some(GATEWAY_V1),
            has_newer_field,
        }
    }

    /// The most preferred version of a kind that is both served and allowed.
    fn version_for_kind(&self, kind: Kind, restrictions: &Restrictions) -> Option<&'static str> {
        let mut served = self.versions_of(kind);
        if kind == Kind::Ingress {
            return ingress::choose_version(&Vec::from_iter(served), restrictions.pin);
        }
        if kind.is_for_teams() && !restrictions.has_teams {
            return None;
        }
        if let Some(feature) = kind.about().feature
            && restrictions.disabled.contains(&feature)
        {
            return None;
        }
        served.find(|version| !self.is_read_as_its_namesake(kind, version))
    }

    /// A kind in a former API group needs no list of its own where that group is the only one that is served.
    fn is_read_as_its_namesake(&self, kind: Kind, version: &str) -> bool {
        let Kind::OfProxy(ProxyKind {
            namesake: Some(namesake),
            role: KindRole::Filter,
            ..
        }) = kind
        else {
            return false;
        };
        match self.versions_of(Kind::OfProxy(namesake)).next() {
            Some(namesakes_version) => namesakes_version == version,
            None => true,
        }
    }

    /// Why `kind` is not in use, and what to do about it.
    fn why_unused(&self, kind: Kind) -> String {
        let name = kind.name();
        match (kind, self.versions_of(kind).next()) {
            (Kind::FunctionIngress, _) if self.old_crd => {
                format!("the FunctionIngress CRD is too old, as it serves only v1alpha2; {APPLY}")
            }
            (Kind::FunctionIngress, _) => {
                format!("the FunctionIngress CRD is not installed; {APPLY}")
            }
            (Kind::Ingress, Some(served)) => format!(
                "--ingress-api pins a version that this cluster does not serve; it serves {served}, so set it to auto"
            ),
            (Kind::FunctionIngressSet | Kind::DomainGrant, None) => {
                format!("the {name} CRD is not installed; {APPLY_ALL}")
            }
            (Kind::DomainGrant, Some(_)) => {
                "teams are switched off; give --gateway-service a namespace".into()
            }
            (_, Some(_)) => format!("{name} is switched off; take its feature out of --disable"),
            (_, None) => format!("this cluster does not serve {name}; install its CRD"),
        }
    }
}

/// Whether Kubernetes 1.`minor` serves a kind at this version, given every optional CRD.
fn release_serves(minor: u64, kind: Kind, version: &str) -> bool {
    match (kind, version) {
        (_, V1::API_VERSION) => minor >= 19,
        (Kind::IngressClass, V1beta1::API_VERSION) => (18..22).contains(&minor),
        (_, V1beta1::API_VERSION) => minor < 22,
        _ => true,
    }
}

/// Whether an upgrade of Kubernetes can change the versions in which a kind is served.
fn changes_with_release(kind: Kind) -> bool {
    matches!(kind, Kind::Ingress | Kind::IngressClass)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capabilities_on(minor: u64, pin: IngressPin) -> Capabilities {
        ServedApis::assumed(minor).capabilities(&Restrictions {
            pin,
            disabled: vec![Feature("traefik")],
            has_teams: false,
        })
    }

    #[test]
    fn v1_is_chosen_wherever_it_is_served_unless_pinned() {
        assert_eq!(
            capabilities_on(18, IngressPin::Auto).api_version(Kind::Ingress),
            Some(V1beta1::API_VERSION)
        );
        assert_eq!(
            capabilities_on(21, IngressPin::Auto).api_version(Kind::Ingress),
            Some(V1::API_VERSION)
        );
        assert_eq!(
            capabilities_on(21, IngressPin::V1beta1).api_version(Kind::Ingress),
            Some(V1beta1::API_VERSION)
        );
        assert!(
            capabilities_on(22, IngressPin::V1beta1)
                .why_missing(Kind::Ingress)
                .unwrap()
                .contains("set it to auto")
        );
    }

    #[test]
    fn disabling_traefik_does_not_make_it_look_like_traefik_1() {
        let capabilities = capabilities_on(20, IngressPin::Auto);
        assert_eq!(
            capabilities.api_version(crate::proxy::traefik::middleware::MIDDLEWARE),
            None
        );
        assert!(
            capabilities
                .served
                .contains(&crate::proxy::traefik::middleware::MIDDLEWARE)
        );
    }
}
