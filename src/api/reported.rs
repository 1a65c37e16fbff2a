//! The statuses that other controllers write. One struct serves every kind, as their fields do not clash.

use serde::{Deserialize, Serialize};

use super::gateway::ParentRef;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reported {
    pub conditions: Vec<Condition>,
    /// An Ingress's.
    load_balancer: LoadBalancer,
    /// A Gateway's.
    addresses: Vec<Address>,
    /// An HTTPRoute's.
    pub parents: Vec<Part>,
    /// A policy's.
    pub ancestors: Vec<Part>,
    /// A ListenerSet's.
    pub listeners: Vec<Part>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct LoadBalancer {
    ingress: Vec<Address>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Address {
    ip: Option<String>,
    hostname: Option<String>,
    value: Option<String>,
}

/// What is said about one parent or listener.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Part {
    #[serde(alias = "ancestorRef")]
    pub parent_ref: Option<ParentRef>,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: Option<String>,
    pub message: String,
    pub observed_generation: Option<i64>,
}

impl Reported {
    /// What a Gateway says of a policy that it accepts.
    pub fn accepted() -> Self {
        let conditions = vec![Condition {
            r#type: "Accepted".into(),
            status: "True".into(),
            ..Condition::default()
        }];
        Self {
            ancestors: vec![Part {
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

impl Condition {
    /// An answer about an earlier generation is no answer.
    pub fn is_about(&self, generation: i64) -> bool {
        self.observed_generation
            .is_none_or(|seen| seen >= generation)
    }
}

impl Condition {
    /// As far as the controller gave them, and with no full stop.
    pub fn reason_and_message(&self) -> String {
        let parts = [
            self.reason.as_deref().unwrap_or_default(),
            self.message.trim_end_matches('.'),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ")
    }
}
