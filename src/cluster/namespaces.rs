//! Where each kind is read.

use std::collections::BTreeSet;

use super::Scope;
use crate::api::Kind;

#[derive(Clone, Debug, Default)]
pub struct Namespaces {
    /// Those of the FunctionIngresses. `None` is all of them.
    pub watched: Option<Vec<String>>,
    /// Where functions are read besides. The first is the gateway's default.
    pub functions: Vec<String>,
    /// The gateway's, where it serves other namespaces too.
    pub gateway: Option<String>,
}

impl Namespaces {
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
        let scopes = self.scopes(kind);
        scopes
            .iter()
            .any(|(_, name)| name.as_ref().is_none_or(|name| name == namespace))
    }

    pub fn is_watched(&self, namespace: &str) -> bool {
        self.watched
            .as_ref()
            .is_none_or(|all| all.iter().any(|watched| watched == namespace))
    }

    pub fn is_team(&self, namespace: &str) -> bool {
        self.gateway
            .as_ref()
            .is_some_and(|gateway| gateway != namespace)
    }

    pub fn has_functions(&self, namespace: &str) -> bool {
        self.is_watched(namespace) || self.functions.iter().any(|read| read == namespace)
    }
}
