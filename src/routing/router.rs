//! Where one proxy differs from another.

use super::{
    End, Entry, Journey, Request, Surroundings, controllers, gateways, nginx, path, traefik,
};
use crate::api::{Kind, Object};
use crate::model::Profile;
use crate::policy::Field;

pub struct Router {
    /// That of its profile.
    pub name: &'static str,
    /// A request that nothing on its own host matches goes on to the routes of wildcards, and of any host.
    pub falls_through: bool,
    /// `*.example.com` covers `a.b.example.com`.
    pub has_deep_wildcards: bool,
    /// Of entries that tie, the oldest object's wins. If not, any may.
    pub oldest_wins: bool,
    /// Unless it is told otherwise, it redirects to HTTPS on a host that the Ingress has a certificate for.
    pub redirects_with_tls: bool,
    /// For that, a certificate in any other Ingress of the host counts too.
    pub shares_certificates: bool,
    /// What it answers by itself to a path that it does not like, before it looks for a route.
    pub screen: fn(&Request) -> Option<End>,
    /// The path that it matches, for the one that was sent.
    pub prepare: fn(&str) -> String,
    /// It passes on the path that was sent, and not that one, unless `pass` says otherwise.
    pub passes_on_as_sent: bool,
    /// It applies a route's guards before it redirects to HTTPS.
    pub guards_before_redirect: bool,
    /// A request that no path matches first meets the guards of the host's oldest Ingress.
    pub guards_unmatched: bool,
    /// Sets the test and the rank of one host's entries, and leaves out those that it would not load. It also gets every
    /// Ingress or HTTPRoute that it serves.
    pub load: for<'a> fn(&mut [Entry<'a>], &[&'a Object], &Surroundings<'a>),
    /// The scheme that an entry is limited to.
    pub only_scheme: fn(&Entry) -> Option<&'static str>,
    /// The order in which it applies the fields that annotations and attached policies set.
    pub order: [Field; 6],
    /// Rewrites or redirects.
    pub pass: fn(&Entry, &Request, &mut Journey),
    /// The annotations with a rewrite that `pass` reads. Any other leaves the path in doubt.
    pub follows: &'static [&'static str],
    /// Another proxy that serves the same class in its place, which the cluster does not show.
    pub twin: Option<&'static Router>,
}

impl Router {
    /// As the Ingress API describes.
    pub const INGRESS: Self = Self {
        name: "",
        falls_through: false,
        has_deep_wildcards: false,
        oldest_wins: true,
        redirects_with_tls: false,
        shares_certificates: true,
        screen: |_| None,
        prepare: |sent| sent.into(),
        passes_on_as_sent: false,
        guards_before_redirect: false,
        guards_unmatched: false,
        load: |_, _, _| {},
        only_scheme: |_| None,
        order: Field::ALL,
        pass: |_, _, _| {},
        follows: &[],
        twin: None,
    };

    /// For one that decodes and cleans a path before it looks at it.
    pub const CLEANS: fn(&str) -> String = |sent| path::clean(&path::decode(sent));

    /// The same where `%2F` counts as a slash.
    pub const CLEANS_ALL: fn(&str) -> String = |sent| path::clean(&path::decode_with_slashes(sent));

    pub fn of(profile: &Profile) -> &'static Self {
        let known = [
            &nginx::NGINX,
            &traefik::INGRESS,
            &traefik::VERSION_1,
            &traefik::GATEWAY,
        ];
        let mut all = known
            .into_iter()
            .chain(&controllers::ALL)
            .chain(&gateways::ALL);
        let usual = if profile.kind == Kind::Ingress {
            &Self::INGRESS
        } else {
            &gateways::AS_SPECIFIED
        };
        all.find(|router| router.name == profile.name)
            .unwrap_or(usual)
    }

    pub fn covers(&self, pattern: &str, host: &str) -> bool {
        let is_one_label = || {
            host.split_once('.')
                .is_some_and(|(_, parent)| pattern.strip_prefix("*.") == Some(parent))
        };
        super::covers(pattern, host)
            && (self.has_deep_wildcards || !pattern.starts_with('*') || is_one_label())
    }
}
