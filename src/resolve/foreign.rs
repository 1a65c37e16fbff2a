//! Finding other people's Ingresses on a route's host.

use crate::api::{IngressPath, Key, Kind, Object};
use crate::cluster::{IndexKey, View};
use crate::model::{Location, Mount, Overlap, ValidSpec};
use crate::served::{Profile, Purpose};
use crate::values::Host;

/// Someone else's Ingress that has the very path of a route.
pub fn on_same_path(
    location: &Location,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
) -> Option<Overlap> {
    if remedy_for_whole_host(proxy, spec).is_some() {
        // Any path on the host is in the way then, which `overlaps.rs` reports.
        return None;
    }
    for ingress in with_paths_under(&scope_of(&location.mount), location, proxy, view) {
        if let Some(path) = path_at(location, &ingress, proxy) {
            return Some(Overlap::SamePath {
                ingress: ingress.key.clone(),
                place: format!("{}{}", location.host, path.text()),
            });
        }
    }
    None
}

/// The path with which an Ingress serves this very location. An ACME challenge does not count.
fn path_at<'a>(
    location: &Location,
    ingress: &'a Object,
    proxy: &Profile,
) -> Option<&'a IngressPath> {
    for rule in &ingress.ingress()?.rules {
        if rule.host != location.host.as_str() {
            continue;
        }
        for path in &rule.paths {
            if let Some(mount) = Mount::of_path(path)
                && proxy.locate(&location.entry_point, &location.host, &mount) == *location
                && !path.is_acme_challenge()
            {
                return Some(path);
            }
        }
    }
    None
}

/// Whether someone else's Ingress makes every path on the host a regex.
pub fn makes_regexes(host: &str, class: &str, proxy: &Profile, view: &View) -> bool {
    let mut suspects = ingresses_on_class(&IndexKey::Regexes(host.into()), class, proxy, view);
    suspects.any(|ingress| (proxy.reader.affects_host)(&ingress))
}

/// The plain mount that has all of a mount's requests. A regex could match anything that starts as it does.
pub fn scope_of(mount: &Mount) -> Mount {
    match mount {
        Mount::Regex(_) => Mount::Prefix(mount.plain_start().into()),
        plain => plain.clone(),
    }
}

/// If the spec's Ingresses would take their whole host from all others, this says how to share it.
pub fn remedy_for_whole_host(proxy: &Profile, spec: &ValidSpec) -> Option<&'static str> {
    let sharing = proxy.matching.host_sharing?;
    if spec.annotations.contains_key(sharing.annotation) {
        return None;
    }
    Some(sharing.remedy)
}

/// The key of the index that lists the Ingresses with a path at or below a mount.
pub fn paths_under(mount: &Mount, host: &Host) -> IndexKey {
    let path = mount.path().trim_end_matches('/').to_ascii_lowercase();
    IndexKey::Paths(host.as_str().into(), path)
}

/// Other people's Ingresses that have any path on a location's host and class.
pub fn on_host<'a>(
    location: &'a Location,
    proxy: &'a Profile,
    view: &'a View,
) -> impl Iterator<Item = Object> + use<'a> {
    with_paths_under(&Mount::Prefix(String::new()), location, proxy, view)
}

/// Other people's Ingresses that have a path at or below `mount`, on a location's host and class. Those that only take
/// a share of another's requests are left out.
fn with_paths_under<'a>(
    mount: &Mount,
    location: &'a Location,
    proxy: &'a Profile,
    view: &'a View,
) -> impl Iterator<Item = Object> + use<'a> {
    let index_key = paths_under(mount, &location.host);
    let ingresses = ingresses_on_class(&index_key, &location.entry_point, proxy, view);
    ingresses.filter(|ingress| !proxy.is_on(Purpose::TakesShare, &ingress.meta.annotations))
}

/// The Ingresses under an index key that this class's proxy serves. The index has only other people's.
fn ingresses_on_class<'a>(
    index_key: &IndexKey,
    class: &'a str,
    proxy: &'a Profile,
    view: &'a View,
) -> impl Iterator<Item = Object> + use<'a> {
    view.find(index_key)
        .filter_map(move |key| read_if_on_class(key, class, proxy, view))
}

/// Reads an Ingress from the cache, and gives it if this class's proxy would serve it.
fn read_if_on_class(key: &Key, class: &str, proxy: &Profile, view: &View) -> Option<Object> {
    // This lookup need not be tracked: `View::find` has already arranged for the pass to run again when any Ingress that
    // it listed changes.
    let ingress = view.untracked(|| view.get(Kind::Ingress, key).found())?;
    let is_served = match ingress.class() {
        Some(named) => named == class,
        None => proxy.matching.serves_classless,
    };
    if is_served { Some(ingress) } else { None }
}
