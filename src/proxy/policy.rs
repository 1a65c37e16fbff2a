//! Holds a policy against what its proxy has declared, and the spellings that several proxies share.

use serde_json::Value;

use super::{Draft, Input, Proxy, profiles};
use crate::api::Object;
use crate::api::gateway::{self, Filter};
use crate::model::{Obstacle, Problem, Profile, Purpose, Resolved, Route, Warning};
use crate::policy::{Cors, Field, RateLimit};

/// The objects that the route's policy needs, or which field the proxy cannot apply to that route alone.
pub fn prepare(proxy: &dyn Proxy, input: &Input) -> Result<Vec<Object>, Obstacle> {
    check_fields(proxy.profile(), input.route)?;
    proxy.policy_objects(input)
}

pub fn spell(proxy: &dyn Proxy, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    if input.route.policy.is_empty() {
        Ok(())
    } else {
        proxy.spell_policy(input, draft)
    }
}

fn check_fields(proxy: &Profile, route: &Route) -> Result<(), Obstacle> {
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
    Err(Obstacle::PolicyField {
        field,
        proxy: proxy.title,
        able,
    })
}

/// Refuses a field that the proxy's own annotation sets too, since only one of the two could win.
pub fn check_set_once(proxy: &Profile, resolved: &Resolved) -> Result<(), Problem> {
    let Resolved {
        spec, middlewares, ..
    } = resolved;
    let is_set = |field: &Field| spec.routes.iter().any(|route| route.policy.has(*field));
    for (key, value) in &spec.annotations {
        match proxy.purpose_of(key) {
            Some(Purpose::Policy(field) | Purpose::PartOf(field)) if is_set(&field) => {
                return Err(Problem::SetTwice {
                    field,
                    key: key.clone(),
                });
            }
            Some(Purpose::Middlewares) => {
                for listed in &middlewares.listed {
                    if let Some(field) = listed.effect.fields.iter().copied().find(is_set) {
                        return Err(Problem::SetTwice {
                            field,
                            key: format!("Middleware {} in {key}", listed.name),
                        });
                    }
                }
            }
            Some(Purpose::AnyOneGuard) if value.trim() == "any" => {
                if let Some(field) = Field::ALL
                    .into_iter()
                    .find(|field| field.is_guard() && is_set(field))
                {
                    return Err(Problem::GuardBesideAnyOne {
                        field,
                        key: key.clone(),
                    });
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether each route has a guard in its policy. An allow-list of every address is none.
pub fn guards_every_route(resolved: &Resolved) -> bool {
    resolved
        .spec
        .routes
        .iter()
        .all(|route| route.policy.keeps_someone_out())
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
    pub fn check_burst(&mut self, limit: &RateLimit, allowed: u32, why: &'static str) {
        if allowed != limit.burst {
            self.warnings.push(Warning::OtherBurst {
                field: Field::RateLimit,
                allowed,
                asked: limit.burst,
                why,
            });
        }
    }
}
