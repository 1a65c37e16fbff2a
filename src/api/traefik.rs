//! Traefik's Middleware, and how an Ingress refers to one.

use super::Key;
use super::foreign::foreign;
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

foreign! {
    pub struct MiddlewareSpec {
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

impl MiddlewareSpec {
    /// Drops the settings of whatever does not change the path, and keeps only what shows its kind.
    pub fn keep_only_kinds(&mut self) {
        fn empty<T: Default>(settings: &mut Option<T>) {
            *settings = settings.as_ref().map(|_| T::default());
        }
        self.other
            .values_mut()
            .for_each(|settings| *settings = true.into());
        [&mut self.ip_allow_list, &mut self.ip_white_list]
            .into_iter()
            .for_each(empty);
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

/// The items of an Ingress's list of Middlewares.
pub fn references(list: &str) -> impl Iterator<Item = &str> {
    list.split(',')
        .map(str::trim)
        .filter(|reference| !reference.is_empty())
}
