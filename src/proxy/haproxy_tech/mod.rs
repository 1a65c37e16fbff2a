//! HAProxy Technologies' controller. Its Prefix matches whole segments of the raw path.
//!
//! Its rewrites and allow-lists are rules of the front end, which a route names by their ids. It changes those ids at once,
//! and adds the rules only with the next reload that works. Until then the route has no rules at all. So each route gets a
//! back end of its own, with a snippet that does the same again. Snippets can be switched off, so the rules stay too.

mod read;
mod refusal;

use std::net::Ipv4Addr;

use ipnet::Ipv6Net;

use self::refusal::Refusal;
use super::rewrite::{Rewrite, Turn};
use super::{Draft, Input, Proxy};
use crate::api::annotation;
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw, escape};
use crate::policy::{AllowFrom, Field};
use crate::served::{Features, Keys, Profile, Purpose, Script};

const DOMAIN: &str = "haproxy.org";
const DOMAINS: &[&str] = &[DOMAIN, "haproxy.com", "ingress.kubernetes.io"];
/// The name of the ACL in our snippet.
const ALLOWED: &str = "ingress_operator_allowed";
/// A line of HAProxy's configuration has at most 64 words.
const RANGES_IN_A_LINE: usize = 32;

/// What it keeps for a whole back end.
const SHARED: &[&str] = &[
    "backend-config-snippet",
    "timeout-server",
    "pod-maxconn",
    "load-balance",
    "cr-backend",
    "server-*",
    "send-proxy-protocol",
    "check*",
    "cookie-persistence*",
];

/// HAProxy's configuration, in a back end.
pub static SCRIPT: Script = Script {
    separators: &["\n"],
    rewrites: &[
        "http-request set-path",
        "http-request replace-path",
        "http-request set-uri",
        "http-request replace-uri",
    ],
    guards: &[
        "http-request deny",
        "http-request auth",
        "http-request reject",
        "tcp-request content reject",
    ],
    harmless: &[
        "http-response ",
        "http-request set-header ",
        "http-request add-header ",
        "http-request del-header ",
        "timeout ",
        "option ",
        "compression ",
        "acl ",
    ],
};

pub struct HaproxyTech;

static PROFILE: Profile = Profile {
    name: "haproxy",
    title: "HAProxy Technologies",
    controllers: &["haproxy.org/ingress-controller"],
    keys: &[
        Keys(Purpose::Rewrite, DOMAINS, &["path-rewrite"]),
        Keys(
            Purpose::Script(&SCRIPT),
            DOMAINS,
            &["backend-config-snippet"],
        ),
        Keys(
            Purpose::Policy(Field::AllowFrom),
            DOMAINS,
            &["allow-list", "whitelist"],
        ),
        Keys(
            Purpose::Guard,
            DOMAINS,
            &["auth-type", "deny-list", "blacklist", "client-ca"],
        ),
        Keys(Purpose::MayGuard, DOMAINS, &["cr-backend"]),
        Keys(
            Purpose::SameAs("spec.timeout"),
            DOMAINS,
            &["timeout-server"],
        ),
        Keys(
            Purpose::SameAs("spec.tls.redirect"),
            DOMAINS,
            &["ssl-redirect"],
        ),
        Keys(Purpose::Other, DOMAINS, &["*"]),
    ],
    reroutes: &["route-acl", "cr-backend", "ssl-passthrough"],
    // Routes share its rate counters, its CORS cannot expose headers, and its login takes another kind of Secret.
    features: Features {
        unicode_paths: false,
        policy: &[Field::AllowFrom],
        ..Features::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
};

/// A back end's snippet runs for every route to the gateway, each line under its own conditions.
pub fn read_script() -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
    Err(Refusal::SnippetChangesPath.into())
}

impl Proxy for HaproxyTech {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// A route's own back end is named after its Ingress, and the controller cuts that name off at the first dot.
    fn takes_name(&self, name: &str) -> bool {
        !name.contains('.')
    }

