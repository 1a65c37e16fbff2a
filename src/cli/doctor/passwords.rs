//! Checks the password files in which a mistake would stop a proxy. No other Secret's content is read.

use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client};

use super::findings::Findings;
use crate::cluster::Cluster;
use crate::kube::transport::words;
use crate::proxy::{self, PasswordFile};

pub async fn check(client: &Client, cluster: &Cluster, findings: &mut Findings) {
    for file in proxy::password_files(cluster) {
        let secret = &file.secret;
        match read(client, &file).await {
            Ok(lines) => {
                if let Err(mistake) = (file.check)(&lines) {
                    findings.problem(format_args!("Secret {secret} {mistake}"));
                }
            }
            Err(error) => findings.note(format_args!(
                "the users in Secret {secret} were not checked: {}",
                words(&error)
            )),
        }
    }
}

/// Reads the file. It counts as empty if the Secret or its key is missing, which the proxy reports itself.
async fn read(client: &Client, file: &PasswordFile) -> kube::Result<String> {
    let secret = Api::<Secret>::namespaced(client.clone(), file.secret.namespace())
        .get_opt(file.secret.name())
        .await?;
    let bytes = secret
        .and_then(|secret| secret.data?.remove(file.key))
        .unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes.0).into_owned())
}
