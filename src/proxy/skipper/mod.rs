//! Skipper. It routes on the cleaned path but filters see the raw one, so the rewrite has to match any path.

mod read;
mod refusal;

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_json::json;

use self::refusal::Refusal;
use super::rewrite::{Rewrite, Turn};
use super::{Draft, Input, Proxy};
use crate::api::{Labels, PathType};
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw};
use crate::served::{
    ExternalNames, Features, Keys, Matching, Profile, Purpose, RespellTrigger, Script,
};

const DOMAIN: &str = "zalando.org";
const FILTER: &str = "zalando.org/skipper-filter";
const REDIRECT: &str = "zalando.org/skipper-ingress-redirect";
/// In bytes. A longer chain takes too long to check.
const MAX_FILTERS: usize = 32 << 10;
/// A number, a string or a regex.
const ARGUMENT: &str = r#"-?[0-9.]+|"(\\.|[^"\\])*"|`[^`]*`|/(\\.|[^/\\])+/"#;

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
    // A stranger to `ClientIP` falls through to another route, and its rate limits go by a header that a client can set.
    // Its `webhook` follows a redirect, so a login service that sends strangers to a sign-in page lets them all in.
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

    /// It joins both annotations into one chain, and drops all of that if it cannot parse it.
    fn check_annotations(&self, annotations: &Labels) -> Result<(), Obstacle> {
        for key in [FILTER, "zalando.org/ratelimit"] {
            match filters(annotations, key) {
                Some(chain) if chain.len() > MAX_FILTERS => {
                    return Err(Refusal::ChainTooLong {
                        key,
                        kibibytes: MAX_FILTERS >> 10,
                    }
                    .into());
                }
                Some(chain) if !is_filter_chain(chain) => {
                    return Err(Refusal::MalformedChain { key }.into());
                }
                _ => {}
            }
        }
        match annotations.get_key_value("zalando.org/skipper-backend") {
            Some((key, _)) => Err(Refusal::DropsRewrite {
                key: key.to_string(),
            }
            .into()),
            None => Ok(()),
        }
    }

    fn read_rewrite(
        &self,
        _: &str,
        chain: &str,
        input: &Input,
    ) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
        let argument = Regex::new(ARGUMENT)?;
        let read = |filter: String| {
            let texts: Vec<_> = argument
                .find_iter(&filter)
                .take(3)
                .map(|found| unquote(found.as_str()))
                .collect();
            match (filter.starts_with("setPath"), &texts[..]) {
                (true, [path]) => Ok(PathRule::set(
                    input.route.mount.path(),
                    &path.replace("${", "${1}${"),
                )),
                (false, [regex, replacement]) => Ok(PathRule::replace(regex, replacement)),
                _ => Err(Refusal::MalformedFilter {
                    filter: filter.to_string(),
                }),
            }
        };
        let rules = FILTERS.rewriting(chain).take(PathRule::MAX + 1);
        Ok((
            Turn::Before,
            rules.map(read).collect::<Result<_, Refusal>>()?,
        ))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let mount = &input.route.mount;
        let is_regex = matches!(mount, Mount::Regex(_));
        if !is_regex && mount.path().contains([':', '*']) {
            return Err(Refusal::ParameterInPath.into());
        }
        if input.spec.host.is_any() && !mount.is_root() && !is_regex {
            return Err(Refusal::PathOnAnyHost.into());
        }
        if let Some(above) = input.neighbours.above.filter(|_| is_regex) {
            let above = &mount.path()[..above.max(1)];
            return Err(Refusal::RegexBelowPrefix {
                above: above.to_string(),
            }
            .into());
        }
        if input.spec.redirect() == Some(true) && !input.spec.annotations.contains_key(REDIRECT) {
            return Err(Refusal::Redirect { key: REDIRECT }.into());
        }
        // As a Prefix it would come before every host's regexes, and before their paths that have no type.
        let is_last_resort = input.spec.host.is_any() && mount.is_root();
        if is_regex || is_last_resort {
            // Whatever its default is.
            draft.suggest(DOMAIN, "skipper-ingress-path-mode", "kubernetes-ingress");
        }
        let mut chain = Vec::from_iter(
            input
                .spec
                .timeout_seconds
                .map(|seconds| format!("backendTimeout(\"{seconds}s\")")),
        );
        chain.extend(filters(&draft.annotations, FILTER).map(String::from));
        draft.paths = match input.rewrite {
            Rewrite::Ours(target) => {
                let PathRule { regex, replacement } = match mount {
                    Mount::Regex(regex) => PathRule::replace(
                        &format!("(?s)^(?:{regex})?.*$"),
                        &format!("{target}/${{1}}"),
                    ),
                    _ => input.path_rule(target),
                };
                input.check_capture(draft);
                // Skipper's strings are escaped as JSON's are.
                chain.push(format!("modPath({}, {})", json!(regex), json!(replacement)));
                input.native()
            }
            Rewrite::None if input.neighbours.above.is_some() => input.native(),
            Rewrite::Theirs if input.spec.rewrite => input.native(),
            Rewrite::None | Rewrite::Theirs => input.as_typed(),
        };
        if is_last_resort && (input.spec.rewrite || input.route.target.is_none()) {
            draft.paths = vec![("/".into(), PathType::ImplementationSpecific)];
        }
        if !chain.is_empty() {
            draft
                .annotations
                .insert(FILTER.into(), chain.join(" -> ").into());
        }
        if matches!(mount, Mount::Exact(_)) {
            // It would otherwise tie with a Prefix of the same path.
            draft.suggest(DOMAIN, "skipper-predicate", "Weight(1)");
        }
        if let Some(redirect) = input.spec.redirect() {
            draft.suggest(DOMAIN, "skipper-ingress-redirect", redirect);
        }
        Ok(())
    }

    /// It names a route after its host with each dot and dash as an underscore, and keeps one route of each name.
    fn splits_hosts(&self, input: &Input) -> bool {
        let names = BTreeSet::from_iter(
            input
                .hosts
                .iter()
                .map(|host| host.as_str().replace('-', ".")),
        );
        names.len() < input.hosts.len()
    }
}

fn filters<'a>(annotations: &'a Labels, key: &str) -> Option<&'a str> {
    annotations
        .get(key)
        .map(|chain| chain.trim())
        .filter(|chain| !chain.is_empty())
}

fn is_filter_chain(text: &str) -> bool {
    let argument = format!(r"\s*({ARGUMENT})\s*");
    let filter = format!(r"\s*[A-Za-z_]\w*\s*\((\s*|{argument}(,{argument})*)\)\s*");
    Regex::new(&format!("^{filter}(->{filter})*$")).is_ok_and(|chain| chain.is_match(text))
}

/// In a string, a backslash that escapes nothing stays.
fn unquote(argument: &str) -> String {
    let inner = argument
        .get(1..argument.len().saturating_sub(1))
        .unwrap_or_default();
    serde_json::from_str(argument).unwrap_or_else(|_| inner.replace("\\/", "/"))
}
