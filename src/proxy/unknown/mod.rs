//! Any other ingress controller. Without a rewrite a domain would serve the whole gateway, so there is no such route.
//!
//! Nothing says which annotations it reads, so this file, and no other, judges them by their words.

mod read;
mod refusal;

use self::refusal::{Caveat, Refusal};
use super::rewrite::{Rewrite, Turn};
use super::{Draft, Input, KNOWN, Proxy, reach};
use crate::api::{Kind, Labels, Text};
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw};
use crate::policy::Guarding;
use crate::resolve::Class;
use crate::served::{Features, Profile};

pub struct Unknown;

static PROFILE: Profile = Profile {
    name: Profile::UNKNOWN,
    title: "an unknown controller",
    // A regex is passed on as typed, like any other path.
    features: Features {
        regex_paths: true,
        timeout: false,
        redirect: false,
        spares_challenges: true,
        ..Features::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
};

/// Controllers with no folder of their own: a title, how their annotations' domains end, and a word in their names.
const OTHERS: [(&str, &str, &str); 9] = [
    (
        "the AWS Load Balancer Controller",
        "alb.ingress.kubernetes.io",
        "alb",
    ),
    (
        "Azure Application Gateway",
        "appgw.ingress.kubernetes.io",
        "application-gateway",
    ),
    ("APISIX", "apisix.apache.org", "apisix"),
    ("F5 BIG-IP", "virtual-server.f5.com", "f5"),
    ("Cilium", "ingress.cilium.io", "cilium"),
    ("Contour", "projectcontour.io", "contour"),
    ("Kong", "konghq.com", "kong"),
    ("OpenShift's router", "router.openshift.io", "openshift"),
    ("Pomerium", "pomerium.io", "pomerium"),
];

impl Proxy for Unknown {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn rewrites<'a>(&self, annotations: &'a Labels, class: &Class) -> Vec<(&'a String, &'a Text)> {
        let may_be_read = |key: &str| class.controller.is_none() || !is_anothers(key, class);
        annotations
            .iter()
            .filter(|(key, value)| is_rewrite(key, value) && may_be_read(key))
            .collect()
    }

    /// A known proxy's annotation is read as that proxy would read it. Of any other, only the path in it can be.
    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
        if let Some(proxy) = declaring(key) {
            return proxy
                .read_rewrite(key, value, input)
                .map(|(_, rules)| (Turn::Instead, rules));
        }
        let start = value
            .find("/async-function/")
            .or(value.find("/function/"))
            .unwrap_or_default();
        let path = value[start..]
            .split(|c: char| c.is_whitespace() || "\"';,".contains(c))
            .next()
            .unwrap_or_default();
        Ok((
            Turn::Instead,
            vec![PathRule::set(
                input.route.mount.path(),
                &path.replace('\\', "$"),
            )],
        ))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let class = &input.context.class;
        if let Rewrite::Ours(target) = input.rewrite {
            let (target, class_name) = (target.into(), class.name.clone());
            return Err(match class.controller.clone() {
                Some(controller) => Refusal::UnknownController {
                    class: class_name,
                    controller,
                    target,
                }
                .into(),
                None => Refusal::UnknownClass {
                    class: class_name,
                    target,
                }
                .into(),
            });
        }
        draft.paths = if reads_globs(class) && !matches!(input.route.mount, Mount::Regex(_)) {
            input.native()
        } else {
            input.as_typed()
        };
        if class.is_missing {
            draft.warnings.push(
                Caveat::NoIngressClass {
                    class: class.name.to_string(),
                }
                .into(),
            );
        }
        Ok(())
    }
}

/// The AWS Load Balancer Controller reads a path with no type as a glob, so `/` would match only itself. A
/// glob that the user has written, such as `/*`, counts as a regex here, and stays as it is.
fn reads_globs(class: &Class) -> bool {
    class
        .controller
        .as_deref()
        .map_or(class.name == "alb", |controller| {
            controller == "ingress.k8s.aws/alb"
        })
}

/// Whether an annotation's name says that it rewrites, and its value names a function.
pub fn is_rewrite(key: &str, value: &str) -> bool {
    let name = key.rsplit('/').next().unwrap_or(key);
    ["rewrite", "path-prefix", "transforms"]
        .iter()
        .any(|word| name.contains(word))
        && reach::functions_in(value).next().is_some()
}

/// Whether an annotation is known to be for a proxy, and nothing says that this class is that proxy's.
pub fn is_anothers(key: &str, class: &Class) -> bool {
    let is_named = |word| {
        class
            .controller
            .as_deref()
            .unwrap_or(&class.name)
            .contains(word)
    };
    other(key).map_or_else(|| declaring(key).is_some(), |(.., word)| !is_named(word))
}

/// The controller with no folder of its own that reads this annotation.
pub fn title_of(key: &str) -> Option<&'static str> {
    other(key).map(|(title, ..)| title)
}

/// The same as [`guards`], for an annotation that is known to be for a controller with no folder of its own.
pub fn guess_guard(key: &str, value: &str) -> Option<Guarding> {
    other(key).map(|_| guards(key, value))
}

/// Whether an annotation that no proxy declares decides who gets through.
pub fn guards(key: &str, value: &str) -> Guarding {
    /// Whole words that mean so under any domain.
    const WORDS: &str = "auth authentication authorization oauth jwt oidc mtls allowlist whitelist denylist blacklist blocklist cidrs waf wafv2";
    /// Parts of names that may mean so under a proxy's domain. Snippets and plugins can do anything.
    const PARTS: &str = "allow deny client-ca polic plugin security-groups snippet scheme web-acl conditions private csrf methods";
    let (_, name) = key.split_once('/').unwrap_or_default();
    if ["", "false", "none", "internet-facing"].contains(&value.trim())
        || name.contains("cors")
        || name.contains("ssl-policy")
    {
        Guarding::No
    } else if name
        .split(['-', '_', '.'])
        .any(|word| WORDS.split(' ').any(|known| known == word))
    {
        if other(key).is_some() {
            Guarding::Yes
        } else {
            Guarding::Maybe
        }
    } else if other(key).is_some() && PARTS.split(' ').any(|part| name.contains(part)) {
        Guarding::Maybe
    } else {
        Guarding::No
    }
}

fn other(key: &str) -> Option<(&'static str, &'static str, &'static str)> {
    let (domain, _) = key.split_once('/')?;
    OTHERS.into_iter().find(|(_, end, _)| domain.ends_with(end))
}

/// The known ingress controller that reads an annotation, and above all one that rewrites with it.
fn declaring(key: &str) -> Option<&'static dyn Proxy> {
    let all = KNOWN
        .iter()
        .copied()
        .filter(|proxy| proxy.profile().kind == Kind::Ingress);
    let declared =
        all.filter_map(|proxy| Some((proxy.profile().purpose_of(key)?.rewrites(""), proxy)));
    declared
        .min_by_key(|(rewrites, _)| !rewrites)
        .map(|(_, proxy)| proxy)
}
