//! What routes lean on.

use crate::api::{Id, Key};

/// Something that several FunctionIngresses use, and one of them holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SharedObject {
    /// The request for the certificate in this secret.
    Certificate(Key),
    /// The Ingress that has this class and host for all, on a proxy that gives each host to one Ingress.
    Host(String, String),
    ListenerSet(Key),
}

/// An object without which a route does not work.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// One of the FunctionIngress's own: a filter, a policy, or a Service that stands for the gateway.
    Own(Id),
    ReferenceGrant(Key),
    Shared(SharedObject),
}

/// One that the operator is to write.
pub struct ListenerSet {
    pub key: Key,
    pub gateway: Key,
    pub secret: Key,
    pub hosts: Vec<String>,
    pub port: i32,
}

impl ListenerSet {
    /// The name of one of the sets that share a secret and a Gateway, counting from 1.
    pub fn numbered(first: &Key, number: u32) -> Key {
        if number == 1 {
            first.clone()
        } else {
            first.sibling(&format!("{}-{number}", first.name()))
        }
    }

    /// The first one's name ends in a hash, which is longer than any number.
    pub fn first_beside(key: &Key) -> Key {
        key.name()
            .rsplit_once('-')
            .filter(|(_, end)| end.len() < 5)
            .map_or(key.clone(), |(first, _)| key.sibling(first))
    }
}
