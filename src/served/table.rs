//! Which of a proxy's entries gets a request.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::path_index::PathIndex;
use super::{Entry, PathTest, Reader, Request, Surroundings};
use crate::api::Object;
use crate::values::Host;

/// The entries of one class, or of one listener of a Gateway.
#[derive(Clone)]
pub struct Table {
    pub reader: &'static Reader,
    hosts: BTreeMap<Host, OnHost>,
}

/// The part of a table that is for one host.
#[derive(Clone, Default)]
struct OnHost {
    entries: PathIndex,
    /// The objects that change how the proxy reads the host's other entries.
    affecting: Vec<Arc<Object>>,
    /// The sum of the host's entries' effects.
    digest: u64,
}

/// How the entries for a request's host fare against each other.
#[derive(Default)]
pub struct Contest {
    /// The entries that may get the request. There are several if they tie, and the oldest is first.
    pub winners: Vec<Arc<Entry>>,
    pub losers: Vec<(Arc<Entry>, Loss)>,
}

/// Why an entry does not get a request.
#[derive(Clone, PartialEq)]
pub enum Loss {
    /// The path does not match.
    Path,
    /// The regex cannot be read here, so it may well have matched.
    Unreadable,
    /// A condition is not met. This is the index of the first such.
    Condition(usize),
    LeftOut,
    OnlyScheme(&'static str),
    /// The proxy looks only at the routes of this host.
    CloserHost(Host),
    Outranked,
}

impl Table {
    pub fn new(reader: &'static Reader) -> Self {
        Self {
            reader,
            hosts: BTreeMap::new(),
        }
    }

    /// Adds an object, which names these hosts and has these entries.
    pub fn insert(&mut self, object: &Arc<Object>, hosts: &[Host], entries: &[Arc<Entry>]) {
        if (self.reader.affects_host)(object) {
            for host in hosts {
                self.hosts
                    .entry(host.clone())
                    .or_default()
                    .affecting
                    .push(object.clone());
            }
        }
        for entry in entries {
            for host in &entry.hosts {
                let on_host = self.hosts.entry(host.clone()).or_default();
                on_host.entries.insert(entry);
                on_host.digest = on_host.digest.wrapping_add(entry.effect);
            }
        }
    }

    /// Undoes [`Self::insert`].
    pub fn remove(&mut self, object: &Arc<Object>, hosts: &[Host], entries: &[Arc<Entry>]) {
        for host in hosts {
            if let Some(on_host) = self.hosts.get_mut(host) {
                on_host
                    .affecting
                    .retain(|other| !Arc::ptr_eq(other, object));
            }
        }
        for entry in entries {
            for host in &entry.hosts {
                if let Some(on_host) = self.hosts.get_mut(host) {
                    on_host.entries.remove(entry);
                    on_host.digest = on_host.digest.wrapping_sub(entry.effect);
                }
            }
        }
    }

    /// Sums up the entries that could get a host's requests. Two hosts with the same digests route each path alike.
    pub fn digests(&self, host: &Host) -> Vec<u64> {
        self.covering(host)
            .map(|(_, on_host)| on_host.digest)
            .collect()
    }

    /// The entries that may get a request. There are several if they tie.
    ///
    /// Without `around`, whatever an entry refers to is taken to be there.
    pub fn route(&self, request: &Request, around: Option<&dyn Surroundings>) -> Vec<Arc<Entry>> {
        self.judge(request, PathIndex::candidates, around).winners
    }

    /// Routes a request, and also says why each other entry for its host does not get it.
    pub fn contest(&self, request: &Request, around: &dyn Surroundings) -> Contest {
        let mut contest = self.judge(request, |entries, _| entries.all(), Some(around));
        contest
            .losers
            .sort_by(|(a, _), (b, _)| self.order_tried(a).cmp(&self.order_tried(b)));
        contest
    }

    /// Lists the entries host by host, in the order in which they are tried. With `only`, it lists just those that
    /// could get that host's requests.
    pub fn entries(
        &self,
        only: Option<&Host>,
        around: &dyn Surroundings,
    ) -> Vec<(Host, Arc<Entry>)> {
        let mut hosts = match only {
            Some(host) => Vec::from_iter(self.covering(host)),
            None => Vec::from_iter(&self.hosts),
        };
        hosts.sort_by_key(|(host, _)| (host.is_any(), host.is_wildcard(), *host));
        let mut all = Vec::new();
        for (host, on_host) in hosts {
            let mut entries = self.as_loaded(on_host.entries.all(), on_host, Some(around));
            entries.sort_by(|a, b| self.order_tried(a).cmp(&self.order_tried(b)));
            all.extend(entries.into_iter().map(|entry| (host.clone(), entry)));
        }
        all
    }

    /// The hosts whose entries could get this one's requests, the closest first.
    fn covering(&self, host: &Host) -> impl Iterator<Item = (&Host, &OnHost)> {
        let mut hosts = host.and_wider();
        hosts.retain(|wider| self.reader.covers(wider, host));
        let known = hosts
            .into_iter()
            .filter_map(|wider| self.hosts.get_key_value(&wider));
        known.filter(|(_, on_host)| !on_host.entries.is_empty())
    }

