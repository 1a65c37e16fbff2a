//! Skipper. It routes on the cleaned path but filters see the raw one, so the rewrite has to match any path.

mod filters;
mod read;
mod refusal;

use std::collections::BTreeSet;

use serde_json::json;

use self::refusal::Refusal;
use super::rewrite::{Rewrite, RewriteOrder};
use super::{Draft, Input, Proxy};
use crate::api::{Labels, PathType};
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw};
use crate::served::{
    ExternalNames, Features, Keys, Matching, Profile, Purpose, RespellTrigger, Script,
};

const DOMAIN: &str = "zalando.org";
const FILTER: &str = "zalando.org/skipper-filter";
const BACKEND: &str = "zalando.org/skipper-backend";
const REDIRECT: &str = "zalando.org/skipper-ingress-redirect";
/// The most bytes in a chain of filters. A longer chain takes too long to check.
const MAX_CHAIN_BYTES: usize = 32 << 10;

/// How the names of Skipper's filters start, by what they do.
static FILTERS: Script = Script {
    separators: &["->"],
    rewrites: &["setPath", "modPath"],
    guards: &[
        "basicAuth",
        "webhook",
        "oauth",
        "jwtValidation",
        "opaAuthorize",
        "mtls",
    ],
    harmless: &[
        "setRe",
        "appendRe",
        "modRe",
        "dropRe",
        "copyRe",
        "compress",
        "corsOrigin",
        "ratelimit",
        "clientRatelimit",
        "clusterRatelimit",
        "clusterClientRatelimit",
        "backendTimeout",
        "preserveHost",
        "flowId",
        "disableAccessLog",
    ],
};
/// How the names of Skipper's predicates start, by what they do.
static PREDICATES: Script = Script {
    separators: &["&&"],
    rewrites: &[],
    guards: &["ClientIP", "Source", "JWTPayload"],
    harmless: &["Weight", "True"],
};

pub struct Skipper;

