//! From the names in a list to the Middlewares that a request passes, through any chains.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::middleware::{KINDS, Link, MIDDLEWARE, MiddlewareSpec, PROVIDER};
use super::refusal::{MiddlewareRemedy, Refusal};
use crate::api::{Id, Key};
use crate::model::{Problem, Reason, record};
use crate::served::{Filter, FilterEffect, FilterSyntax, Surroundings, Visibility};
use crate::values::{collapse, is_derived_from};

/// The most Middlewares that one name is followed to. Any beyond that, or deeper in chains, count as unseen.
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

/// A Middleware that exists and can be read.
pub struct LoadedMiddleware {
    pub key: Key,
    pub spec: MiddlewareSpec,
}

/// A Middleware that is named, but that is missing or cannot be read.
pub struct HiddenMiddleware {
    pub name: String,
    pub visibility: Visibility,
}

/// A Middleware, or what is known of it if it cannot be loaded.
type MiddlewareLookup = Result<Rc<LoadedMiddleware>, Visibility>;

/// All the Middlewares that one name in a list stands for.
#[derive(Default)]
pub struct ExpandedChain {
    /// The Middlewares that were found, in the order in which they run.
    pub loaded: Vec<Rc<LoadedMiddleware>>,
    pub hidden: Vec<HiddenMiddleware>,
}

/// Follows chains, and reads each Middleware once.
pub struct ChainWalker<'a> {
    around: &'a dyn Surroundings,
    /// The value is `None` where there is no such Middleware.
    seen: BTreeMap<Key, Option<MiddlewareLookup>>,
}

impl LoadedMiddleware {
    pub fn describe(&self) -> String {
        format!("{} {}", MIDDLEWARE.name(), self.key)
    }
}

impl ExpandedChain {
    fn add_hidden(&mut self, name: &str, visibility: Visibility) {
        let name = name.into();
        self.hidden.push(HiddenMiddleware { name, visibility });
    }

    /// The visibility of the least visible Middleware.
    fn visibility(&self) -> Visibility {
        let visibilities = self.hidden.iter().map(|hidden| hidden.visibility);
        visibilities.max().unwrap_or_default()
    }
}

impl<'a> ChainWalker<'a> {
    pub fn new(around: &'a dyn Surroundings) -> Self {
        Self {
            around,
            seen: BTreeMap::new(),
        }
    }

    pub fn follow(&mut self, reference: &str) -> ExpandedChain {
        let mut chain = ExpandedChain::default();
        let lookup = self.find_by_reference(reference);
        self.expand(reference, lookup, &mut Vec::new(), &mut chain);
        chain
    }

    /// Adds a Middleware to `chain`, and then all that it chains. `within` has the chains that lead here.
    fn expand(
        &mut self,
        name: &str,
        lookup: MiddlewareLookup,
        within: &mut Vec<Key>,
        chain: &mut ExpandedChain,
    ) {
        let middleware = match lookup {
            Ok(middleware) if within.contains(&middleware.key) => {
                return chain.add_hidden(name, Visibility::Missing);
            }
            Ok(_) if within.len() > MAX_DEPTH => return chain.add_hidden(name, Visibility::Unseen),
            Ok(middleware) => middleware,
            Err(visibility) => return chain.add_hidden(name, visibility),
        };
        chain.loaded.push(middleware.clone());
        let Some(chained) = &middleware.spec.chain else {
            return;
        };
        within.push(middleware.key.clone());
        for link in &chained.middlewares {
            if chain.loaded.len() + chain.hidden.len() > MAX_CHAINED {
                chain.add_hidden(&link.name, Visibility::Unseen);
                break;
            }
            let next = self.find_by_link(link, middleware.key.namespace());
            self.expand(&link.name, next, within, chain);
        }
        within.pop();
    }

    /// Finds the Middleware for a reference of the form `NAMESPACE-NAME@PROVIDER`.
    fn find_by_reference(&mut self, reference: &str) -> MiddlewareLookup {
        let Some(namespace_and_name) = reference.strip_suffix(PROVIDER) else {
            if reference.contains('@') {
                return Err(Visibility::Unseen);
            }
            // With no provider, Traefik looks among the Ingress provider's own Middlewares, and that has none.
            return Err(Visibility::Missing);
        };
        let mut keys = possible_keys(namespace_and_name);
        for kind in KINDS {
            if self.around.has_kind(kind) {
                for object in self.around.labelled(kind, reference) {
                    keys.push(object.key);
                }
            }
        }
        for key in &keys {
            if let Some(lookup) = self.find_by_key(key) {
                return lookup;
            }
        }
        Err(self.visibility_of_absent(&keys))
    }

