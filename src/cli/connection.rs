//! A command's one client, and the answers that more than one part of a command needs.
//!
//! Each is made when it is first asked for. Making a client runs the kubeconfig's exec plugin,
//! which can take seconds or ask for a password.

use anyhow::anyhow;
use kube::Client;
use tokio::sync::OnceCell;

use super::deployments::Deployments;
use super::flags::SharedFlags;
use super::target::ClusterFlags;
use crate::kube::transport::{self, Fence};
use crate::kube::{ServedApis, discovery};

/// A command's way to the cluster, which connects when it is first used.
pub struct Connection {
    flags: ClusterFlags,
    /// A failure is kept too, so that a plugin that fails is not run again.
    client: OnceCell<anyhow::Result<Client>>,
    served: OnceCell<ServedApis>,
    deployments: OnceCell<Deployments>,
}

impl Connection {
    pub fn new(flags: ClusterFlags) -> Self {
        Self {
            flags,
            client: OnceCell::new(),
            served: OnceCell::new(),
            deployments: OnceCell::new(),
        }
    }

    pub async fn client(&self) -> anyhow::Result<&Client> {
        match self.client.get_or_init(|| self.connect()).await {
            Ok(client) => Ok(client),
            Err(error) => Err(anyhow!("{error:#}")),
        }
    }

    async fn connect(&self) -> anyhow::Result<Client> {
        let config = self.flags.config().await?;
        Ok(transport::client(config, Fence::open())?)
    }

    /// The operators that are deployed.
    pub async fn deployments(&self, shared: &SharedFlags) -> anyhow::Result<&Deployments> {
        let client = self.client().await?;
        Ok(self
            .deployments
            .get_or_init(|| Deployments::find(client, shared))
            .await)
    }

    /// What the API server serves.
    pub async fn served(&self) -> anyhow::Result<&ServedApis> {
        let probe = async || Ok(discovery::probe(self.client().await?, None).await?);
        self.served.get_or_try_init(probe).await
    }
}
