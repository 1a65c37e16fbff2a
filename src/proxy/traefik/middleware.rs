//! Traefik's Middleware, and how an Ingress refers to one.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::foreign::foreign;
use crate::api::json::to_json;
use crate::api::{Feature, Key, Kind, KindInfo, KindRole, Object, ProxyKind, Spec};
use crate::model::PathRule;
use crate::policy::{Guarding, PolicyField};
use crate::resolve::Resolved;
use crate::served::Check;
use crate::values::collapse;

/// What follows `NAMESPACE-NAME` in a reference to a Middleware object.
pub const PROVIDER: &str = "@kubernetescrd";

pub const GROUP: &str = "traefik.io";

/// The kind of Middleware that decides who gets through, and has no struct here.
pub const DIGEST_AUTH: &str = "digestAuth";
/// The kinds of Middleware with no struct here that never decide who gets through. A plugin may.
pub const HARMLESS: [&str; 8] = [
    "circuitBreaker",
    "compress",
    "contentType",
    "errors",
    "grpcWeb",
    "inFlightReq",
    "passTLSClientCert",
    "retry",
];

pub const MIDDLEWARE: Kind = Kind::OfProxy(&CURRENT);
/// Traefik 2.10 and 2.11 also read Middlewares in their former API group, where users may still have theirs.
pub const FORMER_MIDDLEWARE: Kind = Kind::OfProxy(&FORMER);
pub const KINDS: [Kind; 2] = [MIDDLEWARE, FORMER_MIDDLEWARE];

static CURRENT: ProxyKind = ProxyKind {
    about: KindInfo {
        name: "Middleware",
        plural: "middlewares",
        feature: Some(Feature("traefik")),
        needed_for: "rewrites and policy on Traefik 2 and 3",
    },
    versions: &["traefik.io/v1alpha1", "traefik.containo.us/v1alpha1"],
    role: KindRole::Filter,
    position: 0,
    namesake: None,
    newer_field: None,
    normalise,
    trim,
    labels,
};

static FORMER: ProxyKind = ProxyKind {
    about: KindInfo {
        needed_for: "seeing users' traefik.containo.us Middlewares",
        ..CURRENT.about
    },
    versions: &["traefik.containo.us/v1alpha1"],
    position: 1,
    namesake: Some(&CURRENT),
    ..CURRENT
};

foreign! { pub struct MiddlewareSpec {
        pub add_prefix: Option<AddPrefix>,
        pub replace_path: Option<ReplacePath>,
        pub replace_path_regex: Option<ReplacePathRegex>,
        pub strip_prefix: Option<StripPrefix>,
        pub strip_prefix_regex: Option<StripPrefixRegex>,
        pub redirect_scheme: Option<RedirectScheme>,
        pub redirect_regex: Option<RedirectRegex>,
        pub chain: Option<Chain>,
        pub ip_allow_list: Option<IpList>,
        /// The name of `ipAllowList` before 2.11.
        pub ip_white_list: Option<IpList>,
        pub rate_limit: Option<RateLimitOptions>,
        pub headers: Option<Headers>,
        pub basic_auth: Option<BasicAuthOptions>,
        pub forward_auth: Option<ForwardAuthOptions>,
        pub buffering: Option<Buffering>,
    }

    pub struct RedirectRegex {
        pub regex: String,
        pub replacement: String,
        pub permanent: bool,
    }

    pub struct IpList {
        pub source_range: Vec<String>,
    }

    pub struct RateLimitOptions {
        pub average: i64,
        /// A duration, or seconds.
        pub period: serde_json::Value,
        pub burst: Option<i64>,
    }

    pub struct Headers {
        pub access_control_allow_origin_list: Vec<String>,
        pub access_control_allow_methods: Vec<String>,
        pub access_control_allow_headers: Vec<String>,
        pub access_control_expose_headers: Vec<String>,
        pub access_control_allow_credentials: bool,
        pub access_control_max_age: u64,
        pub add_vary_header: bool,
    }

    pub struct BasicAuthOptions {
        pub secret: String,
    }

    pub struct ForwardAuthOptions {
        pub address: String,
        pub auth_response_headers: Vec<String>,
        pub trust_forward_header: bool,
    }

    pub struct Buffering {
        pub max_request_body_bytes: u64,
    }

    pub struct AddPrefix {
        pub prefix: String,
    }

    pub struct ReplacePath {
        pub path: String,
    }

    pub struct ReplacePathRegex {
        pub regex: String,
        pub replacement: String,
    }

    pub struct StripPrefix {
        pub prefixes: Vec<String>,
    }

    pub struct StripPrefixRegex {
        pub regex: Vec<String>,
    }

    pub struct RedirectScheme {
        pub scheme: String,
        pub permanent: bool,
    }

    pub struct Chain {
        pub middlewares: Vec<Link>,
    }

    pub struct Link {
        pub name: String,
        pub namespace: Option<String>,
    }
}

