//! Whether a route would take the requests of someone else's Ingress at another path, or lose its own to one.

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

    /// Refuses a route's Ingress that would start to overlap with someone else's. A route that overlaps already stays,
    /// with a warning.
    pub fn check(
        &mut self,
        route: &Route,
        ingress: &Object,
        report: &mut Report,
    ) -> Result<(), Problem> {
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
            if self.starts_rewriting(&host) || !self.has_claim(&Claim::Serves(location)) {
                return Err(Problem::OverlapsForeignIngress { field, overlap });
            }
            report.warn(Warning::OverlapsForeignIngress { field, overlap });
        }
        Ok(())
    }

    /// Whether a rewrite affects every path on a host here, and this FunctionIngress has none on the host yet.
    fn starts_rewriting(&self, host: &Host) -> bool {
        self.proxy.matching.rewrites_affect_host
            && !self.has_claim(&Claim::Rewrites(self.class.into(), host.as_str().into()))
    }

    fn has_claim(&self, claim: &Claim) -> bool {
        self.view.is_made_by(claim, self.view.key)
    }

    /// How our Ingress for a mount would overlap with someone else's, on the location's host.
    fn find_overlap(
        &mut self,
        location: &Location,
        mount: &Mount,
        ingress: &Object,
    ) -> Option<Overlap> {
        let Self { proxy, view, .. } = *self;
        let host = &location.host;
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

    /// Asks the index whether a table is worth building. Only the paths below a route's can lose to it, and only a
    /// regex above can beat it.
    fn could_overlap(&self, host: &Host, mount: &Mount, scope: &Mount) -> bool {
        let has_paths_below = self.lists_any(&foreign::paths_under(scope, host));
        let may_have_regex_above = self.proxy.matching.rewrites_affect_host
            && !mount.is_root()
            && self.lists_any(&IndexKey::Regexes(host.as_str().into()));
        has_paths_below || may_have_regex_above
    }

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

    /// Puts our Ingress in the table, looks for an overlap within `scope`, and takes the Ingress out again.
    fn try_out(
        &mut self,
        ours: &Arc<Object>,
        our_entries: &[Arc<Entry>],
        host: &Host,
        scope: &Mount,
    ) -> Option<Overlap> {
        self.table.insert(ours, slice::from_ref(host), our_entries);
        let overlap = self
            .hidden_by(ours, host, scope)
            .or_else(|| self.tried_before(ours, host, scope));
        self.table.remove(ours, slice::from_ref(host), our_entries);
        overlap
    }

    /// Someone else's longer path whose requests our Ingress would get.
    fn hidden_by(&self, ours: &Arc<Object>, host: &Host, scope: &Mount) -> Option<Overlap> {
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

    /// Someone else's shorter path that would get our requests, where our Ingress makes every path a regex.
    fn tried_before(&self, ours: &Arc<Object>, host: &Host, scope: &Mount) -> Option<Overlap> {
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

    /// The entries that would get a typical request for a mount.
    fn winners(&self, host: &Host, mount: &Mount) -> Vec<Arc<Entry>> {
        let request = Request::sample(host, mount, &Conditions::default());
        self.table.route(&request, None)
    }
}

fn is_same_in_any_case(mount: &Mount, other: &Mount) -> bool {
    other.covers_in_any_case(mount) && mount.covers_in_any_case(other)
}

/// An Ingress's entries on one host, apart from its default back end. `mount` is what they are meant for, if known.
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
