//! Which of a proxy's entries gets a request.

use std::cmp::Reverse;
use std::fmt;

use super::path::Test;
use super::router::Router;
use super::{End, Entry, Journey, Request, Surroundings};
use crate::api::Object;
use crate::model::Profile;

/// The Ingresses of one class, or the HTTPRoutes on one Gateway.
pub struct Table<'a> {
    router: &'static Router,
    profile: &'static Profile,
    routes: Vec<&'a Object>,
    around: &'a Surroundings<'a>,
    /// The policies of the Gateway's own.
    pub(super) inherited: Vec<&'a Object>,
}

pub struct Contest<'a> {
    /// There are several if they tie. The oldest is first.
    pub winners: Vec<Entry<'a>>,
    pub losers: Vec<(Entry<'a>, Loss)>,
}

pub enum Loss {
    Path(Test),
    /// It may well have matched.
    Unreadable(Test),
    Lacks(String),
    LeftOut(String),
    OnlyScheme(&'static str),
    /// The proxy looks only at the routes of this host.
    CloserHost(String),
    Outranked,
}

impl<'a> Table<'a> {
    pub fn new(
        profile: &'static Profile,
        routes: Vec<&'a Object>,
        around: &'a Surroundings<'a>,
    ) -> Self {
        Self {
            router: Router::of(profile),
            profile,
            routes,
            around,
            inherited: Vec::new(),
        }
    }

    /// The same routes in the other proxy that may be serving them, with what that is called.
    pub fn twin(&self) -> Option<(&'static str, Self)> {
        self.router.twin.map(|router| {
            (
                router.name,
                Self {
                    router,
                    routes: self.routes.clone(),
                    inherited: Vec::new(),
                    ..*self
                },
            )
        })
    }

    pub fn oldest_wins(&self) -> bool {
        self.router.oldest_wins
    }

    /// Host by host, each in the order in which its entries are tried. With `only`, those that could get that host's requests.
    pub fn entries(&self, only: Option<&str>) -> Vec<Entry<'a>> {
        let has_host = |pattern: &str| {
            only.is_none_or(|host| pattern == host || self.router.covers(pattern, host))
        };
        let mut entries: Vec<_> = self
            .routes
            .iter()
            .flat_map(|route| Entry::all(route, self.profile, has_host))
            .collect();
        entries.sort_by_key(|entry| {
            (
                entry.host.is_empty(),
                entry.host.starts_with('*'),
                entry.host,
            )
        });
        for of_host in entries.chunk_by_mut(|a, b| a.host == b.host) {
            (self.router.load)(of_host, &self.routes, self.around);
            let has_own =
                |entry: &Entry| self.secures(entry.master.unwrap_or(entry.object), entry.host);
            let is_shared = self.router.shares_certificates && of_host.iter().any(has_own);
            for entry in of_host.iter_mut() {
                entry.has_certificate = is_shared || has_own(entry);
            }
            of_host
                .iter_mut()
                .filter(|entry| entry.is_default)
                .for_each(|entry| entry.rank_by(i64::MIN));
            of_host.sort_by(|a, b| place(a).cmp(&place(b)));
        }
        entries.retain(|entry| entry.left_out.as_deref() != Some(super::entry::MERGED));
        entries
    }

    fn secures(&self, ingress: &Object, host: &str) -> bool {
        let entries = ingress.ingress().into_iter().flat_map(|spec| &spec.tls);
        entries
            .flat_map(|tls| &tls.hosts)
            .any(|secured| secured == host || self.router.covers(secured, host))
    }

    /// What becomes of a request that no route gets to see, because of how its path is spelt.
    pub fn turned_away(&self, request: &Request) -> Option<Journey> {
        Some(Journey {
            end: (self.router.screen)(request)?,
            steps: Vec::new(),
            path: request.path.clone(),
            doubts: Vec::new(),
        })
    }

