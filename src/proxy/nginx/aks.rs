//! The annotations that AKS app routing refuses, although the ingress-nginx that it runs would take them.

use super::annotations::DOMAIN;
use super::refusal::{Origin, Refusal};
use crate::api::Labels;
use crate::model::Obstacle;
use crate::proxy::Input;

/// AKS app routing skips an Ingress that has one of these anywhere in the value of an annotation of nginx's.
const BLOCKED_WORDS: [&str; 10] = [
    "load_module",
    "lua_package",
    "_by_lua",
    "location",
    "root",
    "proxy_pass",
    "serviceaccount",
    "{",
    "}",
    "'",
];

/// Refuses annotations for which AKS app routing would skip the Ingress. On any other class, all pass.
pub fn check(input: &Input, annotations: &Labels) -> Result<(), Obstacle> {
    if !is_on_aks(input) {
        return Ok(());
    }
    for (key, value) in annotations {
        if key.starts_with(DOMAIN)
            && let Some(word) = BLOCKED_WORDS.iter().find(|word| value.contains(**word))
        {
            let refusal = Refusal::BlockedOnAks {
                word,
                key: key.clone(),
                value: value.to_string(),
                origin: origin_of(key, input),
            };
            return Err(refusal.into());
        }
    }
    Ok(())
}

fn is_on_aks(input: &Input) -> bool {
    match &input.context.class.controller {
        Some(controller) => controller.contains("approuting.kubernetes.azure"),
        None => false,
    }
}

fn origin_of(key: &str, input: &Input) -> Origin {
    if input.spec.annotations.contains_key(key) {
        Origin::Annotation
    } else if input.route.redirects || !key.ends_with("rewrite-target") {
        Origin::Field
    } else {
        Origin::FunctionName
    }
}
