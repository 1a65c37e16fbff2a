//! Gateway API's Gateway, ListenerSet, HTTPRoute and ReferenceGrant.

use super::foreign::foreign;
use super::{Key, Kind, Labels};
use crate::policy::PolicyField;

pub const GROUP: &str = "gateway.networking.k8s.io";
/// The most parents of one HTTPRoute.
pub const MAX_PARENTS: usize = 32;
/// The most rules in one HTTPRoute.
pub const MAX_RULES: usize = 16;
/// The most matches in all the rules of one HTTPRoute.
pub const MAX_MATCHES: usize = 128;
/// The most bytes in a match's path.
pub const MAX_PATH: usize = 1024;
/// The most listeners in one ListenerSet.
pub const MAX_LISTENERS: usize = 64;

/// The label in which Kubernetes gives each namespace its own name.
const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

foreign! {
    pub struct GatewaySpec {
        pub gateway_class_name: String,
        pub listeners: Vec<Listener>,
        pub allowed_listeners: Option<Allowed>,
    }

    pub struct ListenerSetSpec {
        pub parent_ref: ParentReference,
        pub listeners: Vec<Listener>,
    }

    pub struct Listener {
        pub name: String,
        pub hostname: Option<String>,
        pub port: i32,
        pub protocol: String,
        pub tls: Option<ListenerTls>,
        pub allowed_routes: Option<Allowed>,
    }

    pub struct ListenerTls {
        pub mode: Option<String>,
        pub certificate_refs: Vec<Reference>,
    }

    /// A listener's `allowedRoutes`, or a Gateway's `allowedListeners`.
    pub struct Allowed {
        pub namespaces: AllowedNamespaces,
        pub kinds: Vec<Reference>,
    }

    pub struct AllowedNamespaces {
        /// `All`, `Same`, `Selector` or `None`.
        pub from: String,
        pub selector: Option<Selector>,
    }

    pub struct Selector {
        pub match_labels: Labels,
        pub match_expressions: Vec<Requirement>,
    }

    /// One expression of a label selector.
    pub struct Requirement {
        pub key: String,
        pub operator: String,
        pub values: Vec<String>,
    }

    pub struct Reference {
        pub group: Option<String>,
        pub kind: Option<String>,
        pub namespace: Option<String>,
        pub name: String,
    }

    pub struct ParentReference {
        pub group: Option<String>,
        pub kind: Option<String>,
        pub namespace: Option<String>,
        pub name: String,
        pub section_name: Option<String>,
    }

    pub struct ReferenceGrantSpec {
        pub from: Vec<Referrer>,
        pub to: Vec<Reference>,
    }

    /// The kind and namespace of the objects that a ReferenceGrant lets refer to others.
    pub struct Referrer {
        pub group: String,
        pub kind: String,
        pub namespace: String,
    }

    pub struct HttpRouteSpec {
        pub parent_refs: Vec<ParentReference>,
        pub hostnames: Vec<String>,
        pub rules: Vec<HttpRouteRule>,
    }

    pub struct HttpRouteRule {
        pub matches: Vec<Match>,
        pub filters: Vec<HttpRouteFilter>,
        pub backend_refs: Vec<BackendRef>,
        pub timeouts: Option<Timeouts>,
    }

    pub struct Match {
        pub path: PathMatch,
        pub method: Option<String>,
        pub headers: Vec<HeaderMatch>,
    }

    pub struct HeaderMatch {
        pub r#type: String,
        pub name: String,
        pub value: String,
    }

    pub struct PathMatch {
        /// `PathPrefix`, `Exact` or `RegularExpression`.
        pub r#type: String,
        pub value: String,
    }

    pub struct HttpRouteFilter {
        pub r#type: String,
        pub url_rewrite: Option<UrlRewrite>,
        pub request_redirect: Option<RequestRedirect>,
        pub extension_ref: Option<Reference>,
        pub cors: Option<CorsFilter>,
    }

    pub struct CorsFilter {
        pub allow_origins: Vec<String>,
        pub allow_methods: Vec<String>,
        pub allow_headers: Vec<String>,
        pub expose_headers: Vec<String>,
        pub allow_credentials: Option<bool>,
        /// Seconds in a filter, and a duration in Envoy Gateway's policy.
        pub max_age: serde_json::Value,
    }

    pub struct UrlRewrite {
        pub path: PathModifier,
    }

    pub struct PathModifier {
        pub r#type: String,
        pub replace_full_path: Option<String>,
        pub replace_prefix_match: Option<String>,
    }

    pub struct RequestRedirect {
        pub scheme: Option<String>,
        pub hostname: Option<String>,
        pub port: Option<i32>,
        pub status_code: Option<i32>,
    }

    pub struct BackendRef {
        pub group: Option<String>,
        pub kind: Option<String>,
        pub namespace: Option<String>,
        pub name: String,
        pub port: Option<i32>,
        pub weight: Option<i32>,
        pub filters: Vec<HttpRouteFilter>,
    }

    pub struct Timeouts {
        pub request: Option<String>,
    }
}

impl Selector {
    /// Whether the selector leaves out a namespace by its name, the one label that is known without reading it.
    pub fn rules_out(&self, namespace: &str) -> bool {
        if let Some(name) = self.match_labels.get(NAMESPACE_NAME_LABEL)
            && name != namespace
        {
            return true;
        }
        self.match_expressions
            .iter()
            .any(|requirement| requirement.rules_out(namespace))
    }
}

impl Requirement {
    fn rules_out(&self, namespace: &str) -> bool {
        if self.key != NAMESPACE_NAME_LABEL {
            return false;
        }
        let is_listed = self.values.iter().any(|name| name == namespace);
        match self.operator.as_str() {
            "In" => !is_listed,
            "NotIn" => is_listed,
            _ => false,
        }
    }
}

