//! Other people's routes that get the requests of ours. The operator sees only the Ingresses in the namespaces that it watches.

use std::collections::BTreeSet;

use super::explain::follow;
use super::live::Live;
use crate::api::{Key, Kind};
use crate::model::{Mount, record};
use crate::served::{Request, encode};
use crate::validate::validate;

pub struct Rival {
    /// If not, the two tie.
    pub is_certain: bool,
    pub message: String,
}

/// It tries each route's own path, on each host that someone else has too.
pub fn of<'a>(keys: impl IntoIterator<Item = &'a Key>, live: &Live) -> Vec<Rival> {
    let theirs = live
        .routes()
        .filter(|route| record::owner_of(route).is_none());
    let shared = BTreeSet::from_iter(theirs.flat_map(|route| route.hosts()));
    let (entrances, around, mut rivals) = (live.entrances(), live.surroundings(), Vec::new());
    let objects = keys
        .into_iter()
        .filter(|key| live.problem_of(key).is_none())
        .filter_map(|key| live.get(Kind::FunctionIngress, key));
    for spec in objects.filter_map(|object| validate(object, &live.settings).ok()) {
        let (key, owner) = (&spec.key, Some(spec.key.to_string()));
        let hosts = spec
            .hosts()
            .filter(|host| shared.iter().any(|theirs| theirs.covers(host)));
        for (host, route) in
            hosts.flat_map(|host| spec.routes.iter().map(move |route| (host, route)))
        {
            let mut request = Request::get(
                spec.tls.is_some(),
                host.as_str(),
                &encode(route.mount.path()),
            );
            request.method = route.methods.first().cloned().unwrap_or(request.method);
            let place = format!("{host}{}", route.mount.path());
            for found in follow(&request, live, &entrances, &around)
                .into_iter()
                .filter(|_| !matches!(route.mount, Mount::Regex(_)))
            {
                let is_here = |lost: &super::explain::Lost| {
                    lost.function_ingress == owner && lost.has_matched
                };
                if let (None, Some(winner), true) = (
                    &found.function_ingress,
                    &found.route,
                    found.lost.iter().any(is_here),
                ) {
                    let message = format!(
                        "FunctionIngress {key}: {winner} gets the requests for {place}; change one of the two"
                    );
                    rivals.push(Rival {
                        is_certain: true,
                        message,
                    });
                } else if found.ties.len() > 1
                    && found.ties.contains(&owner)
                    && found.ties.contains(&None)
                {
                    let message = format!(
                        "FunctionIngress {key}: someone else's route matches {place} just as well; `explain` names it"
                    );
                    rivals.push(Rival {
                        is_certain: false,
                        message,
                    });
                }
            }
        }
    }
    rivals
}
