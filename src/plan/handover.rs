//! Hands a Certificate over to the Ingress that asks cert-manager for it now.

use std::sync::Arc;

use crate::api::{Key, Kind, Object, annotation};
use crate::model::{Present, record};

/// A wanted Ingress that asks cert-manager for a certificate.
pub struct CertificateAsker {
    /// The secret that it asks for. The Certificate has the same name.
    pub secret: Key,
    /// The Ingress as it is now, if it exists yet.
    pub ingress: Option<Arc<Object>>,
}

/// One update that a handover takes: a Certificate gets a new owner, or an Ingress stops asking for it.
pub struct Handover {
    pub old: Object,
    pub new: Object,
}

/// Makes the asking Ingress the owner of its Certificate, since cert-manager updates a Certificate for no other.
/// Deleting the Certificate would work too, except where its secret goes with it.
///
/// Gives `None` if there is nothing to hand over, or if it is too early.
pub fn give_certificate(asker: &CertificateAsker, present: &Present) -> Option<Handover> {
    let certificate = find_certificate(&asker.secret, present)?;
    // An ownerReference needs the Ingress's uid and API version, so a new Ingress has to wait for a later pass.
    let ingress = asker.ingress.as_deref()?;
    let api_version = present.ingress_version?;

    // Until its Ingress really asks, this FunctionIngress has not won another's Certificate for good. Two whose writes
    // are refused would take it in turns.
    if belongs_to_another(certificate, present)
        && !annotation::asks_for_certificate(&ingress.meta.annotations)
    {
        return None;
    }
    // cert-manager deletes a Certificate whose owner does not name the secret.
    if !names_secret(ingress, certificate.key.name()) || is_owned_by(certificate, ingress) {
        return None;
    }

    let mut new = certificate.clone();
    // The record is the annotation that marks an object as the operator's. From now on this one is cert-manager's.
    new.meta.annotations.remove(record::ANNOTATION);
    new.meta.owners = vec![ingress.as_owner(api_version)];
    Some(Handover {
        old: certificate.clone(),
        new,
    })
}

/// Takes cert-manager's annotations off an Ingress that holds a host only for others' sake, which leaves the asking to
/// an Ingress that is still kept up to date. Gives `None` if it does not ask.
pub fn stop_asking(holder: &Object) -> Option<Handover> {
    if !annotation::asks_for_certificate(&holder.meta.annotations) {
        return None;
    }
    let mut new = holder.clone();
    let annotations = &mut new.meta.annotations;
    annotations.retain(|key, _| !annotation::FOR_CERTIFICATES.contains(&key.as_str()));
    Some(Handover {
        old: holder.clone(),
        new,
    })
}

/// Finds the Certificate that has a secret's name, among the FunctionIngress's own objects and the shared ones that it
/// has been elected to hold. No other is ours to hand over.
fn find_certificate<'a>(secret: &Key, present: &'a Present) -> Option<&'a Object> {
    let mut objects = present.own.iter().chain(&present.inherited);
    objects.find(|object| object.kind == Kind::Certificate && object.key == *secret)
}

/// Whether a Certificate has an owner that is neither this FunctionIngress nor one of its Ingresses.
///
/// One with no owner belongs to nobody, so it can be taken at once.
fn belongs_to_another(certificate: &Object, present: &Present) -> bool {
    let Some(owner) = certificate.controller() else {
        return false;
    };
    let is_own_ingress = owner.kind == Kind::Ingress.name()
        && Object::find(present.own, Kind::Ingress, &owner.name).is_some();
    !is_own_ingress && owner.uid != present.function_ingress.meta.uid
}

/// Whether an Ingress has this secret in its `tls`, which cert-manager requires of a Certificate's owner.
fn names_secret(ingress: &Object, secret: &str) -> bool {
    let Some(spec) = ingress.ingress() else {
        return false;
    };
    spec.tls
        .iter()
        .any(|tls| tls.secret.as_deref() == Some(secret))
}

/// Whether the handover has been made already. The uid tells this Ingress from an earlier one of the same name.
fn is_owned_by(certificate: &Object, ingress: &Object) -> bool {
    let Some(owner) = certificate.controller() else {
        return false;
    };
    owner.name == ingress.key.name() && owner.uid == ingress.meta.uid
}
