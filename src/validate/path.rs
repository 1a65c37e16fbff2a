//! A route's `path` and `pathType`, and the mount that they mean.

use super::error::{FieldMistake, InField, Result};
use crate::api::PathType;
use crate::api::function_ingress::RouteSpec;
use crate::model::{MISSPELT_REST, Mount};
use crate::values::given;

/// How ingress-nginx's docs end a prefix.
const NGINX_REST: &str = "(/|$)(.*)";

/// A valid path. Each field becomes the field of the same name in a `Route`.
pub struct RoutePath {
    pub mount: Mount,
    pub path: Option<String>,
    pub path_type: Option<PathType>,
    pub is_misspelt: bool,
}

impl RoutePath {
    /// With `keeps_groups`, a path that ends as in ingress-nginx's docs stays a regex, for the user's own rewrite.
    pub fn parse(typed: &RouteSpec, keeps_groups: bool) -> Result<Self, FieldMistake> {
        let bypasses_gateway = typed.bypass_gateway == Some(true);
        let mut path_type = match given(&typed.path_type) {
            Some(text) => Some(PathType::parse(text).in_field("pathType")?),
            None => None,
        };
        let mut path = given(&typed.path).map(starting_with_slash);

        let mut is_misspelt = false;
        if let Some(prefix) = prefix_before(path.as_deref(), MISSPELT_REST) {
            path = Some(prefix);
            is_misspelt = true;
        }
        if !keeps_groups
            && path_type != Some(PathType::Exact)
            && let Some(prefix) = prefix_before(path.as_deref(), NGINX_REST)
        {
            path = Some(prefix);
            if bypasses_gateway {
                path_type = Some(PathType::Prefix);
            }
        }

        let text = path.as_deref().unwrap_or("/");
        let mount = if bypasses_gateway {
            Mount::parse_literal(text, path_type)
        } else {
            Mount::parse(text, path_type)
        };
        Ok(Self {
            mount: mount.in_field("path")?,
            path,
            path_type,
            is_misspelt,
        })
    }
}

/// Drops a regex's leading `^`, and adds the first slash if that is missing.
fn starting_with_slash(typed: &str) -> String {
    let path = typed.trim_start_matches('^');
    if path.starts_with('/') {
        path.into()
    } else {
        format!("/{path}")
    }
}

/// The path without `ending`, if it has that ending and the rest is a plain prefix.
fn prefix_before(path: Option<&str>, ending: &str) -> Option<String> {
    let start = path?.strip_suffix(ending)?;
    if start.ends_with(')') {
        return None;
    }
    match Mount::parse(start, None) {
        Ok(prefix @ Mount::Prefix(_)) => Some(prefix.path().into()),
        _ => None,
    }
}
