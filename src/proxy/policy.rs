//! Holds a policy against what its proxy has declared.

use super::{Draft, Input, Proxy, profiles};
use crate::api::Object;
use crate::model::{Obstacle, Problem, Route};
use crate::policy::Field;
use crate::resolve::Resolved;
use crate::served::{Profile, Purpose};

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
    let Resolved { spec, filters, .. } = resolved;
    let is_set = |field: &Field| spec.routes.iter().any(|route| route.policy.has(*field));
    for (key, value) in &spec.annotations {
        match proxy.purpose_of(key) {
            Some(Purpose::Policy(field) | Purpose::PartOf(field) | Purpose::NameOf(field))
                if is_set(&field) =>
            {
                return Err(Problem::SetTwice {
                    field,
                    key: key.clone(),
                });
            }
            Some(Purpose::Filters) => {
                for listed in &filters.listed {
                    if let Some(field) = listed.effect.fields().into_iter().find(is_set) {
                        return Err(Problem::SetTwice {
                            field,
                            key: format!("{} in {key}", listed.describe()),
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
