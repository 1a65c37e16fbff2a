//! A route's guards and limits. Each field has a file, with its type, its validation, whether it guards, and what a
//! team needs a grant for. This file lists the fields, and puts them together as a [`Policy`].
//!
//! `docs/architecture.md` has the steps for adding a field.
//!
//! A value that has been parsed is safe to write into an annotation, a regex or a filter as it is.

mod allow_from;
mod basic_auth;
mod cors;
mod error;
mod forward_auth;
mod max_body_size;
mod rate_limit;
mod setting;
mod syntax;

use std::collections::BTreeSet;
use std::fmt;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use allow_from::AllowFrom;
pub use basic_auth::{BasicAuth, BasicAuthSpec};
pub use cors::{Cors, CorsSpec};
pub use error::PolicyError;
pub use forward_auth::{ForwardAuth, ForwardAuthSpec};
pub use max_body_size::BodySize;
pub use rate_limit::{Period, RateLimit, RateLimitSpec};
pub use setting::{GuardKind, Guarding};
pub use syntax::Url;

use self::setting::{FieldInfo, Setting};
use crate::values::derived_name;

/// The fields of `policy`. Keep them in the order of [`Self::ALL`], since sets of them are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PolicyField {
    AllowFrom,
    RateLimit,
    Cors,
    BasicAuth,
    ForwardAuth,
    MaxBodySize,
}

pub type Fields = BTreeSet<PolicyField>;

// A policy as users write it. The doc comments become the schema's descriptions. The server keeps a field that it does
// not know, so that a misspelt guard is refused and not dropped.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct PolicySpec {
    /// The addresses and CIDR ranges that may call. Others get 403.
    pub allow_from: Option<Vec<String>>,
    /// How many requests each client address may send.
    pub rate_limit: Option<RateLimitSpec>,
    /// Which web pages may call from a browser.
    pub cors: Option<CorsSpec>,
    /// Ask for a user name and password.
    pub basic_auth: Option<BasicAuthSpec>,
    /// Ask another service about each request.
    pub forward_auth: Option<ForwardAuthSpec>,
    /// The largest request body, as a quantity such as 10Mi. A larger one gets 413.
    #[schemars(with = "Option<IntOrString>")]
    pub max_body_size: Option<Value>,
}

/// A valid policy. Its JSON goes into the names of objects, so no field is ever renamed. A new one changes no
/// name while it is unset.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Policy {
    pub allow_from: Option<AllowFrom>,
    pub rate_limit: Option<RateLimit>,
    pub cors: Option<Cors>,
    pub basic_auth: Option<BasicAuth>,
    pub forward_auth: Option<ForwardAuth>,
    pub max_body_size: Option<BodySize>,
}

#[derive(Debug, thiserror::Error)]
enum PolicyMistake {
    #[error("{0:?} is not a field; use {names}", names = PolicyField::ALL.map(PolicyField::name).join(", "))]
    UnknownField(String),
    #[error("has no value; give one, or leave the field out")]
    GuardWithoutValue,
}

impl PolicyField {
    /// Every field, in the order in which a request meets them on a proxy that lets us choose, such as Traefik.
    pub const ALL: [Self; 6] = [
        Self::AllowFrom,
        Self::RateLimit,
        Self::Cors,
        Self::BasicAuth,
        Self::ForwardAuth,
        Self::MaxBodySize,
    ];

    fn about(self) -> &'static FieldInfo {
        match self {
            Self::AllowFrom => &allow_from::ABOUT,
            Self::RateLimit => &rate_limit::ABOUT,
            Self::Cors => &cors::ABOUT,
            Self::BasicAuth => &basic_auth::ABOUT,
            Self::ForwardAuth => &forward_auth::ABOUT,
            Self::MaxBodySize => &max_body_size::ABOUT,
        }
    }

    /// Where the field is in a FunctionIngress.
    pub fn path(self) -> &'static str {
        self.about().path
    }

    pub fn name(self) -> &'static str {
        self.path().trim_start_matches("spec.policy.")
    }

    pub fn is_guard(self) -> bool {
        self.about().guard.is_some()
    }

    pub fn is_login(self) -> bool {
        matches!(self.about().guard, Some(GuardKind::Login))
    }

    /// Whether the proxy sends requests of its own for this field, to a place that the user names.
    pub fn calls_out(self) -> bool {
        self.about().calls_out
    }

    /// Whether this field decides who gets through, when a proxy has it with this setting.
    pub fn guards_with(self, setting: &str) -> Guarding {
        match self.about().guard {
            None => Guarding::No,
            Some(GuardKind::Addresses { guards }) => guards(setting),
            Some(GuardKind::Login) => Guarding::Yes,
        }
    }
}

impl fmt::Display for PolicyField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "policy.{}", self.name())
    }
}

