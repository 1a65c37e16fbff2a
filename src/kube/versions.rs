//! The API versions that can serve each kind, and which of them to use.

use std::collections::BTreeMap;

use kube::core::ApiResource;

use super::ingress::{V1, V1beta1};
use super::schema::{Schema, newer_field};
use crate::api::crds::{self, APPLY_ALL};
use crate::api::function_ingress::{API_VERSION, APPLY};
use crate::api::{Capabilities, Feature, Kind, KindRole, ProxyKind};
use crate::proxy;

const GATEWAY_V1: &str = "gateway.networking.k8s.io/v1";
const GATEWAY_V1BETA1: &str = "gateway.networking.k8s.io/v1beta1";

/// The preferred one first.
pub fn versions(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::FunctionIngress => &[API_VERSION],
        Kind::FunctionIngressSet | Kind::DomainGrant => &[crds::API_VERSION],
        Kind::Service => &["v1"],
        Kind::IngressClass | Kind::Ingress => &[V1::API_VERSION, V1beta1::API_VERSION],
        Kind::GatewayClass | Kind::Gateway | Kind::HttpRoute => &[GATEWAY_V1, GATEWAY_V1BETA1],
        // v1 came only with Gateway API 1.5, and is the same.
        Kind::ReferenceGrant => &[GATEWAY_V1BETA1, GATEWAY_V1],
        Kind::ListenerSet => &[GATEWAY_V1],
        Kind::Certificate => &["cert-manager.io/v1"],
        Kind::OfProxy(kind) => kind.versions,
    }
}

