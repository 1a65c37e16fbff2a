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

    /// Where the cluster is, and how to log in to it.
    pub async fn config(&self) -> anyhow::Result<Config> {
        let mut config = if self.is_in_cluster() {
            Config::incluster().context("cannot use the pod's ServiceAccount")?
        } else {
            self.config_from_kubeconfig().await.map_err(unusable)?
        };
        if let Some(url) = &self.master {
            config.cluster_url = url.clone();
        }
        Ok(config)
    }

    async fn config_from_kubeconfig(&self) -> Result<Config, KubeconfigError> {
        let file = match &self.kubeconfig {
            Some(path) => Kubeconfig::read_from(path),
            None => Kubeconfig::read(),
        };
        // `--master` is enough by itself where no kubeconfig is named and the usual one cannot be read.
        if self.kubeconfig.is_none()
            && let Some(url) = &self.master
            && let Err(KubeconfigError::FindPath | KubeconfigError::ReadConfig(..)) = file
        {
            return Ok(Config::new(url.clone()));
        }
        let options = KubeConfigOptions {
            context: self.context.clone(),
            ..KubeConfigOptions::default()
        };
        Config::from_custom_kubeconfig(file?, &options).await
    }
}

/// Words a kubeconfig's error. Only its first line is kept: a YAML error goes on to quote the file, credentials and
/// all.
fn unusable(error: KubeconfigError) -> anyhow::Error {
    let text = error.to_string();
    anyhow!(
        "no usable kubeconfig: {}; check --kubeconfig and --context",
        text.lines().next().unwrap_or_default()
    )
}
