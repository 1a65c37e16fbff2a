//! Any other ingress controller. Without a rewrite a domain would serve the whole gateway, so there is no such route.
//!
//! Nothing says which annotations it reads, so `guess.rs`, and no other file, judges them by their words.

mod guess;
mod read;
mod refusal;

use self::refusal::{Caveat, Refusal};
use super::input::{Draft, Input};
use super::proxy_trait::Proxy;
use super::rewrite_types::{Rewrite, RewriteOrder};
use crate::api::{Labels, Text};
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw};
use crate::resolve::Class;
use crate::served::{Features, Profile};

pub use guess::{guarding, guess_guard, is_for_another_proxy, is_rewrite, title_of};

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

impl Proxy for Unknown {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn rewrites<'a>(&self, annotations: &'a Labels, class: &Class) -> Vec<(&'a String, &'a Text)> {
        let mut rewrites = Vec::new();
        for (key, value) in annotations {
            if is_rewrite(key, value)
                && (class.controller.is_none() || !is_for_another_proxy(key, class))
            {
                rewrites.push((key, value));
            }
        }
        rewrites
    }

    /// A known proxy's annotation is read as that proxy would read it. Of any other, only the path in it can be.
    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        if let Some(proxy) = guess::declaring_proxy(key) {
            let (_, rules) = proxy.read_rewrite(key, value, input)?;
            return Ok((RewriteOrder::Instead, rules));
        }
        let replacement = path_in(value).replace('\\', "$");
        let rule = PathRule::set(input.route.mount.path(), &replacement);
        Ok((RewriteOrder::Instead, vec![rule]))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let class = &input.context.class;
        if let Rewrite::Ours(target) = input.rewrite {
            return Err(no_rewrite_known(class, target).into());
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
    match &class.controller {
        Some(controller) => controller == "ingress.k8s.aws/alb",
        None => class.name == "alb",
    }
}

/// The function's path in an annotation's value, or else the value's first word.
fn path_in(value: &str) -> &str {
    let start = value.find("/async-function/").or(value.find("/function/"));
    let from_start = &value[start.unwrap_or_default()..];
    from_start.split(ends_path).next().unwrap_or_default()
}

fn ends_path(character: char) -> bool {
    character.is_whitespace() || "\"';,".contains(character)
}

fn no_rewrite_known(class: &Class, target: &str) -> Refusal {
    match &class.controller {
        Some(controller) => Refusal::UnknownController {
            class: class.name.clone(),
            controller: controller.clone(),
            target: target.into(),
        },
        None => Refusal::UnknownClass {
            class: class.name.clone(),
            target: target.into(),
        },
    }
}
