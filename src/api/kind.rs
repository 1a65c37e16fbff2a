//! The kinds that the operator knows.

use super::{Feature, KindInfo, KindRole, ProxyKind};

/// The kinds are ordered so that an object comes after those that it can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    FunctionIngress,
    FunctionIngressSet,
    DomainGrant,
    Service,
    IngressClass,
    GatewayClass,
    Gateway,
    Certificate,
    OfProxy(&'static ProxyKind),
    ReferenceGrant,
    ListenerSet,
    Ingress,
    HttpRoute,
}

impl Kind {
    /// The kinds that belong to no one proxy.
    pub const COMMON: [Self; 12] = [
        Self::FunctionIngress,
        Self::FunctionIngressSet,
        Self::DomainGrant,
        Self::Service,
        Self::IngressClass,
        Self::GatewayClass,
        Self::Gateway,
        Self::Certificate,
        Self::ReferenceGrant,
        Self::ListenerSet,
        Self::Ingress,
        Self::HttpRoute,
    ];

    #[rustfmt::skip]
    pub fn about(self) -> KindInfo {
        let (name, plural, feature, needed_for) = match self {
            Self::OfProxy(kind) => return kind.about,
            Self::FunctionIngress => ("FunctionIngress", "functioningresses", None, "everything"),
            Self::FunctionIngressSet => ("FunctionIngressSet", "functioningresssets", Some(Feature::SETS), "a URL for every function"),
            Self::DomainGrant => ("DomainGrant", "domaingrants", None, "teams' new routes"),
            Self::Service => ("Service", "services", None, "BackendNotFound"),
            Self::IngressClass => ("IngressClass", "ingressclasses", Some(Feature::INGRESS_CLASSES), "telling a class's controller"),
            Self::GatewayClass => ("GatewayClass", "gatewayclasses", Some(Feature::GATEWAY_API), "Gateway API"),
            Self::Gateway => ("Gateway", "gateways", Some(Feature::GATEWAY_API), "Gateway API"),
            Self::Certificate => ("Certificate", "certificates", Some(Feature::CERT_MANAGER), "CertificateReady"),
            Self::ReferenceGrant => ("ReferenceGrant", "referencegrants", Some(Feature::GATEWAY_API), "teams' HTTPRoutes"),
            Self::ListenerSet => ("ListenerSet", "listenersets", Some(Feature::GATEWAY_API), "attaching certificates to a Gateway"),
            Self::Ingress => ("Ingress", "ingresses", None, "every Ingress"),
            Self::HttpRoute => ("HTTPRoute", "httproutes", Some(Feature::GATEWAY_API), "Gateway API"),
        };
        KindInfo { name, plural, feature, needed_for }
    }

    pub fn name(self) -> &'static str {
        self.about().name
    }

    pub fn is_namespaced(self) -> bool {
        !matches!(
            self,
            Self::IngressClass | Self::GatewayClass | Self::DomainGrant
        )
    }

    /// Whether the kind is read across the cluster. A route's Gateway is usually in someone else's namespace.
    pub fn is_read_everywhere(self) -> bool {
        !self.is_namespaced() || self == Self::Gateway || self.has_role(KindRole::GatewayPolicy)
    }

    /// Whether this kind has the name of another kind, which is the one that people mean by that name.
    pub fn is_second_of_its_name(self) -> bool {
        matches!(self, Self::OfProxy(kind) if kind.namesake.is_some())
    }

    pub fn has_role(self, role: KindRole) -> bool {
        matches!(self, Self::OfProxy(kind) if kind.role == role)
    }

    /// Whether objects of this kind carry routes.
    pub fn is_route(self) -> bool {
        matches!(self, Self::Ingress | Self::HttpRoute)
    }

    /// Whether this project defines the kind, and so writes its status.
    pub fn is_ours(self) -> bool {
        matches!(
            self,
            Self::FunctionIngress | Self::FunctionIngressSet | Self::DomainGrant
        )
    }

    /// Whether a FunctionIngress can own an object of this kind.
    pub fn is_owned(self) -> bool {
        match self {
            Self::OfProxy(kind) => kind.namesake.is_none(),
            _ => {
                self.is_route()
                    || matches!(self, Self::Certificate | Self::ListenerSet | Self::Service)
            }
        }
    }

    /// Whether the kind is used only where the gateway serves other namespaces.
    pub fn is_for_teams(self) -> bool {
        matches!(self, Self::DomainGrant | Self::ReferenceGrant)
    }

    /// Whether the operator cannot work without the kind.
    pub fn is_required(self) -> bool {
        matches!(self, Self::FunctionIngress | Self::Ingress)
    }
}
