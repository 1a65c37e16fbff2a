//! HAProxy Technologies' controller. Its Prefix matches whole segments of the raw path.

use super::rewrite::{Rewrite, Turn};
use super::{Draft, Input, Proxy};
use crate::api::annotation;
use crate::model::{Features, Field, Keys, Mount, PathRule, Profile, Purpose, Script, escape};

const DOMAIN: &str = "haproxy.org";
const DOMAINS: &[&str] = &[DOMAIN, "haproxy.com", "ingress.kubernetes.io"];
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
    ..Profile::INGRESS
};

/// A back end's snippet runs for every route to the gateway, each line under its own conditions.
pub fn read_script() -> Result<(Turn, Vec<PathRule>), String> {
    Err("changes the path in a way that cannot be checked".into())
}

impl Proxy for HaproxyTech {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// Each line is a new path, or a regex and then what the whole path becomes if that matches.
    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(Turn, Vec<PathRule>), String> {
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
            _ => Err(
                "has a line that is not one or two words, so HAProxy does not rewrite at all"
                    .to_owned(),
            ),
        };
        Ok((
            Turn::Instead,
            value
                .trim()
                .split('\n')
                .map(read)
                .collect::<Result<_, _>>()?,
        ))
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), String> {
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
        if let Some(seconds) = input.spec.timeout_seconds {
            // A timeout is the back end's, so the route needs one of its own, and those cannot have dots in the name.
            if input.ingress_name.contains('.') {
                draft.warnings.push(
                    "spec.timeout is not applied: HAProxy needs a FunctionIngress with no dot in its name".into(),
                );
            } else {
                draft.suggest(DOMAIN, "standalone-backend", true);
                draft.suggest(DOMAIN, "timeout-server", format!("{seconds}s"));
            }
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
    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), String> {
        if let Some(ranges) = &input.route.policy.allow_from {
            ["allow-list", "whitelist"]
                .into_iter()
                .for_each(|name| draft.set(DOMAIN, name, ranges.0.join(",")));
        }
        Ok(())
    }
}
