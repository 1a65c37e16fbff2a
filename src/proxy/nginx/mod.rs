//! ingress-nginx, and AKS app routing, which runs it.

mod aks;
mod annotations;
mod canary;
mod directives;
mod form;
mod limits;
mod marks;
mod migrate;
mod order;
mod paths;
mod policy;
mod profile;
pub(super) mod read;
mod refusal;
pub(super) mod rewrite;
pub(super) mod snippet;
mod values;
mod webhook;

use serde_json::Value;

use self::annotations::{DOMAIN, setting};
use self::profile::PROFILE;
use super::migration::{AnnotationGroup, Migration};
use super::rewrite::RewriteOrder;
use super::{Draft, Input, Proxy};
use crate::api::{Kind, Object};
use crate::model::{Obstacle, PathRule, RewriteFlaw, ValidSpec, WantedObject};
use crate::served::{Profile, Purpose};
use crate::values::collapse;

pub struct Nginx;

impl Proxy for Nginx {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn read_rewrite(
        &self,
        key: &str,
        value: &str,
        input: &Input,
    ) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
        if PROFILE.purpose_of(key) == Some(Purpose::Rewrite) {
            rewrite::read_annotation(value, input)
        } else {
            rewrite::read_snippet(value, input)
        }
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        canary::check_users_own(input)?;
        draft.paths = paths::spell(input, draft);
        make_room_for_namesake(input, draft);
        spell_timeout(input.spec, draft);
        spell_redirect_to_https(input, draft);
        aks::check(input, &draft.annotations)
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        policy::spell(input, draft)?;
        aks::check(input, &draft.annotations)
    }

    /// `permanent-redirect` drops the path, so the redirect is a rewrite to a whole URL, which answers 302.
    fn spell_redirect(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let target = format!("{}://{}/$1", input.spec.scheme(), input.spec.host);
        draft.paths = paths::regexes(input);
        draft.set(DOMAIN, "rewrite-target", target);
        aks::check(input, &draft.annotations)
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
        canary::spell(own, input, draft)
    }

    fn as_variants(&self, spec: &ValidSpec) -> Option<Result<Vec<Value>, String>> {
        Some(migrate::as_variants(spec))
    }

    fn migrate(&self, migration: &Migration) -> Vec<AnnotationGroup> {
        migrate::read(migration)
    }
}

/// Traefik's provider names a router by the Ingress's collapsed name and the rule's position, so `x.y` would lose its
/// routers to `x-y`. The rules of `x.y` therefore go after as many empty ones as `x-y` has rules.
fn make_room_for_namesake(input: &Input, draft: &mut Draft) {
    let spec = input.spec;
    // An empty rule in a canary makes ingress-nginx itself crash.
    if input.ingress_name == spec.key.name()
        && !PROFILE.is_on(Purpose::TakesShare, &spec.annotations)
    {
        draft.empty_rules = namesake_rules(input);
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

fn spell_timeout(spec: &ValidSpec, draft: &mut Draft) {
    let Some(seconds) = spec.timeout_seconds else {
        return;
    };
    draft.suggest(DOMAIN, "proxy-read-timeout", seconds);
    draft.suggest(DOMAIN, "proxy-send-timeout", seconds);
    // By default nginx calls a slow function three times, and the client waits for all three. With this limit, nginx
    // still tries again at once if a pod is gone.
    draft.suggest(DOMAIN, "proxy-next-upstream-timeout", seconds);
}

fn spell_redirect_to_https(input: &Input, draft: &mut Draft) {
    let spec = input.spec;
    if let Some(redirect) = spec.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
        // `ssl-redirect` alone waits for the host to have a certificate of its own.
        draft.suggest(DOMAIN, "force-ssl-redirect", redirect);
    }
    // nginx's redirect to HTTPS, which is on by default, would send `/docs/` to `/docs`. A takeover has to leave an
    // Ingress as it works, so one that is served without this annotation gets it only with `tls.redirect`.
    if spec.redirect() == Some(true)
        || (spec.tls.is_some() && !is_served_with_default_redirect(input))
    {
        draft.suggest(DOMAIN, "preserve-trailing-slash", true);
    }
}

/// Whether the FunctionIngress is served with TLS on this class already, and with nginx's own redirect.
fn is_served_with_default_redirect(input: &Input) -> bool {
    for object in input.resolved.own {
        if object.class() == Some(&input.context.class.name)
            && let Some(ingress) = object.ingress()
            && !ingress.tls.is_empty()
        {
            return setting(&object.meta.annotations, "preserve-trailing-slash").is_none();
        }
    }
    false
}
