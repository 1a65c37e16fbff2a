//! Traefik's Middleware, and how an Ingress refers to one.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::foreign::foreign;
use crate::api::json::to_json;
use crate::api::{Feature, Key, Kind, KindInfo, KindRole, Object, ProxyKind, Spec};
use crate::model::PathRule;
use crate::policy::{Field, Guarding};
use crate::served::Check;
use crate::values::collapse;

/// What follows `NAMESPACE-NAME` in a reference to a Middleware object.
pub const PROVIDER: &str = "@kubernetescrd";

pub const GROUP: &str = "traefik.io";

/// The kind of Middleware that decides who gets through, and has no struct here.
pub const DIGEST_AUTH: &str = "digestAuth";
/// Those with no struct here that do not. A plugin may.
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
    namesake: Some(MIDDLEWARE),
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
        /// Its name before 2.11.
        pub ip_white_list: Option<IpList>,
        pub rate_limit: Option<RateLimit>,
        pub headers: Option<Headers>,
        pub basic_auth: Option<BasicAuth>,
        pub forward_auth: Option<ForwardAuth>,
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

    pub struct RateLimit {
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

    pub struct BasicAuth {
        pub secret: String,
    }

    pub struct ForwardAuth {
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

/// One whose name has a dot, or two dashes in a row, goes by a reference that does not spell that name.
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
        let spec = object
            .proxy_spec()
            .filter(|_| KINDS.contains(&object.kind))?;
        Self::deserialize(spec).ok()
    }

    /// The guards and limits that it stands for, apart from those that it chains. `source` is its object.
    pub fn steps(&self, source: &str) -> Vec<Check> {
        let step = |field| Some(Check::of_field(field, self.setting(field)?, source));
        let mut steps = Vec::from_iter(Field::ALL.into_iter().filter_map(step));
        for kind in self
            .other
            .keys()
            .filter(|kind| !HARMLESS.contains(&kind.as_str()))
        {
            let guards = if kind == DIGEST_AUTH {
                Guarding::Yes
            } else {
                Guarding::Maybe
            };
            steps.push(Check::other(guards, kind, source));
        }
        steps
    }

    /// The setting that this field of a policy is written as, if it has that.
    fn setting(&self, field: Field) -> Option<String> {
        match field {
            Field::AllowFrom => Some(
                self.ip_allow_list
                    .as_ref()
                    .or(self.ip_white_list.as_ref())?
                    .source_range
                    .join(","),
            ),
            Field::RateLimit => Some(self.rate_limit.as_ref()?.average.to_string()),
            Field::Cors => Some(
                self.headers
                    .as_ref()?
                    .access_control_allow_origin_list
                    .join(","),
            )
            .filter(|origins| !origins.is_empty()),
            Field::BasicAuth => Some(self.basic_auth.as_ref()?.secret.clone()),
            Field::ForwardAuth => Some(self.forward_auth.as_ref()?.address.clone()),
            Field::MaxBodySize => match self.buffering.as_ref()?.max_request_body_bytes {
                0 => None,
                bytes => Some(bytes.to_string()),
            },
        }
    }

    /// How it changes a path.
    pub fn path_rules(&self) -> Vec<PathRule> {
        let path_rules = [
            self.add_prefix
                .as_ref()
                .map(|add| PathRule::add_prefix(&add.prefix)),
            self.replace_path
                .as_ref()
                .map(|replace| PathRule::set("", &replace.path)),
            self.replace_path_regex
                .as_ref()
                .map(|replace| PathRule::replace(&replace.regex, &replace.replacement)),
            self.strip_prefix.as_ref().map(|strip| {
                PathRule::strip(strip.prefixes.iter().map(|text| regex_lite::escape(text)))
            }),
            self.strip_prefix_regex
                .as_ref()
                .map(|strip| PathRule::strip(strip.regex.clone())),
        ];
        path_rules.into_iter().flatten().collect()
    }

    /// Drops the settings of whatever does not change the path, and keeps only what shows its kind.
    fn keep_only_kinds(&mut self) {
        fn empty<T: Default>(settings: &mut Option<T>) {
            *settings = settings.as_ref().map(|_| T::default());
        }
        self.other
            .values_mut()
            .for_each(|settings| *settings = true.into());
        for list in [&mut self.ip_allow_list, &mut self.ip_white_list]
            .into_iter()
            .flatten()
        {
            // Only a range of every address changes whether the list guards.
            list.source_range
                .retain(|range| range.trim().ends_with("/0"));
            list.source_range.truncate(2);
            list.other.clear();
        }
        empty(&mut self.rate_limit);
        empty(&mut self.basic_auth);
        empty(&mut self.forward_auth);
        self.redirect_regex = None;
        self.headers = self.headers.take().map(|headers| Headers {
            access_control_allow_origin_list: headers
                .access_control_allow_origin_list
                .into_iter()
                .take(1)
                .collect(),
            ..Headers::default()
        });
    }
}

/// How an Ingress names this Middleware.
pub fn reference_to(key: &Key) -> String {
    format!("{}{PROVIDER}", collapse(&key.to_string()))
}
