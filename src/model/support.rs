//! The objects that routes need, and those that several FunctionIngresses share.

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
    /// One of the FunctionIngress's own objects: a filter, a policy, or a Service that stands for the gateway.
    Own(Id),
    ReferenceGrant(Key),
    Shared(SharedObject),
}

/// A ListenerSet that the operator is to write.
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

    /// Undoes [`Self::numbered`]. The first set's name ends in a hash, which is longer than any number.
    pub fn first_of_family(key: &Key) -> Key {
        match key.name().rsplit_once('-') {
            Some((first, number)) if number.len() < 5 => key.sibling(first),
            _ => key.clone(),
        }
    }
}
