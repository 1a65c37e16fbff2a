//! One certificate for each secret, however many FunctionIngresses share it.
//!
//! cert-manager makes a Certificate for the first Ingress that asks, and ignores every other. So one asks for all.

use std::collections::BTreeSet;

use super::{CertificateRequest, Requester, election};
use crate::api::{Key, Kind, Object, annotation};
use crate::cluster::{Claim, View};
use crate::model::{CertificateState, Problem, SharedObject, ValidSpec, record};
use crate::served::Lookup;

/// `None` unless this FunctionIngress is the one that asks.
pub fn request(spec: &ValidSpec, view: &View) -> Option<CertificateRequest> {
    let secret = spec.key.sibling(spec.secret()?);
    if spec.issuer().is_none() && !annotation::asks_for_certificate(&spec.annotations) {
        return None;
    }
    let existing = view.get(Kind::Certificate, &secret).found();
    // Where several ask, as the incumbent leaves them, the one that got the Certificate goes on.
    let owner = || made_for(existing.as_ref()?, view);
    if election::lost_to(&SharedObject::Certificate(secret.clone()), 0, owner, view).is_some() {
        return None;
    }
    let by_operator = !spec.parents.is_empty() && spec.issuer().is_some();
    let by = match view.cannot_read(Kind::Certificate, secret.namespace()) {
        None if by_operator => Requester::Operator {
            existing: existing.and_then(|found| found.certificate().cloned()),
        },
        Some(why) if by_operator && spec.class.is_none() => {
            Requester::Nobody(Problem::CertificatesUnavailable { why })
        }
        _ => Requester::Ingress {
            owner: existing
                .as_ref()
                .and_then(owning_ingress)
                .map(|key| key.name().into()),
        },
    };
    Some(CertificateRequest {
        hosts: hosts(spec, &secret, view),
        secret,
        by,
    })
}

/// The spec's hosts, then those of everyone who shares the secret.
pub fn hosts(spec: &ValidSpec, secret: &Key, view: &View) -> Vec<String> {
    let own: Vec<_> = spec
        .all_hosts()
        .filter(|host| !host.is_any())
        .map(|host| host.as_str())
        .collect();
    let shared: BTreeSet<_> = view
        .others_details(&Claim::Covers(secret.clone()))
        .into_iter()
        .collect();
    let shared = shared.into_iter().filter(|host| !own.contains(host));
    own.iter()
        .copied()
        .chain(shared)
        .map(String::from)
        .collect()
}

/// Whether whoever asks for a Certificate now may become its owner: it was made for one of our FunctionIngresses, or
/// for an Ingress that is gone. Until then cert-manager leaves it as it is.
pub fn can_change_hands(certificate: &Object, view: &View) -> bool {
    let is_gone = |ingress| matches!(view.get(Kind::Ingress, &ingress), Lookup::Missing);
    made_for(certificate, view).is_some() || owning_ingress(certificate).is_some_and(is_gone)
}

/// The FunctionIngress that a Certificate was made for, by us or through one of our Ingresses.
fn made_for(certificate: &Object, view: &View) -> Option<Key> {
    record::owner_of(certificate).or_else(|| {
        record::owner_of(
            &view
                .get(Kind::Ingress, &owning_ingress(certificate)?)
                .found()?,
        )
    })
}

fn owning_ingress(certificate: &Object) -> Option<Key> {
    let owner = certificate
        .controller()
        .filter(|owner| owner.kind == Kind::Ingress.name())?;
    Some(certificate.key.sibling(&owner.name))
}

/// What can be seen of the secret's Certificate, if there is one or should be.
pub fn state(spec: &ValidSpec, view: &View) -> Option<(Key, CertificateState)> {
    let key = spec.key.sibling(spec.secret()?);
    let certificate = match view.get(Kind::Certificate, &key) {
        Lookup::Found(certificate) => certificate,
        Lookup::Missing if spec.issuer().is_some() => {
            return Some((key, CertificateState::Missing));
        }
        Lookup::Missing | Lookup::Unknown(_) => return None,
    };
    let mut conditions = certificate
        .reported()
        .into_iter()
        .flat_map(|status| &status.conditions);
    let ready = conditions
        .find(|found| found.r#type == "Ready" && found.is_about(certificate.meta.generation));
    let is_covered = |host: &str| {
        host.is_empty()
            || certificate
                .certificate()
                .is_some_and(|spec| spec.covers(host))
    };
    let state = match (
        ready,
        spec.all_hosts().find(|host| !is_covered(host.as_str())),
    ) {
        (None, _) => CertificateState::Pending,
        (Some(ready), Some(host)) if ready.status == "True" => {
            let holder = view
                .others(&Claim::Holds(SharedObject::Certificate(key.clone())))
                .next();
            CertificateState::Lacks {
                host: host.to_string(),
                holder: holder.map(|(_, key)| key.clone()),
            }
        }
        (Some(ready), _) => CertificateState::Reported(ready.clone()),
    };
    Some((key, state))
}
