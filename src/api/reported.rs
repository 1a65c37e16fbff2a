//! The statuses that other controllers write. One struct serves every kind, as their fields do not clash.

use serde::{Deserialize, Serialize};

use super::gateway::ParentReference;

/// The status of an object of another project's kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reported {
    pub conditions: Vec<ReportedCondition>,
    /// Where an Ingress is served.
    load_balancer: LoadBalancer,
    /// Where a Gateway is served.
    addresses: Vec<LoadBalancerAddress>,
    /// What each parent says about an HTTPRoute.
    pub parents: Vec<ParentStatus>,
    /// What each ancestor, such as a Gateway, says about a policy.
    pub ancestors: Vec<ParentStatus>,
    /// What is said about each listener of a ListenerSet.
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
    pub parent_ref: Option<ParentReference>,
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
        all.filter_map(LoadBalancerAddress::text)
    }
}

impl LoadBalancerAddress {
    /// An Ingress has its address in `ip` or `hostname`, and a Gateway in `value`.
    fn text(&self) -> Option<&String> {
        self.ip
            .as_ref()
            .or(self.hostname.as_ref())
            .or(self.value.as_ref())
    }
}

impl ReportedCondition {
    /// Whether the condition is up to date with `generation`. An answer about an earlier generation is no answer.
    pub fn is_about(&self, generation: i64) -> bool {
        self.observed_generation
            .is_none_or(|seen| seen >= generation)
    }

    /// The reason and the message, as far as the controller gave them, and with no full stop.
    pub fn reason_and_message(&self) -> String {
        let reason = self.reason.as_deref().unwrap_or_default();
        let message = self.message.trim_end_matches('.');
        if reason.is_empty() {
            message.into()
        } else if message.is_empty() {
            reason.into()
        } else {
            format!("{reason}: {message}")
        }
    }
}
