//! What a request meets once an entry has it, and where it ends.

use std::sync::Arc;

use super::{
    Check, Entry, ParsedObject, Profile, Profiles, Purpose, Reader, Request, Share, Surroundings,
    Table, guards, path,
};
use crate::api::{Key, Object};
use crate::values::Host;

pub struct Journey {
    pub steps: Vec<Check>,
    /// As the back end gets it.
    pub path: String,
    pub end: End,
    /// What was met and not understood.
    pub doubts: Vec<String>,
    /// The Gateway and the listener that the request has come in on, where that is known.
    pub listener: Option<(Key, Option<String>)>,
    /// The place of its back end among those of an HTTPRoute's rule.
    pub share: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Service(Key),
    Redirect(String),
    NoBackend,
    MissingService(Key),
    /// The proxy refuses the path as it is spelt.
    BadRequest,
    /// No route has the path.
    NotFound,
}

/// A table, with all that it takes to follow a request to its end.
pub struct RoutingModel<'a> {
    pub table: Table,
    pub around: &'a dyn Surroundings,
    pub(super) listener: Option<(Key, Option<String>)>,
    /// The objects that the table was read from.
    pub(super) routes: Vec<Arc<Object>>,
}

impl<'a> RoutingModel<'a> {
    /// `reader` is the profile's own, or its twin's.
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
        Some(self.start(request.path.clone(), (self.table.reader.screen)(request)?))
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
        (!journey.steps.is_empty()).then_some(journey)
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
            journeys.push((
                100 * i64::from(share.weight) / total,
                self.follow(entry, Some(share), request),
            ));
        }
        journeys.sort_by_key(|(percent, _)| -percent);
        journeys
    }

    fn start(&self, path: String, end: End) -> Journey {
        Journey {
            steps: Vec::new(),
            path,
            end,
            doubts: Vec::new(),
            listener: self.listener.clone(),
            share: 0,
        }
    }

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
        journey.sort_steps(reader.order);
        (reader.pass)(entry, request, &mut journey, self.around);
        journey.path = path::encode(&journey.path);
        journey
    }

    fn meet_annotations(&self, entry: &Entry, journey: &mut Journey) {
        let is_followed = |key: &str| {
            key.rsplit('/')
                .next()
                .is_some_and(|name| self.table.reader.follows.contains(&name))
        };
        let steps = guards::of_annotations(&entry.object, entry.profile);
        journey
            .steps
            .extend(steps.into_iter().filter(|step| !is_followed(&step.source)));
        for (key, value) in &entry.object.meta.annotations {
            match entry.profile.purpose_of(key) {
                Some(Purpose::Redirect) => journey.end = End::Redirect(value.into()),
                Some(purpose) if purpose.rewrites(value) && !is_followed(key) => {
                    journey.doubt_path(key)
                }
                _ => {}
            }
        }
    }

    fn redirects_to_https(&self, entry: &Entry, request: &Request) -> bool {
        let reader = self.table.reader;
        let holder = entry.host_holder.as_ref().unwrap_or(&entry.object);
        let host = entry.host_for(&request.host);
        let is_beside = |other: &&Arc<Object>| {
            other
                .ingress()
                .is_some_and(|spec| spec.rules.iter().any(|rule| rule.host == host.as_str()))
        };
        let has_certificate = self.secures(holder, &host)
            || (reader.shares_certificates
                && self
                    .routes
                    .iter()
                    .filter(is_beside)
                    .any(|other| self.secures(other, &host)));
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

    fn secures(&self, ingress: &Object, host: &Host) -> bool {
        let entries = ingress.ingress().into_iter().flat_map(|spec| &spec.tls);
        entries
            .flat_map(|tls| &tls.hosts)
            .any(|secured| self.table.reader.covers(&Host::stored(secured), host))
    }
}

impl Journey {
    /// A step that is of no field comes first.
    pub fn sort_steps(&mut self, order: &[crate::policy::Field]) {
        self.steps
            .sort_by_key(|step| order.iter().position(|field| Some(*field) == step.field));
    }

    /// `None` is a rewrite that could not be read.
    pub fn rewrite(&mut self, path: Option<String>) {
        match path {
            Some(path) => self.path = path,
            None => self
                .doubts
                .push("its rewrite cannot be read here, so another path may arrive".into()),
        }
    }

    pub fn doubt_path(&mut self, annotation: &str) {
        self.doubts.push(format!(
            "{annotation} may change the path, and is not followed here"
        ));
    }
}