// The constructors below spell out every default, so that what is written reads back the same.

impl ParentReference {
    pub fn new(kind: Kind, key: &Key, section: Option<&str>) -> Self {
        Self {
            group: Some(GROUP.into()),
            kind: Some(kind.name().into()),
            namespace: Some(key.namespace().into()),
            name: key.name().into(),
            section_name: section.map(String::from),
            ..Self::default()
        }
    }

    /// The parent's kind and key, for a reference made in `namespace`.
    pub fn target(&self, namespace: &str) -> (Kind, Key) {
        let kind = if self.kind.as_deref() == Some(Kind::ListenerSet.name()) {
            Kind::ListenerSet
        } else {
            Kind::Gateway
        };
        let key = Key::new(self.namespace.as_deref().unwrap_or(namespace), &self.name);
        (kind, key)
    }
}

impl Reference {
    /// A reference to an object in the same namespace.
    pub fn new(group: &str, kind: &str, name: &str) -> Self {
        Self {
            group: Some(group.into()),
            kind: Some(kind.into()),
            name: name.into(),
            ..Self::default()
        }
    }
}

impl ReferenceGrantSpec {
    /// Lets the HTTPRoutes in `namespace` name one Service.
    pub fn for_service(name: &str, namespace: &str) -> Self {
        let from = Referrer {
            group: GROUP.into(),
            kind: Kind::HttpRoute.name().into(),
            namespace: namespace.into(),
            ..Referrer::default()
        };
        Self {
            from: vec![from],
            to: vec![Reference::new("", Kind::Service.name(), name)],
            ..Self::default()
        }
    }
}

impl HttpRouteSpec {
    /// Takes the back ends away, so that the Gateway answers every request with an error.
    pub fn close(&mut self) {
        for rule in &mut self.rules {
            rule.backend_refs.clear();
        }
    }

    pub fn has_backends(&self) -> bool {
        self.rules.iter().any(|rule| !rule.backend_refs.is_empty())
    }
}

impl BackendRef {
    pub fn service(name: &str, port: i32) -> Self {
        Self {
            group: Some(String::new()),
            kind: Some(Kind::Service.name().into()),
            name: name.into(),
            port: Some(port),
            weight: Some(1),
            ..Self::default()
        }
    }
}

impl HttpRouteRule {
    /// The rule's own filters, and those of each back end.
    pub fn all_filters(&self) -> impl Iterator<Item = &HttpRouteFilter> {
        let of_backends = self
            .backend_refs
            .iter()
            .flat_map(|backend| &backend.filters);
        self.filters.iter().chain(of_backends)
    }

    /// A rule that matches one path, and has no filters or back ends yet.
    pub fn matching(path_type: &str, value: &str) -> Self {
        let path = PathMatch {
            r#type: path_type.into(),
            value: value.into(),
            ..PathMatch::default()
        };
        Self {
            matches: vec![Match {
                path,
                ..Match::default()
            }],
            ..Self::default()
        }
    }
}

impl HttpRouteFilter {
    pub fn replace_prefix(replacement: String) -> Self {
        Self::rewrite(PathModifier {
            r#type: "ReplacePrefixMatch".into(),
            replace_prefix_match: Some(replacement),
            ..PathModifier::default()
        })
    }

    pub fn replace_path(replacement: String) -> Self {
        Self::rewrite(PathModifier {
            r#type: "ReplaceFullPath".into(),
            replace_full_path: Some(replacement),
            ..PathModifier::default()
        })
    }

    /// A permanent redirect. With no `hostname`, it leads to the same host.
    pub fn redirect(scheme: &str, hostname: Option<&str>, port: Option<i32>) -> Self {
        let redirect = RequestRedirect {
            scheme: Some(scheme.into()),
            hostname: hostname.map(String::from),
            port,
            status_code: Some(301),
            ..RequestRedirect::default()
        };
        Self {
            r#type: "RequestRedirect".into(),
            request_redirect: Some(redirect),
            ..Self::default()
        }
    }

    pub fn extension(reference: Reference) -> Self {
        Self {
            r#type: "ExtensionRef".into(),
            extension_ref: Some(reference),
            ..Self::default()
        }
    }

    pub fn cors(cors: CorsFilter) -> Self {
        Self {
            r#type: "CORS".into(),
            cors: Some(cors),
            ..Self::default()
        }
    }

    /// The field of a policy that does the same as this filter, with its setting.
    pub fn as_policy(&self) -> Option<(PolicyField, String)> {
        let cors = self.cors.as_ref()?;
        Some((PolicyField::Cors, cors.allow_origins.join(",")))
    }

    fn rewrite(path: PathModifier) -> Self {
        let url_rewrite = Some(UrlRewrite {
            path,
            ..UrlRewrite::default()
        });
        Self {
            r#type: "URLRewrite".into(),
            url_rewrite,
            ..Self::default()
        }
    }
}

impl Listener {
    /// An HTTPS listener for routes from its own namespace.
    pub fn https(name: String, host: &str, port: i32, secret: &str) -> Self {
        let certificate_refs = vec![Reference::new("", "Secret", secret)];
        let namespaces = AllowedNamespaces {
            from: "Same".into(),
            ..AllowedNamespaces::default()
        };
        Self {
            name,
            hostname: Some(host.into()),
            port,
            protocol: "HTTPS".into(),
            tls: Some(ListenerTls {
                mode: Some("Terminate".into()),
                certificate_refs,
                ..ListenerTls::default()
            }),
            allowed_routes: Some(Allowed {
                namespaces,
                ..Allowed::default()
            }),
            ..Self::default()
        }
    }
}
