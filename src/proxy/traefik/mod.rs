//! Traefik 2 and 3, which rewrite through Middleware objects.

pub(super) mod annotations;
pub(super) mod chain;
pub mod middleware;
mod migrate;
pub(super) mod pass;
pub(super) mod paths;
pub mod policy;
pub(super) mod priority;
pub(super) mod read;
pub(super) mod redirect;
mod refusal;

use self::annotations::{ANNOTATIONS, MIDDLEWARES};
use self::middleware::{MIDDLEWARE, MiddlewareSpec, reference_to, why_unavailable};
use self::priority::Priorities;
use self::redirect::redirect_rule;
use self::refusal::{Caveat, Refusal};
use super::input::ENCODED_TWICE;
use super::migration::{AnnotationGroup, Migration};
use super::rewrite::Rewrite;
use super::{Draft, Input, Proxy, traefik1};
use crate::api::Object;
use crate::api::json::to_json;
use crate::model::{Obstacle, PathRule};
use crate::served::{
    ExternalNames, Features, Filter, FilterEffect, Matching, Profile, Purpose, Visibility,
};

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
    features: Features {
        timeout: false,
        takes_misspelt_rest: true,
        policy: policy::FIELDS,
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
    ..ANNOTATIONS
};

impl Proxy for Traefik {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    /// A priority depends on the host's length.
    fn splits_hosts(&self, input: &Input) -> bool {
        needs_priority(input)
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let middlewares = spell_middlewares(input, draft)?;
        draft.paths = paths::spell(input, draft);
        set_middlewares(&middlewares, draft);
        traefik1::spelling::rewrite_beside_successor(input, draft);
        if input.context.serves_beta_ingress {
            traefik1::spelling::guards(input, draft);
        }
        let is_left_to_user = input.rewrite == Rewrite::Users
            && input.route.path_type.is_none()
            && !paths::is_segmented(input);
        if needs_priority(input) && !is_left_to_user {
            PRIORITIES.set(input, draft)?;
        }
        Ok(())
    }

    fn policy_objects(&self, input: &Input) -> Result<Vec<Object>, Obstacle> {
        policy::middlewares(input)
    }

    fn spell_redirect(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        if let Some(why) = why_unavailable(input.resolved) {
            return Err(Refusal::RedirectNeedsMiddleware { why }.into());
        }
        let middleware = MiddlewareSpec::redirecting(redirect_rule(input));
        let name = input
            .spec
            .name_for(&["redirectFrom", &to_json(&middleware).to_string()]);
        let reference = add_middleware(input, draft, &name, middleware);
        draft
            .annotations
            .insert(MIDDLEWARES.into(), reference.into());
        draft.paths = input.native();
        if needs_priority(input) {
            PRIORITIES.set(input, draft)?;
        }
        if input.context.serves_beta_ingress {
            traefik1::spelling::redirect(input, draft);
        }
        Ok(())
    }

    fn migrate(&self, migration: &Migration) -> Vec<AnnotationGroup> {
        migrate::read(migration)
    }
}

/// Adds the route's own Middlewares to the draft. Gives the references to all that it has to list, in order.
fn spell_middlewares(input: &Input, draft: &mut Draft) -> Result<Vec<String>, Refusal> {
    let unavailable = why_unavailable(input.resolved);
    let users_own = input.resolved.filters.of(input.ingress_name);
    let mut list: Vec<_> = users_own
        .iter()
        .map(|middleware| middleware.name.clone())
        .collect();

    if unavailable.is_none() {
        let early = add_early_middlewares(input, draft);
        if leave_path_alone(users_own) {
            list.extend(early);
        } else {
            list.splice(..0, early);
        }
    } else if input.spec.redirect() == Some(true) {
        input.cannot_set("spec.tls.redirect", draft);
    }
    // The policy comes before the rewrite, so it is listed here and not in `spell_policy`.
    for middleware in input.policy_objects {
        list.push(reference_to(&middleware.key));
    }
    if let Rewrite::Ours(target) = input.rewrite {
        if let Some(why) = unavailable {
            return Err(Refusal::RewriteNeedsMiddleware { why });
        }
        warn_of_unseen(users_own, draft);
        let middleware = rewriter(input, target);
        let name = rewriter_name(input, &middleware);
        list.push(add_middleware(input, draft, &name, middleware));
    }
    Ok(list)
}

