//! Asking cert-manager for a certificate: with a Certificate, or with annotations on one Ingress.

use super::output::Output;
use crate::api::annotation::{CLUSTER_ISSUER, ISSUER, ISSUER_GROUP, ISSUER_KIND, TLS_ACME};
use crate::api::cert_manager::{CertificateIssuerRef, CertificateSpec, GROUP};
use crate::api::{Kind, Labels, Spec};
use crate::model::{Issuer, ValidSpec};
use crate::resolve::Requester;

/// Adds the Certificate, if the operator is to write it.
pub fn add(out: &mut Output) {
    let (Some(request), Some(issuer)) = (&out.resolved.certificate, out.spec.issuer()) else {
        return;
    };
    let existing = match &request.by {
        Requester::Ingress { .. } => return,
        Requester::Nobody(problem) => return out.cannot_make(Kind::Certificate, problem.clone()),
        Requester::Operator { existing } => existing.as_ref(),
    };
    // Any difference from what cert-manager writes for an Ingress, or from what is there, would be a new issuance.
    let usages = match existing {
        Some(existing) => existing.usages.clone(),
        None => Some(vec!["digital signature".into(), "key encipherment".into()]),
    };
    let spec = CertificateSpec {
        secret_name: request.secret.name().into(),
        dns_names: request.hosts.clone(),
        issuer_ref: issuer_ref(issuer, existing),
        usages,
    };
    out.wanted.add(out.spec.object(
        Kind::Certificate,
        request.secret.name(),
        Spec::Certificate(spec),
    ));
}

/// The reference to an issuer. Where the existing Certificate means the same issuer, its spelling is kept.
fn issuer_ref(issuer: &Issuer, existing: Option<&CertificateSpec>) -> CertificateIssuerRef {
    let Issuer { name, kind, group } = issuer;
    match existing {
        Some(existing) if existing.issuer_ref.in_full() == [name, kind, group] => {
            existing.issuer_ref.clone()
        }
        _ => CertificateIssuerRef {
            name: name.clone(),
            kind: Some(kind.clone()),
            group: Some(group.clone()),
        },
    }
}

/// Leaves an Ingress with exactly the annotations that ask for the spec's certificate.
pub fn ask_with(annotations: &mut Labels, spec: &ValidSpec) {
    remove_issuer(annotations);
    let Some(Issuer { name, kind, group }) = spec.issuer() else {
        return;
    };
    let pairs: &[(&str, &String)] = match (group.as_str(), kind.as_str()) {
        (GROUP, "ClusterIssuer") => &[(CLUSTER_ISSUER, name)],
        (GROUP, _) => &[(ISSUER, name)],
        _ => &[(ISSUER, name), (ISSUER_KIND, kind), (ISSUER_GROUP, group)],
    };
    for &(key, value) in pairs {
        annotations.insert(key.into(), value.as_str().into());
    }
}

/// Leaves an Ingress with no annotation that asks for a certificate.
pub fn stop_asking(annotations: &mut Labels) {
    remove_issuer(annotations);
    annotations.remove(TLS_ACME);
}

fn remove_issuer(annotations: &mut Labels) {
    for key in [ISSUER, CLUSTER_ISSUER, ISSUER_KIND, ISSUER_GROUP] {
        annotations.remove(key);
    }
}