/// A plugin's settings can have any shape, and are never looked at, so they are not kept.
fn normalise(spec: Value) -> Value {
    let mut spec = MiddlewareSpec::deserialize(spec).unwrap_or_default();
    if let Some(plugins) = spec.other.get_mut("plugin") {
        *plugins = json!({});
    }
    to_json(spec)
}

fn trim(object: &mut Object) {
    if let Some(mut spec) = MiddlewareSpec::of(object) {
        spec.keep_only_kinds();
        object.spec = spec.into();
    }
}

/// A Middleware whose name has a dot, or two dashes in a row, goes by a reference that does not spell that name. It is
/// labelled with that reference, so that it can be found.
fn labels(object: &Object) -> Vec<String> {
    if collapse(object.key.name()) == object.key.name() {
        return Vec::new();
    }
    vec![reference_to(&object.key)]
}

impl From<MiddlewareSpec> for Spec {
    fn from(spec: MiddlewareSpec) -> Self {
        Self::OfProxy(to_json(spec))
    }
}

impl MiddlewareSpec {
    pub fn of(object: &Object) -> Option<Self> {
        if !KINDS.contains(&object.kind) {
            return None;
        }
        Self::deserialize(object.proxy_spec()?).ok()
    }

    pub fn adding_prefix(prefix: &str) -> Self {
        let options = AddPrefix {
            prefix: prefix.into(),
            ..AddPrefix::default()
        };
        Self {
            add_prefix: Some(options),
            ..Self::default()
        }
    }

    pub fn replacing_path(PathRule { regex, replacement }: PathRule) -> Self {
        let options = ReplacePathRegex {
            regex,
            replacement,
            ..ReplacePathRegex::default()
        };
        Self {
            replace_path_regex: Some(options),
            ..Self::default()
        }
    }

    /// A permanent redirect, by a rule for the whole URL.
    pub fn redirecting(PathRule { regex, replacement }: PathRule) -> Self {
        let options = RedirectRegex {
            regex,
            replacement,
            permanent: true,
            ..RedirectRegex::default()
        };
        Self {
            redirect_regex: Some(options),
            ..Self::default()
        }
    }

    pub fn redirecting_to_https() -> Self {
        let options = RedirectScheme {
            scheme: "https".into(),
            permanent: true,
            ..RedirectScheme::default()
        };
        Self {
            redirect_scheme: Some(options),
            ..Self::default()
        }
    }

    /// The allow-list, under either of its names.
    pub fn allow_list(&self) -> Option<&IpList> {
        self.ip_allow_list.as_ref().or(self.ip_white_list.as_ref())
    }

