//! Other people's Ingresses on a route's host.

use crate::api::{IngressPath, Kind, Object};
use crate::cluster::{Heading, View};
use crate::model::{Location, Mount, Overlap, Profile, Purpose, Route, ValidSpec};

pub fn taken_by(
    route: &Route,
    at: &Location,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
) -> Option<Overlap> {
    let host = if at.host.is_empty() { "*" } else { &at.host };
    let under = |path: &str| {
        let heading = Heading::Paths(
            at.host.clone(),
            path.trim_end_matches('/').to_ascii_lowercase(),
        );
        ingresses(&heading, &at.entry_point, proxy, view)
            .filter(|it| !proxy.is_on(Purpose::Canary, &it.meta.annotations))
    };
    // A user who sets the minion's annotation has arranged to share the host.
    if proxy
        .matching
        .minion
        .is_some_and(|(key, _)| !spec.annotations.contains_key(key))
    {
        let ingress = under("").next()?.key;
        return Some(Overlap::WholeHost {
            ingress,
            host: host.into(),
            proxy: proxy.title,
        });
    }
    // A regex could match anything that starts as it does.
    let scope = match &at.mount {
        regex @ Mount::Regex(_) => Mount::Prefix(regex.plain_start().into()),
        plain => plain.clone(),
    };
    let below = under(scope.path()).find_map(|other| {
        let rules = other
            .ingress()?
            .rules
            .iter()
            .filter(|rule| rule.host == at.host);
        rules
            .flat_map(|rule| &rule.paths)
            .filter(|path| !path.is_acme_challenge())
            .find_map(|path| {
                let mount = Location::on_class("", Some(proxy), "", &Mount::of_path(path)?).mount;
                let is_same_path = mount == at.mount;
                let is_hidden =
                    scope.covers(&mount) && mount != scope && (proxy.matching.hides)(route, path);
                let (ingress, place) = (other.key.clone(), format!("{host}{}", path.text()));
                if is_same_path {
                    return Some(Overlap::SamePath { ingress, place });
                }
                is_hidden.then_some(Overlap::HiddenByRoute { ingress, place })
            })
    });
    below.or_else(|| tried_first(route, at, proxy, view))
}

/// Where the longest text is tried first, a regex for a shorter path can come before the route.
fn tried_first(route: &Route, at: &Location, proxy: &Profile, view: &View) -> Option<Overlap> {
    if !proxy.matching.rewrites_affect_host || route.target.is_none() || at.mount.is_root() {
        return None;
    }
    ingresses(
        &Heading::Regexes(at.host.clone()),
        &at.entry_point,
        proxy,
        view,
    )
    .find_map(|other| {
        let is_above = |path: &&IngressPath| {
            Mount::of_path(path).is_some_and(|mount| mount != at.mount && mount.covers(&at.mount))
        };
        let mut paths = other
            .ingress()?
            .rules
            .iter()
            .filter(|rule| rule.host == at.host)
            .flat_map(|rule| &rule.paths)
            .filter(is_above);
        let path = paths.find(|path| !(proxy.matching.hides)(route, path))?;
        Some(Overlap::TriedFirst {
            ingress: other.key.clone(),
            place: format!("{}{}", at.host, path.text()),
        })
    })
}

/// Whether someone else's Ingress makes every path on the host a regex.
pub fn makes_regexes(host: &str, class: &str, proxy: &Profile, view: &View) -> bool {
    ingresses(&Heading::Regexes(host.into()), class, proxy, view).any(|other| {
        proxy
            .find(Purpose::Rewrite, &other.meta.annotations)
            .is_some()
            || proxy.is_on(Purpose::Regexes, &other.meta.annotations)
    })
}

fn ingresses<'a>(
    heading: &Heading,
    class: &'a str,
    proxy: &'a Profile,
    view: &'a View,
) -> impl Iterator<Item = Object> + use<'a> {
    // Any change to one of them is a change under its headings.
    let all = view
        .find(heading)
        .filter_map(|key| view.unrecorded(|| view.get(Kind::Ingress, key).found()));
    all.filter(move |other| {
        other
            .class()
            .map_or(proxy.matching.serves_classless, |named| named == class)
    })
}
