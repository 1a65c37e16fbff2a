//! From the names in a list to the Middlewares that a request passes, through any chains.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::middleware::{KINDS, Link, MIDDLEWARE, MiddlewareSpec, PROVIDER};
use super::refusal::{Refusal, Remedy};
use crate::api::{Id, Key};
use crate::model::{Problem, Reason, record};
use crate::served::{Filter, FilterEffect, FilterSyntax, Surroundings, Visibility};
use crate::values::{collapse, is_derived_from};

/// The most that one name is followed to. Whatever is beyond that, or deeper in chains, counts as unseen.
const MAX_CHAINED: usize = 256;
const MAX_DEPTH: usize = 16;
const LONGEST_NAMESPACE: usize = 63;
const LONGEST_NAME: usize = 253;

pub static SYNTAX: FilterSyntax = FilterSyntax {
    kind: MIDDLEWARE,
    look_up,
    as_own,
    why_missing,
};

pub struct Found {
    pub key: Key,
    pub spec: MiddlewareSpec,
}

/// What one name in a list stands for.
#[derive(Default)]
pub struct Chain {
    /// In the order in which they run.
    pub found: Vec<Rc<Found>>,
    /// The name of each that was not found, and what is known of it.
    pub hidden: Vec<(String, Visibility)>,
}

/// Follows chains, and reads each Middleware once.
pub struct Walk<'a> {
    around: &'a dyn Surroundings,
    /// `None` where there is no such Middleware, and an error where it cannot be read.
    seen: BTreeMap<Key, Option<Result<Rc<Found>, Visibility>>>,
}

impl Found {
    pub fn describe(&self) -> String {
        format!("{} {}", MIDDLEWARE.name(), self.key)
    }
}

impl<'a> Walk<'a> {
    pub fn new(around: &'a dyn Surroundings) -> Self {
        Self {
            around,
            seen: BTreeMap::new(),
        }
    }

    pub fn follow(&mut self, reference: &str) -> Chain {
        let mut chain = Chain::default();
        let found = self.named(reference);
        self.add(reference, found, &mut Vec::new(), &mut chain);
        chain
    }

    /// `within` are the chains that lead here.
    fn add(
        &mut self,
        name: &str,
        found: Result<Rc<Found>, Visibility>,
        within: &mut Vec<Key>,
        chain: &mut Chain,
    ) {
        let found = match found {
            Ok(found) if within.contains(&found.key) => {
                return chain.hidden.push((name.into(), Visibility::Missing));
            }
            Ok(_) if within.len() > MAX_DEPTH => {
                return chain.hidden.push((name.into(), Visibility::Unseen));
            }
            Ok(found) => found,
            Err(visibility) => return chain.hidden.push((name.into(), visibility)),
        };
        chain.found.push(found.clone());
        within.push(found.key.clone());
        for link in found.spec.chain.iter().flat_map(|chain| &chain.middlewares) {
            if chain.found.len() + chain.hidden.len() > MAX_CHAINED {
                chain.hidden.push((link.name.clone(), Visibility::Unseen));
                break;
            }
            let next = self.linked(link, found.key.namespace());
            self.add(&link.name, next, within, chain);
        }
        within.pop();
    }

    /// `NAMESPACE-NAME` does not say where the namespace ends, so each dash that could be that place is tried.
    fn named(&mut self, reference: &str) -> Result<Rc<Found>, Visibility> {
        let Some(both) = reference.strip_suffix(PROVIDER) else {
            // With no provider, it is looked for among the Ingress provider's own, and that has none.
            return Err(if reference.contains('@') {
                Visibility::Unseen
            } else {
                Visibility::Missing
            });
        };
        let mut keys = Vec::new();
        for (at, _) in both
            .match_indices('-')
            .take_while(|(at, _)| *at <= LONGEST_NAMESPACE)
        {
            if both.len() - at - 1 <= LONGEST_NAME {
                keys.push(Key::new(&both[..at], &both[at + 1..]));
            }
        }
        for kind in KINDS.into_iter().filter(|kind| self.around.has_kind(*kind)) {
            keys.extend(
                self.around
                    .labelled(kind, reference)
                    .into_iter()
                    .map(|object| object.key),
            );
        }
        if let Some(found) = keys.iter().find_map(|key| self.at(key)) {
            return found;
        }
        // `openfaas-fn-login` is far more likely to be in `openfaas-fn` than in `openfaas`.
        let is_in_sight =
            |key: &&Key| self.can_see(key.namespace()) && !key.name().starts_with("fn-");
        Err(match keys.iter().filter(is_in_sight).count() {
            0 => Visibility::Unseen,
            all if all == keys.len() => Visibility::Missing,
            _ => Visibility::LikelyMissing,
        })
    }

    fn linked(&mut self, link: &Link, namespace: &str) -> Result<Rc<Found>, Visibility> {
        if link.name.contains('@') {
            return self.named(&link.name);
        }
        let namespace = link.namespace.as_deref().unwrap_or(namespace);
        let otherwise = if self.can_see(namespace) {
            Visibility::Missing
        } else {
            Visibility::Unseen
        };
        self.at(&Key::new(namespace, &link.name))
            .unwrap_or(Err(otherwise))
    }

    fn at(&mut self, key: &Key) -> Option<Result<Rc<Found>, Visibility>> {
        let around = self.around;
        let read = || {
            let object = KINDS
                .into_iter()
                .find_map(|kind| around.get(kind, key).found())?;
            // One of ours goes by its outline instead, which shows whether its guard has been removed.
            if object.unreadable.is_some() && record::owner_of(&object).is_none() {
                return Some(Err(Visibility::Unseen));
            }
            Some(Ok(Rc::new(Found {
                spec: MiddlewareSpec::of(&object)?,
                key: object.key,
            })))
        };
        self.seen.entry(key.clone()).or_insert_with(read).clone()
    }

    fn can_see(&self, namespace: &str) -> bool {
        let is_used = |kind| kind == MIDDLEWARE || self.around.has_kind(kind);
        KINDS
            .into_iter()
            .all(|kind| !is_used(kind) || self.around.can_see(kind, namespace))
    }
}

pub fn look_up(references: &[&str], around: &dyn Surroundings) -> Vec<FilterEffect> {
    let mut walk = Walk::new(around);
    let mut effects = Vec::new();
    for reference in references {
        let chain = walk.follow(reference);
        let visibility = chain
            .hidden
            .iter()
            .map(|(_, visibility)| *visibility)
            .max()
            .unwrap_or_default();
        let mut effect = FilterEffect {
            visibility,
            ..FilterEffect::default()
        };
        for found in chain.found {
            effect.add(&FilterEffect {
                visibility,
                steps: found.spec.steps(&found.describe()),
                path_rules: found.spec.path_rules(),
            });
        }
        effects.push(effect);
    }
    effects
}

fn as_own(reference: &str, owner: &Key) -> Option<Id> {
    let name = reference
        .strip_prefix(&collapse(owner.namespace()))?
        .strip_prefix('-')?
        .strip_suffix(PROVIDER)?;
    is_derived_from(name, owner.name()).then(|| (MIDDLEWARE, name.into()))
}

fn why_missing(filter: &Filter) -> Problem {
    let remedy = match filter.effect.visibility {
        Visibility::Missing if filter.name.contains('@') => Remedy::Create,
        Visibility::Missing => Remedy::NameTheProvider,
        _ => Remedy::CreateOrWatch,
    };
    Problem::of_proxy(
        Reason::BackendNotFound,
        Refusal::MiddlewareMissing {
            name: filter.name.clone(),
            remedy,
        },
    )
}