    /// Each line is a new path, or a regex and then what the whole path becomes if that matches.
    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(Turn, Vec<PathRule>), RewriteFlaw> {
        if PROFILE.purpose_of(key) != Some(Purpose::Rewrite) {
            return read_script();
        }
        let template = |text: &str| {
            (1..=9).fold(text.replace('$', "$$"), |text, n| {
                text.replace(&format!("\\{n}"), &format!("${{{n}}}"))
            })
        };
        let read = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
            [path] => Ok(PathRule::set(input.route.mount.path(), &template(path))),
            [regex, path] => Ok(PathRule::replace(
                &format!("^.*?(?:{regex}).*$"),
                &template(path),
            )),
            _ => Err(Refusal::MalformedRewrite),
        };
        Ok((
            Turn::Instead,
            value
                .trim()
                .split('\n')
                .map(read)
                .collect::<Result<_, Refusal>>()?,
        ))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.paths = match input.rewrite {
            Rewrite::Ours(target) => {
                let rule = match escape(input.route.mount.path().trim_end_matches('/')) {
                    root if root.is_empty() => format!("(.*) {target}\\1"),
                    mount => format!("^({mount})?(/.*)?$ {target}\\2"),
                };
                draft.suggest(DOMAIN, "path-rewrite", rule);
                input.native()
            }
            // As text, `/s` would also match `/system`, which their rule may leave as it is.
            Rewrite::Theirs
                if input.spec.rewrite && !matches!(input.route.mount, Mount::Regex(_)) =>
            {
                input.native()
            }
            Rewrite::None | Rewrite::Theirs => input.as_typed_plain(),
        };
        if input.route.target.is_some()
            && let Some((_, rules)) = PROFILE.find(Purpose::Rewrite, &draft.annotations)
        {
            repeat_in_back_end(&rewrite_lines(rules), draft)?;
        }
        if let Some(seconds) = input.spec.timeout_seconds {
            // A timeout is the back end's, so the route needs one of its own.
            draft.suggest(DOMAIN, "standalone-backend", true);
            draft.suggest(DOMAIN, "timeout-server", format!("{seconds}s"));
        }
        if let Some(redirect) = input.spec.redirect() {
            draft.suggest(DOMAIN, "ssl-redirect", redirect);
        }
        // With TLS it redirects unless it is told not to, and by default to the container's port, 8443.
        if input.spec.tls.is_some() && input.spec.redirect() != Some(false) {
            draft.suggest(DOMAIN, "ssl-redirect-port", 443);
        }
        if !annotation::is_true(&draft.annotations, "haproxy.org/standalone-backend") {
            draft.warn_of_shared(input, DOMAINS, SHARED);
        }
        Ok(())
    }

    /// The annotation was renamed in 1.11.
    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let Some(ranges) = &input.route.policy.allow_from else {
            return Ok(());
        };
        let ranges = source_ranges(ranges);
        for name in ["allow-list", "whitelist"] {
            draft.set(DOMAIN, name, ranges.join(","));
        }
        let mut lines = Vec::new();
        for some in ranges.chunks(RANGES_IN_A_LINE) {
            lines.push(format!("acl {ALLOWED} src {}", some.join(" ")));
        }
        lines.push(format!("http-request deny unless {ALLOWED}"));
        repeat_in_back_end(&lines, draft)
    }
}

/// What the controller makes of `path-rewrite`. `txn.path` is the path as it came, so these are right whether or not the
/// front end has already rewritten it.
fn rewrite_lines(rules: &str) -> Vec<String> {
    let mut lines = vec!["http-request set-path %[var(txn.path)]".to_owned()];
    for rule in rules.trim().lines() {
        match Vec::from_iter(rule.split_whitespace())[..] {
            [path] => lines.push(format!("http-request replace-path (.*) {path}")),
            [regex, path] => lines.push(format!("http-request replace-path {regex} {path}")),
            _ => {}
        }
    }
    lines
}

/// Gives the route a back end of its own, and puts these lines first in its snippet.
fn repeat_in_back_end(lines: &[String], draft: &mut Draft) -> Result<(), Obstacle> {
    let mut snippet = lines.to_vec();
    for domain in DOMAINS {
        let key = format!("{domain}/standalone-backend");
        if draft
            .annotations
            .get(&key)
            .is_some_and(|value| value.as_str() != "true")
        {
            return Err(Refusal::SharedBackend {
                key: key.to_string(),
            }
            .into());
        }
        let theirs = draft
            .annotations
            .remove(&format!("{domain}/backend-config-snippet"));
        snippet.extend(theirs.map(|text| text.trim().to_owned()));
    }
    draft.set(DOMAIN, "standalone-backend", true);
    draft.set(DOMAIN, "backend-config-snippet", snippet.join("\n"));
    Ok(())
}

/// HAProxy holds an IPv4 client against an IPv6 range as `::ffff:a.b.c.d`, so `::/0` would let every IPv4 client in. Such a
/// range is written as all of its parts but that one.
pub fn source_ranges(allowed: &AllowFrom) -> Vec<String> {
    let mapped = Ipv6Net::new_assert(Ipv4Addr::UNSPECIFIED.to_ipv6_mapped(), 96);
    let has_all_of_ipv4 = allowed.0.iter().any(|range| range == "0.0.0.0/0");
    let mut ranges = Vec::new();
    for text in &allowed.0 {
        let wide = text.parse::<Ipv6Net>().ok();
        let Some(wide) =
            wide.filter(|wide| wide.contains(&mapped) && *wide != mapped && !has_all_of_ipv4)
        else {
            ranges.push(text.clone());
            continue;
        };
        let mut inner = mapped;
        while inner != wide
            && let Some(outer) = inner.supernet()
        {
            let halves = outer.subnets(inner.prefix_len()).into_iter().flatten();
            ranges.extend(
                halves
                    .filter(|half| *half != inner)
                    .map(|half| half.to_string()),
            );
            inner = outer;
        }
    }
    ranges
}
