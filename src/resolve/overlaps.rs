//! Whether a route would take the requests of someone else's Ingress at another path, or lose its own to one.
//!
//! *Someone else's*, or *foreign*, Ingresses are those of no FunctionIngress, which the operator cannot rewrite to make
//! room. A *mount* is the part of a host that a route claims. Its *scope* is the Exact path or Prefix that has all its
//! requests: the mount itself, or for a regex the Prefix of its literal start.

use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

use super::foreign;
use crate::api::Object;
use crate::cluster::{Claim, IndexKey, View};
use crate::model::{
    Conditions, Location, Mount, Overlap, Problem, Report, Route, ValidSpec, Warning,
};
use crate::served::{Entry, ParsedObject, Profile, Purpose, Request, Table};
use crate::values::Host;

/// Puts one FunctionIngress's Ingresses in a table beside other people's, to see who would get whose requests.
pub struct ForeignIngresses<'a> {
    class: &'a str,
    proxy: &'static Profile,
    spec: &'a ValidSpec,
    view: &'a View<'a>,
    /// The table of each host that has been asked about.
    tables: BTreeMap<Host, ForeignTable>,
}

impl<'a> ForeignIngresses<'a> {
    /// Starts the checks for one spec on one class. Each host's table is built when first needed, and kept for the
    /// spec's other routes.
    pub fn new(
        class: &'a str,
        proxy: &'static Profile,
        spec: &'a ValidSpec,
        view: &'a View<'a>,
    ) -> Self {
        Self {
            class,
            proxy,
            spec,
            view,
            tables: BTreeMap::new(),
        }
    }

    /// Refuses a route whose `ingress`, which is yet to be written, would start to overlap with someone else's. For
    /// example, on ingress-nginx our `/a/(.*)` would take the requests of their `/a/b`, as the longer text is tried
    /// first.
    ///
    /// A route that is served already stays, with a warning, unless `has_yet_to_rewrite` holds.
    pub fn check(
        &mut self,
        route: &Route,
        ingress: &Object,
        report: &mut Report,
    ) -> Result<(), Problem> {
        // A canary on ingress-nginx is meant to share another Ingress's requests, and has no paths of its own.
        if self
            .proxy
            .is_on(Purpose::TakesShare, &ingress.meta.annotations)
        {
            return Ok(());
        }
        for host in ingress.hosts() {
            let location = self.proxy.locate(self.class, &host, &route.mount);
            let Some(overlap) = self.find_overlap(&location, &route.mount, ingress) else {
                continue;
            };
            let field = route.field();
            if self.has_yet_to_rewrite(&host) || !self.has_claim(&Claim::Serves(location)) {
                return Err(Problem::OverlapsForeignIngress { field, overlap });
            }
            report.warn(Warning::OverlapsForeignIngress { field, overlap });
        }
        Ok(())
    }

    /// Whether this is ingress-nginx, where one rewrite turns every path on a host into a regex, and this
    /// FunctionIngress has none on the host yet. Its first rewrite can cause an overlap at a path that it serves
    /// already, so that overlap is taken to be new. This does not check that the Ingress to be written has a rewrite.
    fn has_yet_to_rewrite(&self, host: &Host) -> bool {
        self.proxy.matching.rewrites_affect_host
            && !self.has_claim(&Claim::Rewrites(self.class.into(), host.as_str().into()))
    }

    /// Whether this FunctionIngress's existing objects already do what the claim says, such as serving a location.
    fn has_claim(&self, claim: &Claim) -> bool {
        self.view.is_made_by(claim, self.view.key)
    }

    /// How our Ingress for a mount would overlap with someone else's on the location's host, if it would. `mount` is
    /// the route's own, whereas the location's is in lower case on a proxy that ignores case.
    fn find_overlap(
        &mut self,
        location: &Location,
        mount: &Mount,
        ingress: &Object,
    ) -> Option<Overlap> {
        let Self { proxy, view, .. } = *self;
        let host = &location.host;
        // F5 NGINX gives a host to one Ingress unless they arrange to share it, so any other there is in the way,
        // whatever its paths.
        if let Some(remedy) = foreign::remedy_for_whole_host(proxy, self.spec) {
            let other = foreign::on_host(location, proxy, view).next()?;
            return Some(Overlap::WholeHost {
                ingress: other.key,
                host: host.to_string(),
                proxy: proxy.title,
                remedy,
            });
        }
        let scope = foreign::scope_of(mount);
        if !self.could_overlap(host, mount, &scope) {
            return None;
        }
        let ours = Arc::new(ingress.clone());
        let our_entries = entries_on(host, &ours, Some(&scope), proxy, view);
        let table = self.tables.entry(host.clone());
        let table = table.or_insert_with(|| ForeignTable::read(location, proxy, view));
        table.try_out(&ours, &our_entries, host, &scope)
    }

    /// Whether any foreign Ingress is placed so that it could overlap, and so a table is worth building. Only paths at
    /// or below the scope can lose to ours. Only a regex above can beat ours, on ingress-nginx, and nothing is above
    /// the root.
    ///
    /// These lookups also make the pass run again when such an Ingress changes.
    fn could_overlap(&self, host: &Host, mount: &Mount, scope: &Mount) -> bool {
        let has_paths_below = self.lists_any(&foreign::paths_under(scope, host));
        let may_have_regex_above = self.proxy.matching.rewrites_affect_host
            && !mount.is_root()
            && self.lists_any(&IndexKey::Regexes(host.as_str().into()));
        has_paths_below || may_have_regex_above
    }

