//! The kinds that the operator knows, and which of them a cluster serves.

use std::collections::BTreeMap;

use kube::core::ApiResource;

use crate::crd::APPLY;

pub const NETWORKING_V1: &str = "networking.k8s.io/v1";
pub const NETWORKING_V1BETA1: &str = "networking.k8s.io/v1beta1";
pub const GATEWAY_GROUP: &str = "gateway.networking.k8s.io";
pub const GATEWAY_V1: &str = "gateway.networking.k8s.io/v1";

/// Ordered so that an object comes after those that it can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    FunctionIngress,
    Service,
    IngressClass,
    GatewayClass,
    Gateway,
    Certificate,
    Middleware,
    /// Traefik 2.10 and 2.11 also read Middlewares in their former API group, where users may still have theirs.
    FormerMiddleware,
    ListenerSet,
    Ingress,
    HttpRoute,
}

/// The optional integrations, as `--disable` names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Feature {
    IngressClasses,
    Traefik,
    CertManager,
    GatewayApi,
}

pub struct About {
    pub name: &'static str,
    pub plural: &'static str,
    /// The group versions that can serve the kind, the preferred one first.
    pub versions: &'static [&'static str],
    pub feature: Option<Feature>,
    /// What users go without while the operator cannot read the kind.
    pub needed_for: &'static str,
}

impl Kind {
    pub const ALL: [Self; 11] = [
        Self::FunctionIngress,
        Self::Service,
        Self::IngressClass,
        Self::GatewayClass,
        Self::Gateway,
        Self::Certificate,
        Self::Middleware,
        Self::FormerMiddleware,
        Self::ListenerSet,
        Self::Ingress,
        Self::HttpRoute,
    ];

    #[rustfmt::skip]
    pub fn about(self) -> About {
        const NETWORKING: &[&str] = &[NETWORKING_V1, NETWORKING_V1BETA1];
        const GATEWAY: &[&str] = &[GATEWAY_V1, "gateway.networking.k8s.io/v1beta1"];
        const TRAEFIK: &[&str] = &["traefik.io/v1alpha1", "traefik.containo.us/v1alpha1"];
        let (name, plural, versions, feature, needed_for): (_, _, &[&str], _, _) = match self {
            Self::FunctionIngress => ("FunctionIngress", "functioningresses", &[crate::crd::API_VERSION], None, "everything"),
            Self::Service => ("Service", "services", &["v1"], None, "BackendNotFound"),
            Self::IngressClass => ("IngressClass", "ingressclasses", NETWORKING, Some(Feature::IngressClasses), "telling a class's controller"),
            Self::GatewayClass => ("GatewayClass", "gatewayclasses", GATEWAY, Some(Feature::GatewayApi), "Gateway API"),
            Self::Gateway => ("Gateway", "gateways", GATEWAY, Some(Feature::GatewayApi), "Gateway API"),
            Self::Certificate => ("Certificate", "certificates", &["cert-manager.io/v1"], Some(Feature::CertManager), "CertificateReady"),
            Self::Middleware => ("Middleware", "middlewares", TRAEFIK, Some(Feature::Traefik), "rewrites on Traefik 2 and 3"),
            Self::FormerMiddleware => ("Middleware", "middlewares", &TRAEFIK[1..], Some(Feature::Traefik), "seeing users' traefik.containo.us Middlewares"),
            Self::ListenerSet => ("ListenerSet", "listenersets", &[GATEWAY_V1], Some(Feature::GatewayApi), "attaching certificates to a Gateway"),
            Self::Ingress => ("Ingress", "ingresses", NETWORKING, None, "every Ingress"),
            Self::HttpRoute => ("HTTPRoute", "httproutes", GATEWAY, Some(Feature::GatewayApi), "Gateway API"),
        };
        About { name, plural, versions, feature, needed_for }
    }

    pub fn name(self) -> &'static str {
        self.about().name
    }

    pub fn is_namespaced(self) -> bool {
        !matches!(self, Self::IngressClass | Self::GatewayClass)
    }

    /// Whether the kind is read across the cluster. A route's Gateway is usually in someone else's namespace.
    pub fn is_read_everywhere(self) -> bool {
        !self.is_namespaced() || self == Self::Gateway
    }

    pub fn is_written(self) -> bool {
        matches!(self, Self::Certificate | Self::Middleware | Self::ListenerSet | Self::Ingress | Self::HttpRoute)
    }

    pub fn is_required(self) -> bool {
        matches!(self, Self::FunctionIngress | Self::Ingress)
    }

    pub fn resource(self, api_version: &str) -> ApiResource {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        ApiResource {
            group: group.into(),
            version: version.into(),
            api_version: api_version.into(),
            kind: self.name().into(),
            plural: self.about().plural.into(),
        }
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
pub struct Policy {
    pub pin: IngressPin,
    pub disabled: Vec<Feature>,
}

/// What an API server said that it serves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Served {
    pub kinds: Vec<(Kind, &'static str)>,
    pub status_subresource: bool,
    /// The CRD is there, but only as `v1alpha2`.
    pub old_crd: bool,
}

impl Served {
    /// What a cluster of this 1.x release serves with every optional CRD installed. Only for commands that
    /// have no such cluster to ask: the operator never goes by a version number.
    pub fn assumed(minor: u64) -> Self {
        let serves = |kind, version| match (kind, version) {
            (_, NETWORKING_V1) => minor >= 19,
            (Kind::IngressClass, NETWORKING_V1BETA1) => (18..22).contains(&minor),
            (_, NETWORKING_V1BETA1) => minor < 22,
            _ => true,
        };
        let all = Kind::ALL.into_iter().flat_map(|kind| kind.about().versions.iter().map(move |&v| (kind, v)));
        Self { kinds: all.filter(|&(kind, v)| serves(kind, v)).collect(), status_subresource: true, old_crd: false }
    }

    pub fn versions(&self, kind: Kind) -> impl Iterator<Item = &'static str> {
        kind.about().versions.iter().copied().filter(move |&version| self.kinds.contains(&(kind, version)))
    }
}

