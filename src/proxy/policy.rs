//! Checks a policy against what its proxy has declared.

use super::input::{Draft, Input};
use super::proxy_trait::Proxy;
use super::registry::profiles;
use crate::api::Object;
use crate::model::{Obstacle, Problem, Route, ValidSpec};
use crate::policy::PolicyField;
use crate::resolve::Resolved;
use crate::served::{Profile, Purpose};

/// The objects that the route's policy needs, or which field the proxy cannot apply to that route alone.
pub fn prepare(proxy: &dyn Proxy, input: &Input) -> Result<Vec<Object>, Obstacle> {
    check_fields(proxy.profile(), input.route)?;
    proxy.policy_objects(input)
}

/// Adds the route's policy to the draft, if it has one.
pub fn spell(proxy: &dyn Proxy, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    if input.route.policy.is_empty() {
        Ok(())
    } else {
        proxy.spell_policy(input, draft)
    }
}

/// Refuses the first field that the proxy does not declare, and names the proxies that do.
fn check_fields(proxy: &Profile, route: &Route) -> Result<(), Obstacle> {
    for field in route.policy.fields() {
        if !proxy.features.policy.contains(&field) {
            return Err(Obstacle::PolicyField {
                field,
                proxy: proxy.title,
                able: list_able(field, proxy),
            });
        }
    }
    Ok(())
}

/// The titles of the proxies that can apply a field, and that read the same kind of route as `proxy`.
fn list_able(field: PolicyField, proxy: &Profile) -> String {
    let mut titles = Vec::new();
    for other in profiles().of_kind(proxy.kind) {
        if other.features.policy.contains(&field) {
            titles.push(other.title);
        }
    }
    titles.join(", ")
}

/// Refuses a field that the proxy's own annotation sets too, since only one of the two could win.
pub fn check_set_once(proxy: &Profile, resolved: &Resolved) -> Result<(), Problem> {
    let spec = resolved.spec;
    for (key, value) in &spec.annotations {
        match proxy.purpose_of(key) {
            Some(Purpose::Policy(field) | Purpose::PartOf(field) | Purpose::NameOf(field))
                if is_set(field, spec) =>
            {
                return Err(Problem::SetTwice {
                    field,
                    key: key.clone(),
                });
            }
            Some(Purpose::Filters) => check_filters_set_once(key, resolved)?,
            Some(Purpose::AnyOneGuard) if value.trim() == "any" => {
                for field in PolicyField::ALL {
                    if field.is_guard() && is_set(field, spec) {
                        return Err(Problem::GuardBesideAnyOne {
                            field,
                            key: key.clone(),
                        });
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Refuses a field whose job is also done by one of the filters that the annotation `key` lists.
fn check_filters_set_once(key: &str, resolved: &Resolved) -> Result<(), Problem> {
    for filter in &resolved.filters.listed {
        for field in filter.effect.fields() {
            if is_set(field, resolved.spec) {
                return Err(Problem::SetTwice {
                    field,
                    key: format!("{} in {key}", filter.describe()),
                });
            }
        }
    }
    Ok(())
}

fn is_set(field: PolicyField, spec: &ValidSpec) -> bool {
    spec.routes.iter().any(|route| route.policy.has(field))
}

/// Whether each route has a guard in its policy. An allow-list of every address is none.
pub fn guards_every_route(resolved: &Resolved) -> bool {
    resolved
        .spec
        .routes
        .iter()
        .all(|route| route.policy.keeps_someone_out())
}
