//! ingress-nginx, and AKS app routing, which runs it.
//!
//! One rewrite turns every path on its host into an unanchored regex, and the longest text is tried first. So a
//! prefix is `/a/(.*)` and `/a$(.*)`: unlike `/a(/|$)(.*)` they sort by the mount's length, and leave the rest
//! in `$1`, where users' own `rewrite-target`s expect it.

mod canary;
mod limits;
mod migrate;
mod order;
mod policy;
pub(super) mod read;
mod refusal;
mod values;

use serde_json::Value;

use self::refusal::{Origin, Refusal};
use super::input::Paths;
use super::migration::{AnnotationGroup, Migration};
use super::rewrite::{Rewrite, Turn};
use super::{Draft, Input, Proxy, ValidSpec};
use crate::api::{IngressPath, Kind, Labels, Object, PathType, Spec};
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw, WantedObject, escape};
use crate::policy::Field;
use crate::served::{Features, Keys, Matching, Profile, Purpose, RespellTrigger, Script};
use crate::values::collapse;

const DOMAIN: &str = "nginx.ingress.kubernetes.io";
const DOMAINS: &[&str] = &[DOMAIN];
/// AKS app routing skips an Ingress that has one of these anywhere in the value of an annotation of nginx's.
const BLOCKED_ON_AKS: [&str; 10] = [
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

/// nginx's configuration, in a location.
pub static SNIPPET: Script = Script {
    separators: &[";", "{", "}"],
    rewrites: &["rewrite ", "break ", "ngx.req.set_uri"],
    guards: &[
        "deny ",
        "auth_request ",
        "auth_basic ",
        "auth_jwt ",
        "access_by_lua",
        "return 401",
        "return 403",
    ],
    harmless: &[
        "add_header ",
        "more_set_",
        "more_clear_",
        "proxy_set_header ",
        "proxy_hide_header ",
        "proxy_buffer",
        "proxy_cache",
        "proxy_http_version ",
        "proxy_connect_timeout ",
        "proxy_read_timeout ",
        "proxy_send_timeout ",
        "client_max_body_size ",
        "expires ",
        "gzip",
        "access_log ",
        "sub_filter",
        "set ",
        "rewrite ",
    ],
};
/// There a rewrite comes before a location is chosen, so ours follows it.
pub static SERVER_SNIPPET: Script = Script {
    rewrites: &[],
    ..SNIPPET
};

pub struct Nginx;

static PROFILE: Profile = Profile {
    name: "nginx",
    title: "ingress-nginx",
    controllers: &[
        "*ingress-nginx*",
        "webapprouting.kubernetes.azure.com/nginx",
        "approuting.kubernetes.azure.com",
    ],
    class: Some("nginx"),
    keys: &[
        Keys(Purpose::Rewrite, DOMAINS, &["rewrite-target"]),
        Keys(
            Purpose::Script(&SNIPPET),
            DOMAINS,
            &["configuration-snippet"],
        ),
        Keys(
            Purpose::Script(&SERVER_SNIPPET),
            DOMAINS,
            &["server-snippet"],
        ),
        Keys(
            Purpose::Policy(Field::AllowFrom),
            DOMAINS,
            &["allowlist-source-range", "whitelist-source-range"],
        ),
        Keys(
            Purpose::Policy(Field::RateLimit),
            DOMAINS,
            &["limit-rps", "limit-rpm"],
        ),
        Keys(
            Purpose::PartOf(Field::RateLimit),
            DOMAINS,
            &["limit-burst-multiplier"],
        ),
        Keys(Purpose::Policy(Field::Cors), DOMAINS, &["enable-cors"]),
        Keys(Purpose::PartOf(Field::Cors), DOMAINS, &["cors-*"]),
        Keys(Purpose::Policy(Field::BasicAuth), DOMAINS, &["auth-type"]),
        Keys(Purpose::NameOf(Field::BasicAuth), DOMAINS, &["auth-secret"]),
        Keys(
            Purpose::PartOf(Field::BasicAuth),
            DOMAINS,
            &["auth-secret-type"],
        ),
        Keys(Purpose::Policy(Field::ForwardAuth), DOMAINS, &["auth-url"]),
        Keys(
            Purpose::PartOf(Field::ForwardAuth),
            DOMAINS,
            &["auth-response-headers"],
        ),
        Keys(
            Purpose::Policy(Field::MaxBodySize),
            DOMAINS,
            &["proxy-body-size"],
        ),
        Keys(Purpose::AnyOneGuard, DOMAINS, &["satisfy"]),
        Keys(
            Purpose::Guard,
            DOMAINS,
            &["auth-tls-secret", "denylist-source-range"],
        ),
        Keys(
            Purpose::MayGuard,
            DOMAINS,
            &["enable-modsecurity", "enable-owasp-core-rules"],
        ),
        Keys(
            Purpose::MayGuard,
            DOMAINS,
            &[
                "enable-global-auth",
                "auth-tls-match-cn",
                "modsecurity-snippet",
            ],
        ),
        Keys(
            Purpose::Redirect,
            DOMAINS,
            &["permanent-redirect", "temporal-redirect"],
        ),
        Keys(Purpose::TakesShare, DOMAINS, &["canary"]),
        Keys(Purpose::Regexes, DOMAINS, &["use-regex"]),
        Keys(
            Purpose::SameAs("spec.timeout"),
            DOMAINS,
            &["proxy-read-timeout", "proxy-send-timeout"],
        ),
        Keys(
            Purpose::SameAs("spec.tls.redirect"),
            DOMAINS,
            &["*ssl-redirect"],
        ),
        Keys(
            Purpose::SameAs("spec.redirectFrom"),
            DOMAINS,
            &["from-to-www-redirect"],
        ),
        Keys(Purpose::Other, DOMAINS, &["*"]),
    ],
    reroutes: &[
        "server-alias",
        "from-to-www-redirect",
        "canary*",
        "mirror-*",
        "default-backend",
        "*-snippet",
        "ssl-passthrough",
        "fastcgi-*",
    ],
    features: Features {
        regex_paths: true,
        policy: &[
            Field::AllowFrom,
            Field::RateLimit,
            Field::Cors,
            Field::BasicAuth,
            Field::ForwardAuth,
            Field::MaxBodySize,
        ],
        redirect_from: true,
        ..Features::USUAL
    },
    matching: Matching {
        ignores_case: true,
        rewrites_affect_host: true,
        is_plain,

        respell_triggers,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
};

impl Proxy for Nginx {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
        if PROFILE.purpose_of(key) != Some(Purpose::Rewrite) {
            return read_snippet(value, input);
        }
        match value
            .trim()
            .chars()
            .find(|&c| !c.is_ascii_alphanumeric() && !"-._~/:$".contains(c))
        {
            Some(c) => Err(Refusal::OddRewriteTarget { character: c }.into()),
            None => Ok((Turn::Instead, vec![read_target(value.trim(), input)?])),
        }
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let Input { spec, route, .. } = input;
        canary::check_users_own(input)?;
        draft.paths = match &route.target {
            Some(_) if !spec.rewrite => input.as_typed(),
            // A user's rewrite keeps our paths, which are made to suit it. If theirs is in a snippet, ours stays too.
            Some(target) => {
                if input.rewrite != Rewrite::Theirs {
                    input.check_capture(draft);
                }
                draft.suggest(DOMAIN, "rewrite-target", format!("{target}/$1"));
                regexes(input)
            }
            None if bypass_needs_regexes(input) => {
                draft.suggest(DOMAIN, "use-regex", true);
                regexes(input)
            }
            None => {
                // nginx tells an Exact path from a Prefix of the same text, but its webhook does not.
                let is_exact_root = route.mount == Mount::Exact("/".into());
                if is_exact_root || input.neighbours.above == Some(route.mount.path().len()) {
                    exempt_from_webhook(&mut draft.annotations);
                }
                input.as_typed()
            }
        };
        // Traefik's provider names a router by the Ingress's collapsed name and the rule's position, so `x.y` would
        // lose its routers to `x-y`. Its rules go after as many empty ones as the other has.
        // But an empty rule in a canary makes ingress-nginx itself crash.
        if input.ingress_name == spec.key.name()
            && !PROFILE.is_on(Purpose::TakesShare, &spec.annotations)
        {
            draft.empty_rules = namesake_rules(input);
        }
        if let Some(seconds) = spec.timeout_seconds {
            draft.suggest(DOMAIN, "proxy-read-timeout", seconds);
            draft.suggest(DOMAIN, "proxy-send-timeout", seconds);
            // By default it calls a slow function three times, and the client waits for all three. With this it still
            // tries again at once if a pod is gone.
            draft.suggest(DOMAIN, "proxy-next-upstream-timeout", seconds);
        }
        if let Some(redirect) = spec.redirect() {
            draft.suggest(DOMAIN, "ssl-redirect", redirect);
            // `ssl-redirect` alone waits for the host to have a certificate of its own.
            draft.suggest(DOMAIN, "force-ssl-redirect", redirect);
        }
        // Its redirect to HTTPS, which is on by default, would send `/docs/` to `/docs`. A takeover has to leave an Ingress
        // as it works, so one that is served without this gets it only with `tls.redirect`.
        if spec.redirect() == Some(true)
            || (spec.tls.is_some() && !is_served_with_default_redirect(input))
        {
            draft.suggest(DOMAIN, "preserve-trailing-slash", true);
        }
        check_for_aks(input, &draft.annotations)
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        policy::spell(input, draft).and_then(|()| check_for_aks(input, &draft.annotations))
    }

    /// Its `permanent-redirect` drops the path, so this answers 302.
    fn spell_redirect(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.paths = regexes(input);
        draft.set(
            DOMAIN,
            "rewrite-target",
            format!("{}://{}/$1", input.spec.scheme(), input.spec.host),
        );
        check_for_aks(input, &draft.annotations)
    }

    fn check_ingress(&self, ingress: &Object) -> Result<(), Obstacle> {
        limits::check(ingress)
    }

    fn spell_variants(
        &self,
        own: &WantedObject,
        input: &Input,
        draft: &mut Draft,
    ) -> Result<WantedObject, Obstacle> {
        canary::of(own, input, draft)
    }

    fn as_variants(&self, spec: &ValidSpec) -> Option<Result<Vec<Value>, String>> {
        Some(migrate::as_variants(spec))
    }

    fn migrate(&self, migration: &Migration) -> Vec<AnnotationGroup> {
        migrate::read(migration)
    }
}

/// How many rules the Ingress has whose name differs from the FunctionIngress's only in its punctuation.
fn namesake_rules(input: &Input) -> usize {
    let key = &input.spec.key;
    let collapsed = collapse(key.name());
    if collapsed == key.name() {
        return 0;
    }
    let namesake = input
        .resolved
        .view
        .get(Kind::Ingress, &key.sibling(&collapsed))
        .found();
    namesake
        .as_ref()
        .and_then(Object::ingress)
        .map_or(0, |spec| spec.rules.len())
}

/// Whether the FunctionIngress is served with TLS on this class already, and with nginx's own redirect.
fn is_served_with_default_redirect(input: &Input) -> bool {
    let has_tls_here = |object: &&Object| {
        object.class() == Some(&input.context.class.name)
            && object.ingress().is_some_and(|spec| !spec.tls.is_empty())
    };
    let served = input.resolved.own.iter().find(has_tls_here);
    served.is_some_and(|ingress| {
        values::get(&ingress.meta.annotations, "preserve-trailing-slash").is_none()
    })
}

/// Only `break` keeps our rewrite from running. After any other `rewrite`, nginx redirects or looks for a location again.
pub fn read_snippet(snippet: &str, input: &Input) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
    let mut rules = Vec::new();
    for statement in SNIPPET.rewriting(snippet) {
        match Vec::from_iter(
            statement
                .split_whitespace()
                .map(|word| word.trim_matches(['"', '\''])),
        )[..]
        {
            ["rewrite", _, target, "break"] if !target.contains("://") => {
                rules.push(read_target(target, input)?)
            }
            ["rewrite", _, _] | ["rewrite", _, _, _] => {}
            _ => {
                return Err(Refusal::UnknownStatement {
                    statement: statement.to_string(),
                }
                .into());
            }
        }
    }
    Ok((Turn::Sometimes, rules))
}

