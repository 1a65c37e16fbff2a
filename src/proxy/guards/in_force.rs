//! Whether a route that is being served has the guards that its FunctionIngress asks for.

use std::collections::BTreeSet;

use crate::api::{Kind, Labels, Text, traefik};
use crate::model::{Meaning, Profile, Purpose, Report};
use crate::policy::Guards;
use crate::proxy::{profiles, unknown};

pub struct AskedGuards<'a>(Vec<(&'a String, &'a Text)>);

impl<'a> AskedGuards<'a> {
    pub fn by(annotations: &'a Labels, report: &Report) -> Self {
        let is_guard = |(key, value): &(&String, &Text)| match unknown::title_of(key) {
            Some(_) => unknown::guards(key, value) != Guards::No,
            None if is_list(key) && report.has_harmless_middlewares => false,
            None => profiles()
                .known
                .iter()
                .any(|proxy| proxy.guards(key, value) != Guards::No),
        };
        Self(annotations.iter().filter(is_guard).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first of them, if `served` has none in force.
    pub fn missing_on(&self, served: &Meaning) -> Option<&'a String> {
        let is_in_force = |&(key, asked): &(&String, &Text)| {
            let Some(value) = served.object.meta.annotations.get(key) else {
                return false;
            };
            let reads = |proxy: &Profile| match proxy.purpose_of(key) {
                // It was found to guard above, and a script takes time to read.
                Some(Purpose::Script(_)) if value == asked => true,
                purpose => purpose.is_some_and(|purpose| purpose.guards(value) != Guards::No),
            };
            let is_read = match served.proxy {
                Some(proxy) => reads(proxy),
                None => {
                    served.object.kind == Kind::Ingress
                        || profiles().of_kind(Kind::HttpRoute).any(reads)
                }
            };
            let listed = || BTreeSet::from_iter(traefik::references(value));
            is_read
                && (!is_list(key)
                    || BTreeSet::from_iter(traefik::references(asked)).is_subset(&listed()))
        };
        let has_policy = !served.record.guards.is_empty();
        self.0
            .first()
            .filter(|_| !has_policy && !self.0.iter().any(is_in_force))
            .map(|(key, _)| *key)
    }
}

fn is_list(key: &str) -> bool {
    profiles()
        .known
        .iter()
        .any(|proxy| proxy.purpose_of(key) == Some(Purpose::Middlewares))
}
