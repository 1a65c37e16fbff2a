//! The fields of a policy: those that a scenario asks for, and the guards that a proxy reads off the objects.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::served::Check;

/// Each kind of guard, and what tells one of that kind from another.
pub type Guards = BTreeMap<&'static str, String>;

pub const ALLOW_FROM: &str = "allowFrom";
pub const BASIC_AUTH: &str = "basicAuth";
pub const FORWARD_AUTH: &str = "forwardAuth";
pub const CORS: &str = "cors";
pub const RATE_LIMIT: &str = "rateLimit";
pub const MAX_BODY_SIZE: &str = "maxBodySize";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub guards: Guards,
    /// The fields that guard nothing.
    pub others: Vec<&'static str>,
}

impl Policy {
    /// A random policy with no fields but `fields`. Of the two logins it has one at most.
    pub fn random(rng: &mut Rng, fields: &[&'static str]) -> Self {
        let mut policy = Self::default();
        let number = rng.u8(1..3);
        if rng.bool() {
            policy
                .guards
                .insert(ALLOW_FROM, format!("10.{number}.0.0/16"));
        }
        match rng.u8(0..4) {
            0 => policy
                .guards
                .insert(FORWARD_AUTH, format!("/check{number}")),
            1 => policy.guards.insert(BASIC_AUTH, format!("users{number}")),
            _ => None,
        };
        for field in [CORS, RATE_LIMIT, MAX_BODY_SIZE] {
            if rng.u8(0..6) == 0 {
                policy.others.push(field);
            }
        }
        policy.guards.retain(|field, _| fields.contains(field));
        policy.others.retain(|field| fields.contains(field));
        policy
    }

    pub fn fields(&self) -> impl Iterator<Item = &'static str> {
        self.guards.keys().chain(&self.others).copied()
    }

    /// This policy, with each field that it lacks taken from `top`.
    pub fn over(&self, top: &Self) -> Self {
        let mut both = top.clone();
        both.guards.extend(self.guards.clone());
        both.others.extend(&self.others);
        both
    }

    pub fn has_two_logins(&self) -> bool {
        self.guards.contains_key(BASIC_AUTH) && self.guards.contains_key(FORWARD_AUTH)
    }

    pub fn manifest(&self) -> Value {
        let mut manifest = json!({});
        for field in self.fields() {
            let setting = self.guards.get(field).cloned().unwrap_or_default();
            manifest[field] = match field {
                ALLOW_FROM => json!([setting]),
                BASIC_AUTH => json!({"secretName": setting}),
                FORWARD_AUTH => json!({"url": format!("http://auth.openfaas.svc{setting}")}),
                CORS => json!({"origins": ["*"]}),
                RATE_LIMIT => json!({"perSecond": 10}),
                _ => json!("1Mi"),
            };
        }
        manifest
    }
}

/// The guards among a request's checks. Of two of one kind, the first counts. A login that a user's annotation asks
/// for names no Secret, and is left out.
pub fn in_force(checks: &[Check]) -> Guards {
    let mut guards = Guards::new();
    for check in checks.iter().rev() {
        let setting = &check.setting;
        match check.name() {
            ALLOW_FROM => guards.insert(ALLOW_FROM, setting.clone()),
            BASIC_AUTH if setting.starts_with("users") => {
                guards.insert(BASIC_AUTH, setting.clone())
            }
            FORWARD_AUTH => {
                guards.insert(FORWARD_AUTH, setting[setting.rfind('/').unwrap()..].into())
            }
            _ => None,
        };
    }
    guards
}