/// What nginx's `rewrite` makes the whole path. A variable that nginx does not know stops every reload.
pub fn read_target(target: &str, input: &Input) -> Result<PathRule, RewriteFlaw> {
    let path = target
        .split('?')
        .next()
        .unwrap_or_default()
        .replace("$request_uri", "/$1")
        .replace("$uri", "/$1");
    // In a regex of the user's own, the group that holds the rest may start with its slash.
    let group = if matches!(&input.route.mount, Mount::Regex(regex) if regex.contains("(/")) {
        "/${1}"
    } else {
        "${1}"
    };
    let mut parts = path.split('$');
    let mut template = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.strip_prefix(|c| matches!(c, '1'..='9'));
        template += group;
        template += rest.ok_or(Refusal::UnknownVariable)?;
    }
    Ok(PathRule::set(input.route.mount.path(), &template))
}

fn check_for_aks(input: &Input, annotations: &Labels) -> Result<(), Obstacle> {
    let is_aks = input
        .context
        .class
        .controller
        .as_ref()
        .is_some_and(|name| name.contains("approuting.kubernetes.azure"));
    for (key, value) in annotations
        .iter()
        .filter(|(key, _)| is_aks && key.starts_with(DOMAIN))
    {
        if let Some(word) = BLOCKED_ON_AKS.iter().find(|word| value.contains(**word)) {
            let source = if input.spec.annotations.contains_key(key) {
                Origin::Annotation
            } else if input.route.redirects || !key.ends_with("rewrite-target") {
                Origin::Field
            } else {
                Origin::FunctionName
            };
            return Err(Refusal::BlockedOnAks {
                word,
                key: key.clone(),
                value: value.to_string(),
                origin: source,
            }
            .into());
        }
    }
    Ok(())
}

