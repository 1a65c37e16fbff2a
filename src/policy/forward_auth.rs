//! `forwardAuth`: another service is asked about each request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::PolicyError;
use super::setting::{FieldInfo, GuardKind, Parse, Setting};
use super::syntax::{self, Quoted, Url};
use crate::values::given;

pub const ABOUT: FieldInfo = FieldInfo {
    path: "spec.policy.forwardAuth",
    guard: Some(GuardKind::Login),
    calls_out: true,
};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ForwardAuthSpec {
    /// The URL to ask. An answer of 2xx lets the request through. Required.
    pub url: Option<String>,
    /// The headers of its answer that are passed on to the function. A client cannot forge them.
    pub response_headers: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ForwardAuth {
    #[serde(flatten)]
    pub url: Url,
    pub response_headers: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("is required; give the URL to ask about each request")]
struct NoUrl;

impl Parse for ForwardAuth {
    type Typed = ForwardAuthSpec;

    fn parse(typed: &ForwardAuthSpec) -> Result<Self, PolicyError> {
        let Some(text) = given(&typed.url) else {
            return Err(PolicyError::at("url", NoUrl));
        };
        Ok(Self {
            url: Url::parse(text)
                .map_err(|cause| PolicyError::at("url", Quoted(text.into(), cause)))?,
            response_headers: syntax::headers("responseHeaders", &typed.response_headers, &[])?,
        })
    }
}

impl Setting for ForwardAuth {
    fn summary(&self) -> String {
        self.url.to_string()
    }

    fn url_called(&self) -> Option<&Url> {
        Some(&self.url)
    }
}
