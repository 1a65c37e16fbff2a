//! Finding other people's Ingresses on a route's host.
//!
//! These are the Ingresses that the operator did not write. A *mount* is the part of a host that a path claims: a
//! Prefix, an Exact path or a regex. A *location* is a mount on one host of one class.

use crate::api::{IngressPath, Key, Kind, Object};
use crate::cluster::{IndexKey, View};
use crate::model::{Location, Mount, Overlap, ValidSpec};
use crate::served::{Profile, Purpose};
use crate::values::Host;

/// Someone else's Ingress that has the very path of a route, on its host and class. The caller keeps a new route off
/// that path, so that it does not take the other's requests.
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

/// The path with which an Ingress serves this very location, as the proxy compares paths: on ingress-nginx, `/API` is
/// at `/api`. The path that cert-manager adds for an ACME challenge does not count, as it is there only until the
/// certificate is issued.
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

/// Whether someone else's Ingress makes every path on the host a regex. On ingress-nginx, one with `rewrite-target` or
/// `use-regex` does. Paths are then tried longest text first, so its `/(.*)` would take the requests of our `/ws`
/// unless ours is written to allow for that.
///
/// This searches the cluster for other people's Ingresses. Its namesakes each judge one Ingress: the one in
/// `proxy/nginx/read.rs` any that exists, which is the test that is applied here, and [`Profile::makes_regexes`] one
/// for a given mount, from its annotations.
pub fn makes_regexes(host: &str, class: &str, proxy: &Profile, view: &View) -> bool {
    // The index lists every Ingress that may do so, and the class's own proxy says which really do.
    let mut suspects = ingresses_on_class(&IndexKey::Regexes(host.into()), class, proxy, view);
    suspects.any(|ingress| (proxy.reader.affects_host)(&ingress))
}

/// A Prefix or Exact mount that has all of a mount's requests, under which to look for other people's paths. A regex
/// could match anything that starts as it does, so `/api/v[12]/x` gives the Prefix `/api`. Any other mount is its own
/// scope.
pub fn scope_of(mount: &Mount) -> Mount {
    match mount {
        Mount::Regex(_) => Mount::Prefix(mount.plain_start().into()),
        literal => literal.clone(),
    }
}

/// If the spec's Ingresses would take their whole host from all others, the advice on how to share it. That is so on F5
/// NGINX, which gives each host to one Ingress, unless the spec sets its `mergeable-ingress-type`. `None` means
/// that only paths can conflict.
pub fn remedy_for_whole_host(proxy: &Profile, spec: &ValidSpec) -> Option<&'static str> {
    let sharing = proxy.matching.host_sharing?;
    if spec.annotations.contains_key(sharing.annotation) {
        return None;
    }
    Some(sharing.remedy)
}

/// The key of the index that lists the Ingresses with a path at or below a mount. The index has paths in lower case and
/// with no last slash, so `/API/` is looked up as `/api`. It can therefore list more than a proxy would match.
pub fn paths_under(mount: &Mount, host: &Host) -> IndexKey {
    let path = mount.path().trim_end_matches('/').to_ascii_lowercase();
    IndexKey::Paths(host.as_str().into(), path)
}

/// Other people's Ingresses that have any path on a location's host and class. Every path is below the empty Prefix,
/// which is the root.
pub fn on_host<'a>(
    location: &'a Location,
    proxy: &'a Profile,
    view: &'a View,
) -> impl Iterator<Item = Object> + use<'a> {
    with_paths_under(&Mount::Prefix(String::new()), location, proxy, view)
}

/// Other people's Ingresses that have a path at or below `mount`, on a location's host and class. ingress-nginx's
/// canaries are left out: they take a share of another Ingress's requests, and are meant to have its path.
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
    // This lookup need not be tracked: `View::find` has already arranged for the pass to run again when any Ingress
    // that it listed changes.
    let ingress = view.untracked(|| view.get(Kind::Ingress, key).found())?;
    let is_served = match ingress.class() {
        Some(named) => named == class,
        // Traefik and Skipper also serve an Ingress that names no class.
        None => proxy.matching.serves_classless,
    };
    if is_served { Some(ingress) } else { None }
}
