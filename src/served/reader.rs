//! How one proxy reads the objects. A proxy that differs from what the API describes has its own in `read.rs`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::guards::InForce;
use super::{End, Entry, Journey, ParsedObject, Request, Surroundings, http_route, path};
use crate::api::{Id, Object};
use crate::model::Support;
use crate::policy::PolicyField;
use crate::values::Host;

/// The objects for which a reader's `affects_host` holds, on one host.
type Affecting<'a> = &'a [Arc<Object>];

/// How one proxy routes and handles requests: a switch or a function for each way in which proxies differ.
pub struct Reader {
    /// A request that nothing on its own host matches goes on to the routes of wildcards, and of any host.
    pub falls_through: bool,
    /// `*.example.com` covers `a.b.example.com`.
    pub has_deep_wildcards: bool,
    /// Of two entries with one rank, the one whose path sorts later comes first.
    pub settles_ties_by_text: bool,
    /// Of entries that tie, the oldest object's wins. If not, any may.
    pub oldest_wins: bool,
    /// What the proxy answers by itself to a path that it does not like, before it looks for a route.
    pub screen: fn(&Request) -> Option<End>,
    /// The path that the proxy matches, for the one that was sent.
    pub prepare: fn(&str) -> String,
    /// Sets one entry's test and rank.
    pub read: fn(&mut Entry),
    /// Whether an object changes how the other entries of its hosts are read.
    pub affects_host: fn(&Object) -> bool,
    /// Changes some entries of one host for each other's sake, and for that of the objects that affect the host.
    pub combine: fn(&mut Vec<Arc<Entry>>, Affecting),
    /// Leaves out the entries of one host that the proxy would not load, because of something that they need.
    pub check: fn(&mut [Arc<Entry>], Affecting, &dyn Surroundings),
    /// The scheme that an entry is limited to.
    pub only_scheme: fn(&Entry) -> Option<&'static str>,

    /// By default the proxy redirects to HTTPS on a host that the Ingress has a certificate for.
    pub redirects_with_tls: bool,
    /// For that redirect, a certificate in any other Ingress of the host counts too.
    pub shares_certificates: bool,
    /// The proxy applies a route's guards before it redirects to HTTPS.
    pub guards_before_redirect: bool,
    /// A request that no path matches first meets the guards of the host's oldest Ingress.
    pub guards_unmatched: bool,
    /// The order in which the proxy applies the fields that annotations and attached policies set. It has every field,
    /// so that a new one does not compile until it has a place.
    pub order: &'static [PolicyField; PolicyField::ALL.len()],
    /// Adds the guards and limits that a route has from other objects, such as its filters.
    pub guards_beside: fn(&ParsedObject, &dyn Surroundings, &mut InForce),
    /// The proxy passes on the path that was sent, and not the one that it matched, unless `pass` says otherwise.
    pub passes_on_as_sent: bool,
    /// Takes a request through an entry's filters, its rewrite and its redirect.
    pub pass: fn(&Entry, &Request, &mut Journey, &dyn Surroundings),
    /// The annotations with a rewrite that `pass` reads. Any other leaves the path in doubt.
    pub followed_annotations: &'static [&'static str],
    /// Another proxy that serves the same class in its place, which the cluster does not show, and its title.
    pub twin: Option<(&'static str, &'static Reader)>,

    /// What one of our Ingresses needs, besides its filters and its Service.
    pub needs: fn(&ParsedObject) -> Vec<Support>,
    /// The host and path of each of an Ingress's entries that its webhook lets no other Ingress have.
    pub exclusive_paths: fn(&Object) -> Vec<(String, String)>,
    /// Respells an Ingress so that it means the same, and has no such paths.
    pub share_paths: fn(&mut Object),
    /// The writes of an edit that have to come before all others.
    pub first_steps: fn(&Edit) -> FirstSteps,
    /// What the proxy's own code has to know of an Ingress of ours when it spells other FunctionIngresses' routes.
    pub marks: fn(&ParsedObject) -> Vec<Mark>,
}

/// One FunctionIngress's Ingresses that are about to change.
pub struct Edit<'a> {
    /// All of the FunctionIngress's objects that exist.
    pub present: &'a [Object],
    /// Each Ingress that is to be created or updated: as it is, and as it will be.
    pub written: Vec<(Option<ParsedObject<'a>>, ParsedObject<'a>)>,
    pub deleted: Vec<ParsedObject<'a>>,
}

/// The writes of an edit that a proxy needs before all others.
#[derive(Clone, Default)]
pub struct FirstSteps {
    /// These Ingresses are deleted before any other Ingress is written. One that is still wanted is made anew.
    pub delete: BTreeSet<Id>,
    /// These Ingresses are written first. If one is refused, every other Ingress waits.
    pub write: BTreeSet<Id>,
}

/// A fact about an Ingress that only its proxy's code has a use for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    pub topic: &'static str,
    pub subject: String,
}

impl Reader {
    /// The reader for a proxy that does as the Ingress API describes.
    pub const INGRESS: Self = Self {
        falls_through: false,
        has_deep_wildcards: false,
        settles_ties_by_text: false,
        oldest_wins: true,
        screen: |_| None,
        prepare: |sent| sent.into(),
        read: |_| {},
        affects_host: |_| false,
        combine: |_, _| {},
        check: |_, _, _| {},
        only_scheme: |_| None,
        redirects_with_tls: false,
        shares_certificates: true,
        guards_before_redirect: false,
        guards_unmatched: false,
        order: &PolicyField::ALL,
        guards_beside: |_, _, _| {},
        passes_on_as_sent: false,
        pass: |_, _, _, _| {},
        followed_annotations: &[],
        twin: None,
        needs: |_| Vec::new(),
        exclusive_paths: |_| Vec::new(),
        share_paths: |_| {},
        first_steps: |_| FirstSteps::default(),
        marks: |_| Vec::new(),
    };

    /// The reader for a proxy that does as Gateway API describes.
    pub const GATEWAY: Self = Self {
        has_deep_wildcards: true,
        prepare: path::decoded_and_cleaned,
        read: http_route::read,
        pass: |entry, request, journey, _| {
            http_route::pass(entry, request, journey, http_route::replace_segments)
        },
        ..Self::INGRESS
    };

    /// Whether a route for `pattern` can get requests for `host` here.
    pub fn covers(&self, pattern: &Host, host: &Host) -> bool {
        pattern.covers(host) && (self.has_deep_wildcards || !pattern.is_far_above(host))
    }
}
