//! What exists under the names that are wanted, and who else leans on what is no longer wanted.
//!
//! A *shared* object is one that several FunctionIngresses need and one of them owns, chosen by an *election*: a
//! Certificate, a ListenerSet, or the *master* Ingress that holds a host on F5 NGINX. A team's ReferenceGrant is shared
//! too, but it is in the gateway's namespace and has no owner, so any of the team's FunctionIngresses may write it. An
//! object's *record* is the annotation that shows that the operator wrote it.

use super::{certificate, election, grants};
use crate::api::{Kind, Object};
use crate::cluster::{Claim, View};
use crate::model::{
    Present, Record, Settings, SharedObject, Support, Wanted, WantedObject, record,
};
use crate::served::ParsedObject;

/// The existing objects that the planner has to know of: the FunctionIngress's own, those that have a name that it
/// wants, and which of its own are still needed by others, replaced, or no longer granted.
///
/// `is_spec_admitted` says whether the present spec passed its checks, including that of a team's DomainGrants.
pub fn present<'a>(
    function_ingress: &'a Object,
    wanted: &Wanted,
    is_spec_admitted: bool,
    settings: &Settings,
    view: &'a View,
) -> Present<'a> {
    let mut present = Present {
        function_ingress,
        own: &view.own,
        in_the_way: Vec::new(),
        inherited: Vec::new(),
        needed_by_others: Vec::new(),
        replaced: Vec::new(),
        revoked: grants::revoked(is_spec_admitted, settings, view),
        ingress_version: view.capabilities().api_version(Kind::Ingress),
    };
    for wanted in &wanted.objects {
        if let Some(other) = existing_if_not_ours(&wanted.object, view) {
            if can_change_hands(&other, view) {
                present.inherited.push(other);
            } else {
                present.in_the_way.push(other);
            }
        }
        if let Some(certificate) = certificate_to_inherit(wanted, view) {
            present.inherited.push(certificate);
        }
    }
    for object in &view.own {
        if matches!(object.kind, Kind::Ingress | Kind::ListenerSet) {
            note_if_shared(object, view, &mut present);
        }
    }
    present
}

/// The object that has a wanted object's kind and name, if it is not this FunctionIngress's. The wanted one cannot be
/// created then, so that object is either taken over or reported as in the way.
///
/// If the kind cannot be listed, the name is taken to be free. That overwrites nothing, since the API server refuses to
/// create an object whose name is taken.
fn existing_if_not_ours(wanted: &Object, view: &View) -> Option<Object> {
    if is_own(wanted, view) {
        return None;
    }
    view.get(wanted.kind, &wanted.key).found()
}

/// Whether this FunctionIngress owns an object of this kind and name. All that it owns is in its own namespace.
fn is_own(object: &Object, view: &View) -> bool {
    Object::find(&view.own, object.kind, object.key.name()).is_some()
}

/// Whether an object is a shared one that may pass to this FunctionIngress, and not someone else's that must be left
/// alone. The caller assumes that the election is won, since only the winner has the object among its wanted ones.
///
/// An F5 NGINX master never changes hands: the winner writes its own.
fn can_change_hands(object: &Object, view: &View) -> bool {
    match object.kind {
        Kind::Certificate => certificate::can_change_hands(object, view),
        Kind::ListenerSet => record::owner_of(object).is_some(),
        Kind::ReferenceGrant => Record::of(object).is_some(),
        _ => false,
    }
}

/// The Certificate that a wanted Ingress asks cert-manager for, if it exists and is to pass from an earlier owner.
/// cert-manager writes it, and names it after the secret, so it is not among the wanted objects and needs this lookup
/// of its own.
fn certificate_to_inherit(ingress: &WantedObject, view: &View) -> Option<Object> {
    let secret = ingress.requested_secret()?;
    let certificate = view.get(Kind::Certificate, &secret).found()?;
    if is_own(&certificate, view) || !certificate::can_change_hands(&certificate, view) {
        return None;
    }
    Some(certificate)
}

/// Notes what the planner has to know before it deletes one of the FunctionIngress's own objects, if that is shared.
/// One that another's has replaced can go. One that others still need has to stay, or their routes would go down.
fn note_if_shared(object: &Object, view: &View, present: &mut Present) {
    let parsed = ParsedObject::of(object, view.profiles());
    let Some(Support::Shared(shared)) = parsed.provides() else {
        return;
    };
    let own_rank = rank_as_others_see_it(&parsed.record, &shared, view);
    // `|| None` favours nobody among equals. A winner that is pending has yet to write its own object.
    let successor = election::lost_to(&shared, own_rank, || None, view);
    let is_successor_written = successor.is_some_and(|successor| !successor.is_pending);
    // Only a master Ingress is replaced by another object. A ListenerSet stays, and changes hands.
    if object.kind == Kind::Ingress && is_successor_written {
        present.replaced.push(object.id());
    } else if view.other_holders(&Claim::Needs(shared)).next().is_some() {
        present.needed_by_others.push(object.id());
    }
}

/// This FunctionIngress's rank in the election for an object that it holds. It is read from the record and not from the
/// spec, so that every candidate works out the same winner. Only a master has a rank, and it counts only while one of
/// this FunctionIngress's routes needs the master.
fn rank_as_others_see_it(record: &Record, shared: &SharedObject, view: &View) -> u8 {
    match record.host_rank {
        Some(rank) if view.is_made_by(&Claim::Needs(shared.clone()), view.key) => rank,
        _ => election::NO_RANK,
    }
}