    pub fn contest(&self, request: &Request) -> Contest<'a> {
        let mut entries = self.entries(Some(&request.host));
        let path = (self.router.prepare)(&request.path);
        let closest = if self.router.falls_through {
            None
        } else {
            closest_host(&entries, request)
        };
        entries.sort_by(|a, b| place(a).cmp(&place(b)));
        let mut contest = Contest {
            winners: Vec::new(),
            losers: Vec::new(),
        };
        for entry in entries {
            let has_earlier_rule = |winner: &Entry| {
                winner.object.key == entry.object.key && winner.rule_index < entry.rule_index
            };
            let is_outranked = contest
                .winners
                .first()
                .is_some_and(|best| best.rank > entry.rank)
                || (self.router.oldest_wins && contest.winners.iter().any(has_earlier_rule));
            match self
                .loss(&entry, request, &path, closest)
                .or(is_outranked.then_some(Loss::Outranked))
            {
                Some(loss) => contest.losers.push((entry, loss)),
                None => contest.winners.push(entry),
            }
        }
        contest
    }

    fn loss(
        &self,
        entry: &Entry,
        request: &Request,
        path: &str,
        closest: Option<&str>,
    ) -> Option<Loss> {
        match entry.test.passes(path) {
            None => return Some(Loss::Unreadable(entry.test.clone())),
            Some(false) => return Some(Loss::Path(entry.test.clone())),
            Some(true) => {}
        }
        let is_last_resort = entry.is_default && entry.host.is_empty();
        let closer = closest.filter(|host| *host != entry.host && !is_last_resort);
        let unmet = entry
            .conditions()
            .into_iter()
            .find(|condition| !condition.is_met_by(request));
        (entry.left_out.clone().map(Loss::LeftOut))
            .or(closer.map(|host| Loss::CloserHost(host.into())))
            .or((self.router.only_scheme)(entry)
                .filter(|only| *only != request.scheme())
                .map(Loss::OnlyScheme))
            .or(unmet.map(|condition| Loss::Lacks(condition.to_string())))
    }

    /// What a request meets on the way to its 404, where that is anything.
    pub fn unmatched(&self, request: &Request) -> Option<Journey> {
        if !self.router.guards_unmatched {
            return None;
        }
        let entries = self.entries(Some(&request.host));
        let closest = closest_host(&entries, request)?;
        let on_host = entries
            .iter()
            .filter(|entry| entry.host == closest && entry.left_out.is_none());
        let oldest = on_host.min_by_key(|entry| entry.object.meta.created)?;
        let mut journey = Journey::of(oldest, request, self.router, self.around, &[]);
        journey.end = End::NotFound;
        (!journey.steps.is_empty()).then_some(journey)
    }

    /// What may happen to a request that this entry gets, each with its percentage. The likeliest is first.
    pub fn journeys(&self, entry: &Entry, request: &Request) -> Vec<(i64, Journey)> {
        let journey = |(percent, share)| {
            (
                percent,
                Journey::of(&share, request, self.router, self.around, &self.inherited),
            )
        };
        entry.shares().into_iter().map(journey).collect()
    }
}

fn closest_host<'a>(entries: &[Entry<'a>], request: &Request) -> Option<&'a str> {
    let hosts = entries.iter().map(|entry| entry.host);
    hosts.max_by_key(|host| (*host == request.host, host.len()))
}

fn place<'e>(entry: &'e Entry) -> impl Ord + 'e {
    (
        Reverse(&entry.rank),
        entry.object.meta.created,
        &entry.object.key,
        entry.rule_index,
    )
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(test) => write!(f, "the path is not {test}"),
            Self::Unreadable(test) => {
                write!(f, "it cannot be told here whether the path is {test}")
            }
            Self::Lacks(condition) => write!(f, "the request does not have {condition}"),
            Self::LeftOut(why) => f.write_str(why),
            Self::OnlyScheme(scheme) => {
                write!(f, "it is served only over {}", scheme.to_uppercase())
            }
            Self::CloserHost(host) => write!(
                f,
                "the proxy looks only at the routes of {host}, which is more specific"
            ),
            Self::Outranked => f.write_str("it matches too, but the proxy tries it later"),
        }
    }
}
