//! The flags that say which cluster is meant.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

#[derive(Clone, clap::Args)]
pub struct ClusterFlags {
    /// The kubeconfig [default: $KUBECONFIG, else in-cluster, else ~/.kube/config]
    #[arg(
        long,
        global = true,
        env = "INGRESS_OPERATOR_KUBECONFIG",
        value_name = "FILE"
    )]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context
    #[arg(
        long,
        global = true,
        env = "INGRESS_OPERATOR_CONTEXT",
        value_name = "NAME"
    )]
    context: Option<String>,
    /// The API server, in place of the kubeconfig's
    #[arg(
        long,
        global = true,
        env = "INGRESS_OPERATOR_MASTER",
        value_name = "URL"
    )]
    master: Option<http::Uri>,
}

/// Whether this process runs in a Kubernetes pod.
pub fn is_in_pod() -> bool {
    is_set("KUBERNETES_SERVICE_HOST")
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

impl ClusterFlags {
    /// Whether anything says where a cluster is.
    pub fn has_cluster(&self) -> bool {
        let is_given = self.kubeconfig.is_some() || self.context.is_some() || self.master.is_some();
        is_given
            || self.is_in_cluster()
            || Kubeconfig::read().is_ok_and(|file| file.current_context.is_some())
    }

    /// Whether the cluster is the one that this pod is in.
    pub fn is_in_cluster(&self) -> bool {
        is_in_pod() && !is_set("KUBECONFIG") && self.kubeconfig.is_none() && self.context.is_none()
    }

    pub async fn config(&self) -> anyhow::Result<Config> {
        let options = KubeConfigOptions {
            context: self.context.clone(),
            ..KubeConfigOptions::default()
        };
        let mut config = if self.is_in_cluster() {
            Config::incluster().context("cannot use the pod's ServiceAccount")?
        } else {
            match (
                self.kubeconfig
                    .as_ref()
                    .map_or_else(Kubeconfig::read, Kubeconfig::read_from),
                &self.master,
            ) {
                (Ok(file), _) => Config::from_custom_kubeconfig(file, &options)
                    .await
                    .map_err(unusable)?,
                (Err(KubeconfigError::FindPath | KubeconfigError::ReadConfig(..)), Some(url))
                    if self.kubeconfig.is_none() =>
                {
                    Config::new(url.clone())
                }
                (Err(error), _) => return Err(unusable(error)),
            }
        };
        if let Some(url) = &self.master {
            config.cluster_url = url.clone();
        }
        Ok(config)
    }
}

/// Only the first line: a YAML error goes on to quote the file, credentials and all.
fn unusable(error: KubeconfigError) -> anyhow::Error {
    let text = error.to_string();
    anyhow!(
        "no usable kubeconfig: {}; check --kubeconfig and --context",
        text.lines().next().unwrap_or_default()
    )
}
