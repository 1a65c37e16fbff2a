//! What users' annotations are for, judged by their names and values.

use crate::model::Labels;

/// Whether an annotation can decide who gets through.
pub fn controls_access(key: &str) -> bool {
    /// Whole words that mean so under any domain.
    const WORDS: &str = "auth authentication authorization oauth jwt oidc mtls allowlist whitelist denylist blacklist blocklist cidrs waf wafv2";
    const CONTROLLERS: &str = "ingress.kubernetes.io nginx.org nginx.com f5.com haproxy.org haproxy.com \
        haproxy-ingress.github.io zalando.org konghq.com apisix.apache.org pomerium.io";
    /// Parts of names that mean so to those controllers. Snippets, filters and plugins can do anything.
    const PARTS: &str = "allow-list deny-list allowed client-ca satisfy modsecurity owasp app-protect polic plugin security-groups \
        snippet config-backend middlewares tls.options skipper-filter skipper-predicate skipper-routes";
    let (domain, name) = key.split_once('/').unwrap_or_default();
    name.split(['-', '_', '.']).any(|word| WORDS.split(' ').any(|known| known == word))
        || (CONTROLLERS.split(' ').any(|known| domain.ends_with(known))
            && PARTS.split(' ').any(|part| name.contains(part)))
}

/// The annotations with which the user sends requests to a function. Asking a function about a request, as
/// `auth-url` does, leaves the request's own path alone.
pub fn rewrites(annotations: &Labels) -> impl Iterator<Item = &String> {
    const ASIDES: [&str; 7] = ["auth", "header", "mirror", "redirect", "error", "health", "app-root"];
    let is_rewrite = |key: &str, value: &str| {
        let name = key.rsplit('/').next().unwrap_or(key);
        names_a_function(value) && !ASIDES.iter().any(|word| name.contains(word))
    };
    annotations.iter().filter(move |(key, value)| is_rewrite(key, value)).map(|(key, _)| key)
}

/// A link to a function, or to a page about one, is no path to rewrite to.
pub fn names_a_function(value: &str) -> bool {
    let mut words = value.split_whitespace().filter(|word| !word.contains("://"));
    words.any(|word| word.contains("/function/") || word.contains("/async-function/"))
}