/// What the operator works with: the served APIs, less those that the user ruled out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capabilities {
    in_use: BTreeMap<Kind, &'static str>,
    pub served: Served,
}

impl Capabilities {
    pub fn new(served: Served, policy: &Policy) -> Self {
        let allowed = |kind: Kind, version| match (kind, policy.pin) {
            (Kind::Ingress, IngressPin::V1) => version == NETWORKING_V1,
            (Kind::Ingress, IngressPin::V1beta1) => version == NETWORKING_V1BETA1,
            (Kind::FormerMiddleware, _)
                if served.versions(Kind::Middleware).next().is_none_or(|used| used == version) =>
            {
                false
            }
            _ => kind.about().feature.is_none_or(|feature| !policy.disabled.contains(&feature)),
        };
        let choose = |kind| Some((kind, served.versions(kind).find(|&version| allowed(kind, version))?));
        Self { in_use: Kind::ALL.into_iter().filter_map(choose).collect(), served }
    }

    pub fn api_version(&self, kind: Kind) -> Option<&'static str> {
        self.in_use.get(&kind).copied()
    }

    pub fn in_use(&self) -> impl Iterator<Item = (Kind, &'static str)> {
        self.in_use.iter().map(|(&kind, &version)| (kind, version))
    }

    /// `pathType` and `ingressClassName` came with IngressClass. Older servers drop them silently.
    pub fn has_path_type(&self) -> bool {
        self.served.versions(Kind::IngressClass).next().is_some()
    }

    /// Traefik 1.7 has no CRDs, and cannot run once the beta Ingress is gone.
    pub fn suggests_traefik_1(&self) -> bool {
        self.served.versions(Kind::Middleware).next().is_none()
            && self.served.kinds.contains(&(Kind::Ingress, NETWORKING_V1BETA1))
    }

    /// Why `kind` is not in use, and the mend.
    pub fn missing(&self, kind: Kind) -> Option<String> {
        if self.in_use.contains_key(&kind) {
            return None;
        }
        let name = kind.name();
        Some(match (kind, self.served.versions(kind).next()) {
            (Kind::FunctionIngress, _) if self.served.old_crd => {
                format!("the FunctionIngress CRD is too old, as it serves only v1alpha2; {APPLY}")
            }
            (Kind::FunctionIngress, _) => format!("the FunctionIngress CRD is not installed; {APPLY}"),
            (Kind::Ingress, Some(served)) => format!(
                "--ingress-api pins a version that this cluster does not serve; it serves {served}, so set it to auto"
            ),
            (_, Some(_)) => format!("{name} is switched off; take its feature out of --disable"),
            (_, None) => format!("this cluster does not serve {name}; install its CRD"),
        })
    }
}

/// Reads versions as servers print them and as people type them: `v1.21.14-eks-18ef993`, `1.22`.
pub fn parse_version(text: &str) -> Result<semver::Version, String> {
    let bare = text.trim().trim_start_matches(['v', 'V']).trim_end_matches('+');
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
        Capabilities::new(Served::assumed(minor), &Policy { pin, disabled: vec![Feature::Traefik] })
    }

    #[test]
    fn v1_is_chosen_wherever_it_is_served_unless_pinned() {
        assert_eq!(on(18, IngressPin::Auto).api_version(Kind::Ingress), Some(NETWORKING_V1BETA1));
        assert_eq!(on(21, IngressPin::Auto).api_version(Kind::Ingress), Some(NETWORKING_V1));
        assert_eq!(on(21, IngressPin::V1beta1).api_version(Kind::Ingress), Some(NETWORKING_V1BETA1));
        assert!(on(22, IngressPin::V1beta1).missing(Kind::Ingress).unwrap().contains("set it to auto"));
    }

    #[test]
    fn disabling_traefik_does_not_make_it_look_like_traefik_1() {
        let capabilities = on(20, IngressPin::Auto);
        assert_eq!(capabilities.api_version(Kind::Middleware), None);
        assert!(!capabilities.suggests_traefik_1());
    }

    #[test]
    fn vendors_versions_are_read() {
        for (text, minor) in [("v1.21.14-eks-18ef993", 21), ("v1.22.17+k3s1", 22), (" 1.18 ", 18), ("1.30+", 30)] {
            assert_eq!(parse_version(text).unwrap().minor, minor, "{text}");
        }
        for text in ["", "22", "1.2", "latest"] {
            assert!(parse_version(text).is_err(), "{text}");
        }
    }
}
