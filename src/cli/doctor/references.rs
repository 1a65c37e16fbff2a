//! Checks that the Secrets and issuers that a spec names exist. The operator has no need to read these, and so no right
//! to.

use std::collections::{BTreeMap, BTreeSet};

use kube::Client;

use super::findings::Findings;
use crate::api::cert_manager::GROUP as CERT_MANAGER;
use crate::api::{Key, annotation};
use crate::cli::snapshot::api;
use crate::cluster::{Claim, Cluster, View};
use crate::kube::transport::{code, words};
use crate::model::{SharedObject, ValidSpec};

/// Checks what specs refer to. It remembers the answers, so that each object is asked about once.
#[derive(Default)]
pub struct ReferenceChecker {
    /// Whether each object exists, or why that is not known.
    exists: BTreeMap<Referent, Result<bool, String>>,
}

impl ReferenceChecker {
    pub async fn check(
        &mut self,
        spec: &ValidSpec,
        client: &Client,
        cluster: &Cluster,
        findings: &mut Findings,
    ) {
        if let Some(referent) = certificate_source(spec, cluster) {
            self.check_one(&spec.key, &referent, client, findings).await;
        }
        for referent in password_secrets(spec) {
            self.check_one(&spec.key, &referent, client, findings).await;
        }
    }

    async fn check_one(
        &mut self,
        key: &Key,
        referent: &Referent,
        client: &Client,
        findings: &mut Findings,
    ) {
        if !self.exists.contains_key(referent) {
            self.exists
                .insert(referent.clone(), referent.exists(client).await);
        }
        let Referent { label, fix, .. } = referent;
        match self.exists.get(referent) {
            Some(Ok(false)) => {
                findings.problem(format_args!("{key}: {label} does not exist; {fix}"))
            }
            Some(Err(why)) => findings.note(format_args!("{key}: {label} was not checked: {why}")),
            _ => {}
        }
    }
}

/// An object that a spec's certificate or passwords come from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Referent {
    api_version: &'static str,
    plural: &'static str,
    namespace: Option<String>,
    name: String,
    /// What a message calls the object.
    label: String,
    /// What to do if the object is missing.
    fix: &'static str,
}

impl Referent {
    fn secret(key: &Key, fix: &'static str) -> Self {
        Self {
            api_version: "v1",
            plural: "secrets",
            namespace: Some(key.namespace().into()),
            name: key.name().into(),
            label: format!("Secret {key}"),
            fix,
        }
    }

    /// Fetches only the metadata, so that no private key leaves the cluster.
    async fn exists(&self, client: &Client) -> Result<bool, String> {
        let api = api(
            client,
            self.api_version,
            self.plural,
            self.namespace.as_deref(),
        );
        match api.get_metadata(&self.name).await {
            Ok(_) => Ok(true),
            Err(error) if code(&error) == Some(404) => Ok(false),
            Err(error) => Err(words(&error)),
        }
    }
}

/// Gives the spec's cert-manager issuer or, if nothing is to make its certificate, the Secret that has to hold one.
fn certificate_source(spec: &ValidSpec, cluster: &Cluster) -> Option<Referent> {
    let secret = spec.key.sibling(spec.secret()?);
    let Some(issuer) = &spec.tls.as_ref()?.issuer else {
        if is_certificate_requested(spec, &secret, cluster) {
            return None;
        }
        return Some(Referent::secret(
            &secret,
            "create it, or set spec.tls.issuerRef",
        ));
    };
    if issuer.group != CERT_MANAGER {
        return None;
    }
    let (plural, namespace) = if issuer.kind == "Issuer" {
        ("issuers", Some(spec.key.namespace().to_owned()))
    } else {
        ("clusterissuers", None)
    };
    Some(Referent {
        api_version: "cert-manager.io/v1",
        plural,
        namespace,
        name: issuer.name.clone(),
        label: format!("{} {}", issuer.kind, issuer.name),
        fix: "create it, or correct spec.tls.issuerRef",
    })
}

/// Whether an annotation, or a FunctionIngress that shares the Secret, asks for a certificate to be put in it.
fn is_certificate_requested(spec: &ValidSpec, secret: &Key, cluster: &Cluster) -> bool {
    let claim = Claim::Holds(SharedObject::Certificate(secret.clone()));
    annotation::asks_for_certificate(&spec.annotations)
        || View::new(cluster, &spec.key)
            .holders(&claim)
            .next()
            .is_some()
}

fn password_secrets(spec: &ValidSpec) -> BTreeSet<Referent> {
    const FIX: &str = "create it, or correct policy.basicAuth. Until then nobody can log in, \
                       and some proxies let everyone in";
    let mut secrets = BTreeSet::new();
    for route in &spec.routes {
        if let Some(login) = &route.policy.basic_auth {
            secrets.insert(Referent::secret(&spec.key.sibling(&login.secret), FIX));
        }
    }
    secrets
}
