//! What it takes to know for variants.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Kind, ServiceSpec};
use crate::cluster::{Claim, Lookup, View};
use crate::model::{
    Conditions, Location, Mount, Placed, Problem, Profile, Purpose, Reason, Record, Report,
    ValidSpec,
};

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
                    host.as_str(),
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
pub fn gateway_service(spec: &ValidSpec, view: &View) -> Result<ServiceSpec, String> {
    let key = spec.service_of(spec.gateway_share().ok_or("no route has a weight")?);
    match view.get(Kind::Service, &key) {
        _ if spec.team.is_some() => Err("a team can have none in the gateway's namespace".into()),
        Lookup::Found(found) => {
            let copy = found.service().filter(|spec| spec.selects_pods()).cloned();
            copy.ok_or_else(|| format!("Service {key} has no selector to copy"))
        }
        Lookup::Missing => Err(format!("Service {key} does not exist")),
        Lookup::Unknown(why) => Err(why),
    }
}

/// A canary is attached to its route's Service, so it would take requests from another's route to that Service too, with that
/// one's guards. A route that has a canary already is only warned, so that its weight can still be taken back.
pub fn check_canary(
    placed: &mut Placed,
    class: &str,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
    report: &mut Report,
) {
    let route = placed.route;
    if route.variants.is_empty() || route.target.is_some() || !proxy.has_key_for(Purpose::Canary) {
        return;
    }
    let mut places = spec
        .hosts()
        .map(|host| Location::on_class(class, Some(proxy), host.as_str(), &route.mount));
    if let Some((_, other)) = places.find_map(|place| view.others(&Claim::IsCanaryAt(place)).next())
    {
        let field = route.field();
        report.warn(std::io::Error::other(format!("{field}.variants: FunctionIngress {other} is a canary for this route too, and only the older counts; delete it")));
    }
    let service = spec.service_of(route);
    let Some((_, other)) = view
        .others(&Claim::LeadsTo(class.into(), service.clone()))
        .next()
    else {
        return;
    };
    let message = format!(
        "{}.variants: FunctionIngress {other} has a route to Service {service} too, and {} sends requests from both to the \
         variant; give this route a Service of its own, or use a Gateway",
        route.field(),
        proxy.title
    );
    let mut records = view.own.iter().filter_map(Record::of);
    if records.any(|record| record.canary_of.is_some() && record.mounts.contains(&route.mount)) {
        report.warn(std::io::Error::other(message));
    } else {
        placed.refusal.get_or_insert(Problem::of_proxy(
            Reason::Unsupported,
            std::io::Error::other(message),
        ));
    }
}
