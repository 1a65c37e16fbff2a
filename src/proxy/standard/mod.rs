//! The spellings of policy fields that several proxies have in common.

use serde_json::Value;

use super::Warning;
use crate::api::gateway::{self, Filter};
use crate::policy::{Cors, Field, RateLimit};
use crate::proxy::{Draft, Input};

/// CORS as Gateway API spells it.
pub fn gateway_cors(cors: &Cors, max_age: Value) -> gateway::Cors {
    gateway::Cors {
        allow_origins: cors.origins.clone(),
        allow_methods: cors.methods.clone(),
        allow_headers: cors.headers.clone(),
        expose_headers: cors.expose_headers.clone(),
        allow_credentials: cors.credentials.then_some(true),
        max_age,
        ..gateway::Cors::default()
    }
}

impl Draft {
    /// Gives the rule Gateway API's own `CORS` filter.
    pub fn cors_filter(&mut self, input: &Input) {
        if let (Some(cors), Some(rule)) = (&input.route.policy.cors, self.rules.first_mut()) {
            rule.filters.insert(
                0,
                Filter::cors(gateway_cors(cors, cors.max_age_seconds.max(1).into())),
            );
        }
    }

    /// Says so if the proxy allows another burst than the one that is asked for.
    pub fn check_burst(&mut self, limit: &RateLimit, allowed: u32, why: &'static str) {
        if allowed != limit.burst {
            self.warnings.push(Warning::OtherBurst {
                field: Field::RateLimit,
                allowed,
                asked: limit.burst,
                why,
            });
        }
    }
}