/// Its webhook refuses these in an Exact or Prefix path, under strict validation. A path that looks like a regex, or is
/// encoded, is left as typed for the webhook to judge.
fn is_plain(path: &str) -> bool {
    !path.contains(['.', '~', ':', '@', '=']) || path.contains(|c: char| "*+()$%".contains(c))
}

fn regexes(input: &Input) -> Paths {
    let paths = match &input.route.mount {
        Mount::Regex(regex) => vec![regex.clone()],
        Mount::Prefix(path) if path.is_empty() || input.route.is_legacy() => {
            vec![format!("{}/(.*)", escape(path))]
        }
        Mount::Prefix(path) => vec![
            format!("{}/(.*)", escape(path)),
            format!("{}$(.*)", escape(path)),
        ],
        // A second anchor makes it longer than the same path of a Prefix, so it is tried first.
        Mount::Exact(path) if input.neighbours.above == Some(path.len()) => {
            vec![format!("{}$$(.*)", escape(path))]
        }
        Mount::Exact(path) => vec![format!("{}$(.*)", escape(path))],
    };
    paths
        .into_iter()
        .map(|path| (path, PathType::ImplementationSpecific))
        .collect()
}

fn bypass_needs_regexes(input: &Input) -> bool {
    let Input {
        route, neighbours, ..
    } = input;
    let path = route.mount.path();
    match route.path_type {
        _ if route.is_legacy()
            || route.mount.is_root()
            || matches!(route.mount, Mount::Regex(_)) =>
        {
            false
        }
        Some(PathType::Exact) if !input.context.has_path_type => true,
        // As an unanchored regex, the path would match more than its type says.
        Some(PathType::Exact | PathType::Prefix) => {
            neighbours.rewrites
                || !is_plain(path)
                || PROFILE.is_on(Purpose::Regexes, &input.spec.annotations)
        }
        _ => {
            (neighbours
                .above
                .is_some_and(|above| hides(&path[..above], path))
                && neighbours.rewrites)
                || neighbours.regexes
        }
    }
}