impl Policy {
    /// `stored` is the policy as JSON, which still has any fields that `typed` has no place for.
    pub fn parse(typed: &PolicySpec, stored: &Value) -> Result<Self, PolicyError> {
        check_stored_fields(stored)?;
        Ok(Self {
            allow_from: parse_field(PolicyField::AllowFrom, &typed.allow_from)?,
            rate_limit: parse_field(PolicyField::RateLimit, &typed.rate_limit)?,
            cors: parse_field(PolicyField::Cors, &typed.cors)?,
            basic_auth: parse_field(PolicyField::BasicAuth, &typed.basic_auth)?,
            forward_auth: parse_field(PolicyField::ForwardAuth, &typed.forward_auth)?,
            max_body_size: parse_field(PolicyField::MaxBodySize, &typed.max_body_size)?,
        })
    }

    fn setting(&self, field: PolicyField) -> Option<&dyn Setting> {
        Some(match field {
            PolicyField::AllowFrom => self.allow_from.as_ref()?,
            PolicyField::RateLimit => self.rate_limit.as_ref()?,
            PolicyField::Cors => self.cors.as_ref()?,
            PolicyField::BasicAuth => self.basic_auth.as_ref()?,
            PolicyField::ForwardAuth => self.forward_auth.as_ref()?,
            PolicyField::MaxBodySize => self.max_body_size.as_ref()?,
        })
    }

    /// Lays this policy over `fallback`, which supplies each field that this one lacks.
    pub fn over(self, fallback: &Self) -> Self {
        Self {
            allow_from: self.allow_from.or_else(|| fallback.allow_from.clone()),
            rate_limit: self.rate_limit.or(fallback.rate_limit),
            cors: self.cors.or_else(|| fallback.cors.clone()),
            basic_auth: self.basic_auth.or_else(|| fallback.basic_auth.clone()),
            forward_auth: self.forward_auth.or_else(|| fallback.forward_auth.clone()),
            max_body_size: self.max_body_size.or(fallback.max_body_size),
        }
    }

    pub fn has(&self, field: PolicyField) -> bool {
        self.setting(field).is_some()
    }

    pub fn fields(&self) -> impl Iterator<Item = PolicyField> {
        PolicyField::ALL
            .into_iter()
            .filter(|field| self.has(*field))
    }

    pub fn guards(&self) -> Fields {
        self.fields().filter(|field| field.is_guard()).collect()
    }

    pub fn logins(&self) -> Vec<PolicyField> {
        self.fields().filter(|field| field.is_login()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.fields().next().is_none()
    }

    /// Whether one of its guards is sure to refuse someone.
    pub fn keeps_someone_out(&self) -> bool {
        for field in PolicyField::ALL {
            if let Some(setting) = self.setting(field)
                && field.guards_with(&setting.summary()) == Guarding::Yes
            {
                return true;
            }
        }
        false
    }

    /// The URLs that a proxy calls for this policy, each with its field. A team's grants have to cover them.
    pub fn urls_called(&self) -> impl Iterator<Item = (PolicyField, &Url)> {
        self.fields()
            .filter_map(|field| Some((field, self.setting(field)?.url_called()?)))
    }

    /// Whether browsers send an OPTIONS request first, which the route then has to match.
    pub fn needs_preflight(&self) -> bool {
        self.cors.is_some()
    }

    /// A short text that is the same for equal policies. `None` for the empty one.
    pub fn fingerprint(&self) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        let mut json = serde_json::to_value(self).ok()?;
        drop_nulls(&mut json);
        Some(derived_name("policy", &[&json.to_string()]))
    }
}

impl PolicySpec {
    /// The values that are valid, and are likely not what was meant.
    pub fn doubts(&self) -> Vec<allow_from::WideRange> {
        allow_from::wide_ranges(self.allow_from.as_deref().unwrap_or_default())
    }
}

/// Refuses what deserialising would drop without a word: an unknown field, and a guard whose value is null.
fn check_stored_fields(stored: &Value) -> Result<(), PolicyError> {
    let Some(fields) = stored.as_object() else {
        return Ok(());
    };
    for (name, value) in fields {
        let Some(field) = PolicyField::ALL
            .into_iter()
            .find(|field| field.name() == name)
        else {
            return Err(PolicyError::new(PolicyMistake::UnknownField(name.clone())));
        };
        // A template gives null for a list with nothing in it.
        if field.is_guard() && value.is_null() {
            return Err(PolicyError::at(name, PolicyMistake::GuardWithoutValue));
        }
    }
    Ok(())
}

fn parse_field<T: setting::Parse>(
    field: PolicyField,
    typed: &Option<T::Typed>,
) -> Result<Option<T>, PolicyError> {
    let parsed = typed.as_ref().map(T::parse).transpose();
    parsed.map_err(|error| error.within(field.name()))
}

/// Removes unset fields, so that a field that is added to [`Policy`] changes no fingerprint of a policy that lacks it.
fn drop_nulls(json: &mut Value) {
    if let Value::Object(fields) = json {
        fields.retain(|_, value| !value.is_null());
        for value in fields.values_mut() {
            drop_nulls(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_that_users_can_write_is_listed() {
        let typed = serde_json::to_value(PolicySpec::default()).unwrap();
        let names = BTreeSet::from_iter(typed.as_object().unwrap().keys().map(String::as_str));
        assert_eq!(
            names,
            BTreeSet::from(PolicyField::ALL.map(PolicyField::name))
        );
    }
}
