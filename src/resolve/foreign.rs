//! Other people's Ingresses on a route's host.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::api::{Kind, Object};
use crate::cluster::{Claim, Heading, View};
use crate::model::{
    Conditions, Location, Mount, Overlap, Problem, Report, Route, ValidSpec, Warning,
};
use crate::served::{Entry, ParsedObject, Profile, Purpose, Request, Table};
use crate::values::Host;

/// Someone else's Ingress that has the very path of a route.
pub fn on_same_path(
    at: &Location,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
) -> Option<Overlap> {
    if takes_whole_host(proxy, spec).is_some() {
        return None;
    }
    for other in with_paths_under(&scope_of(&at.mount), at, proxy, view) {
        let rules = other.ingress().into_iter().flat_map(|spec| &spec.rules);
        for path in rules
            .filter(|rule| rule.host == at.host.as_str())
            .flat_map(|rule| &rule.paths)
        {
            let location =
                Mount::of_path(path).map(|mount| proxy.locate(&at.entry_point, &at.host, &mount));
            if location.as_ref() == Some(at) && !path.is_acme_challenge() {
                return Some(Overlap::SamePath {
                    ingress: other.key.clone(),
                    place: format!("{}{}", at.host, path.text()),
                });
            }
        }
    }
    None
}

/// Whether someone else's Ingress makes every path on the host a regex.
pub fn makes_regexes(host: &str, class: &str, proxy: &Profile, view: &View) -> bool {
    ingresses(&Heading::Regexes(host.into()), class, proxy, view)
        .any(|other| (proxy.reader.affects_host)(&other))
}

/// Puts one FunctionIngress's Ingresses in a table beside other people's, to see who would get whose requests.
pub struct ForeignIngresses<'a> {
    class: &'a str,
    proxy: &'static Profile,
    spec: &'a ValidSpec,
    view: &'a View<'a>,
    /// For each host that has been asked about, the others' entries there.
    hosts: BTreeMap<Host, (Table, Vec<Arc<Entry>>)>,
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
            hosts: BTreeMap::new(),
        }
    }

    /// A new route never takes the requests of someone else's Ingress, or loses its own to one. One that already does stays.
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
            let at = self.proxy.locate(self.class, &host, &route.mount);
            let Some(overlap) = self.overlap(&at, &route.mount, ingress) else {
                continue;
            };
            let is_ours = |claim| self.view.is_made_by(&claim, self.view.key);
            let starts_rewriting = self.proxy.matching.rewrites_affect_host
                && !is_ours(Claim::Rewrites(self.class.into(), host.as_str().into()));
            if starts_rewriting || !is_ours(Claim::Serves(at)) {
                return Err(Problem::OverlapsForeignIngress {
                    field: route.field(),
                    overlap,
                });
            }
            report.warn(Warning::OverlapsForeignIngress {
                field: route.field(),
                overlap,
            });
        }
        Ok(())
    }

    fn overlap(&mut self, at: &Location, mount: &Mount, ingress: &Object) -> Option<Overlap> {
        let (proxy, view) = (self.proxy, self.view);
        if let Some(remedy) = takes_whole_host(proxy, self.spec) {
            let ingress = with_paths_under(&Mount::Prefix(String::new()), at, proxy, view)
                .next()?
                .key;
            return Some(Overlap::WholeHost {
                ingress,
                host: at.host.to_string(),
                proxy: proxy.title,
                remedy,
            });
        }
        // Only the paths below the route's can lose to it, and only a regex above can beat it.
        let scope = scope_of(mount);
        let has_below = view.find(&paths_under(&scope, &at.host)).next().is_some();
        let has_regexes = proxy.matching.rewrites_affect_host
            && !mount.is_root()
            && view
                .find(&Heading::Regexes(at.host.as_str().into()))
                .next()
                .is_some();
        if !has_below && !has_regexes {
            return None;
        }
        let (table, theirs) = self
            .hosts
            .entry(at.host.clone())
            .or_insert_with(|| read_host(at, proxy, view));
        let ours = Arc::new(ingress.clone());
        let entries = entries_on(&at.host, &ours, Some(&scope), proxy, view);
        table.insert(&ours, std::slice::from_ref(&at.host), &entries);
        let overlap = find_overlap(table, theirs, &ours, &at.host, &scope);
        table.remove(&ours, std::slice::from_ref(&at.host), &entries);
        overlap
    }
}

