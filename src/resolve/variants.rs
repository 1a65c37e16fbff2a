//! What it takes to know for variants.

use crate::model::NoServiceToCopy;
use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Kind, ServiceSpec};
use crate::cluster::{Claim, View};
use crate::model::{Conditions, Location, Mount, ValidSpec};
use crate::served::{Lookup, Profile};

/// For each mount, the conditions with which HTTPRoutes for shorter ones would take its requests. That includes the
/// FunctionIngress's own, for as long as they are there.
pub fn outranking(
    spec: &ValidSpec,
    proxies: &[&Profile],
    view: &View,
) -> BTreeMap<Mount, BTreeSet<(Mount, Conditions)>> {
    let outranks = |mount: &Mount| {
        proxies
            .iter()
            .any(|proxy| (proxy.matching.conditions_outrank_paths)(mount))
    };
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for route in &spec.routes {
        for above in route
            .mount
            .ancestors()
            .map(|path| Mount::Prefix(path.into()))
            .filter(outranks)
        {
            for (parent, host) in spec
                .parents
                .iter()
                .flat_map(|parent| spec.hosts().map(move |host| (parent, host)))
            {
                let claim = Claim::Outranks(Location::on_gateway(
                    &parent.gateway.to_string(),
                    "",
                    host,
                    &above,
                ));
                for conditions in view
                    .all_details(&claim)
                    .filter_map(|detail| serde_json::from_str(detail).ok())
                {
                    all.entry(route.mount.clone())
                        .or_default()
                        .insert((above.clone(), conditions));
                }
            }
        }
    }
    all
}

/// The gateway's Service, if a route shares out requests through it.
pub fn gateway_service(spec: &ValidSpec, view: &View) -> Result<ServiceSpec, NoServiceToCopy> {
    let key = spec.service_of(spec.gateway_share().ok_or(NoServiceToCopy::NoWeight)?);
    if spec.team.is_some() {
        return Err(NoServiceToCopy::ForTeam);
    }
    match view.get(Kind::Service, &key) {
        Lookup::Found(found) => {
            let copy = found.service().filter(|spec| spec.selects_pods()).cloned();
            copy.ok_or(NoServiceToCopy::NoSelector(key))
        }
        Lookup::Missing => Err(NoServiceToCopy::Missing(key)),
        Lookup::Unknown(why) => Err(NoServiceToCopy::Unreadable(why)),
    }
}
