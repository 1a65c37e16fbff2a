//! A spec's `tls`, together with the annotations that take its place.

use super::error::{InField, Result, invalid};
use crate::api::function_ingress::{FunctionIngressSpec, IssuerRef, TlsSpec};
use crate::api::{Key, Labels, annotation, cert_manager};
use crate::model::{Issuer, Mistake, Secret, Tls, Warning};
use crate::values::{Host, derived_name, dns_name, given};

/// Gives `None` if HTTPS is off. Settings that have no effect are added to `warnings`.
pub fn parse(
    spec: &FunctionIngressSpec,
    key: &Key,
    host: &Host,
    annotations: &Labels,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Tls>> {
    let typed = spec.tls.clone().unwrap_or_default();
    if uses_key_vault(annotations) {
        if typed.issuer_ref.is_some() {
            warnings.push(Warning::IssuerBesideKeyVault);
        }
        return Ok(Some(Tls {
            secret: Secret::KeyVault,
            issuer: None,
            redirect: typed.redirect,
        }));
    }
    if annotation::is_true(annotations, annotation::KEY_VAULT_MANAGED) {
        warnings.push(Warning::AnnotationNeedsAnother {
            key: annotation::KEY_VAULT_MANAGED,
            missing: annotation::KEY_VAULT_URI,
        });
    }
    if typed.enabled == Some(true) {
        return parse_enabled(typed, key, host, annotations).map(Some);
    }
    let has_settings =
        typed.issuer_ref.is_some() || typed.secret_name.is_some() || typed.redirect.is_some();
    if typed.enabled.is_none() && has_settings {
        warnings.push(Warning::TlsNotEnabled);
    }
    Ok(None)
}

fn uses_key_vault(annotations: &Labels) -> bool {
    let uri = annotations.get(annotation::KEY_VAULT_URI);
    uri.is_some_and(|uri| !uri.trim().is_empty())
}

fn parse_enabled(typed: TlsSpec, key: &Key, host: &Host, annotations: &Labels) -> Result<Tls> {
    let secret = match typed.secret_name.as_deref().map(str::trim) {
        Some("") => Secret::ControllerDefault,
        Some(name) => Secret::Named(dns_name(name).or_invalid("spec.tls.secretName")?),
        None => default_secret(key, host),
    };
    let issuer = match annotated_issuer(annotations).or(typed.issuer_ref) {
        Some(reference) if !reference.name.trim().is_empty() => Some(parse_issuer(&reference)?),
        _ => None,
    };
    if issuer.is_some() && secret == Secret::ControllerDefault {
        return Err(invalid("spec.tls.secretName", Mistake::IssuerWithoutSecret));
    }
    if issuer.is_some() && host.is_any() {
        return Err(invalid("spec.tls.issuerRef", Mistake::IssuerWithoutHost));
    }
    Ok(Tls {
        secret,
        issuer,
        redirect: typed.redirect,
    })
}

/// The secret of a spec that names none: `DOMAIN-cert`, or a derived name where that would not be valid.
pub fn default_secret(key: &Key, host: &Host) -> Secret {
    let stem = if host.is_any() {
        key.name().into()
    } else {
        host.as_str().replace('*', "wildcard")
    };
    match dns_name(&format!("{stem}-cert")) {
        Ok(name) => Secret::Named(name),
        Err(_) => Secret::Named(derived_name(&stem, &["cert"])),
    }
}

/// The issuer that the user's annotations name. They win over `issuerRef`, as over everything that is generated.
pub fn annotated_issuer(annotations: &Labels) -> Option<IssuerRef> {
    if let Some(name) = annotations.get(annotation::CLUSTER_ISSUER) {
        return Some(IssuerRef {
            name: name.into(),
            kind: Some("ClusterIssuer".into()),
            group: None,
        });
    }
    Some(IssuerRef {
        name: annotations.get(annotation::ISSUER)?.into(),
        kind: annotations.get(annotation::ISSUER_KIND).map(String::from),
        group: annotations.get(annotation::ISSUER_GROUP).map(String::from),
    })
}

fn parse_issuer(typed: &IssuerRef) -> Result<Issuer> {
    let name = dns_name(&typed.name).or_invalid("spec.tls.issuerRef.name")?;
    let group = given(&typed.group).unwrap_or(cert_manager::GROUP);
    let group = dns_name(group).or_invalid("spec.tls.issuerRef.group")?;
    let kind = given(&typed.kind).unwrap_or("Issuer");
    let kind = issuer_kind(kind, &group).or_invalid("spec.tls.issuerRef.kind")?;
    Ok(Issuer { name, kind, group })
}

/// Takes cert-manager's own two kinds in any case. Only an external issuer's group can have other kinds.
fn issuer_kind(typed: &str, group: &str) -> Result<String, Mistake> {
    for known in ["Issuer", "ClusterIssuer"] {
        if known.eq_ignore_ascii_case(typed) {
            return Ok(known.into());
        }
    }
    if group != cert_manager::GROUP && typed.chars().all(|c| c.is_ascii_alphanumeric()) {
        return Ok(typed.into());
    }
    Err(Mistake::IssuerKind {
        typed: typed.to_string(),
    })
}
