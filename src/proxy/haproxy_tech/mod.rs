//! HAProxy Technologies' controller. Its Prefix matches whole segments of the raw path.
//!
//! The controller's rewrites and allow-lists are rules of the front end, which a route names by their ids. It changes
//! those ids at once, and adds the rules only with the next reload that works. Until then the route has no rules at
//! all. So each route gets a back end of its own, with a snippet that does the same again. Snippets can be switched
//! off, so the rules stay too.

mod ranges;
mod read;
mod refusal;
mod snippet;

use self::refusal::Refusal;
use super::rewrite::{Rewrite, RewriteOrder};
use super::{Draft, Input, Proxy};
use crate::api::annotation;
use crate::model::{Mount, Obstacle, PathRule, RewriteFlaw, escape};
use crate::policy::PolicyField;
use crate::served::{Features, Keys, Profile, Purpose};

pub use ranges::source_ranges;
pub use snippet::{SCRIPT, read_script};

const DOMAIN: &str = "haproxy.org";
const DOMAINS: &[&str] = &[DOMAIN, "haproxy.com", "ingress.kubernetes.io"];

/// The annotations that the controller keeps for a whole back end.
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
            Purpose::Policy(PolicyField::AllowFrom),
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
    // The other policy fields are left out: routes share the controller's rate counters, its CORS cannot expose
    // headers, and its login takes another kind of Secret.
    features: Features {
        unicode_paths: false,
        policy: &[PolicyField::AllowFrom],
        ..Features::USUAL
    },
    reader: &read::READER,
    ..Profile::INGRESS
};

impl Proxy for HaproxyTech {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// A route's own back end is named after its Ingress, and the controller cuts that name off at the first dot.
    fn takes_name(&self, name: &str) -> bool {
        !name.contains('.')
    }

    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        if PROFILE.purpose_of(key) != Some(Purpose::Rewrite) {
            return read_script();
        }
        let mut rules = Vec::new();
        for line in value.trim().split('\n') {
            rules.push(read_rewrite_line(line, &input.route.mount)?);
        }
        Ok((RewriteOrder::Instead, rules))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.paths = match input.rewrite {
            Rewrite::Ours(target) => {
                draft.suggest(
                    DOMAIN,
                    "path-rewrite",
                    path_rewrite(&input.route.mount, target),
                );
                input.native()
            }
            // As text, `/s` would also match `/system`, which the user's rule may leave as it is.
            Rewrite::Users
                if input.spec.rewrite && !matches!(input.route.mount, Mount::Regex(_)) =>
            {
                input.native()
            }
            Rewrite::None | Rewrite::Users => input.as_typed_plain(),
        };
        if input.route.target.is_some()
            && let Some((_, rules)) = PROFILE.annotation_for(Purpose::Rewrite, &draft.annotations)
        {
            repeat_in_back_end(&snippet::rewrite_lines(rules), draft)?;
        }
        if let Some(seconds) = input.spec.timeout_seconds {
            // A timeout is the back end's, so the route needs one of its own.
            draft.suggest(DOMAIN, "standalone-backend", true);
            draft.suggest(DOMAIN, "timeout-server", format!("{seconds}s"));
        }
        if let Some(redirect) = input.spec.redirect() {
            draft.suggest(DOMAIN, "ssl-redirect", redirect);
        }
        // With TLS the controller redirects unless it is told not to, and by default to the container's port, 8443.
        if input.spec.tls.is_some() && input.spec.redirect() != Some(false) {
            draft.suggest(DOMAIN, "ssl-redirect-port", 443);
        }
        if !annotation::is_true(&draft.annotations, "haproxy.org/standalone-backend") {
            draft.warn_of_shared(input, DOMAINS, SHARED);
        }
        Ok(())
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let Some(allowed) = &input.route.policy.allow_from else {
            return Ok(());
        };
        let ranges = source_ranges(allowed);
        // The annotation was renamed in 1.11.
        for name in ["allow-list", "whitelist"] {
            draft.set(DOMAIN, name, ranges.join(","));
        }
        repeat_in_back_end(&snippet::allow_lines(&ranges), draft)
    }
}

/// Writes the `path-rewrite` that sends the requests for a mount to `target`.
fn path_rewrite(mount: &Mount, target: &str) -> String {
    let prefix = escape(mount.path().trim_end_matches('/'));
    if prefix.is_empty() {
        format!("(.*) {target}\\1")
    } else {
        format!("^({prefix})?(/.*)?$ {target}\\2")
    }
}

/// Reads a line of `path-rewrite`: a new path, or a regex and then what the whole path becomes if that matches.
fn read_rewrite_line(line: &str, mount: &Mount) -> Result<PathRule, Refusal> {
    match Vec::from_iter(line.split_whitespace())[..] {
        [path] => Ok(PathRule::set(mount.path(), &as_template(path))),
        [regex, path] => Ok(PathRule::replace(
            &format!("^.*?(?:{regex}).*$"),
            &as_template(path),
        )),
        _ => Err(Refusal::MalformedRewrite),
    }
}

/// Turns HAProxy's `\1` into the `${1}` of a [`PathRule`].
fn as_template(replacement: &str) -> String {
    let mut template = replacement.replace('$', "$$");
    for group in 1..=9 {
        template = template.replace(&format!("\\{group}"), &format!("${{{group}}}"));
    }
    template
}

/// Gives the route a back end of its own, and puts these lines first in its snippet.
fn repeat_in_back_end(lines: &[String], draft: &mut Draft) -> Result<(), Obstacle> {
    let mut snippet = lines.to_vec();
    for domain in DOMAINS {
        let key = format!("{domain}/standalone-backend");
        if let Some(value) = draft.annotations.get(&key)
            && value.as_str() != "true"
        {
            return Err(Refusal::SharedBackend { key }.into());
        }
        let snippet_key = format!("{domain}/backend-config-snippet");
        if let Some(existing) = draft.annotations.remove(&snippet_key) {
            snippet.push(existing.trim().to_owned());
        }
    }
    draft.set(DOMAIN, "standalone-backend", true);
    draft.set(DOMAIN, "backend-config-snippet", snippet.join("\n"));
    Ok(())
}