fn find_overlap(
    table: &Table,
    theirs: &[Arc<Entry>],
    ours: &Arc<Object>,
    host: &Host,
    scope: &Mount,
) -> Option<Overlap> {
    let winners =
        |mount: &Mount| table.route(&Request::sample(host, mount, &Conditions::default()), None);
    let is_ours = |entry: &Arc<Entry>| Arc::ptr_eq(&entry.object, ours);
    let describe = |entry: &Entry| (entry.object.key.clone(), format!("{host}{}", entry.path));
    let is_same =
        |mount: &Mount| scope.covers_in_any_case(mount) && mount.covers_in_any_case(scope);
    for entry in theirs {
        if let Some(mount) = &entry.mount
            && scope.covers_in_any_case(mount)
            && !is_same(mount)
            && winners(mount).iter().any(is_ours)
        {
            let (ingress, place) = describe(entry);
            return Some(Overlap::HiddenByRoute { ingress, place });
        }
    }
    let is_above = |entry: &&Arc<Entry>| {
        !is_ours(entry) && entry.mount.as_ref().is_some_and(|mount| !is_same(mount))
    };
    let is_among_regexes = (table.reader.affects_host)(ours);
    let (ingress, place) = describe(
        winners(scope)
            .iter()
            .find(is_above)
            .filter(|_| is_among_regexes)?,
    );
    Some(Overlap::TriedFirst { ingress, place })
}

/// The caller has read the headings that its answer depends on.
fn read_host(at: &Location, proxy: &'static Profile, view: &View) -> (Table, Vec<Arc<Entry>>) {
    let others = view.unrecorded(|| {
        Vec::from_iter(with_paths_under(
            &Mount::Prefix(String::new()),
            at,
            proxy,
            view,
        ))
    });
    let (mut table, mut all) = (Table::new(proxy.reader), Vec::new());
    for other in others.into_iter().map(Arc::new) {
        let entries = entries_on(&at.host, &other, None, proxy, view);
        table.insert(&other, std::slice::from_ref(&at.host), &entries);
        all.extend(entries);
    }
    (table, all)
}

/// `mount` is what the entries are meant for, where that is known.
fn entries_on(
    host: &Host,
    ingress: &Arc<Object>,
    mount: Option<&Mount>,
    proxy: &'static Profile,
    view: &View,
) -> Vec<Arc<Entry>> {
    let mut entries = Vec::new();
    for mut entry in Entry::all_of(
        ingress,
        &ParsedObject::of(ingress, view.profiles()),
        proxy,
        proxy.reader,
    ) {
        if entry.hosts.contains(host) && !entry.is_default {
            entry.mount = mount.cloned().or(entry.mount);
            entries.push(entry.into());
        }
    }
    entries
}

/// A regex could match anything that starts as it does.
fn scope_of(mount: &Mount) -> Mount {
    match mount {
        Mount::Regex(_) => Mount::Prefix(mount.plain_start().into()),
        plain => plain.clone(),
    }
}

/// Where an Ingress takes its whole host from all others, this gives the remedy.
fn takes_whole_host(proxy: &Profile, spec: &ValidSpec) -> Option<&'static str> {
    let sharing = proxy.matching.host_sharing?;
    (!spec.annotations.contains_key(sharing.annotation)).then_some(sharing.remedy)
}

fn paths_under(mount: &Mount, host: &Host) -> Heading {
    Heading::Paths(
        host.as_str().into(),
        mount.path().trim_end_matches('/').to_ascii_lowercase(),
    )
}

fn with_paths_under<'a>(
    mount: &Mount,
    at: &'a Location,
    proxy: &'a Profile,
    view: &'a View,
) -> impl Iterator<Item = Object> + use<'a> {
    let all = ingresses(&paths_under(mount, &at.host), &at.entry_point, proxy, view);
    all.filter(|other| !proxy.is_on(Purpose::TakesShare, &other.meta.annotations))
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
