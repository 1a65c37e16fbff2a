//! The statuses that other controllers write. One struct serves every kind, as their fields do not clash.

use serde::{Deserialize, Serialize};

use super::gateway::ParentRef;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reported {
    pub conditions: Vec<ReportedCondition>,
    /// An Ingress's.
    load_balancer: LoadBalancer,
    /// A Gateway's.
    addresses: Vec<LoadBalancerAddress>,
    /// An HTTPRoute's.
    pub parents: Vec<ParentStatus>,
    /// A policy's.
    pub ancestors: Vec<ParentStatus>,
    /// A ListenerSet's.
    pub listeners: Vec<ParentStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct LoadBalancer {
    ingress: Vec<LoadBalancerAddress>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct LoadBalancerAddress {
    ip: Option<String>,
    hostname: Option<String>,
    value: Option<String>,
}

/// What is said about one parent or listener.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ParentStatus {
    #[serde(alias = "ancestorRef")]
    pub parent_ref: Option<ParentRef>,
    pub conditions: Vec<ReportedCondition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReportedCondition {
    pub r#type: String,
    pub status: String,
    pub reason: Option<String>,
    pub message: String,
    pub observed_generation: Option<i64>,
}

impl Reported {
    /// What a Gateway says of a policy that it accepts.
    pub fn accepted() -> Self {
        let conditions = vec![ReportedCondition {
            r#type: "Accepted".into(),
            status: "True".into(),
            ..ReportedCondition::default()
        }];
        Self {
            ancestors: vec![ParentStatus {
                parent_ref: None,
                conditions,
            }],
            ..Self::default()
        }
    }

    /// The IP addresses or host names that an Ingress or a Gateway publishes.
    pub fn addresses(&self) -> impl Iterator<Item = &String> {
        let all = self.load_balancer.ingress.iter().chain(&self.addresses);
        all.filter_map(|address| {
            address
                .ip
                .as_ref()
                .or(address.hostname.as_ref())
                .or(address.value.as_ref())
        })
    }
}

impl ReportedCondition {
    /// An answer about an earlier generation is no answer.
    pub fn is_about(&self, generation: i64) -> bool {
        self.observed_generation
            .is_none_or(|seen| seen >= generation)
    }
}

impl ReportedCondition {
    /// As far as the controller gave them, and with no full stop.
    pub fn reason_and_message(&self) -> String {
        let parts = [
            self.reason.as_deref().unwrap_or_default(),
            self.message.trim_end_matches('.'),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ")
    }
}