/// Adds the Middlewares that need the path as it was asked for, and gives the references to them.
fn add_early_middlewares(input: &Input, draft: &mut Draft) -> Vec<String> {
    let mut references = Vec::new();
    if input.spec.redirect() == Some(true) {
        let name = input.spec.name_for(&["redirect"]);
        references.push(add_middleware(
            input,
            draft,
            &name,
            MiddlewareSpec::redirecting_to_https(),
        ));
    }
    if input.queues_paths() && input.rewrite != Rewrite::Users {
        // Traefik has no Middleware that refuses by path, but answers 500 for a path that it cannot decode.
        let rule = PathRule::replace(&format!("(?is)^.*{ENCODED_TWICE}.*$"), "/%");
        let name = input.spec.name_for(&["encoded twice"]);
        references.push(add_middleware(
            input,
            draft,
            &name,
            MiddlewareSpec::replacing_path(rule),
        ));
        draft.refuses_encoded_twice = true;
    }
    references
}

/// Whether it is certain that none of these Middlewares changes the path.
fn leave_path_alone(middlewares: &[Filter]) -> bool {
    let effect = FilterEffect::of_all(middlewares);
    effect.visibility == Visibility::Seen && effect.path_rules.is_empty()
}

fn warn_of_unseen(middlewares: &[Filter], draft: &mut Draft) {
    for middleware in middlewares {
        if middleware.effect.visibility == Visibility::Unseen {
            let name = middleware.name.to_string();
            draft
                .warnings
                .push(Caveat::MiddlewareUnseen { name }.into());
        }
    }
}

/// Replaces the user's list, since an empty item in it, as after a last comma, would make Traefik drop the route.
fn set_middlewares(references: &[String], draft: &mut Draft) {
    draft
        .annotations
        .retain(|key, _| PROFILE.purpose_of(key) != Some(Purpose::Filters));
    if !references.is_empty() {
        draft
            .annotations
            .insert(MIDDLEWARES.into(), references.join(",").into());
    }
}

/// The Middleware that leads to the function. Both forms match every path, so nothing gets through unrewritten.
fn rewriter(input: &Input, target: &str) -> MiddlewareSpec {
    if input.route.mount.is_root() && !input.earlier.may_be_done && !input.earlier.has_moved {
        MiddlewareSpec::adding_prefix(target)
    } else {
        MiddlewareSpec::replacing_path(input.path_rule(target))
    }
}

/// A Middleware is named after what it does, and so never changes. An Ingress that still names the old one goes on
/// reaching the old function, and one write moves its hosts, its paths and its function together.
///
/// A Middleware that an earlier release named after its route is kept for as long as it does the right thing.
fn rewriter_name(input: &Input, middleware: &MiddlewareSpec) -> String {
    let after_route = input.spec.name_for(&["rewrite", &input.route.name_part()]);
    let existing =
        Object::find(input.resolved.own, MIDDLEWARE, &after_route).and_then(MiddlewareSpec::of);
    let is_still_right = existing.as_ref() == Some(middleware);
    if is_still_right {
        after_route
    } else {
        input
            .spec
            .name_for(&["rewrite", &to_json(middleware).to_string()])
    }
}

/// Adds a Middleware, and gives the name by which an Ingress refers to it.
fn add_middleware(input: &Input, draft: &mut Draft, name: &str, spec: MiddlewareSpec) -> String {
    let middleware = input.spec.object(MIDDLEWARE, name, spec.into());
    let reference = reference_to(&middleware.key);
    draft.objects.push(middleware);
    reference
}

/// Whether the default priority would be wrong.
fn needs_priority(input: &Input) -> bool {
    let route = input.route;
    let is_untyped_bypass = route.target.is_none() && route.path_type.is_none();
    let default_suits_path = route.mount.is_root() || is_untyped_bypass;
    !default_suits_path || !priority::has_only_named_hosts(input)
}