static PROFILE: Profile = Profile {
    name: "skipper",
    title: "Skipper",
    controllers: &["zalando.org/skipper"],
    class: Some("skipper"),
    keys: &[
        Keys(Purpose::Script(&FILTERS), &[DOMAIN], &["skipper-filter"]),
        Keys(
            Purpose::Script(&PREDICATES),
            &[DOMAIN],
            &["skipper-predicate"],
        ),
        Keys(Purpose::MayGuard, &[DOMAIN], &["skipper-routes"]),
        Keys(
            Purpose::SameAs("spec.tls.redirect"),
            &[DOMAIN],
            &["skipper-ingress-redirect"],
        ),
        Keys(
            Purpose::Other,
            &[DOMAIN],
            &["skipper-*", "ratelimit", "backend-weights"],
        ),
    ],
    reroutes: &[
        "skipper-routes",
        "skipper-ingress-path-mode",
        "skipper-backend",
        "backend-weights",
        "ratelimit",
    ],
    // No policy field is applied. A stranger to `ClientIP` falls through to another route, and Skipper's rate limits go
    // by a header that a client can set. Its `webhook` follows a redirect, so a login service that sends strangers to a
    // sign-in page lets them all in.
    features: Features {
        regex_paths: true,
        wildcard_hosts: false,
        needs_no_class: true,
        external_names: ExternalNames::Refused(
            "with one Skipper ignores the path, and takes the whole host",
        ),
        ..Features::USUAL
    },
    matching: Matching {
        respell_triggers: RespellTrigger::for_untyped,
        serves_classless: true,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
};

impl Proxy for Skipper {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Skipper joins both annotations into one chain, and drops the whole chain if it cannot parse it.
    fn check_annotations(&self, annotations: &Labels) -> Result<(), Obstacle> {
        for key in [FILTER, "zalando.org/ratelimit"] {
            let Some(chain) = chain_in(annotations, key) else {
                continue;
            };
            if chain.len() > MAX_CHAIN_BYTES {
                let kibibytes = MAX_CHAIN_BYTES >> 10;
                return Err(Refusal::ChainTooLong { key, kibibytes }.into());
            }
            if !filters::is_chain(chain) {
                return Err(Refusal::MalformedChain { key }.into());
            }
        }
        if annotations.contains_key(BACKEND) {
            let key = BACKEND.into();
            return Err(Refusal::DropsRewrite { key }.into());
        }
        Ok(())
    }

    fn read_rewrite(
        &self,
        _: &str,
        chain: &str,
        input: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        let rewriting = FILTERS.rewriting(chain).take(PathRule::MAX + 1);
        let rules = filters::read_rewrites(rewriting, &input.route.mount)?;
        Ok((RewriteOrder::Before, rules))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        check_route(input)?;
        spell_paths(input, draft);
        spell_filters(input, draft);
        if matches!(input.route.mount, Mount::Exact(_)) {
            // An Exact path would otherwise tie with a Prefix of the same path.
            draft.suggest(DOMAIN, "skipper-predicate", "Weight(1)");
        }
        if let Some(redirect) = input.spec.redirect() {
            draft.suggest(DOMAIN, "skipper-ingress-redirect", redirect);
        }
        Ok(())
    }

    /// Skipper names a route after its host with each dot and dash as an underscore, and keeps one route of each name.
    fn splits_hosts(&self, input: &Input) -> bool {
        let mut names = BTreeSet::new();
        for host in input.hosts.iter() {
            names.insert(host.as_str().replace('-', "."));
        }
        names.len() < input.hosts.len()
    }
}

/// Refuses a route that Skipper would not serve as the spec says.
fn check_route(input: &Input) -> Result<(), Refusal> {
    let mount = &input.route.mount;
    if let Mount::Regex(regex) = mount {
        if let Some(length) = input.neighbours.above {
            let above = regex[..length.max(1)].to_string();
            return Err(Refusal::RegexBelowPrefix { above });
        }
    } else if mount.path().contains([':', '*']) {
        return Err(Refusal::ParameterInPath);
    } else if input.spec.host.is_any() && !mount.is_root() {
        return Err(Refusal::PathOnAnyHost);
    }
    if input.spec.redirect() == Some(true) && !input.spec.annotations.contains_key(REDIRECT) {
        return Err(Refusal::Redirect { key: REDIRECT });
    }
    Ok(())
}

fn spell_paths(input: &Input, draft: &mut Draft) {
    let mount = &input.route.mount;
    // As a Prefix, the root of any host would come before every host's regexes, and their paths that have no type.
    let is_last_resort = input.spec.host.is_any() && mount.is_root();
    if is_last_resort || matches!(mount, Mount::Regex(_)) {
        // The route needs this mode, whatever Skipper's default is.
        draft.suggest(DOMAIN, "skipper-ingress-path-mode", "kubernetes-ingress");
    }
    if is_last_resort && (input.spec.rewrite || input.route.target.is_none()) {
        draft.paths = vec![("/".into(), PathType::ImplementationSpecific)];
        return;
    }
    draft.paths = match input.rewrite {
        Rewrite::Ours(_) => input.native(),
        Rewrite::None if input.neighbours.above.is_some() => input.native(),
        Rewrite::Users if input.spec.rewrite => input.native(),
        Rewrite::None | Rewrite::Users => input.as_typed(),
    };
}

/// Writes the chain of filters: the timeout, then the user's own, and then our rewrite.
fn spell_filters(input: &Input, draft: &mut Draft) {
    let mut chain = Vec::new();
    if let Some(seconds) = input.spec.timeout_seconds {
        chain.push(format!("backendTimeout(\"{seconds}s\")"));
    }
    if let Some(users_own) = chain_in(&draft.annotations, FILTER) {
        chain.push(users_own.into());
    }
    if let Rewrite::Ours(target) = input.rewrite {
        chain.push(mod_path(input, target));
        input.check_capture(draft);
    }
    if !chain.is_empty() {
        draft
            .annotations
            .insert(FILTER.into(), chain.join(" -> ").into());
    }
}

/// Writes the filter that sends the route's requests to `target`.
fn mod_path(input: &Input, target: &str) -> String {
    let PathRule { regex, replacement } = match &input.route.mount {
        Mount::Regex(regex) => PathRule::replace(
            &format!("(?s)^(?:{regex})?.*$"),
            &format!("{target}/${{1}}"),
        ),
        _ => input.path_rule(target),
    };
    // Skipper's strings are escaped as JSON's are.
    format!("modPath({}, {})", json!(regex), json!(replacement))
}

/// Gives the chain of filters in an annotation, unless that is missing or blank.
fn chain_in<'a>(annotations: &'a Labels, key: &str) -> Option<&'a str> {
    match annotations.get(key)?.trim() {
        "" => None,
        chain => Some(chain),
    }
}