    /// The guards and limits that the Middleware stands for, apart from those that it chains. `source` is its object.
    pub fn checks(&self, source: &str) -> Vec<Check> {
        let mut checks = Vec::new();
        for field in PolicyField::ALL {
            if let Some(setting) = self.setting(field) {
                checks.push(Check::of_field(field, setting, source));
            }
        }
        for kind in self.other.keys() {
            if kind == DIGEST_AUTH {
                checks.push(Check::other(Guarding::Yes, kind, source));
            } else if !HARMLESS.contains(&kind.as_str()) {
                checks.push(Check::other(Guarding::Maybe, kind, source));
            }
        }
        checks
    }

    /// The setting that this field of a policy is written as, if the Middleware has it.
    fn setting(&self, field: PolicyField) -> Option<String> {
        match field {
            PolicyField::AllowFrom => Some(self.allow_list()?.source_range.join(",")),
            PolicyField::RateLimit => Some(self.rate_limit.as_ref()?.average.to_string()),
            PolicyField::Cors => {
                let headers = self.headers.as_ref()?;
                let origins = headers.access_control_allow_origin_list.join(",");
                if origins.is_empty() {
                    None
                } else {
                    Some(origins)
                }
            }
            PolicyField::BasicAuth => Some(self.basic_auth.as_ref()?.secret.clone()),
            PolicyField::ForwardAuth => Some(self.forward_auth.as_ref()?.address.clone()),
            PolicyField::MaxBodySize => match self.buffering.as_ref()?.max_request_body_bytes {
                0 => None,
                bytes => Some(bytes.to_string()),
            },
        }
    }

    /// How the Middleware changes a path.
    pub fn path_rules(&self) -> Vec<PathRule> {
        let mut rules = Vec::new();
        if let Some(add) = &self.add_prefix {
            rules.push(PathRule::add_prefix(&add.prefix));
        }
        if let Some(replace) = &self.replace_path {
            rules.push(PathRule::set("", &replace.path));
        }
        if let Some(replace) = &self.replace_path_regex {
            rules.push(PathRule::replace(&replace.regex, &replace.replacement));
        }
        if let Some(strip) = &self.strip_prefix {
            let regexes = strip.prefixes.iter().map(|text| regex_lite::escape(text));
            rules.push(PathRule::strip(regexes));
        }
        if let Some(strip) = &self.strip_prefix_regex {
            rules.push(PathRule::strip(strip.regex.clone()));
        }
        rules
    }

    /// Makes someone else's Middleware small enough to cache. Whatever does not change the path loses its settings,
    /// apart from those by which [`Self::setting`] tells its kind. `buffering` is only numbers, so it stays whole.
    fn keep_only_kinds(&mut self) {
        for settings in self.other.values_mut() {
            *settings = true.into();
        }
        if let Some(list) = &mut self.ip_allow_list {
            list.keep_only_open_ranges();
        }
        if let Some(list) = &mut self.ip_white_list {
            list.keep_only_open_ranges();
        }
        clear_options(&mut self.rate_limit);
        clear_options(&mut self.basic_auth);
        clear_options(&mut self.forward_auth);
        self.redirect_regex = None;
        if let Some(headers) = self.headers.take() {
            let origins = headers.access_control_allow_origin_list;
            self.headers = Some(Headers {
                access_control_allow_origin_list: origins.into_iter().take(1).collect(),
                ..Headers::default()
            });
        }
    }
}

impl IpList {
    /// Only a range of every address changes whether the list guards.
    fn keep_only_open_ranges(&mut self) {
        self.source_range
            .retain(|range| range.trim().ends_with("/0"));
        self.source_range.truncate(2);
        self.other.clear();
    }
}

fn clear_options<T: Default>(options: &mut Option<T>) {
    if let Some(options) = options {
        *options = T::default();
    }
}

/// How an Ingress names this Middleware.
pub fn reference_to(key: &Key) -> String {
    format!("{}{PROVIDER}", collapse(&key.to_string()))
}

/// Why Middlewares can be neither read nor written, if so.
pub fn why_unavailable(resolved: &Resolved) -> Option<String> {
    resolved
        .view
        .cannot_read(MIDDLEWARE, resolved.spec.key.namespace())
}
