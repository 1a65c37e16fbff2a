//! What shared code knows of all proxies together.

use super::keys::fits;
use super::{FilterSyntax, Profile, Purpose};
use crate::api::{Kind, KindRole, Labels, Text};
use crate::policy::Guarding;

/// Every proxy's profile. The stages that come before `proxy/` are handed this.
#[derive(Clone, Copy)]
pub struct Profiles {
    pub known: &'static [&'static Profile],
    pub unknown: &'static Profile,
    /// Every kind that the operator knows, the proxies' own among them, in order.
    pub kinds: &'static [Kind],
    /// Whether an annotation guards on a controller that has no folder. `None` unless it is known to be for one.
    pub guess_guard: fn(&str, &str) -> Option<Guarding>,
}

impl Profiles {
    pub fn of_kind(self, kind: Kind) -> impl Iterator<Item = &'static Profile> {
        self.known
            .iter()
            .copied()
            .filter(move |profile| profile.kind == kind)
    }

    /// The profile for routes of this kind whose controller is none of the known ones.
    pub fn unknown_of(self, kind: Kind) -> &'static Profile {
        static GATEWAY: Profile = Profile {
            title: "an unknown controller",
            ..Profile::GATEWAY
        };
        if kind == Kind::Ingress {
            self.unknown
        } else {
            &GATEWAY
        }
    }

    pub fn kinds_with(self, role: KindRole) -> impl Iterator<Item = Kind> {
        self.kinds
            .iter()
            .copied()
            .filter(move |kind| kind.has_role(role))
    }

    /// The annotation in which an Ingress lists filters, its value, and how that is read.
    pub fn filter_list(
        self,
        annotations: &Labels,
    ) -> Option<(&String, &Text, &'static FilterSyntax)> {
        self.known.iter().find_map(|profile| {
            let syntax = profile.filters?;
            let (key, list) = profile.annotation_for(Purpose::Filters, annotations)?;
            Some((key, list, syntax))
        })
    }

    /// What an annotation is for, on each proxy that reads it. If none does, and it is in some proxy's domain, its
    /// purpose is [`Purpose::Other`].
    pub fn purposes(self, key: &str) -> impl Iterator<Item = Purpose> {
        // Some proxies ignore the case of an annotation's key.
        let key = key.to_ascii_lowercase();
        let mut purposes = Vec::from_iter(
            self.known
                .iter()
                .filter_map(|profile| profile.purpose_of(&key)),
        );
        if purposes.is_empty()
            && let Some((domain, _)) = key.split_once('/')
            && self
                .known
                .iter()
                .any(|profile| profile.reads_domain(domain))
        {
            purposes.push(Purpose::Other);
        }
        purposes.into_iter()
    }

    /// Whether an annotation can lead out of a route's own host, mount and function on some proxy.
    pub fn reroutes(self, key: &str) -> bool {
        let key = &key.to_ascii_lowercase();
        let name = key.rsplit('/').next().unwrap_or(key);
        self.known
            .iter()
            .any(|profile| match profile.purpose_of(key) {
                Some(
                    Purpose::Rewrite
                    | Purpose::Script(_)
                    | Purpose::Filters
                    | Purpose::TakesShare
                    | Purpose::Regexes,
                ) => true,
                Some(_) => profile.reroutes.iter().any(|pattern| fits(pattern, name)),
                None => false,
            })
    }

    /// Whether some controller reads an annotation, and may apply it to more of the host than the one route.
    pub fn may_affect_host(self, key: &str) -> bool {
        // With external-dns's annotations, a route decides where the whole host's DNS record points.
        key.starts_with("external-dns.") || !self.purposes(key).all(is_for_one_route)
    }

    pub fn named(self, name: &str) -> Option<&'static Profile> {
        self.known
            .iter()
            .copied()
            .find(|profile| profile.name == name)
    }
}

fn is_for_one_route(purpose: Purpose) -> bool {
    matches!(
        purpose,
        Purpose::Policy(_)
            | Purpose::PartOf(_)
            | Purpose::NameOf(_)
            | Purpose::SameAs("spec.timeout")
    )
}