    /// Whether the cache's index of foreign Ingresses has any under this key, on any class.
    fn lists_any(&self, index_key: &IndexKey) -> bool {
        self.view.find(index_key).next().is_some()
    }
}

/// The routing table that other people's Ingresses make on one host.
struct ForeignTable {
    table: Table,
    entries: Vec<Arc<Entry>>,
}

impl ForeignTable {
    /// Reads all the Ingresses on a location's host. The pass does not come to depend on them all, because
    /// [`ForeignIngresses::could_overlap`] has read the index keys that the answer depends on.
    fn read(location: &Location, proxy: &'static Profile, view: &View) -> Self {
        let ingresses: Vec<_> =
            view.untracked(|| foreign::on_host(location, proxy, view).collect());
        let mut table = Table::new(proxy.reader);
        let mut entries = Vec::new();
        for ingress in ingresses.into_iter().map(Arc::new) {
            let its_entries = entries_on(&location.host, &ingress, None, proxy, view);
            table.insert(&ingress, slice::from_ref(&location.host), &its_entries);
            entries.extend(its_entries);
        }
        Self { table, entries }
    }

    /// Puts our Ingress in the table and looks for an overlap within `scope`, in either direction. It then takes the
    /// Ingress out again, so that the table can be used for the next route.
    fn try_out(
        &mut self,
        ours: &Arc<Object>,
        our_entries: &[Arc<Entry>],
        host: &Host,
        scope: &Mount,
    ) -> Option<Overlap> {
        self.table.insert(ours, slice::from_ref(host), our_entries);
        let overlap = self
            .path_that_we_hide(ours, host, scope)
            .or_else(|| self.path_that_hides_us(ours, host, scope));
        self.table.remove(ours, slice::from_ref(host), our_entries);
        overlap
    }

    /// The first foreign path strictly below `scope` whose requests our Ingress would get, such as their `/a/b` below
    /// our `/a`. Our Ingress has to be in the table.
    ///
    /// The very same path is left to the check for conflicts. An entry with no known mount is skipped, as no sample
    /// request can be made for it.
    fn path_that_we_hide(&self, ours: &Arc<Object>, host: &Host, scope: &Mount) -> Option<Overlap> {
        for entry in &self.entries {
            if let Some(mount) = &entry.mount
                && scope.covers_in_any_case(mount)
                && !is_same_in_any_case(mount, scope)
                && self
                    .winners(host, mount)
                    .iter()
                    .any(|winner| Arc::ptr_eq(&winner.object, ours))
            {
                return Some(Overlap::HiddenByRoute {
                    ingress: entry.object.key.clone(),
                    place: format!("{host}{}", entry.path),
                });
            }
        }
        None
    }

    /// A foreign path, other than the scope itself, that would get our requests. Our Ingress has to be in the table.
    ///
    /// This is for ingress-nginx, where our rewrite makes every path a regex and the longest text is tried first. So
    /// their `/(api|docs)/(.*)` would beat our `/api/(.*)`.
    fn path_that_hides_us(
        &self,
        ours: &Arc<Object>,
        host: &Host,
        scope: &Mount,
    ) -> Option<Overlap> {
        // Only an Ingress of ours that makes every path on its host a regex is checked in this direction.
        if !(self.table.reader.affects_host)(ours) {
            return None;
        }
        for winner in self.winners(host, scope) {
            if !Arc::ptr_eq(&winner.object, ours)
                && let Some(mount) = &winner.mount
                && !is_same_in_any_case(mount, scope)
            {
                return Some(Overlap::TriedFirst {
                    ingress: winner.object.key.clone(),
                    place: format!("{host}{}", winner.path),
                });
            }
        }
        None
    }

    /// The entries that would get a typical request for a mount, with no particular method or header. There can be
    /// several if the proxy does not rank them.
    fn winners(&self, host: &Host, mount: &Mount) -> Vec<Arc<Entry>> {
        let request = Request::sample(host, mount, &Conditions::default());
        self.table.route(&request, None)
    }
}

/// Whether two mounts have the same requests if letter case is ignored, as ingress-nginx's regexes ignore it.
fn is_same_in_any_case(mount: &Mount, other: &Mount) -> bool {
    other.covers_in_any_case(mount) && mount.covers_in_any_case(other)
}

/// The lines that an Ingress adds to the proxy's routing table on one host. Its default back end is left out, since
/// that gets only what no path wants.
///
/// For our own Ingress, `mount` says what its paths stand for, such as the Prefix `/a` for `/a/(.*)`. For a foreign one
/// it is `None`, and each entry keeps the mount that was read from the Ingress.
fn entries_on(
    host: &Host,
    ingress: &Arc<Object>,
    mount: Option<&Mount>,
    proxy: &'static Profile,
    view: &View,
) -> Vec<Arc<Entry>> {
    let parsed = ParsedObject::of(ingress, view.profiles());
    let mut entries = Vec::new();
    for mut entry in Entry::all_of(ingress, &parsed, proxy, proxy.reader) {
        if entry.hosts.contains(host) && !entry.is_default {
            entry.mount = mount.cloned().or(entry.mount);
            entries.push(entry.into());
        }
    }
    entries
}
