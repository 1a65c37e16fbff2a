//! What users' annotations are for, judged by their names and values.

use crate::model::Labels;

/// Whether an ingress controller's annotation can decide who gets through. Snippets and filters can do anything.
pub fn controls_access(key: &str) -> bool {
    const CONTROLLERS: [&str; 9] = [
        "ingress.kubernetes.io",
        "nginx.org",
        "nginx.com",
        "f5.com",
        "haproxy.org",
        "haproxy.com",
        "haproxy-ingress.github.io",
        "zalando.org",
        "konghq.com",
    ];
    const WORDS: [&str; 22] = [
        "auth",
        "jwt",
        "oidc",
        "satisfy",
        "allowlist",
        "allow-list",
        "whitelist",
        "denylist",
        "deny-list",
        "blacklist",
        "allowed-hosts",
        "modsecurity",
        "owasp",
        "waf",
        "app-protect",
        "policies",
        "plugins",
        "snippet",
        "config-backend",
        "middlewares",
        "tls.options",
        "skipper-",
    ];
    let (domain, name) = key.split_once('/').unwrap_or_default();
    let is_redirect = name == "skipper-ingress-redirect";
    CONTROLLERS.iter().any(|known| domain.ends_with(known))
        && !is_redirect
        && WORDS.iter().any(|word| name.contains(word))
}

/// The annotations with which the user sends requests to a function. Asking a function about a request, as
/// `auth-url` does, leaves the request's own path alone.
pub fn rewrites(annotations: &Labels) -> impl Iterator<Item = &String> {
    const ASIDES: [&str; 6] = ["auth", "mirror", "redirect", "error", "health", "app-root"];
    let is_rewrite = |key: &str, value: &str| {
        let name = key.rsplit('/').next().unwrap_or(key);
        names_a_function(value) && !ASIDES.iter().any(|word| name.contains(word))
    };
    annotations.iter().filter(move |(key, value)| is_rewrite(key, value)).map(|(key, _)| key)
}

pub fn names_a_function(value: &str) -> bool {
    value.contains("/function/") || value.contains("/async-function/")
}
