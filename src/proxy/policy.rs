//! Holds a policy against what its proxy has declared, and the spellings that several proxies share.

use serde_json::Value;

use super::{Draft, Input, Proxy, profiles};
use crate::api::Object;
use crate::api::gateway::{self, Filter};
use crate::model::policy::{Cors, RateLimit};
use crate::model::{Field, Guards, Problem, Profile, Purpose, Reason, Resolved, Route};

/// The objects that the route's policy needs, or which field the proxy cannot apply to that route alone.
pub fn prepare(proxy: &dyn Proxy, input: &Input) -> Result<Vec<Object>, String> {
    check_fields(proxy.profile(), input.route)?;
    proxy.policy_objects(input)
}

pub fn spell(proxy: &dyn Proxy, input: &Input, draft: &mut Draft) -> Result<(), String> {
    if input.route.policy.is_empty() {
        Ok(())
    } else {
        proxy.spell_policy(input, draft)
    }
}

fn check_fields(proxy: &Profile, route: &Route) -> Result<(), String> {
    let Some(field) = route
        .policy
        .fields()
        .find(|field| !proxy.features.policy.contains(field))
    else {
        return Ok(());
    };
    let able = profiles()
        .of_kind(proxy.kind)
        .filter(|other| other.features.policy.contains(&field));
    let able = Vec::from_iter(able.map(|other| other.title)).join(", ");
    Err(format!(
        "{field} cannot be applied to one route on {}; remove it, or use one of: {able}",
        proxy.title
    ))
}

/// Refuses a field that the proxy's own annotation sets too, since only one of the two could win.
pub fn check_set_once(proxy: &Profile, resolved: &Resolved) -> Result<(), Problem> {
    let Resolved {
        spec, middlewares, ..
    } = resolved;
    let is_set = |field: &Field| spec.routes.iter().any(|route| route.policy.has(*field));
    for (key, value) in &spec.annotations {
        let twice = match proxy.purpose_of(key) {
            Some(Purpose::Policy(field) | Purpose::PartOf(field)) => {
                Some((field, key.clone())).filter(|it| is_set(&it.0))
            }
            Some(Purpose::Middlewares) => middlewares.listed.iter().find_map(|listed| {
                let field = listed.effect.fields.iter().copied().find(is_set)?;
                Some((field, format!("Middleware {} in {key}", listed.name)))
            }),
            Some(Purpose::AnyOneGuard) if value.trim() == "any" => {
                let guard = Field::ALL
                    .into_iter()
                    .filter(|field| field.is_guard())
                    .find(is_set);
                guard.map(|field| {
                    (
                        field,
                        format!("{key}: any, which would let requests round it,"),
                    )
                })
            }
            _ => None,
        };
        if let Some((field, other)) = twice {
            return Err(Reason::InvalidSpec.because(format!(
                "{field} and {other} are both set; remove one of them"
            )));
        }
    }
    Ok(())
}

/// Whether each route has a guard in its policy. An allow-list of every address is none.
pub fn guards_every_route(resolved: &Resolved) -> bool {
    resolved.spec.routes.iter().all(|Route { policy, .. }| {
        let keeps_some_out =
            |ranges: &[String]| Purpose::Guard.guards(&ranges.join(",")) == Guards::Yes;
        policy.basic_auth.is_some()
            || policy.forward_auth.is_some()
            || policy
                .allow_from
                .as_ref()
                .is_some_and(|ranges| keeps_some_out(&ranges.0))
    })
}

/// CORS as Gateway API spells it.
pub fn gateway_cors(cors: &Cors, max_age: Value) -> gateway::Cors {
    gateway::Cors {
        allow_origins: cors.origins.clone(),
        allow_methods: cors.methods.clone(),
        allow_headers: cors.headers.clone(),
        expose_headers: cors.expose_headers.clone(),
        allow_credentials: cors.credentials.then_some(true),
        max_age,
        ..gateway::Cors::default()
    }
}

impl Draft {
    /// Gives the rule Gateway API's own `CORS` filter.
    pub fn cors_filter(&mut self, input: &Input) {
        if let (Some(cors), Some(rule)) = (&input.route.policy.cors, self.rules.first_mut()) {
            rule.filters.insert(
                0,
                Filter::cors(gateway_cors(cors, cors.max_age_seconds.max(1).into())),
            );
        }
    }

    /// Says so if the proxy allows another burst than the one that is asked for.
    pub fn check_burst(&mut self, limit: &RateLimit, allowed: u32, why: &str) {
        if allowed != limit.burst {
            self.warnings.push(format!(
                "{} has a burst of {allowed}, and not {}, because {why}; set burst: {allowed}",
                Field::RateLimit,
                limit.burst
            ));
        }
    }
}
