//! Lists a spec's routes as they were typed, with the top-level route in the same form as those in `spec.routes`.

use serde_json::Value;

use crate::api::Labels;
use crate::api::function_ingress::{FunctionIngressSpec, RouteSpec};
use crate::values::given;

/// A route that has not been validated yet.
pub struct TypedRoute {
    /// The place in `spec.routes`, or `None` for the top-level route.
    pub index: Option<usize>,
    pub spec: RouteSpec,
    /// Whether the user's own rewrite uses the groups of the path's regex, which then have to stay in the path.
    pub keeps_groups: bool,
}

impl TypedRoute {
    /// This route's item in the stored spec's `routes`. The top-level route has none, and gets null.
    pub fn stored_item<'a>(&self, stored_spec: &'a Value) -> &'a Value {
        match self.index {
            Some(index) => &stored_spec["routes"][index],
            None => &Value::Null,
        }
    }

    pub fn inherits_policy(&self) -> bool {
        self.spec.inherit_policy != Some(false)
    }
}

/// The top-level route, if there is one, and then those in `spec.routes`.
pub fn typed_routes(spec: &FunctionIngressSpec, annotations: &Labels) -> Vec<TypedRoute> {
    let listed = spec.routes.as_deref().unwrap_or_default();
    let uses_groups = annotations.values().any(|value| is_path_with_group(value));
    let mut routes = Vec::with_capacity(listed.len() + 1);
    if listed.is_empty() || has_top_route_fields(spec) {
        routes.push(TypedRoute {
            index: None,
            spec: top_route(spec),
            keeps_groups: uses_groups,
        });
    }
    for (index, route) in listed.iter().enumerate() {
        routes.push(TypedRoute {
            index: Some(index),
            spec: route.clone(),
            // With rewrite: true, the user's own rewrite is for the top-level route alone.
            keeps_groups: uses_groups && spec.rewrite == Some(false),
        });
    }
    routes
}

fn has_top_route_fields(spec: &FunctionIngressSpec) -> bool {
    given(&spec.function).is_some()
        || given(&spec.path).is_some()
        || given(&spec.path_type).is_some()
        || spec.r#async == Some(true)
        || spec.bypass_gateway == Some(true)
        || spec.port.is_some()
        || !spec.methods.as_deref().unwrap_or_default().is_empty()
        || !spec.variants.as_deref().unwrap_or_default().is_empty()
}

fn top_route(spec: &FunctionIngressSpec) -> RouteSpec {
    RouteSpec {
        function: spec.function.clone().unwrap_or_default(),
        function_namespace: spec.function_namespace.clone(),
        path: spec.path.clone(),
        path_type: spec.path_type.clone(),
        r#async: spec.r#async,
        bypass_gateway: spec.bypass_gateway,
        port: spec.port.clone(),
        methods: spec.methods.clone(),
        variants: spec.variants.clone(),
        ..RouteSpec::default()
    }
}

/// Whether an annotation's value looks like the target of a rewrite that uses a group, such as `/function/users/$2`.
fn is_path_with_group(value: &str) -> bool {
    const GROUPS: [&str; 4] = ["$1", "$2", "${1}", "${2}"];
    let is_path = value.starts_with('/') || value.contains("function/");
    is_path && GROUPS.iter().any(|group| value.contains(group))
}
