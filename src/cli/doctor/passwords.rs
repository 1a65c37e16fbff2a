//! The htpasswd lines that Envoy gets. Envoy Gateway accepts some that Envoy refuses, and Envoy then takes no further
//! change to that listener, so nobody's new guard is enforced. The cluster shows nothing of this.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client};

use super::Findings;
use crate::api::Key;
use crate::cluster::Cluster;
use crate::kube::transport::words;
use crate::proxy::envoy_gateway::kinds::{AttachedSpec, SECURITY_POLICY};

const KEY: &str = ".htpasswd";
/// `{SHA}`, and 20 bytes in Base64.
const HASH_LENGTH: usize = 33;

/// These are the only Secrets whose content is read. No part of a hash is printed.
pub async fn check(client: &Client, cluster: &Cluster, findings: &mut Findings) {
    let mut secrets = BTreeSet::new();
    for policy in cluster.all(SECURITY_POLICY) {
        if let Some(login) = AttachedSpec::of(&policy).and_then(|spec| spec.basic_auth) {
            secrets.insert(policy.key.sibling(&login.users.name));
        }
    }
    for key in secrets {
        match htpasswd(client, &key).await {
            Ok(lines) => {
                if let Some(mistake) = mistake_in(&lines) {
                    findings.problem(format_args!(
                        "Secret {key} {mistake}. Until that is corrected, Envoy refuses every change to its listener, and \
                         new guards are not enforced"
                    ));
                }
            }
            Err(error) => findings.note(format_args!(
                "the users in Secret {key} were not checked: {}",
                words(&error)
            )),
        }
    }
}

/// Nothing if the Secret or its key is missing, which Envoy Gateway reports itself.
async fn htpasswd(client: &Client, key: &Key) -> kube::Result<String> {
    let secret = Api::<Secret>::namespaced(client.clone(), key.namespace())
        .get_opt(key.name())
        .await?;
    let bytes = secret
        .and_then(|secret| secret.data?.remove(KEY))
        .unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes.0).into_owned())
}

fn mistake_in(lines: &str) -> Option<String> {
    let mut users = BTreeSet::new();
    for (number, line) in (1..).zip(lines.lines()) {
        if line.starts_with('#') {
            continue;
        }
        let Some((user, hash)) = line.trim().split_once(':') else {
            continue;
        };
        if !users.insert(user) {
            return Some(format!(
                "lists the user {user:?} twice in {KEY}; remove line {number}, or the earlier one"
            ));
        }
        if hash.starts_with("{SHA}") && (user.is_empty() || hash.len() != HASH_LENGTH) {
            return Some(format!(
                "has a damaged line {number} in {KEY}; make it again with `htpasswd -s`"
            ));
        }
    }
    None
}
