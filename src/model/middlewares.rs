//! The Traefik Middlewares that a user lists, and what can be seen of each.

use std::collections::BTreeMap;

use super::PathRule;
use crate::policy::{Fields, Guards};

#[derive(Default)]
pub struct Middlewares {
    /// Those that the FunctionIngress lists.
    pub listed: Vec<Middleware>,
    /// For each Ingress to whose list someone has added by hand: the whole list, less the operator's own.
    pub on_ingress: BTreeMap<String, Vec<Middleware>>,
    /// Why Middlewares can be neither read nor written.
    pub unavailable: Option<String>,
    /// A list cannot be checked, and is taken to rewrite.
    pub are_trusted: bool,
    /// They are served only in their former API group, by a Traefik that may be older than 2.10.
    pub are_former: bool,
}

#[derive(Clone)]
pub struct Middleware {
    /// As an Ingress refers to it.
    pub name: String,
    pub is_by_hand: bool,
    pub effect: MiddlewareEffect,
}

/// What a Middleware does, with all those that it chains.
#[derive(Clone, Default)]
pub struct MiddlewareEffect {
    pub sight: Sight,
    pub guards: Guards,
    /// The fields of a policy that would do the same kind of thing.
    pub fields: Fields,
    pub path_rules: Vec<PathRule>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    #[default]
    Seen,
    /// It would be where the operator cannot look, or it cannot be read.
    Unseen,
    /// It is missing, unless its name is that of one in a namespace that is not watched.
    LikelyMissing,
    /// That includes a chain that leads back to itself.
    Missing,
}

impl Middlewares {
    /// The user's part of one Ingress's list.
    pub fn of(&self, ingress: &str) -> &[Middleware] {
        self.on_ingress.get(ingress).unwrap_or(&self.listed)
    }
}

impl MiddlewareEffect {
    pub fn hidden(sight: Sight) -> Self {
        Self {
            sight,
            guards: Guards::Maybe,
            ..Self::default()
        }
    }

    pub fn of_all<'a>(list: impl IntoIterator<Item = &'a Middleware>) -> Self {
        list.into_iter()
            .fold(Self::default(), |all, next| all.then(&next.effect))
    }

    /// One rule more than are followed is enough to tell that there are too many.
    pub fn then(mut self, next: &Self) -> Self {
        let room = (PathRule::MAX + 1).saturating_sub(self.path_rules.len());
        self.path_rules
            .extend(next.path_rules.iter().take(room).cloned());
        self.fields.extend(&next.fields);
        Self {
            sight: self.sight.max(next.sight),
            guards: self.guards.max(next.guards),
            ..self
        }
    }
}
