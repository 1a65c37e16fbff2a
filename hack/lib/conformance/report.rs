//! What a run leaves behind: a report for people, and a recording of every object, request and answer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::table::Behaviour;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The `spec.controller` of the IngressClass, or the `spec.controllerName` of the GatewayClass.
    pub controller: String,
    /// As whoever ran the cases gave it. A cluster does not show it.
    pub proxy: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    pub kubernetes: String,
    pub operator: String,
    /// The names of the cases that failed.
    pub failing: Vec<String>,
    pub cases: BTreeMap<String, CaseReport>,
}

#[derive(Serialize, Deserialize)]
pub struct CaseReport {
    pub outcome: Outcome,
    pub digest: String,
    /// What went wrong, what the operator gave as the reason for `Unsupported`, or which of the proxy's own faults showed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    /// The operator said that it cannot do this here, the case allows that, and nothing was served wrongly.
    Unsupported,
    Failed,
    NotRun,
}

/// One line of a recording. The lines before the first case hold what all cases share.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Line {
    Setting(Setting),
    Case(String),
    /// An object that the run created or replaced.
    Applied(Value),
    /// A FunctionIngress that the run deleted.
    Deleted {
        namespace: String,
        name: String,
    },
    /// All that the operator had written for the case, at the end of a step. It is followed by that step's exchanges.
    Written(Vec<Value>),
    Exchange(Sent, Answer),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    /// That of the stand-in for the OpenFaaS gateway.
    pub namespace: String,
    pub gateway_port: u16,
    /// The address of the machine that sent the requests, as the proxy saw it.
    pub client: String,
    /// The minor version of Kubernetes.
    pub minor: u64,
    /// The optional kinds that the cluster did not serve.
    pub absent_kinds: Vec<String>,
    /// Whether the SecurityPolicy CRD was one that drops `mergeType`.
    pub drops_merge_type: bool,
}

/// One request.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sent {
    pub method: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub https: bool,
    pub host: String,
    /// With its query.
    pub path: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub body_size: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behaviour: Option<Behaviour>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_second_address: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// 0 if nothing answered, or if a stream did not flow.
    pub status: u16,
    /// Those that a browser goes by.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// Each time that the request arrived at a back end, as that back end noted it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    pub service: String,
    /// With its query.
    pub path: String,
    /// Those that say who the caller is.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Answer {
    /// The form in which cases name an answer: `gateway /function/fn/x`, `401`, `308 https://…`, or `504 after one /x`.
    pub fn brief(&self) -> String {
        let calls: Vec<_> = self
            .calls
            .iter()
            .map(|call| format!("{} {}", call.service, call.path))
            .collect();
        let calls = calls.join(", then ");
        match (self.status, self.headers.get("location")) {
            (101 | 200, _) if !calls.is_empty() => calls,
            (status, _) if !calls.is_empty() => format!("{status} after {calls}"),
            (status, Some(location)) => format!("{status} {location}"),
            (status, None) => status.to_string(),
        }
    }
}

impl std::fmt::Display for Sent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let scheme = if self.https { "https" } else { "http" };
        write!(f, "{} {scheme}://{}{}", self.method, self.host, self.path)?;
        for name in self.headers.keys() {
            write!(f, " +{name}")?;
        }
        Ok(())
    }
}
