//! `basicAuth`: a user name and a password.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::PolicyError;
use super::setting::{FieldInfo, GuardKind, Parse, Setting};
use super::syntax::Url;
use crate::values::{dns_name, given};

pub const ABOUT: FieldInfo = FieldInfo {
    path: "spec.policy.basicAuth",
    guard: Some(GuardKind::Login),
    calls_out: false,
};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BasicAuthSpec {
    /// A Secret in this namespace, with htpasswd lines under the key "auth". Required.
    pub secret_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BasicAuth {
    /// The name of the Secret that has the htpasswd lines.
    pub secret: String,
}

#[derive(Debug, thiserror::Error)]
#[error("is required; name a Secret with htpasswd lines")]
struct NoSecret;

impl Parse for BasicAuth {
    type Typed = BasicAuthSpec;

    fn parse(typed: &BasicAuthSpec) -> Result<Self, PolicyError> {
        let Some(name) = given(&typed.secret_name) else {
            return Err(PolicyError::at("secretName", NoSecret));
        };
        let secret = dns_name(name).map_err(|cause| PolicyError::at("secretName", cause))?;
        Ok(Self { secret })
    }
}

impl Setting for BasicAuth {
    fn summary(&self) -> String {
        self.secret.clone()
    }

    fn url_called(&self) -> Option<&Url> {
        None
    }
}
