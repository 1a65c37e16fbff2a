//! Where each kind is read.

use std::collections::BTreeSet;

use crate::api::Kind;

/// A kind in one namespace, or in all.
pub type Scope = (Kind, Option<String>);

/// The namespaces that the operator reads.
#[derive(Clone, Debug, Default)]
pub struct Namespaces {
    /// The namespaces of the FunctionIngresses. `None` is all of them.
    pub watched: Option<Vec<String>>,
    /// Further namespaces in which functions are read. The first is the gateway's default.
    pub functions: Vec<String>,
    /// The gateway's namespace, if the gateway serves other namespaces too.
    pub gateway: Option<String>,
}

impl Namespaces {
    /// The scopes in which a kind is listed and watched.
    pub fn scopes(&self, kind: Kind) -> Vec<Scope> {
        let names: BTreeSet<_> = match (&self.watched, kind) {
            (_, Kind::ReferenceGrant) => self.gateway.iter().collect(),
            (Some(names), Kind::Service) => names
                .iter()
                .chain(&self.functions)
                .chain(&self.gateway)
                .collect(),
            (Some(names), _) if !kind.is_read_everywhere() => names.iter().collect(),
            _ => return vec![(kind, None)],
        };
        names
            .into_iter()
            .map(|name| (kind, Some(name.clone())))
            .collect()
    }

    /// Whether this kind is read in this namespace.
    pub fn reads(&self, kind: Kind, namespace: &str) -> bool {
        for (_, scope) in self.scopes(kind) {
            if scope.is_none_or(|name| name == namespace) {
                return true;
            }
        }
        false
    }

    pub fn is_watched(&self, namespace: &str) -> bool {
        match &self.watched {
            Some(names) => names.iter().any(|name| name == namespace),
            None => true,
        }
    }

    /// Whether a namespace is served by a gateway in another one.
    pub fn is_team(&self, namespace: &str) -> bool {
        self.gateway
            .as_ref()
            .is_some_and(|gateway| gateway != namespace)
    }

    /// Whether functions are read in this namespace.
    pub fn has_functions(&self, namespace: &str) -> bool {
        self.is_watched(namespace) || self.functions.iter().any(|read| read == namespace)
    }
}
