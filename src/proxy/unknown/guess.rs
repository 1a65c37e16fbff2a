//! Guesses at what an annotation does, and whose it is, from its words alone.

use crate::api::Kind;
use crate::policy::Guarding;
use crate::proxy::proxy_trait::Proxy;
use crate::proxy::{KNOWN, reach};
use crate::resolve::Class;

/// An ingress controller that has no folder of its own.
struct OtherController {
    title: &'static str,
    /// How the domains of its annotations end.
    domain: &'static str,
    /// A word that the name of its controller, or of its class, has in it.
    word_in_name: &'static str,
}

static OTHER_CONTROLLERS: [OtherController; 9] = [
    OtherController {
        title: "the AWS Load Balancer Controller",
        domain: "alb.ingress.kubernetes.io",
        word_in_name: "alb",
    },
    OtherController {
        title: "Azure Application Gateway",
        domain: "appgw.ingress.kubernetes.io",
        word_in_name: "application-gateway",
    },
    OtherController {
        title: "APISIX",
        domain: "apisix.apache.org",
        word_in_name: "apisix",
    },
    OtherController {
        title: "F5 BIG-IP",
        domain: "virtual-server.f5.com",
        word_in_name: "f5",
    },
    OtherController {
        title: "Cilium",
        domain: "ingress.cilium.io",
        word_in_name: "cilium",
    },
    OtherController {
        title: "Contour",
        domain: "projectcontour.io",
        word_in_name: "contour",
    },
    OtherController {
        title: "Kong",
        domain: "konghq.com",
        word_in_name: "kong",
    },
    OtherController {
        title: "OpenShift's router",
        domain: "router.openshift.io",
        word_in_name: "openshift",
    },
    OtherController {
        title: "Pomerium",
        domain: "pomerium.io",
        word_in_name: "pomerium",
    },
];

/// Whole words that mean a guard in an annotation's name, under any domain.
const GUARD_WORDS: [&str; 15] = [
    "auth",
    "authentication",
    "authorization",
    "oauth",
    "jwt",
    "oidc",
    "mtls",
    "allowlist",
    "whitelist",
    "denylist",
    "blacklist",
    "blocklist",
    "cidrs",
    "waf",
    "wafv2",
];

/// Parts of names that may mean a guard under a proxy's domain. Snippets and plugins can do anything.
const GUARD_PARTS: [&str; 13] = [
    "allow",
    "deny",
    "client-ca",
    "polic",
    "plugin",
    "security-groups",
    "snippet",
    "scheme",
    "web-acl",
    "conditions",
    "private",
    "csrf",
    "methods",
];

/// Whether an annotation's name says that it rewrites, and its value names a function.
pub fn is_rewrite(key: &str, value: &str) -> bool {
    let name = key.rsplit('/').next().unwrap_or(key);
    ["rewrite", "path-prefix", "transforms"]
        .iter()
        .any(|word| name.contains(word))
        && reach::functions_in(value).next().is_some()
}

/// Whether an annotation is known to be for a proxy, and nothing says that this class is that proxy's.
pub fn is_for_another_proxy(key: &str, class: &Class) -> bool {
    let Some(controller) = other_controller(key) else {
        return declaring_proxy(key).is_some();
    };
    let name = class.controller.as_deref().unwrap_or(&class.name);
    !name.contains(controller.word_in_name)
}

/// The title of the controller with no folder of its own that reads this annotation.
pub fn title_of(key: &str) -> Option<&'static str> {
    Some(other_controller(key)?.title)
}

/// What [`guarding`] says, but only of an annotation that is known to be for a controller with no folder of its own.
pub fn guess_guard(key: &str, value: &str) -> Option<Guarding> {
    other_controller(key)?;
    Some(guarding(key, value))
}

/// Whether an annotation that no proxy declares decides who gets through.
pub fn guarding(key: &str, value: &str) -> Guarding {
    let (_, name) = key.split_once('/').unwrap_or_default();
    let is_switched_off = ["", "false", "none", "internet-facing"].contains(&value.trim());
    if is_switched_off || name.contains("cors") || name.contains("ssl-policy") {
        return Guarding::No;
    }
    let is_a_controllers = other_controller(key).is_some();
    if name
        .split(['-', '_', '.'])
        .any(|word| GUARD_WORDS.contains(&word))
    {
        return if is_a_controllers {
            Guarding::Yes
        } else {
            Guarding::Maybe
        };
    }
    if is_a_controllers && GUARD_PARTS.iter().any(|part| name.contains(part)) {
        return Guarding::Maybe;
    }
    Guarding::No
}

fn other_controller(key: &str) -> Option<&'static OtherController> {
    let (domain, _) = key.split_once('/')?;
    OTHER_CONTROLLERS
        .iter()
        .find(|controller| domain.ends_with(controller.domain))
}

/// The first known ingress controller that rewrites with an annotation, or else the first that reads it at all.
pub fn declaring_proxy(key: &str) -> Option<&'static dyn Proxy> {
    let mut first_reader = None;
    for &proxy in KNOWN {
        let profile = proxy.profile();
        if profile.kind == Kind::Ingress
            && let Some(purpose) = profile.purpose_of(key)
        {
            if purpose.rewrites("") {
                return Some(proxy);
            }
            first_reader.get_or_insert(proxy);
        }
    }
    first_reader
}
