//! Traefik 2 and 3, which rewrite through Middleware objects.

pub(super) mod chain;
pub mod middleware;
mod migrate;
pub(super) mod pass;
pub mod policy;
pub(super) mod priority;
pub(super) mod read;
mod refusal;

use self::priority::Priorities;
use self::refusal::{Caveat, Refusal};
use super::input::{ENCODED_TWICE, Paths};
use super::migration::{AnnotationGroup, Migration};
use super::rewrite::Rewrite;
use super::{Draft, Input, Proxy, traefik1};
use crate::api::json::to_json;
use crate::api::{Object, PathType};
use crate::model::{Mount, Obstacle, PathRule};
use crate::policy::Field;
use crate::proxy::traefik::middleware::{
    AddPrefix, MIDDLEWARE, MiddlewareSpec, RedirectRegex, RedirectScheme, ReplacePathRegex,
    reference_to,
};
use crate::resolve::Resolved;
use crate::served::{
    ExternalNames, Features, FilterEffect, Keys, Matching, Profile, Purpose, Visibility,
};

pub const DOMAIN: &str = "traefik.ingress.kubernetes.io";
const MIDDLEWARES: &str = "traefik.ingress.kubernetes.io/router.middlewares";
/// The names that charts and docs give the entry points that face everyone.
pub const PUBLIC_ENTRY_POINTS: &[&str] = &["web", "websecure", "http", "https"];

const PRIORITIES: Priorities = Priorities {
    annotation: "router.priority",
    rule_length: "Host(``) && PathPrefix(``)".len(),
};

pub struct Traefik;

pub static PROFILE: Profile = Profile {
    name: "traefik",
    title: "Traefik 2 or 3",
    controllers: &["traefik.io/ingress-controller"],
    class: Some("traefik"),
    keys: &[
        Keys(Purpose::Filters, &[DOMAIN], &["router.middlewares"]),
        Keys(
            Purpose::PrivateUnless(PUBLIC_ENTRY_POINTS),
            &[DOMAIN],
            &["router.entrypoints", "router.entryPoints"],
        ),
        Keys(Purpose::MayGuard, &[DOMAIN], &["router.tls.options"]),
        Keys(Purpose::SameAs("spec.tls"), &[DOMAIN], &["router.tls"]),
        Keys(Purpose::Other, &[DOMAIN], &["router.*"]),
    ],
    reroutes: &[
        "router.priority",
        "router.pathmatcher",
        "router.rulesyntax",
        "router.tls.domains*",
    ],
    features: Features {
        timeout: false,
        takes_misspelt_rest: true,
        policy: &[
            Field::AllowFrom,
            Field::RateLimit,
            Field::Cors,
            Field::BasicAuth,
            Field::ForwardAuth,
            Field::MaxBodySize,
        ],
        redirect_from: true,
        external_names: ExternalNames::NeedFlag(
            "--providers.kubernetesingress.allowExternalNameServices",
        ),
        ..Features::USUAL
    },
    matching: Matching {
        serves_classless: true,
        ..Matching::USUAL
    },
    reader: &read::READER,
    kinds: &middleware::KINDS,
    filters: Some(&chain::SYNTAX),
    ..Profile::INGRESS
};