pub fn resource(kind: Kind, api_version: &str) -> ApiResource {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    ApiResource {
        group: group.into(),
        version: version.into(),
        api_version: api_version.into(),
        kind: kind.name().into(),
        plural: kind.about().plural.into(),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum IngressPin {
    #[default]
    Auto,
    V1,
    V1beta1,
}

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
    pub kinds: Vec<(Kind, &'static str)>,
    pub status_subresource: bool,
    /// The CRD is there, but only as `v1alpha2`.
    pub old_crd: bool,
    /// Of each proxy's kind that declares a newer field, once the server has said what is in its CRD.
    pub schemas: BTreeMap<Kind, Schema>,
}

impl ServedApis {
    /// What a cluster of this 1.x release serves with every optional CRD installed. Only for commands that
    /// have no such cluster to ask: the operator never goes by a version number.
    pub fn assumed(minor: u64) -> Self {
        let serves = |kind, version| match (kind, version) {
            (_, V1::API_VERSION) => minor >= 19,
            (Kind::IngressClass, V1beta1::API_VERSION) => (18..22).contains(&minor),
            (_, V1beta1::API_VERSION) => minor < 22,
            _ => true,
        };
        let all = proxy::kinds()
            .iter()
            .copied()
            .flat_map(|kind| versions(kind).iter().map(move |&v| (kind, v)));
        Self {
            kinds: all.filter(|&(kind, v)| serves(kind, v)).collect(),
            status_subresource: true,
            old_crd: false,
            schemas: proxy::kinds()
                .iter()
                .filter(|kind| newer_field(**kind).is_some())
                .map(|&kind| (kind, Schema::assumed()))
                .collect(),
        }
    }

    pub fn versions_of(&self, kind: Kind) -> impl Iterator<Item = &'static str> {
        versions(kind)
            .iter()
            .copied()
            .filter(move |&version| self.kinds.contains(&(kind, version)))
    }

    /// The same cluster once it runs this 1.x release.
    pub fn upgraded_to(&self, minor: u64) -> Self {
        let is_built_in =
            |&(kind, _): &(Kind, _)| matches!(kind, Kind::Ingress | Kind::IngressClass);
        let mut served = self.clone();
        served.kinds.retain(|entry| !is_built_in(entry));
        served
            .kinds
            .extend(Self::assumed(minor).kinds.into_iter().filter(is_built_in));
        served
    }

    pub fn capabilities(&self, restrictions: &Restrictions) -> Capabilities {
        let is_allowed = |kind: Kind, version| match (kind, restrictions.pin) {
            (Kind::Ingress, IngressPin::V1) => version == V1::API_VERSION,
            (Kind::Ingress, IngressPin::V1beta1) => version == V1beta1::API_VERSION,
            _ if kind.is_for_teams() && !restrictions.has_teams => false,
            _ if self.is_read_as_its_namesake(kind, version) => false,
            _ => kind
                .about()
                .feature
                .is_none_or(|feature| !restrictions.disabled.contains(&feature)),
        };
        let choose = |kind| {
            self.versions_of(kind)
                .find(|&version| is_allowed(kind, version))
        };
        let is_served = |kind: &Kind| self.versions_of(*kind).next().is_some();
        Capabilities {
            versions: proxy::kinds()
                .iter()
                .copied()
                .map(|kind| (kind, choose(kind).ok_or_else(|| self.why_not(kind))))
                .collect(),
            served: proxy::kinds().iter().copied().filter(is_served).collect(),
            has_status: self.status_subresource,
            // They came with IngressClass.
            has_path_type: is_served(&Kind::IngressClass),
            has_beta_ingress: self.kinds.contains(&(Kind::Ingress, V1beta1::API_VERSION)),
            has_route_timeouts: choose(Kind::HttpRoute) == Some(GATEWAY_V1),
            has_newer_field: self
                .schemas
                .iter()
                .map(|(&kind, schema)| (kind, schema.has_newer_field))
                .collect(),
        }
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
        self.versions_of(*namesake)
            .next()
            .is_none_or(|used| used == version)
    }

    /// Why `kind` is not in use, and what to do about it.
    fn why_not(&self, kind: Kind) -> String {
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

/// Reads versions as servers print them and as people type them: `v1.21.14-eks-18ef993`, `1.22`.
pub fn parse_version(text: &str) -> Result<semver::Version, String> {
    let bare = text
        .trim()
        .trim_start_matches(['v', 'V'])
        .trim_end_matches('+');
    semver::Version::parse(bare)
        .or_else(|_| semver::Version::parse(&format!("{bare}.0")))
        .ok()
        .filter(|version| version.major == 1 && version.minor >= 16)
        .ok_or_else(|| format!("{text:?} is not a Kubernetes version from 1.16 on, such as 1.22"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(minor: u64, pin: IngressPin) -> Capabilities {
        ServedApis::assumed(minor).capabilities(&Restrictions {
            pin,
            disabled: vec![Feature("traefik")],
            has_teams: false,
        })
    }

    #[test]
    fn v1_is_chosen_wherever_it_is_served_unless_pinned() {
        assert_eq!(
            on(18, IngressPin::Auto).api_version(Kind::Ingress),
            Some(V1beta1::API_VERSION)
        );
        assert_eq!(
            on(21, IngressPin::Auto).api_version(Kind::Ingress),
            Some(V1::API_VERSION)
        );
        assert_eq!(
            on(21, IngressPin::V1beta1).api_version(Kind::Ingress),
            Some(V1beta1::API_VERSION)
        );
        assert!(
            on(22, IngressPin::V1beta1)
                .missing(Kind::Ingress)
                .unwrap()
                .contains("set it to auto")
        );
    }

    #[test]
    fn disabling_traefik_does_not_make_it_look_like_traefik_1() {
        let capabilities = on(20, IngressPin::Auto);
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

    #[test]
    fn vendors_versions_are_read() {
        for (text, minor) in [
            ("v1.21.14-eks-18ef993", 21),
            ("v1.22.17+k3s1", 22),
            (" 1.18 ", 18),
            ("1.30+", 30),
        ] {
            assert_eq!(parse_version(text).unwrap().minor, minor, "{text}");
        }
        for text in ["", "22", "1.2", "latest"] {
            assert!(parse_version(text).is_err(), "{text}");
        }
    }
}
