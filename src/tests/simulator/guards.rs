//! The guards of a policy: those that a scenario asks for, and those that a proxy reads off the objects.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::routing::Step;

/// Each kind of guard, and what tells one of that kind from another.
pub type Guards = BTreeMap<&'static str, String>;

const ALLOW_FROM: &str = "allowFrom";
const FORWARD_AUTH: &str = "forwardAuth";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub guards: Guards,
    has_cors: bool,
}

impl Policy {
    pub fn random(rng: &mut Rng) -> Self {
        let range = rng
            .bool()
            .then(|| (ALLOW_FROM, format!("10.{}.0.0/16", rng.u8(1..3))));
        let path = (rng.u8(0..3) == 0).then(|| (FORWARD_AUTH, format!("/check{}", rng.u8(1..3))));
        Self {
            guards: range.into_iter().chain(path).collect(),
            has_cors: rng.u8(0..5) == 0,
        }
    }

    pub fn manifest(&self) -> Value {
        let url = |path| json!({"url": format!("http://auth.openfaas.svc{path}")});
        crate::api::json::to_json(json!({
            ALLOW_FROM: self.guards.get(ALLOW_FROM).map(|range| [range]),
            FORWARD_AUTH: self.guards.get(FORWARD_AUTH).map(url),
            "cors": self.has_cors.then(|| json!({"origins": ["*"]})),
        }))
    }
}

pub fn in_force(steps: &[Step]) -> Guards {
    // The first of each kind counts.
    let guards = steps.iter().rev().filter_map(|step| match step.name() {
        ALLOW_FROM => Some((ALLOW_FROM, step.setting.clone())),
        FORWARD_AUTH => Some((
            FORWARD_AUTH,
            step.setting[step.setting.rfind('/').unwrap()..].to_owned(),
        )),
        _ => None,
    });
    guards.collect()
}
