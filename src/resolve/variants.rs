//! What has to be looked up to spell methods and variants on a Gateway.
//!
//! A *variant* sends some of a route's requests to another function, by method, header or weight. A *mount* is the part
//! of a host that a route claims, and *conditions* are what a match asks of a request besides its path.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Kind, ServiceSpec};
use crate::cluster::{Claim, View};
use crate::model::{Conditions, Location, Mount, NoServiceToCopy, ValidSpec};
use crate::served::{Lookup, Profile};

/// For each of the spec's mounts, the shorter mounts that would take its requests, each with the conditions under which
/// it would.
///
/// On Kong, and for some mounts on Traefik's Gateway, a match on a method or a header beats a longer path. So `POST /`
/// would get `POST /admin`, unless the route at `/admin` is given a match that outranks it in turn. The
/// FunctionIngress's own HTTPRoutes count too, for as long as they are there.
pub fn outranking(
    spec: &ValidSpec,
    proxies: &[&Profile],
    view: &View,
) -> BTreeMap<Mount, BTreeSet<(Mount, Conditions)>> {
    let mut by_mount: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for route in &spec.routes {
        for path in route.mount.ancestors() {
            let shorter = Mount::Prefix(path.into());
            // Where the longer path wins on every Gateway, as Gateway API specifies, there is nothing to look up.
            if !proxies
                .iter()
                .any(|proxy| (proxy.matching.conditions_outrank_paths)(&shorter))
            {
                continue;
            }
            for conditions in conditions_at(&shorter, spec, view) {
                let rivals = by_mount.entry(route.mount.clone()).or_default();
                rivals.insert((shorter.clone(), conditions));
            }
        }
    }
    by_mount
}

/// The conditions of every FunctionIngress's matches at a mount that beat longer paths, written or planned. All the
/// spec's Gateways and hosts are taken together, since an HTTPRoute has the same rules on each.
fn conditions_at(mount: &Mount, spec: &ValidSpec, view: &View) -> Vec<Conditions> {
    let mut found = Vec::new();
    for parent in &spec.parents {
        let gateway = parent.gateway.to_string();
        for host in spec.hosts() {
            // The empty name stands for all of the Gateway's listeners.
            let location = Location::on_gateway(&gateway, "", host, mount);
            for json in view.all_details(&Claim::Outranks(location)) {
                // The claim carries its conditions as JSON, which the operator itself made from the match.
                if let Ok(conditions) = serde_json::from_str(json) {
                    found.push(conditions);
                }
            }
        }
    }
    found
}

/// The spec of the OpenFaaS gateway's Service, to be copied for a variant that has a weight. Both shares go to the
/// gateway, and Traefik can give each its own rewrite only if each has its own Service.
///
/// This is asked for every spec, so an error is only a reason to give if a copy turns out to be needed.
pub fn gateway_service(spec: &ValidSpec, view: &View) -> Result<ServiceSpec, NoServiceToCopy> {
    let share = spec.gateway_share().ok_or(NoServiceToCopy::NoWeight)?;
    // A team is a namespace other than the gateway's, and the copy would have to be in the gateway's.
    if spec.team.is_some() {
        return Err(NoServiceToCopy::ForTeam);
    }
    let key = spec.service_of(share);
    match view.get(Kind::Service, &key) {
        Lookup::Found(object) => match object.service() {
            // The copy finds the gateway's pods by the same selector, so without one it would have no endpoints.
            Some(service) if service.selects_pods() => Ok(service.clone()),
            _ => Err(NoServiceToCopy::NoSelector(key)),
        },
        Lookup::Missing => Err(NoServiceToCopy::Missing(key)),
        Lookup::Unknown(why) => Err(NoServiceToCopy::Unreadable(why)),
    }
}
