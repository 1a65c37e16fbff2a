//! cert-manager's Certificate.

use serde::{Deserialize, Serialize};

pub const GROUP: &str = "cert-manager.io";

/// The fields of a Certificate's spec that the operator sets. Patches name no others, so the others survive a change of
/// owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CertificateSpec {
    pub secret_name: String,
    pub dns_names: Vec<String>,
    pub issuer_ref: CertificateIssuerRef,
    pub usages: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CertificateIssuerRef {
    pub name: String,
    pub kind: Option<String>,
    pub group: Option<String>,
}

impl CertificateSpec {
    /// Whether the certificate is valid for `host`. A wildcard in a certificate stands for exactly one label.
    pub fn covers(&self, host: &str) -> bool {
        let wildcard = host.split_once('.').map(|(_, rest)| format!("*.{rest}"));
        self.dns_names
            .iter()
            .any(|name| name == host || Some(name) == wildcard.as_ref())
    }
}

impl CertificateIssuerRef {
    /// The name, kind and group, with the defaults filled in.
    pub fn in_full(&self) -> [&str; 3] {
        [
            &self.name,
            non_empty_or(&self.kind, "Issuer"),
            non_empty_or(&self.group, GROUP),
        ]
    }
}

fn non_empty_or<'a>(field: &'a Option<String>, default: &'a str) -> &'a str {
    match field {
        Some(text) if !text.is_empty() => text,
        _ => default,
    }
}
