//! The other routes on a host, as far as they change how a route has to be spelt.
//!
//! Most answers lead to a spelling that is right whether or not the neighbour is there. So a neighbour counts from
//! when it is planned until its object is gone. Only what a route's shape calls for is asked, as each question is
//! remembered.

use super::{Neighbours, foreign};
use crate::api::PathType;
use crate::cluster::{Claim, View};
use crate::model::{Mount, Problem, Route, ValidSpec};
use crate::served::Profile;
use crate::values::Host;

pub fn of(
    route: &Route,
    host: &Host,
    class: &str,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
) -> Neighbours {
    let mut neighbours = Neighbours::default();
    if route.mount.is_root() {
        return neighbours;
    }
    let locate = |mount: &Mount| proxy.locate(class, host, mount);
    let is_in_spec = |mount: &Mount| spec.routes.iter().any(|route| route.mount == *mount);
    let is_or_will_be = |path: &&str| {
        let mount = Mount::Prefix((*path).into());
        is_in_spec(&mount) || view.is_made_or_planned(&Claim::Serves(locate(&mount)))
    };
    // A twin changes what a route serves, so it counts only while it is there to stay.
    let stays = |mount: Mount| {
        is_in_spec(&mount)
            || (view.others(&Claim::Serves(locate(&mount))).next().is_some()
                && !view.is_made_or_planned(&Claim::Leaves(locate(&mount))))
    };

    let bypasses = route.target.is_none();
    let is_regex = matches!(route.mount, Mount::Regex(_));
    let reach = if bypasses || is_regex {
        usize::MAX
    } else {
        usize::from(matches!(route.mount, Mount::Exact(_)))
    };
    neighbours.above = route
        .mount
        .ancestors()
        .take(reach)
        .find(is_or_will_be)
        .map(str::len);
    if bypasses && spec.team.is_some() {
        // It has to keep to its own segments, as it would below another mount.
        neighbours.above.get_or_insert(0);
    }
    if is_regex {
        return neighbours;
    }
    if proxy.matching.exact_ties_with_prefix {
        match &route.mount {
            Mount::Exact(path) => {
                neighbours.prefix_twin = stays(Mount::Prefix(path.trim_end_matches('/').into()))
            }
            prefix => {
                let twin = Mount::Exact(prefix.path().into());
                neighbours.has_exact =
                    is_in_spec(&twin) || view.is_made_or_planned(&Claim::Serves(locate(&twin)));
                neighbours.exact_twin = stays(twin);
            }
        }
    }
    if bypasses && proxy.matching.rewrites_affect_host {
        let on_host = |claim: fn(_, _) -> Claim| {
            view.is_made_or_planned(&claim(class.into(), host.as_str().into()))
        };
        let is_typed =
            |route: &Route| matches!(route.path_type, Some(PathType::Exact | PathType::Prefix));
        let makes_regexes = |route: &Route| {
            route.target.is_some()
                || (is_typed(route) && !(proxy.matching.is_plain)(route.mount.path()))
        };
        neighbours.rewrites = spec.routes.iter().any(makes_regexes)
            || on_host(Claim::Rewrites)
            || (is_typed(route) && foreign::makes_regexes(host.as_str(), class, proxy, view));
        neighbours.regexes = spec
            .routes
            .iter()
            .any(|route| matches!(route.mount, Mount::Regex(_)))
            || on_host(Claim::MatchesByRegex);
    }
    neighbours
}

/// An Exact route is not served for certain until another FunctionIngress's Prefix has left it the bare path.
pub fn tie(
    route: &Route,
    class: &str,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
) -> Option<Problem> {
    let ties = proxy.matching.exact_ties_with_prefix && matches!(route.mount, Mount::Exact(_));
    spec.hosts().filter(|_| ties).find_map(|host| {
        let location = proxy.locate(class, host, &route.mount);
        let (_, other) = view.others(&Claim::HasBarePath(location)).next()?;
        Some(Problem::BarePathNotGivenUp {
            field: route.field(),
            other: other.clone(),
            host: host.to_string(),
            path: route.mount.path().to_string(),
        })
    })
}