    /// How sure it is that a Middleware is missing, when it is at none of the keys that it could have.
    fn visibility_of_absent(&self, keys: &[Key]) -> Visibility {
        let mut in_sight = 0;
        for key in keys {
            // `openfaas-fn-login` is far more likely to be in `openfaas-fn` than in `openfaas`.
            if self.can_see(key.namespace()) && !key.name().starts_with("fn-") {
                in_sight += 1;
            }
        }
        if in_sight == 0 {
            Visibility::Unseen
        } else if in_sight == keys.len() {
            Visibility::Missing
        } else {
            Visibility::LikelyMissing
        }
    }

    /// Finds the Middleware that a chain in `namespace` links to.
    fn find_by_link(&mut self, link: &Link, namespace: &str) -> MiddlewareLookup {
        if link.name.contains('@') {
            return self.find_by_reference(&link.name);
        }
        let namespace = link.namespace.as_deref().unwrap_or(namespace);
        let if_absent = if self.can_see(namespace) {
            Visibility::Missing
        } else {
            Visibility::Unseen
        };
        self.find_by_key(&Key::new(namespace, &link.name))
            .unwrap_or(Err(if_absent))
    }

    fn find_by_key(&mut self, key: &Key) -> Option<MiddlewareLookup> {
        let seen = self.seen.entry(key.clone());
        seen.or_insert_with(|| load(key, self.around)).clone()
    }

    fn can_see(&self, namespace: &str) -> bool {
        for kind in KINDS {
            let is_used = kind == MIDDLEWARE || self.around.has_kind(kind);
            if is_used && !self.around.can_see(kind, namespace) {
                return false;
            }
        }
        true
    }
}

/// `NAMESPACE-NAME` does not say where the namespace ends, so each dash that could be that place gives a key.
fn possible_keys(namespace_and_name: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    for (dash, _) in namespace_and_name.match_indices('-') {
        if dash > LONGEST_NAMESPACE {
            break;
        }
        let name = &namespace_and_name[dash + 1..];
        if name.len() <= LONGEST_NAME {
            keys.push(Key::new(&namespace_and_name[..dash], name));
        }
    }
    keys
}

/// Reads a Middleware from either API group. Gives `None` if there is none at this key.
fn load(key: &Key, around: &dyn Surroundings) -> Option<MiddlewareLookup> {
    let object = KINDS
        .into_iter()
        .find_map(|kind| around.get(kind, key).found())?;
    // An unreadable Middleware of ours goes by its outline instead, which shows whether its guard has been removed.
    if object.unreadable.is_some() && record::owner_of(&object).is_none() {
        return Some(Err(Visibility::Unseen));
    }
    let spec = MiddlewareSpec::of(&object)?;
    Some(Ok(Rc::new(LoadedMiddleware {
        key: object.key,
        spec,
    })))
}

/// What each of these references does to a request, with all that it chains.
pub fn look_up(references: &[&str], around: &dyn Surroundings) -> Vec<FilterEffect> {
    let mut walker = ChainWalker::new(around);
    let mut effects = Vec::new();
    for reference in references {
        let chain = walker.follow(reference);
        let visibility = chain.visibility();
        let mut effect = FilterEffect {
            visibility,
            ..FilterEffect::default()
        };
        for middleware in chain.loaded {
            effect.add(&FilterEffect {
                visibility,
                checks: middleware.spec.checks(&middleware.describe()),
                path_rules: middleware.spec.path_rules(),
            });
        }
        effects.push(effect);
    }
    effects
}

/// The Middleware that a reference names, if that is one that the operator makes for `owner`.
fn as_own(reference: &str, owner: &Key) -> Option<Id> {
    let name = reference
        .strip_prefix(&collapse(owner.namespace()))?
        .strip_prefix('-')?
        .strip_suffix(PROVIDER)?;
    if !is_derived_from(name, owner.name()) {
        return None;
    }
    Some((MIDDLEWARE, name.into()))
}

fn why_missing(filter: &Filter) -> Problem {
    let remedy = match filter.effect.visibility {
        Visibility::Missing if filter.name.contains('@') => MiddlewareRemedy::Create,
        Visibility::Missing => MiddlewareRemedy::NameTheProvider,
        _ => MiddlewareRemedy::CreateOrWatch,
    };
    Problem::of_proxy(
        Reason::BackendNotFound,
        Refusal::MiddlewareMissing {
            name: filter.name.clone(),
            remedy,
        },
    )
}
