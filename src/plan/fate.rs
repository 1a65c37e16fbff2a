//! What becomes of each object: it is written, withheld, kept, handed over or deleted.

use std::sync::Arc;

use super::merge::merge;
use crate::api::function_ingress::API_VERSION;
use crate::api::{Kind, KindRole, Object, Owner, annotation};
use crate::model::{
    Keep, Location, Present, Problem, Record, Report, Wanted, WantedObject, acceptance, record,
};
use crate::served::{ParsedObject, Profiles};

pub struct Fates {
    pub targets: Vec<Target>,
    /// What it takes for a Certificate to go to the Ingress that asks for it now: objects, each before and after.
    pub handovers: Vec<(Object, Object)>,
    /// The objects that are no longer wanted. Any other is kept as it is.
    pub deletes: Vec<Arc<Object>>,
    /// Where something is missing, so that nothing that is served may be taken away.
    pub keep: Keep,
    /// As in [`Wanted`].
    pub unsupported: Vec<Location>,
    pub lost: Vec<Location>,
    pub lost_to_methods: Vec<Location>,
    pub has_closed_route: bool,
}

/// An object that is wanted.
pub struct Target {
    /// What has its name now, if that is ours to change.
    pub old: Option<Arc<Object>>,
    /// With other writers' parts of `old`.
    pub new: Arc<Object>,
    /// It may not be written.
    pub is_withheld: bool,
}

impl Target {
    pub fn needs_writing(&self) -> bool {
        !self.is_withheld && self.old.as_ref() != Some(&self.new)
    }

    /// Whether it is as it should be already.
    pub fn is_settled(&self) -> bool {
        !self.is_withheld && !self.needs_writing()
    }
}

pub fn decide(wanted: Wanted, present: &Present, profiles: Profiles, report: &mut Report) -> Fates {
    let Wanted {
        objects,
        unsupported,
        lost,
        lost_to_methods,
        incomplete: mut keep,
        retired,
        mut is_unattached,
        has_closed_route,
        harmful,
        awaits: _,
    } = wanted;
    let mut targets = Vec::new();
    let mut askers = Vec::new();
    for wanted in objects {
        let asks_for = wanted.asks_for();
        let mut target = target(wanted, present, profiles);
        if let Some(other) = present
            .in_the_way
            .iter()
            .find(|other| other.id() == target.new.id())
        {
            report.problems.push(name_taken(other));
            report
                .url
                .take_if(|_| other.key == present.function_ingress.key);
            target.is_withheld = true;
            keep.set(other.kind);
        } else if let Some(refusal) =
            acceptance::check(&target.new, target.old.as_deref()).filter(|_| !target.is_withheld)
        {
            report.problems.push(refusal);
            is_unattached = true;
        }
        askers.extend(
            asks_for
                .filter(|_| !target.is_withheld)
                .map(|secret| (secret, target.old.clone())),
        );
        targets.push(target);
    }
    // The objects of one way to publish go only once the other way serves.
    match retired {
        Some(Kind::Ingress) => keep.ingresses |= keep.http_routes || is_unattached,
        Some(_) => keep.http_routes |= keep.ingresses || report.is_class_unserved,
        None => {}
    }

    let certificates = || {
        present
            .own
            .iter()
            .chain(&present.inherited)
            .filter(|found| found.kind == Kind::Certificate)
    };
    let handovers = askers.iter().filter_map(|(secret, ingress)| {
        let certificate = certificates().find(|found| found.key == *secret)?;
        // Until its Ingress asks, this one has not won for good. Two whose writes are refused would take it in turns.
        let is_mine = |owner: &Owner| {
            (owner.kind == Kind::Ingress.name()
                && Object::find(present.own, Kind::Ingress, &owner.name).is_some())
                || owner.uid == present.function_ingress.meta.uid
        };
        let may_take = |ingress: &&Object| {
            certificate.controller().is_none_or(is_mine)
                || annotation::asks_for_certificate(&ingress.meta.annotations)
        };
        Some((
            certificate.clone(),
            handed_over(
                certificate,
                ingress.as_deref().filter(may_take)?,
                present.ingress_version?,
            )?,
        ))
    });
    let left_behind = present.own.iter().filter(|object| {
        !keep.ingresses
            && present.needed_by_others.contains(&object.id())
            && targets.iter().all(|it| it.new.id() != object.id())
    });
    let handovers = handovers
        .chain(left_behind.filter_map(|holder| Some((holder.clone(), no_longer_asking(holder)?))));
    let mut names: Vec<_> = targets.iter().map(|target| target.new.id()).collect();
    names.extend(
        askers
            .iter()
            .map(|(secret, _)| (Kind::Certificate, secret.name().into())),
    );
    names.sort();
    let unwanted = present
        .own
        .iter()
        .filter(|object| names.binary_search(&object.id()).is_err());
    let unwanted = unwanted.filter(|object| !has_closed_route || object.kind != Kind::HttpRoute);
    let deletes = unwanted
        .filter(|object| {
            harmful.contains(&object.id()) || goes(object, &targets, keep, present, profiles)
        })
        .cloned()
        .map(Arc::new)
        .collect();
    Fates {
        handovers: handovers.collect(),
        deletes,
        targets,
        keep,
        unsupported,
        lost,
        lost_to_methods,
        has_closed_route,
    }
}