impl Proxy for Traefik {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// A priority depends on the host's length.
    fn splits_hosts(&self, input: &Input) -> bool {
        has_priority(input)
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let Input {
            spec,
            route,
            rewrite,
            ..
        } = *input;
        let unavailable = &why_unavailable(input.resolved);
        let theirs = input.resolved.filters.of(input.ingress_name);
        let mut ours = Vec::new();
        if spec.redirect() == Some(true) && unavailable.is_some() {
            input.cannot_set("spec.tls.redirect", draft);
        } else if spec.redirect() == Some(true) {
            let to_https = RedirectScheme {
                scheme: "https".into(),
                permanent: true,
                ..RedirectScheme::default()
            };
            let middleware = MiddlewareSpec {
                redirect_scheme: Some(to_https),
                ..MiddlewareSpec::default()
            };
            ours.push(add(input, draft, &spec.name_for(&["redirect"]), middleware));
        }
        if input.queues_paths() && rewrite != Rewrite::Theirs && unavailable.is_none() {
            // It has no Middleware that refuses by path, but answers 500 for a path that it cannot decode.
            let refusal = replacing(PathRule::replace(
                &format!("(?is)^.*{ENCODED_TWICE}.*$"),
                "/%",
            ));
            ours.push(add(
                input,
                draft,
                &spec.name_for(&["encoded twice"]),
                refusal,
            ));
            draft.refuses_encoded_twice = true;
        }
        // These two need the path as it was asked for.
        let effect = FilterEffect::of_all(theirs);
        let mut list: Vec<_> = theirs
            .iter()
            .map(|middleware| middleware.name.clone())
            .collect();
        let place = if effect.visibility == Visibility::Seen && effect.path_rules.is_empty() {
            list.len()
        } else {
            0
        };
        list.splice(place..place, ours);
        // The policy comes before the rewrite, so it is spelt here.
        list.extend(
            input
                .policy_objects
                .iter()
                .map(|middleware| reference_to(&middleware.key)),
        );

        let is_segmented =
            spec.rewrite && !route.mount.is_root() && !matches!(route.mount, Mount::Regex(_));
        draft.paths = match rewrite {
            Rewrite::Ours(target) => {
                if let Some(why) = unavailable {
                    return Err(Refusal::RewriteNeedsMiddleware {
                        why: why.to_string(),
                    }
                    .into());
                }
                for unseen in theirs
                    .iter()
                    .filter(|middleware| middleware.effect.visibility == Visibility::Unseen)
                {
                    draft.warnings.push(
                        Caveat::MiddlewareUnseen {
                            name: unseen.name.to_string(),
                        }
                        .into(),
                    );
                }
                let middleware = rewriter(input, target);
                list.push(add(
                    input,
                    draft,
                    &rewriter_name(input, &middleware),
                    middleware,
                ));
                segments(input, draft)
            }
            Rewrite::None if route.path_type == Some(PathType::Exact) => segments(input, draft),
            Rewrite::None
                if route.path_type == Some(PathType::Prefix)
                    && input.neighbours.above.is_some() =>
            {
                segments(input, draft)
            }
            // As text, `/s` would also match `/system`, which their Middleware may leave as it is.
            Rewrite::Theirs if is_segmented => segments(input, draft),
            Rewrite::None | Rewrite::Theirs => input.as_typed_plain(),
        };
        // An empty item, as after a last comma, would make Traefik drop the route.
        draft
            .annotations
            .retain(|key, _| PROFILE.purpose_of(key) != Some(Purpose::Filters));
        draft
            .annotations
            .extend((!list.is_empty()).then(|| (MIDDLEWARES.into(), list.join(",").into())));
        traefik1::rewrite_too(input, draft);
        if input.context.has_beta_ingress {
            traefik1::guard_too(input, draft);
        }
        if has_priority(input)
            && (is_segmented || !matches!((rewrite, route.path_type), (Rewrite::Theirs, None)))
        {
            PRIORITIES.set(input, draft)?;
        }
        Ok(())
    }

    fn policy_objects(&self, input: &Input) -> Result<Vec<Object>, Obstacle> {
        policy::middlewares(input)
    }

    fn spell_redirect(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        if let Some(why) = why_unavailable(input.resolved) {
            return Err(Refusal::RedirectNeedsMiddleware {
                why: why.to_string(),
            }
            .into());
        }
        let PathRule { regex, replacement } = redirect_rule(input);
        let redirect_regex = Some(RedirectRegex {
            regex,
            replacement,
            permanent: true,
            ..RedirectRegex::default()
        });
        let middleware = MiddlewareSpec {
            redirect_regex,
            ..MiddlewareSpec::default()
        };
        let reference = add(
            input,
            draft,
            &input
                .spec
                .name_for(&["redirectFrom", &to_json(&middleware).to_string()]),
            middleware,
        );
        draft
            .annotations
            .insert(MIDDLEWARES.into(), reference.into());
        draft.paths = input.native();
        if has_priority(input) {
            PRIORITIES.set(input, draft)?;
        }
        if input.context.has_beta_ingress {
            traefik1::redirect(input, draft);
        }
        Ok(())
    }