/// Whether a rewritten Prefix is tried before a plain path below it.
fn hides(above: &str, path: &str) -> bool {
    escape(above).len() + "/(.*)".len() >= path.len()
}

/// What would make [`regexes`] or [`bypass_needs_regexes`] choose otherwise.
fn respell_triggers(path: &IngressPath, mount: &Mount) -> Vec<RespellTrigger> {
    let text = path.text();
    let twin =
        matches!(mount, Mount::Exact(_)).then(|| RespellTrigger::Prefix(mount.path().into()));
    if text.contains('(') {
        twin.filter(|_| text.ends_with("$(.*)") && !text.ends_with("$$(.*)"))
            .into_iter()
            .collect()
    } else if path.is_untyped() {
        let hiding = mount.ancestors().filter(|above| hides(above, mount.path()));
        hiding
            .map(|above| RespellTrigger::RewrittenPrefix(above.into()))
            .chain([RespellTrigger::AnyRegex])
            .collect()
    } else {
        twin.into_iter()
            .chain([RespellTrigger::AnyRewrite])
            .collect()
    }
}

/// The webhook lets a duplicate pass if either Ingress has the canary annotation, even as `false`.
fn exempt_from_webhook(annotations: &mut Labels) {
    annotations
        .entry(format!("{DOMAIN}/canary"))
        .or_insert_with(|| "false".into());
}

/// Regexes get other text too, which matches the same requests and sorts in the same place, for admission policies that
/// only compare paths.
fn respell(ingress: &mut Object) {
    exempt_from_webhook(&mut ingress.meta.annotations);
    let Spec::Ingress(spec) = &mut ingress.spec else {
        return;
    };
    let respell = |path: &IngressPath| {
        let text = path.text();
        let texts = match text.strip_suffix("(.*)") {
            _ if !path.is_untyped() => vec![text.into()],
            Some(start) if start.ends_with('$') => vec![format!("{start}(.?)")],
            Some(start) => vec![format!("{start}(.+)"), format!("{start}$()")],
            None => vec![text.into()],
        };
        texts
            .into_iter()
            .map(|text| IngressPath {
                path: Some(text),
                ..path.clone()
            })
            .collect::<Vec<_>>()
    };
    spec.rules
        .iter_mut()
        .for_each(|rule| rule.paths = rule.paths.iter().flat_map(respell).collect());
}