    /// Sorts entries into winners and losers. `select` picks which of a host's entries to look at, given the path.
    fn judge(
        &self,
        request: &Request,
        select: impl Fn(&PathIndex, &str) -> Vec<Arc<Entry>>,
        around: Option<&dyn Surroundings>,
    ) -> Contest {
        let is_sample = request.stands_for.is_some();
        let path = if is_sample {
            request.path.clone()
        } else {
            (self.reader.prepare)(&request.path)
        };
        let mut contest = Contest::default();
        let mut closer_host = None;
        for (host, on_host) in self.covering(&request.host) {
            for entry in self.as_loaded(select(&on_host.entries, &path), on_host, around) {
                // An HTTPRoute can name both a host and a wildcard over it. Its entry counts only for the closer.
                if entry.hosts.len() > 1 && entry.host_for(&request.host) != *host {
                    continue;
                }
                match self.why_no_match(&entry, request, &path, closer_host) {
                    Some(loss) => contest.losers.push((entry, loss)),
                    None => contest.winners.push(entry),
                }
            }
            // No order of writes can give a host all of its routes at once. So a sample that finds none there goes on,
            // and the planner sees where it will go once that host has no routes.
            let goes_on = self.reader.falls_through || (is_sample && contest.winners.is_empty());
            if !goes_on {
                closer_host = closer_host.or(Some(host));
            }
        }
        self.keep_the_best(&mut contest);
        contest
    }

    /// These entries of one host, once the proxy has read them beside each other.
    fn as_loaded(
        &self,
        mut entries: Vec<Arc<Entry>>,
        on_host: &OnHost,
        around: Option<&dyn Surroundings>,
    ) -> Vec<Arc<Entry>> {
        (self.reader.combine)(&mut entries, &on_host.affecting);
        if let Some(around) = around {
            (self.reader.check)(&mut entries, &on_host.affecting, around);
        }
        entries
    }

    /// Why an entry cannot get a request, whatever its rank. `closer_host` is a host whose routes shut this entry out.
    fn why_no_match(
        &self,
        entry: &Entry,
        request: &Request,
        path: &str,
        closer_host: Option<&Host>,
    ) -> Option<Loss> {
        let passes = match (&entry.test, &request.stands_for) {
            (PathTest::Regex(_), Some(mount)) => Some(entry.is_meant_for(mount)),
            (test, _) => test.passes(path),
        };
        match passes {
            None => return Some(Loss::Unreadable),
            Some(false) => return Some(Loss::Path),
            Some(true) => {}
        }
        if entry.left_out.is_some() {
            return Some(Loss::LeftOut);
        }
        let is_last_resort = entry.is_default && entry.hosts.iter().all(Host::is_any);
        if let Some(host) = closer_host
            && !is_last_resort
        {
            return Some(Loss::CloserHost(host.clone()));
        }
        if request.stands_for.is_none()
            && let Some(scheme) = (self.reader.only_scheme)(entry)
            && scheme != request.scheme()
        {
            return Some(Loss::OnlyScheme(scheme));
        }
        let unmet = entry
            .conditions
            .iter()
            .position(|condition| !condition.is_met_by(request));
        unmet.map(Loss::Condition)
    }

    /// Moves each entry that matches, and is tried later than another, to the losers.
    fn keep_the_best(&self, contest: &mut Contest) {
        let mut matching = std::mem::take(&mut contest.winners);
        matching.sort_by(|a, b| self.order_tried(a).cmp(&self.order_tried(b)));
        for entry in matching {
            if self.is_outranked(&entry, &contest.winners) {
                contest.losers.push((entry, Loss::Outranked));
            } else {
                contest.winners.push(entry);
            }
        }
    }

    /// Whether a winner has a greater rank than `entry`. On a proxy where the oldest wins, an earlier rule of the same
    /// object outranks it too.
    fn is_outranked(&self, entry: &Entry, winners: &[Arc<Entry>]) -> bool {
        if let Some(best) = winners.first()
            && self.rank(best) > self.rank(entry)
        {
            return true;
        }
        self.reader.oldest_wins
            && winners.iter().any(|winner| {
                winner.object.key == entry.object.key && winner.rule_index < entry.rule_index
            })
    }

    /// An entry's rank, and then its path if the proxy settles ties by that.
    fn rank<'e>(&self, entry: &'e Entry) -> ([i64; 3], &'e str) {
        let text = if self.reader.settles_ties_by_text {
            entry.path.as_str()
        } else {
            ""
        };
        (entry.rank, text)
    }

    /// A key that sorts entries as the proxy tries them: by rank, and then by age, name and rule.
    fn order_tried<'e>(&self, entry: &'e Entry) -> impl Ord + use<'e> {
        (
            Reverse(self.rank(entry)),
            entry.object.meta.created,
            &entry.object.key,
            entry.rule_index,
        )
    }
}
