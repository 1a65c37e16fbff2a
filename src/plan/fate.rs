//! What becomes of each object: it is written, withheld, kept, handed over or deleted.
//!
//! A *target* is a wanted object, beside the one that has its name now. It is *withheld* if it may not be written for
//! now. A kind of route is *incomplete* if some of it cannot be made as the spec says. What exists may then be the last
//! good form of a route, so little may be deleted.

use std::sync::Arc;

use super::handover::{self, CertificateAsker, Handover};
use super::target::Target;
use crate::api::{Id, Kind, KindRole, Object};
use crate::model::{
    IncompleteKinds, Location, Present, Problem, Record, Report, Wanted, WantedObject, acceptance,
    record,
};
use crate::served::{ParsedObject, Profiles};

/// What is to become of one FunctionIngress's objects, in no order yet. An object that is not here is kept as it is.
pub struct Fates {
    pub targets: Vec<Target>,
    /// The updates that it takes for each Certificate to go to the Ingress that asks for it now.
    pub handovers: Vec<Handover>,
    /// The objects that are no longer wanted, and may go.
    pub deletes: Vec<Arc<Object>>,
    /// The kinds of route for which something is missing, so that nothing that is served may be taken away.
    pub incomplete: IncompleteKinds,
    /// See [`Wanted::unsupported`].
    pub unsupported: Vec<Location>,
    /// See [`Wanted::lost`].
    pub lost: Vec<Location>,
    /// See [`Wanted::lost_to_methods`].
    pub lost_to_methods: Vec<Location>,
    /// See [`Wanted::has_closed_route`].
    pub has_closed_route: bool,
}

impl Fates {
    /// Whether something is missing for either Ingresses or HTTPRoutes, which explains why writes wait or old paths
    /// stay.
    pub fn are_incomplete(&self) -> bool {
        self.incomplete.ingresses || self.incomplete.http_routes
    }

    /// Whether every object is as it should be already, so that no routing tables need to be built.
    pub fn are_settled(&self) -> bool {
        self.targets.iter().all(Target::is_settled)
            && self.handovers.is_empty()
            && self.deletes.is_empty()
    }
}

/// Decides the fate of each object that is wanted or that exists, and reports what stands in a wanted one's way.
///
/// The wanted objects come first, since they may show that something is missing. Only then is it known which of the
/// unwanted ones can go.
pub fn decide(wanted: Wanted, present: &Present, profiles: Profiles, report: &mut Report) -> Fates {
    let Wanted {
        objects,
        unsupported,
        lost,
        lost_to_methods,
        incomplete,
        retired,
        is_unattached,
        has_closed_route,
        harmful,
        // Waiting for another FunctionIngress is the scheduler's business.
        awaits: _,
    } = wanted;
    let mut decider = Decider {
        present,
        profiles,
        targets: Vec::new(),
        askers: Vec::new(),
        incomplete,
        is_unattached,
        has_closed_route,
        harmful,
    };
    for object in objects {
        decider.add_target(object, report);
    }
    if let Some(retired) = retired {
        decider.keep_until_replaced(retired, report.is_class_unserved);
    }
    Fates {
        handovers: decider.handovers(),
        deletes: decider.deletes(),
        targets: decider.targets,
        incomplete: decider.incomplete,
        unsupported,
        lost,
        lost_to_methods,
        has_closed_route,
    }
}

/// Gathers what the wanted objects show, and then decides from that what becomes of the others.
struct Decider<'a> {
    present: &'a Present<'a>,
    profiles: Profiles,
    targets: Vec<Target>,
    askers: Vec<CertificateAsker>,
    incomplete: IncompleteKinds,
    /// A Gateway lacks something or has not accepted something, so the HTTPRoutes may not serve.
    is_unattached: bool,
    has_closed_route: bool,
    /// The objects that do harm while they exist, and so go whatever `incomplete` says.
    harmful: Vec<Id>,
}

