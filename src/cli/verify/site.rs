//! Where each check sends its requests.

use super::client::{Address, Client};
use super::facts::ClusterFacts;
use super::reply::Reply;
use crate::cli::explain::RequestTrace;
use crate::model::ValidSpec;
use crate::served::Request;
use crate::values::Host;

/// A name that nobody else uses, for a host, a page or a function that must not exist.
pub const UNUSED_NAME: &str = "ingress-operator-verify";

/// One host of one FunctionIngress, at one address.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub client: &'a Client,
    pub spec: &'a ValidSpec,
    pub host: &'a Host,
    /// The address for the FunctionIngress's own scheme.
    pub address: &'a Address,
    /// The address for plain HTTP, if that is known.
    pub plain: Option<&'a Address>,
    pub facts: &'a ClusterFacts<'a>,
}

impl Site<'_> {
    /// Gives a name that the host covers, even if it is a wildcard.
    pub fn name(&self) -> String {
        let host = if self.host.is_any() {
            "*.invalid"
        } else {
            self.host.as_str()
        };
        host.replace('*', UNUSED_NAME)
    }

    pub async fn get(&self, path: &str, headers: &[(&str, &str)]) -> Result<Reply, String> {
        self.client
            .get(self.address, &self.name(), path, headers)
            .await
    }

    /// Says what the objects make of a request for this path, without sending one.
    pub fn predict(&self, path: &str) -> Vec<RequestTrace> {
        self.facts
            .predict(&Request::get(self.address.is_https, &self.name(), path))
    }
}
