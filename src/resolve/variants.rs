//! What has to be looked up to spell methods and variants on a Gateway.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Kind, ServiceSpec};
use crate::cluster::{Claim, View};
use crate::model::{Conditions, Location, Mount, NoServiceToCopy, ValidSpec};
use crate::served::{Lookup, Profile};

/// For each mount, the shorter mounts that would take its requests, each with the conditions under which it would.
///
/// On some Gateways a match on a method or a header beats a longer path. The FunctionIngress's own HTTPRoutes count
/// too, for as long as they are there.
pub fn outranking(
    spec: &ValidSpec,
    proxies: &[&Profile],
    view: &View,
) -> BTreeMap<Mount, BTreeSet<(Mount, Conditions)>> {
    let mut by_mount: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for route in &spec.routes {
        for path in route.mount.ancestors() {
            let shorter = Mount::Prefix(path.into());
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

/// The conditions of everyone's outranking matches at a mount, on each of the spec's Gateways and hosts.
fn conditions_at(mount: &Mount, spec: &ValidSpec, view: &View) -> Vec<Conditions> {
    let mut found = Vec::new();
    for parent in &spec.parents {
        let gateway = parent.gateway.to_string();
        for host in spec.hosts() {
            let location = Location::on_gateway(&gateway, "", host, mount);
            for json in view.all_details(&Claim::Outranks(location)) {
                if let Ok(conditions) = serde_json::from_str(json) {
                    found.push(conditions);
                }
            }
        }
    }
    found
}

/// The spec of the gateway's Service, which is copied for a variant that gets a share of requests through the gateway.
pub fn gateway_service(spec: &ValidSpec, view: &View) -> Result<ServiceSpec, NoServiceToCopy> {
    let share = spec.gateway_share().ok_or(NoServiceToCopy::NoWeight)?;
    if spec.team.is_some() {
        return Err(NoServiceToCopy::ForTeam);
    }
    let key = spec.service_of(share);
    match view.get(Kind::Service, &key) {
        Lookup::Found(object) => match object.service() {
            Some(service) if service.selects_pods() => Ok(service.clone()),
            _ => Err(NoServiceToCopy::NoSelector(key)),
        },
        Lookup::Missing => Err(NoServiceToCopy::Missing(key)),
        Lookup::Unknown(why) => Err(NoServiceToCopy::Unreadable(why)),
    }
}
