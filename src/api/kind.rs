//! The kinds that the operator knows.

/// Ordered so that an object comes after those that it can refer to.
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
    Middleware,
    /// Traefik 2.10 and 2.11 also read Middlewares in their former API group, where users may still have theirs.
    FormerMiddleware,
    SecurityPolicy,
    BackendTrafficPolicy,
    /// The same two kinds where they attach to a Gateway, which may be in any namespace. They are only read.
    GatewaySecurityPolicy,
    GatewayTrafficPolicy,
    ReferenceGrant,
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
    FunctionIngressSets,
}

pub struct About {
    pub name: &'static str,
    pub plural: &'static str,
    pub feature: Option<Feature>,
    /// What users go without while the operator cannot read the kind.
    pub needed_for: &'static str,
}

impl Kind {
    pub const ALL: [Self; 18] = [
        Self::FunctionIngress,
        Self::FunctionIngressSet,
        Self::DomainGrant,
        Self::Service,
        Self::IngressClass,
        Self::GatewayClass,
        Self::Gateway,
        Self::Certificate,
        Self::Middleware,
        Self::FormerMiddleware,
        Self::SecurityPolicy,
        Self::BackendTrafficPolicy,
        Self::GatewaySecurityPolicy,
        Self::GatewayTrafficPolicy,
        Self::ReferenceGrant,
        Self::ListenerSet,
        Self::Ingress,
        Self::HttpRoute,
    ];

    /// The policies that attach to an HTTPRoute.
    pub const ATTACHED: [Self; 2] = [Self::SecurityPolicy, Self::BackendTrafficPolicy];

    /// The policies that attach to a Gateway.
    pub const ON_GATEWAYS: [Self; 2] = [Self::GatewaySecurityPolicy, Self::GatewayTrafficPolicy];

    #[rustfmt::skip]
    pub fn about(self) -> About {
        let (name, plural, feature, needed_for) = match self {
            Self::FunctionIngress => ("FunctionIngress", "functioningresses", None, "everything"),
            Self::FunctionIngressSet => ("FunctionIngressSet", "functioningresssets", Some(Feature::FunctionIngressSets), "a URL for every function"),
            Self::DomainGrant => ("DomainGrant", "domaingrants", None, "teams' new routes"),
            Self::Service => ("Service", "services", None, "BackendNotFound"),
            Self::IngressClass => ("IngressClass", "ingressclasses", Some(Feature::IngressClasses), "telling a class's controller"),
            Self::GatewayClass => ("GatewayClass", "gatewayclasses", Some(Feature::GatewayApi), "Gateway API"),
            Self::Gateway => ("Gateway", "gateways", Some(Feature::GatewayApi), "Gateway API"),
            Self::Certificate => ("Certificate", "certificates", Some(Feature::CertManager), "CertificateReady"),
            Self::Middleware => ("Middleware", "middlewares", Some(Feature::Traefik), "rewrites and policy on Traefik 2 and 3"),
            Self::FormerMiddleware => ("Middleware", "middlewares", Some(Feature::Traefik), "seeing users' traefik.containo.us Middlewares"),
            Self::SecurityPolicy => ("SecurityPolicy", "securitypolicies", Some(Feature::GatewayApi), "guards and CORS on Envoy Gateway"),
            Self::BackendTrafficPolicy => ("BackendTrafficPolicy", "backendtrafficpolicies", Some(Feature::GatewayApi), "limits on Envoy Gateway"),
            Self::GatewaySecurityPolicy => ("SecurityPolicy", "securitypolicies", Some(Feature::GatewayApi), "forwardAuth on Envoy Gateway, and seeing a Gateway's own guards"),
            Self::GatewayTrafficPolicy => ("BackendTrafficPolicy", "backendtrafficpolicies", Some(Feature::GatewayApi), "seeing a Gateway's own limits"),
            Self::ReferenceGrant => ("ReferenceGrant", "referencegrants", Some(Feature::GatewayApi), "teams' HTTPRoutes"),
            Self::ListenerSet => ("ListenerSet", "listenersets", Some(Feature::GatewayApi), "attaching certificates to a Gateway"),
            Self::Ingress => ("Ingress", "ingresses", None, "every Ingress"),
            Self::HttpRoute => ("HTTPRoute", "httproutes", Some(Feature::GatewayApi), "Gateway API"),
        };
        About { name, plural, feature, needed_for }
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
        !self.is_namespaced() || self == Self::Gateway || Self::ON_GATEWAYS.contains(&self)
    }

    /// Whether it has the name of another kind, which is the one that people mean by that name.
    pub fn is_second_of_its_name(self) -> bool {
        self == Self::FormerMiddleware || Self::ON_GATEWAYS.contains(&self)
    }

    /// Whether this project defines the kind, and so writes its status.
    pub fn is_ours(self) -> bool {
        matches!(
            self,
            Self::FunctionIngress | Self::FunctionIngressSet | Self::DomainGrant
        )
    }

    /// Whether a FunctionIngress can own one.
    pub fn is_owned(self) -> bool {
        matches!(
            self,
            Self::Certificate
                | Self::Middleware
                | Self::ListenerSet
                | Self::Ingress
                | Self::HttpRoute
        ) || self == Self::Service
            || Self::ATTACHED.contains(&self)
    }

    /// Whether it is used only where the gateway serves other namespaces.
    pub fn is_for_teams(self) -> bool {
        matches!(self, Self::DomainGrant | Self::ReferenceGrant)
    }

    pub fn is_required(self) -> bool {
        matches!(self, Self::FunctionIngress | Self::Ingress)
    }
}