fn target(
    WantedObject {
        mut object,
        record,
        is_withheld,
    }: WantedObject,
    present: &Present,
    profiles: Profiles,
) -> Target {
    let owner = present.function_ingress;
    if object.kind.is_owned() {
        record.stamp(&mut object, &owner.key);
        object.meta.owners.insert(0, owner.as_owner(API_VERSION));
    } else {
        // A ReferenceGrant is in another namespace, and is for all of a team's FunctionIngresses.
        let key = object.key.clone();
        record.stamp(&mut object, &key);
    }
    let inherited = || {
        present
            .inherited
            .iter()
            .find(|other| other.id() == object.id())
    };
    let old = Object::find(present.own, object.kind, object.key.name())
        .or_else(inherited)
        .cloned();
    let mut new = match &old {
        Some(old) => merge(old, object),
        None => object,
    };
    if new.kind == Kind::Service {
        // A team may be able to edit Services, and some proxies read a rewrite off one.
        new.meta
            .annotations
            .retain(|key, _| profiles.purposes(key).next().is_none());
    }
    Target {
        old: old.map(Arc::new),
        new: new.into(),
        is_withheld,
    }
}

/// Whether an object that is not wanted is to be deleted, as soon as no request depends on it.
fn goes(
    object: &Object,
    targets: &[Target],
    keep: Keep,
    present: &Present,
    profiles: Profiles,
) -> bool {
    // A copy that someone made of one of our objects has our ownerReference, but no record of its own name.
    let is_ours = object.key == present.function_ingress.key || Record::of(object).is_some();
    if !is_ours || object.meta.terminating || present.needed_by_others.contains(&object.id()) {
        return false;
    }
    if !keep.covers(object.kind) || present.replaced.contains(&object.id()) {
        return true;
    }
    // While something is missing, only a route, a filter or a Service can go, and only if others that are known to be right
    // have taken its place. With no such route, too little is known.
    let routes = match object.kind {
        kind if kind == Kind::Service || kind.has_role(KindRole::Filter) => Kind::Ingress,
        _ if ParsedObject::of(object, profiles).provides().is_some() => return false,
        kind => kind,
    };
    targets
        .iter()
        .any(|target| target.new.kind == routes && !target.is_withheld)
}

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

/// The Certificate with `ingress` as its owner, since cert-manager updates it for no other. Deleting it would work too,
/// except where its secret goes with it. cert-manager itself deletes it if its owner does not name the secret.
fn handed_over(certificate: &Object, ingress: &Object, api_version: &str) -> Option<Object> {
    let names_secret = ingress
        .ingress()?
        .tls
        .iter()
        .any(|entry| entry.secret.as_deref() == Some(certificate.key.name()));
    let is_owner = certificate
        .controller()
        .is_some_and(|owner| owner.name == ingress.key.name() && owner.uid == ingress.meta.uid);
    (names_secret && !is_owner).then(|| {
        let mut handed = certificate.clone();
        handed.meta.annotations.remove(record::ANNOTATION);
        handed.meta.owners = vec![ingress.as_owner(api_version)];
        handed
    })
}

/// An Ingress that holds a host, and stays only for others' sake leaves the asking to an Ingress that is still kept up to date.
fn no_longer_asking(holder: &Object) -> Option<Object> {
    annotation::asks_for_certificate(&holder.meta.annotations).then(|| {
        let mut holder = holder.clone();
        holder
            .meta
            .annotations
            .retain(|key, _| !annotation::FOR_CERTIFICATES.contains(&key.as_str()));
        holder
    })
}