    fn migrate(&self, migration: &Migration) -> Vec<AnnotationGroup> {
        migrate::read(migration)
    }
}

/// Why Middlewares can be neither read nor written, if so.
pub fn why_unavailable(resolved: &Resolved) -> Option<String> {
    resolved
        .view
        .cannot_read(MIDDLEWARE, resolved.spec.key.namespace())
}

/// From a whole URL to the same on the domain. It matches every URL, so that no request gets through to the back end.
pub fn redirect_rule(input: &Input) -> PathRule {
    let scheme = if input.spec.tls.is_some() {
        "https"
    } else {
        "http${1}"
    };
    PathRule::replace(
        "(?s)^(?:http(s?)://[^/?]*)?(.*)$",
        &format!("{scheme}://{}${{2}}", input.spec.host),
    )
}

/// Each form matches every path, so nothing gets through unrewritten.
fn rewriter(input: &Input, target: &str) -> MiddlewareSpec {
    if input.route.mount.is_root() && !input.earlier.may_be_done && !input.earlier.has_moved {
        let add_prefix = Some(AddPrefix {
            prefix: target.into(),
            ..AddPrefix::default()
        });
        return MiddlewareSpec {
            add_prefix,
            ..MiddlewareSpec::default()
        };
    }
    replacing(input.path_rule(target))
}

fn replacing(PathRule { regex, replacement }: PathRule) -> MiddlewareSpec {
    let replace_path_regex = Some(ReplacePathRegex {
        regex,
        replacement,
        ..ReplacePathRegex::default()
    });
    MiddlewareSpec {
        replace_path_regex,
        ..MiddlewareSpec::default()
    }
}

/// A Middleware is named after what it does, and so never changes. An Ingress that still names the old one goes on
/// reaching the old function, and one write moves its hosts, its paths and its function together.
///
/// One that an earlier release named after its route is kept for as long as it does the right thing.
fn rewriter_name(input: &Input, middleware: &MiddlewareSpec) -> String {
    let after_route = input.spec.name_for(&["rewrite", &input.route.name_part()]);
    let is_still_right = Object::find(input.resolved.own, MIDDLEWARE, &after_route)
        .and_then(MiddlewareSpec::of)
        .as_ref()
        == Some(middleware);
    if is_still_right {
        after_route
    } else {
        input
            .spec
            .name_for(&["rewrite", &to_json(middleware).to_string()])
    }
}

/// Adds a Middleware, and gives the name by which an Ingress refers to it.
fn add(input: &Input, draft: &mut Draft, name: &str, spec: MiddlewareSpec) -> String {
    let middleware = input.spec.object(MIDDLEWARE, name, spec.into());
    let reference = reference_to(&middleware.key);
    draft.objects.push(middleware);
    reference
}

fn segments(input: &Input, draft: &mut Draft) -> Paths {
    if input.context.has_path_type || input.route.mount.is_root() {
        return input.segments();
    }
    // Only Traefik 2 runs on a cluster this old, and it takes the same templates as 1.7.
    draft.suggest(DOMAIN, "router.pathmatcher", "Path");
    vec![(
        template(&input.route.mount),
        PathType::ImplementationSpecific,
    )]
}

/// A plain mount as a whole-path template for Traefik 1.7 and 2.
pub fn template(mount: &Mount) -> String {
    match mount {
        Mount::Prefix(path) => format!("{path}{{rest:$|/.*}}"),
        other => other.path().into(),
    }
}

/// Whether the default priority would be wrong.
fn has_priority(input: &Input) -> bool {
    let untyped_bypass = input.route.target.is_none() && input.route.path_type.is_none();
    !(input.route.mount.is_root() || untyped_bypass)
        || input
            .hosts
            .iter()
            .any(|host| host.is_any() || host.is_wildcard())
}
