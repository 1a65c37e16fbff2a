//! The world as one FunctionIngress's plan sees it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::Hash;

use super::{Claim, Seat, Topic, Unreadable, World};
use crate::capabilities::{Capabilities, Kind};
use crate::object::{Key, Object};

pub enum Lookup {
    Found(Box<Object>),
    Missing,
    /// The kind is not served, is switched off, or cannot be listed. This says which.
    Unknown(String),
}

impl Lookup {
    pub fn found(self) -> Option<Object> {
        match self {
            Self::Found(object) => Some(*object),
            Self::Missing | Self::Unknown(_) => None,
        }
    }
}

pub struct View<'a> {
    world: &'a World,
    pub key: &'a Key,
    /// The objects that belong to the FunctionIngress now.
    pub owned: Vec<Object>,
    reads: RefCell<BTreeSet<Topic>>,
}

impl<'a> View<'a> {
    pub fn new(world: &'a World, key: &'a Key) -> Self {
        Self { world, key, owned: world.owned_by(key), reads: RefCell::default() }
    }

    pub fn into_reads(self) -> Box<[Topic]> {
        self.reads.into_inner().into_iter().collect()
    }

    pub fn capabilities(&self) -> &'a Capabilities {
        &self.world.capabilities
    }

    /// Why objects of this kind cannot be seen in this namespace, if so.
    pub fn blind_to(&self, kind: Kind, namespace: &str) -> Option<String> {
        let (Unreadable::Forbidden(why) | Unreadable::Failing(why)) = match self.unreadable(kind, namespace) {
            Some(unreadable) => unreadable,
            None => return self.capabilities().missing(kind),
        };
        Some(why.clone())
    }

    /// Why this kind cannot be seen from here, if that is only an accident.
    pub fn failing(&self, kind: Kind) -> Option<&'a str> {
        match self.unreadable(kind, self.key.namespace())? {
            Unreadable::Failing(why) => Some(why),
            Unreadable::Forbidden(_) => None,
        }
    }

    fn unreadable(&self, kind: Kind, namespace: &str) -> Option<&'a Unreadable> {
        let unreadable = &self.world.unreadable;
        unreadable.get(&(kind, None)).or_else(|| unreadable.get(&(kind, Some(namespace.into()))))
    }

    pub fn get(&self, kind: Kind, key: &Key) -> Lookup {
        self.read(&(kind, key));
        match self.world.get(kind, key) {
            Some(object) => Lookup::Found(Box::new(object)),
            None => self.blind_to(kind, key.namespace()).map_or(Lookup::Missing, Lookup::Unknown),
        }
    }

    pub fn own(&self, kind: Kind, name: &str) -> Option<&Object> {
        self.owned.iter().find(|object| object.kind == kind && object.key.name() == name)
    }

    pub fn is_tenant(&self, key: &Key) -> bool {
        self.world.is_tenant(key)
    }

    pub fn is_older_than(&self, other: &Key) -> bool {
        self.world.seniority(self.key) < self.world.seniority(other)
    }

    /// Everyone who makes a claim, with the detail.
    pub fn holders(&self, claim: &Claim) -> impl Iterator<Item = (&'a str, &'a Key)> + use<'a> {
        self.world.holders(self.read(claim), "")
    }

    pub fn others(&self, claim: &Claim) -> impl Iterator<Item = (&'a str, &'a Key)> + use<'a> {
        let key = self.key;
        self.holders(claim).filter(move |(_, holder)| *holder != key)
    }

    pub fn holds(&self, claim: &Claim) -> bool {
        self.holders(claim).any(|(_, holder)| holder == self.key)
    }

    /// The distinct details with which others make a claim, in time that does not grow with their number.
    pub fn others_details(&self, claim: &Claim) -> Vec<&'a str> {
        let topic = self.read(claim);
        let first_from =
            |from: &str| self.world.holders(topic, from).find(|(_, key)| *key != self.key).map(|(detail, _)| detail);
        std::iter::successors(first_from(""), |last| first_from(&format!("{last}\0"))).collect()
    }

    /// All that another FunctionIngress wants, if a conflict is holding it up.
    pub fn wanted_by(&self, other: &Key) -> Option<&'a [Seat]> {
        self.world.waiting.get(other).map(Vec::as_slice)
    }

    /// Who else has given up a seat in a trade for this one, and has yet to move.
    pub fn promised(&self, seat: &Seat) -> Option<&'a Key> {
        let wants =
            |other: &&Key| *other != self.key && self.wanted_by(other).is_some_and(|seats| seats.contains(seat));
        self.world.promised.iter().find(wants).filter(|_| !self.world.promised.contains(self.key))
    }

    fn read(&self, about: &impl Hash) -> Topic {
        let topic = self.world.topic(about);
        self.reads.borrow_mut().insert(topic);
        topic
    }
}
