//! Follows a request from the entry that gets it to its end, as one proxy would.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{
    End, Entry, Journey, ParsedObject, Profile, Profiles, Purpose, Reader, Request, Share,
    Surroundings, Table, guards, path,
};
use crate::api::{Key, Object};
use crate::values::Host;

/// A table, with all that it takes to follow a request to its end.
pub struct RoutingModel<'a> {
    pub table: Table,
    pub around: &'a dyn Surroundings,
    /// The Gateway and the listener that requests come in on, where that is known.
    pub(super) listener: Option<(Key, Option<String>)>,
    /// The objects that the table was read from.
    pub(super) routes: Vec<Arc<Object>>,
}

impl<'a> RoutingModel<'a> {
    /// Reads some routes into a table. `reader` is the profile's own, or its twin's.
    pub fn new(
        routes: Vec<&Object>,
        profile: &'static Profile,
        reader: &'static Reader,
        profiles: Profiles,
        around: &'a dyn Surroundings,
    ) -> Self {
        let routes = Vec::from_iter(routes.into_iter().cloned().map(Arc::new));
        let mut table = Table::new(reader);
        for route in &routes {
            let entries = Entry::all_of(route, &ParsedObject::of(route, profiles), profile, reader);
            table.insert(
                route,
                &route.hosts(),
                &Vec::from_iter(entries.into_iter().map(Arc::new)),
            );
        }
        Self {
            table,
            around,
            listener: None,
            routes,
        }
    }

    /// What becomes of a request that no route gets to see, because of how its path is spelt.
    pub fn turned_away(&self, request: &Request) -> Option<Journey> {
        let end = (self.table.reader.screen)(request)?;
        Some(self.start(request.path.clone(), end))
    }

    /// What a request meets on the way to its 404, where that is anything.
    pub fn unmatched(&self, request: &Request) -> Option<Journey> {
        if !self.table.reader.guards_unmatched {
            return None;
        }
        let mut entries = self.table.entries(Some(&request.host), self.around);
        let closest = entries.iter().map(|(host, _)| host.specificity()).max()?;
        entries.retain(|(host, entry)| host.specificity() == closest && entry.left_out.is_none());
        let (_, oldest) = entries
            .iter()
            .min_by_key(|(_, entry)| entry.object.meta.created)?;
        let mut journey = self.follow(oldest, None, request);
        journey.end = End::NotFound;
        if journey.checks.is_empty() {
            None
        } else {
            Some(journey)
        }
    }

    /// What may happen to a request that this entry gets, each with its percentage. The likeliest is first.
    pub fn journeys(&self, entry: &Entry, request: &Request) -> Vec<(i64, Journey)> {
        let shares = Vec::from_iter(entry.shares.iter().filter(|share| share.weight > 0));
        if shares.is_empty() {
            return vec![(100, self.follow(entry, None, request))];
        }
        let total: i64 = shares.iter().map(|share| i64::from(share.weight)).sum();
        let mut journeys = Vec::new();
        for share in shares {
            let percent = 100 * i64::from(share.weight) / total;
            journeys.push((percent, self.follow(entry, Some(share), request)));
        }
        journeys.sort_by_key(|(percent, _)| Reverse(*percent));
        journeys
    }

    fn start(&self, path: String, end: End) -> Journey {
        Journey {
            checks: Vec::new(),
            path,
            end,
            doubts: Vec::new(),
            listener: self.listener.clone(),
            share: 0,
        }
    }

    /// Follows a request through an entry, to one of its back ends if it has any.
    fn follow(&self, entry: &Entry, share: Option<&Share>, request: &Request) -> Journey {
        let reader = self.table.reader;
        let end = match share {
            None => End::NoBackend,
            Some(share) if self.around.lacks_service(&share.service) => {
                End::MissingService(share.service.clone())
            }
            Some(share) => End::Service(share.service.clone()),
        };
        let path = if reader.passes_on_as_sent {
            request.path.clone()
        } else {
            (reader.prepare)(&request.path)
        };
        let mut journey = self.start(path, end);
        journey.share = share.map_or(0, |share| share.index);
        if !request.is_https && self.redirects_to_https(entry, request) {
            if reader.guards_before_redirect {
                self.meet_annotations(entry, &mut journey);
            }
            journey.end = End::Redirect(request.url_on("https", request.host.as_str()));
            return journey;
        }
        self.meet_annotations(entry, &mut journey);
        journey.sort_checks(reader.order);
        (reader.pass)(entry, request, &mut journey, self.around);
        journey.path = path::encode(&journey.path);
        journey
    }

    /// Adds what an entry's annotations do, apart from those that the proxy's reader follows by itself.
    fn meet_annotations(&self, entry: &Entry, journey: &mut Journey) {
        for check in guards::of_annotations(&entry.object, entry.profile) {
            if !self.is_followed_by_reader(&check.source) {
                journey.checks.push(check);
            }
        }
        for (key, value) in &entry.object.meta.annotations {
            match entry.profile.purpose_of(key) {
                Some(Purpose::Redirect) => journey.end = End::Redirect(value.into()),
                Some(purpose) if purpose.rewrites(value) && !self.is_followed_by_reader(key) => {
                    journey.doubt_path(key)
                }
                _ => {}
            }
        }
    }

    fn is_followed_by_reader(&self, annotation: &str) -> bool {
        let name = annotation.rsplit('/').next().unwrap_or(annotation);
        self.table.reader.followed_annotations.contains(&name)
    }

    /// Whether the proxy redirects an entry's HTTP requests to HTTPS, because of an annotation or by default.
    fn redirects_to_https(&self, entry: &Entry, request: &Request) -> bool {
        let reader = self.table.reader;
        let holder = entry.host_holder.as_ref().unwrap_or(&entry.object);
        let host = entry.host_for(&request.host);
        let has_certificate = self.has_certificate(holder, &host);
        let mut is_set = false;
        for (key, value) in &holder.meta.annotations {
            if entry.profile.purpose_of(key) != Some(Purpose::SameAs("spec.tls.redirect")) {
                continue;
            }
            is_set = true;
            // Plain `ssl-redirect` waits for a certificate, where that is what redirects by default.
            let waits =
                !has_certificate && reader.redirects_with_tls && key.ends_with("/ssl-redirect");
            if !waits && !value.trim().eq_ignore_ascii_case("false") {
                return true;
            }
        }
        !is_set && reader.redirects_with_tls && has_certificate
    }

    /// Whether a host has a certificate: in `holder`, or in any other of its Ingresses if the proxy shares those.
    fn has_certificate(&self, holder: &Object, host: &Host) -> bool {
        if self.secures(holder, host) {
            return true;
        }
        self.table.reader.shares_certificates
            && self
                .routes
                .iter()
                .any(|other| has_rule_for(other, host) && self.secures(other, host))
    }

    /// Whether an Ingress's `tls` covers a host.
    fn secures(&self, ingress: &Object, host: &Host) -> bool {
        let Some(spec) = ingress.ingress() else {
            return false;
        };
        let mut secured = spec.tls.iter().flat_map(|tls| &tls.hosts);
        secured.any(|secured| self.table.reader.covers(&Host::stored(secured), host))
    }
}

fn has_rule_for(ingress: &Object, host: &Host) -> bool {
    let Some(spec) = ingress.ingress() else {
        return false;
    };
    spec.rules.iter().any(|rule| rule.host == host.as_str())
}
