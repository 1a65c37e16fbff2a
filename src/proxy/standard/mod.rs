//! The spellings of policy fields that several proxies have in common.

use serde_json::Value;

use crate::api::gateway::{self, HttpRouteFilter};
use crate::model::Warning;
use crate::policy::{Cors, PolicyField, RateLimit};
use crate::proxy::{Draft, Input};

/// CORS as Gateway API spells it.
pub fn gateway_cors(cors: &Cors, max_age: Value) -> gateway::CorsFilter {
    gateway::CorsFilter {
        allow_origins: cors.origins.clone(),
        allow_methods: cors.methods.clone(),
        allow_headers: cors.headers.clone(),
        expose_headers: cors.expose_headers.clone(),
        allow_credentials: if cors.credentials { Some(true) } else { None },
        max_age,
        ..gateway::CorsFilter::default()
    }
}

impl Draft {
    /// Gives the rule Gateway API's own `CORS` filter.
    pub fn cors_filter(&mut self, input: &Input) {
        if let Some(cors) = &input.route.policy.cors
            && let Some(rule) = self.rules.first_mut()
        {
            let max_age = cors.max_age_seconds.max(1).into();
            rule.filters
                .insert(0, HttpRouteFilter::cors(gateway_cors(cors, max_age)));
        }
    }

    /// Warns if the proxy allows another burst than the one that is asked for.
    pub fn check_burst(&mut self, limit: &RateLimit, allowed: u32, why: &'static str) {
        if allowed != limit.burst {
            self.warnings.push(Warning::OtherBurst {
                field: PolicyField::RateLimit,
                allowed,
                asked: limit.burst,
                why,
            });
        }
    }
}
