//! Traefik's Gateway. It resolves `..` after adding the prefix, so `/..%2fother` would reach another function.

mod read;
mod refusal;

use self::refusal::Refusal;
use super::input::ENCODED_TWICE;
use super::{Draft, Input, Proxy, traefik};
use crate::api::gateway::{HttpRouteFilter, HttpRouteRule, Reference};
use crate::api::{Kind, Object, ServiceSpec, Spec};
use crate::model::{Conditions, Mount, NoServiceToCopy, Obstacle, PathRule, escape};
use crate::proxy::traefik::middleware::{MIDDLEWARE, MiddlewareSpec, why_unavailable};
use crate::resolve::Resolved;
use crate::served::{Features, Matching, Profile};
use crate::values::derived_name;

pub struct TraefikGateway;

static PROFILE: Profile = Profile {
    name: "traefik-gateway",
    title: "Traefik's Gateway",
    controllers: &["traefik.io/gateway-controller"],
    features: Features {
        timeout: false,
        policy: traefik::policy::FIELDS,
        ..Features::USUAL
    },
    matching: Matching {
        ranks_paths_before_hosts: true,
        conditions_outrank_paths,
        to_outrank,
        ..Matching::USUAL
    },
    inner_ports: &[8000, 8443],
    reader: &read::READER,
    ..Profile::GATEWAY
};

/// `/` starts far below any other path, so no condition lifts it above one.
fn conditions_outrank_paths(mount: &Mount) -> bool {
    matches!(mount, Mount::Prefix(_)) && !mount.is_root()
}

/// The conditions that a match at `mount` needs, to beat one with the `rival` conditions at `above`.
///
/// Traefik adds up points, which are counted here in characters of a path. A header has those of one character, and an
/// Exact path has more than any conditions.
fn to_outrank(above: &Mount, mount: &Mount, rival: Conditions) -> Conditions {
    const METHOD: usize = 10;
    const MOST_FOR_HOST_AND_RULE_ORDER: usize = 3;

    let lead = mount
        .path()
        .len()
        .saturating_sub(above.path().len() + MOST_FOR_HOST_AND_RULE_ORDER);
    let headers = rival.headers.len();
    if matches!(mount, Mount::Exact(_)) || headers + METHOD < lead {
        Conditions::default()
    } else if headers < lead {
        Conditions {
            method: rival.method,
            ..Conditions::default()
        }
    } else {
        rival
    }
}

impl Proxy for TraefikGateway {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.url_rewrite(input, "");
        if let Mount::Prefix(prefix) = &input.route.mount {
            // A rule with no back end answers 503. Traefik ranks matches by length, so it comes before the prefix.
            let mut refused = "(/.*)?(/|%2f)([.]|%2e){2}(/|%2f|$)".to_owned();
            if input.queues_paths() {
                refused += &format!("|/.*{ENCODED_TWICE}");
                draft.refuses_encoded_twice = true;
            }
            draft.rules.push(HttpRouteRule::matching(
                "RegularExpression",
                &format!("(?s)^{}(?i:{refused})", escape(prefix)),
            ));
        }
        Ok(())
    }

    /// Traefik keeps a back end's filters under the name of its Service, for all routes, so each function needs a
    /// Service of its own. The rule's rewrite comes first, so no share can get to the gateway without one.
    fn spell_share(
        &self,
        target: &str,
        resolved: &Resolved,
        gateway: &Result<ServiceSpec, NoServiceToCopy>,
    ) -> Result<(Object, Object), Obstacle> {
        let service = match gateway {
            Ok(service) => service,
            Err(why) => {
                return Err(Refusal::ShareUnavailable {
                    why: why.to_string(),
                }
                .into());
            }
        };
        if let Some(why) = why_unavailable(resolved) {
            return Err(Refusal::ShareUnavailable { why }.into());
        }
        let spec = resolved.spec;
        // A Service's name has to start with a letter.
        let name = derived_name(
            &format!("gateway-{}", spec.key.name()),
            &[spec.key.namespace(), spec.key.name(), target],
        );
        let middleware = MiddlewareSpec::replacing_path(PathRule {
            regex: "(?s)^/[^/]+/[^/]+(.*)$".into(),
            replacement: format!("{target}${{1}}"),
        });
        Ok((
            spec.object(Kind::Service, &name, Spec::Service(service.clone())),
            spec.object(MIDDLEWARE, &name, middleware.into()),
        ))
    }

    fn policy_objects(&self, input: &Input) -> Result<Vec<Object>, Obstacle> {
        traefik::policy::middlewares(input)
    }

    /// Filters run in the order of their list, from 3.1.7.
    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let filters = input
            .policy_objects
            .iter()
            .map(|middleware| HttpRouteFilter::extension(Reference::to(middleware)));
        if let Some(rule) = draft.rules.first_mut() {
            rule.filters.splice(..0, filters);
        }
        Ok(())
    }
}
