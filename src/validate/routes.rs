//! Puts together the top-level route and those in `spec.routes`, each with its policy.

use serde_json::Value;

use super::destination::DestinationReader;
use super::error::{InField, Result, check_count, invalid};
use super::typed_route::{TypedRoute, typed_routes};
use super::variants;
use crate::api::function_ingress::{FunctionIngressSpec, MAX_ROUTES};
use crate::api::{Key, Labels, PathType};
use crate::model::{Mistake, Mount, Route, Settings, Team, field_of};
use crate::policy::{Policy, PolicySpec};
use crate::values::{Host, dns_label, given};

/// `stored` is `spec` as JSON, which still has any fields that a policy does not know.
pub fn parse(
    spec: &FunctionIngressSpec,
    stored: &Value,
    key: &Key,
    annotations: &Labels,
    settings: &Settings,
    team: Option<&Team>,
) -> Result<Vec<Route>> {
    let count = spec.routes.as_ref().map_or(0, Vec::len);
    check_count("spec.routes", count, MAX_ROUTES)?;
    let inherited_namespace = inherited_namespace(spec, key, team)?;
    let top_policy = parse_policy(spec.policy.as_ref(), &stored["policy"], "spec")?;
    let gateway = match team {
        Some(team) => &team.stand_in,
        None => &settings.gateway,
    };

    let mut routes = Vec::new();
    for typed in typed_routes(spec, annotations) {
        if typed.index.is_none() && spec.routes.is_some() {
            check_variants_have_function(&typed)?;
        }
        let field = field_of(typed.index);
        let reader = DestinationReader {
            index: typed.index,
            keeps_groups: typed.keeps_groups,
            own_namespace: key.namespace(),
            inherited_namespace: inherited_namespace.as_deref(),
            gateway,
        };
        let mut route = reader
            .read(&typed.spec)
            .map_err(|mistake| mistake.within(&field))?;
        variants::add(&typed.spec, &mut route, &reader)?;
        if team.is_some() {
            match_whole_segments(&mut route);
        }
        check_mount_is_free(&route, &routes, &field)?;
        route.policy = policy_in_force(&typed, stored, &top_policy, &field)?;
        routes.push(route);
    }
    Ok(routes)
}

/// The route for the hosts in `redirectFrom`, if there are any. An Ingress has to name a back end, so this route
/// borrows the first route's.
pub fn redirect_route(routes: &[Route], redirect_from: &[Host]) -> Option<Route> {
    if redirect_from.is_empty() {
        return None;
    }
    Some(Route {
        index: None,
        mount: Mount::Prefix(String::new()),
        path: None,
        path_type: None,
        is_misspelt: false,
        backend: routes.first()?.backend.clone(),
        target: None,
        policy: Policy::default(),
        redirects: true,
        methods: Vec::new(),
        variants: Vec::new(),
    })
}

/// The namespace of the functions that name none. For a team that defaults to its own, and otherwise the gateway
/// chooses.
fn inherited_namespace(
    spec: &FunctionIngressSpec,
    key: &Key,
    team: Option<&Team>,
) -> Result<Option<String>> {
    let namespace = match given(&spec.function_namespace) {
        Some(namespace) => namespace,
        None if team.is_some() => key.namespace(),
        None => return Ok(None),
    };
    let namespace = dns_label(namespace).or_invalid("spec.functionNamespace")?;
    Ok(Some(namespace))
}

/// Refuses top-level `methods` or `variants` that have no top-level function. `spec.routes` does not inherit them.
fn check_variants_have_function(top: &TypedRoute) -> Result<()> {
    let has_methods_or_variants = top.spec.methods.is_some() || top.spec.variants.is_some();
    if has_methods_or_variants && top.spec.function.trim().is_empty() {
        return Err(invalid("spec.function", Mistake::NoFunctionForVariants));
    }
    Ok(())
}

/// Gives the type Prefix to a team's prefix that bypasses the gateway. As typed, `/pay` is only the start of a path to
/// some proxies, and would get another team's `/payroll`.
fn match_whole_segments(route: &mut Route) {
    if route.target.is_none() && matches!(route.mount, Mount::Prefix(_)) {
        route.path = Some(route.mount.path().into());
        route.path_type = Some(PathType::Prefix);
    }
}

fn check_mount_is_free(route: &Route, earlier_routes: &[Route], field: &str) -> Result<()> {
    for earlier in earlier_routes {
        if earlier.mount == route.mount {
            let mistake = Mistake::MountedTwice {
                mount: route.mount.clone(),
                first: earlier.field(),
            };
            return Err(invalid(&format!("{field}.path"), mistake));
        }
    }
    Ok(())
}

/// A route's own policy, with what it inherits from `top_policy`.
fn policy_in_force(
    typed: &TypedRoute,
    stored_spec: &Value,
    top_policy: &Policy,
    field: &str,
) -> Result<Policy> {
    let stored_policy = &typed.stored_item(stored_spec)["policy"];
    let mut policy = parse_policy(typed.spec.policy.as_ref(), stored_policy, field)?;
    if typed.inherits_policy() {
        policy = policy.over(top_policy);
    }
    if let [first, second, ..] = policy.logins()[..] {
        let mistake = Mistake::TwoLogins {
            first,
            second,
            can_inherit: typed.index.is_some(),
        };
        return Err(invalid(&format!("{field}.policy"), mistake));
    }
    Ok(policy)
}

/// Parses the policy of the spec or route whose path is `field`.
fn parse_policy(typed: Option<&PolicySpec>, stored: &Value, field: &str) -> Result<Policy> {
    let Some(typed) = typed else {
        return Ok(Policy::default());
    };
    Policy::parse(typed, stored).map_err(|error| {
        invalid(
            &format!("{field}.policy{}", error.place),
            Mistake::Value(error.cause.into()),
        )
    })
}
