//! Asking cert-manager for a certificate: with a Certificate, or with annotations on one Ingress.

use super::Output;
use crate::api::annotation::{CLUSTER_ISSUER, ISSUER, ISSUER_GROUP, ISSUER_KIND, TLS_ACME};
use crate::api::cert_manager::{CertificateIssuerRef, CertificateSpec, GROUP};
use crate::api::{Kind, Labels, Spec};
use crate::model::{Issuer, ValidSpec};
use crate::resolve::Requester;

/// Adds the Certificate, if the operator is to write it.
pub fn add(out: &mut Output) {
    let (Some(request), Some(Issuer { name, kind, group })) =
        (&out.resolved.certificate, out.spec.issuer())
    else {
        return;
    };
    let existing = match &request.by {
        Requester::Ingress { .. } => return,
        Requester::Nobody(problem) => return out.cannot_make(Kind::Certificate, problem.clone()),
        Requester::Operator { existing } => existing.as_ref(),
    };
    // Any difference from what cert-manager writes for an Ingress, or from what is there, would be a new issuance.
    let usual = || Some(vec!["digital signature".into(), "key encipherment".into()]);
    let same_issuer = existing
        .map(|spec| &spec.issuer_ref)
        .filter(|issuer| issuer.in_full() == [name, kind, group]);
    let issuer = || CertificateIssuerRef {
        name: name.clone(),
        kind: Some(kind.clone()),
        group: Some(group.clone()),
    };
    let spec = CertificateSpec {
        secret_name: request.secret.name().into(),
        dns_names: request.hosts.clone(),
        issuer_ref: same_issuer.cloned().unwrap_or_else(issuer),
        usages: existing.map_or_else(usual, |spec| spec.usages.clone()),
    };
    out.wanted.add(out.spec.object(
        Kind::Certificate,
        request.secret.name(),
        Spec::Certificate(spec),
    ));
}

/// Leaves an Ingress with exactly the annotations that ask for the certificate, or with none.
pub fn annotate(spec: &ValidSpec, asks: bool, annotations: &mut Labels) {
    annotations.retain(|key, _| {
        ![ISSUER, CLUSTER_ISSUER, ISSUER_KIND, ISSUER_GROUP].contains(&key.as_str())
            && (asks || key != TLS_ACME)
    });
    let Some(Issuer { name, kind, group }) = spec.issuer().filter(|_| asks) else {
        return;
    };
    let pairs: &[(&str, &String)] = match (group.as_str(), kind.as_str()) {
        (GROUP, "ClusterIssuer") => &[(CLUSTER_ISSUER, name)],
        (GROUP, _) => &[(ISSUER, name)],
        _ => &[(ISSUER, name), (ISSUER_KIND, kind), (ISSUER_GROUP, group)],
    };
    annotations.extend(
        pairs
            .iter()
            .map(|&(key, value)| (key.into(), value.as_str().into())),
    );
}
