//! Other people's routes that get the requests of ours.
//!
//! The commands look for these, because the operator sees only the Ingresses in the namespaces that it watches.

use std::collections::BTreeSet;

use super::explain::{LosingRoute, RequestTrace, follow};
use super::live::LiveRoutes;
use crate::api::{Key, Kind};
use crate::model::{Mount, Route, ValidSpec, record};
use crate::served::{Request, encode};
use crate::validate::validate;
use crate::values::Host;

/// Someone else's route that competes with one of a FunctionIngress's.
pub struct Rival {
    /// The other route wins. If not, the two tie.
    pub is_certain: bool,
    pub message: String,
}

/// Finds the rivals of these FunctionIngresses, by trying each route's own path on each host that someone else has too.
pub fn find<'a>(keys: impl IntoIterator<Item = &'a Key>, live: &LiveRoutes) -> Vec<Rival> {
    let foreign_hosts = foreign_hosts(live);
    let entrances = live.entrances();
    let surroundings = live.surroundings();
    let mut rivals = Vec::new();
    for key in keys {
        let Some(spec) = spec_if_served(key, live) else {
            continue;
        };
        for host in spec.hosts() {
            if !foreign_hosts.iter().any(|foreign| foreign.covers(host)) {
                continue;
            }
            for route in &spec.routes {
                let Some(request) = request_for(&spec, host, route) else {
                    continue;
                };
                let location = format!("{host}{}", route.mount.path());
                for finding in follow(&request, live, &entrances, &surroundings) {
                    if let Some(rival) = rival_in(&finding, &spec.key, &location) {
                        rivals.push(rival);
                    }
                }
            }
        }
    }
    rivals
}

/// The hosts of the routes that belong to no FunctionIngress.
fn foreign_hosts(live: &LiveRoutes) -> BTreeSet<Host> {
    let mut hosts = BTreeSet::new();
    for route in live.routes() {
        if record::owner_of(route).is_none() {
            hosts.extend(route.hosts());
        }
    }
    hosts
}

/// The spec of a FunctionIngress that has no problem.
fn spec_if_served(key: &Key, live: &LiveRoutes) -> Option<ValidSpec> {
    if live.problem_of(key).is_some() {
        return None;
    }
    validate(live.get(Kind::FunctionIngress, key)?, &live.settings).ok()
}

/// A request that a route should get. There is none for a regex, which is not a path that can be asked for.
fn request_for(spec: &ValidSpec, host: &Host, route: &Route) -> Option<Request> {
    if let Mount::Regex(_) = route.mount {
        return None;
    }
    let is_https = spec.tls.is_some();
    let mut request = Request::get(is_https, host.as_str(), &encode(route.mount.path()));
    if let Some(method) = route.methods.first() {
        request.method = method.clone();
    }
    Some(request)
}

/// The rival, if someone else's route wins or ties for a request that the FunctionIngress `key` should get.
fn rival_in(finding: &RequestTrace, key: &Key, location: &str) -> Option<Rival> {
    let owner = Some(key.to_string());
    let has_lost = finding
        .lost
        .iter()
        .any(|lost: &LosingRoute| lost.function_ingress == owner && lost.has_matched);
    if has_lost
        && finding.function_ingress.is_none()
        && let Some(winner) = &finding.route
    {
        return Some(Rival {
            is_certain: true,
            message: format!(
                "FunctionIngress {key}: {winner} gets the requests for {location}; change one of the two"
            ),
        });
    }
    // In a tie, `None` is a route that belongs to no FunctionIngress.
    if finding.ties.contains(&owner) && finding.ties.contains(&None) {
        return Some(Rival {
            is_certain: false,
            message: format!(
                "FunctionIngress {key}: someone else's route matches {location} just as well; `explain` names it"
            ),
        });
    }
    None
}