impl Decider<'_> {
    /// Makes a target of a wanted object. Reports it if someone else has its name, or if a Gateway has not accepted it.
    fn add_target(&mut self, wanted: WantedObject, report: &mut Report) {
        let secret = wanted.requested_secret();
        let mut target = Target::new(wanted, self.present, self.profiles);

        let in_the_way = &self.present.in_the_way;
        if let Some(other) = in_the_way
            .iter()
            .find(|other| other.id() == target.new.id())
        {
            report.problems.push(name_taken(other));
            // The object that is named after the FunctionIngress has the route that the status gives the URL of.
            if other.key == self.present.function_ingress.key {
                report.url = None;
            }
            // Someone else's object is never overwritten. The old objects stay, since this one cannot replace them.
            target.is_withheld = true;
            self.incomplete.set(other.kind);
        }

        // A withheld object will not be written, so no Gateway has to accept it, and it gets no Certificate.
        if !target.is_withheld {
            if let Some(problem) = acceptance::check(&target.new, target.old.as_deref()) {
                report.problems.push(problem);
                self.is_unattached = true;
            }
            if let Some(secret) = secret {
                let ingress = target.old.clone();
                self.askers.push(CertificateAsker { secret, ingress });
            }
        }
        self.targets.push(target);
    }

    /// When a spec moves between Ingresses and HTTPRoutes, keeps the `retired` kind until the other kind serves.
    ///
    /// It does so by marking the retired kind as incomplete. Ingresses stay while an HTTPRoute is missing or a Gateway
    /// has not accepted one. HTTPRoutes stay while an Ingress is missing or no controller is known to serve the class.
    fn keep_until_replaced(&mut self, retired: Kind, is_class_unserved: bool) {
        if retired == Kind::Ingress {
            self.incomplete.ingresses |= self.incomplete.http_routes || self.is_unattached;
        } else {
            self.incomplete.http_routes |= self.incomplete.ingresses || is_class_unserved;
        }
    }

    /// Gives each Certificate to the wanted Ingress that asks for it, and stops unwanted Ingresses from asking.
    fn handovers(&self) -> Vec<Handover> {
        let mut handovers = Vec::new();
        for asker in &self.askers {
            if let Some(handover) = handover::give_certificate(asker, self.present) {
                handovers.push(handover);
            }
        }
        // While an Ingress is missing, the last good ones stay as they are, and so go on asking.
        if self.incomplete.ingresses {
            return handovers;
        }
        for object in self.present.own {
            if self.stays_only_for_others(object)
                && let Some(handover) = handover::stop_asking(object)
            {
                handovers.push(handover);
            }
        }
        handovers
    }

    /// Whether an object is one that this FunctionIngress no longer wants, and that others still need, such as the F5
    /// NGINX master of a host that it has left.
    fn stays_only_for_others(&self, object: &Object) -> bool {
        let id = object.id();
        self.present.needed_by_others.contains(&id)
            && self.targets.iter().all(|target| target.new.id() != id)
    }

    /// The objects that exist, are not wanted, and may go. A harmful one goes even if the last good objects stay.
    fn deletes(&self) -> Vec<Arc<Object>> {
        let wanted_ids = self.sorted_wanted_ids();
        let mut deletes = Vec::new();
        for object in self.present.own {
            let id = object.id();
            if wanted_ids.binary_search(&id).is_ok() {
                continue;
            }
            // An HTTPRoute that is closed until its guard is accepted cannot take another's place yet.
            if self.has_closed_route && object.kind == Kind::HttpRoute {
                continue;
            }
            if self.harmful.contains(&id) || self.may_delete(object) {
                deletes.push(Arc::new(object.clone()));
            }
        }
        deletes
    }

    /// The ids of the objects to keep, sorted for a binary search. Besides the targets, those are the Certificates that
    /// they ask cert-manager for: one that is ours has to stay until it is handed over.
    fn sorted_wanted_ids(&self) -> Vec<Id> {
        let mut ids: Vec<Id> = self.targets.iter().map(|target| target.new.id()).collect();
        for asker in &self.askers {
            ids.push((Kind::Certificate, asker.secret.name().into()));
        }
        ids.sort();
        ids
    }

    /// Whether an object that is not wanted is to be deleted, as soon as no request depends on it.
    fn may_delete(&self, object: &Object) -> bool {
        let present = self.present;
        // A copy that someone made of one of our objects has our ownerReference, but no record of its own name.
        let is_ours = object.key == present.function_ingress.key || Record::of(object).is_some();
        if !is_ours || object.meta.terminating || present.needed_by_others.contains(&object.id()) {
            return false;
        }
        // With nothing missing, the spec is served without the object. A shared one that another FunctionIngress's has
        // replaced is of no use either way.
        if !self.incomplete.covers(object.kind) || present.replaced.contains(&object.id()) {
            return true;
        }

        // Something is missing. Then only a route, a filter or a Service can go, and only if others that are known to
        // be right have taken its place. With no such route, too little is known.
        if object.kind == Kind::Service || object.kind.has_role(KindRole::Filter) {
            return self.has_writable_target(Kind::Ingress);
        }
        let is_route = ParsedObject::of(object, self.profiles).provides().is_none();
        is_route && self.has_writable_target(object.kind)
    }

    /// Whether any wanted object of this kind may be written, and so could take the place of one that goes.
    fn has_writable_target(&self, kind: Kind) -> bool {
        self.targets
            .iter()
            .any(|target| target.new.kind == kind && !target.is_withheld)
    }
}

/// The problem that someone else's object has a wanted name, with the kind and name of its owner if that is known.
fn name_taken(other: &Object) -> Problem {
    let owner = match (record::owner_of(other), other.controller()) {
        (Some(owner), _) => Some((Kind::FunctionIngress.name().into(), owner.name().into())),
        (None, Some(owner)) => Some((owner.kind.clone(), owner.name.clone())),
        (None, None) => None,
    };
    Problem::NameTaken {
        kind: other.kind,
        key: other.key.clone(),
        owner,
    }
}
