//! The htpasswd lines that Envoy gets. Envoy Gateway accepts some that Envoy refuses, and Envoy then takes no further
//! change to that listener, so nobody's new guard is enforced. The cluster shows nothing of this.

use std::collections::BTreeSet;

use super::kinds::SECURITY_POLICY;
use super::spec::AttachedSpec;
use crate::cluster::Cluster;
use crate::model::Cause;
use crate::proxy::PasswordFile;

const KEY: &str = ".htpasswd";
/// The length of `{SHA}` followed by 20 bytes in Base64.
const HASH_LENGTH: usize = 33;
const MEANWHILE: &str = "Until that is corrected, Envoy refuses every change to its listener, \
                         and new guards are not enforced";

/// A line that Envoy would refuse. The message is printed, so it has no part of a hash.
#[derive(Debug, thiserror::Error)]
enum HtpasswdMistake {
    #[error(
        "lists the user {user:?} twice in {KEY}; remove line {line}, or the earlier one. {MEANWHILE}"
    )]
    UserTwice { user: String, line: usize },
    #[error("has a damaged line {line} in {KEY}; make it again with `htpasswd -s`. {MEANWHILE}")]
    Damaged { line: usize },
}

/// Lists the password files that the cluster's SecurityPolicies name.
pub fn files(cluster: &Cluster) -> Vec<PasswordFile> {
    let mut secrets = BTreeSet::new();
    for policy in cluster.all(SECURITY_POLICY) {
        if let Some(spec) = AttachedSpec::of(&policy)
            && let Some(login) = spec.basic_auth
        {
            secrets.insert(policy.key.sibling(&login.users.name));
        }
    }
    secrets
        .into_iter()
        .map(|secret| PasswordFile {
            secret,
            key: KEY,
            check,
        })
        .collect()
}

fn check(lines: &str) -> Result<(), Cause> {
    let mut users = BTreeSet::new();
    for (line, text) in (1..).zip(lines.lines()) {
        if text.starts_with('#') {
            continue;
        }
        let Some((user, hash)) = text.trim().split_once(':') else {
            continue;
        };
        if !users.insert(user) {
            return Err(Cause::new(HtpasswdMistake::UserTwice {
                user: user.into(),
                line,
            }));
        }
        if hash.starts_with("{SHA}") && (user.is_empty() || hash.len() != HASH_LENGTH) {
            return Err(Cause::new(HtpasswdMistake::Damaged { line }));
        }
    }
    Ok(())
}
