//! The top-level route, and those in `spec.routes`.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;

use super::{Result, at_most, invalid, variants};
use crate::api::function_ingress::MAX_ROUTES;

use crate::api::{Backend, Key, Labels, PathType, Port, Text, function_ingress as crd};
use crate::model::{MISSPELT_REST, Mistake, Mount, Route, Settings, Team, field_of};
use crate::policy::{Policy, PolicySpec};
use crate::values::{dns_label, given};

pub const DEFAULT_PORT: Port = Port::Number(8080);
/// How ingress-nginx's docs end a prefix.
const NGINX_REST: &str = "(/|$)(.*)";

/// An error is the route's field, and the mistake in it.
pub(super) type Checked<T> = std::result::Result<T, (&'static str, Mistake)>;

pub fn routes(
    spec: &crd::FunctionIngressSpec,
    stored: &Value,
    key: &Key,
    annotations: &Labels,
    settings: &Settings,
    team: Option<&Team>,
) -> Result<Vec<Route>> {
    at_most(
        "spec.routes",
        spec.routes.as_ref().map_or(0, Vec::len),
        MAX_ROUTES,
    )?;
    let inherited = given(&spec.function_namespace)
        .or(team.map(|_| key.namespace()))
        .map(dns_label)
        .transpose();
    let inherited = inherited.map_err(|cause| invalid("spec.functionNamespace", cause))?;
    let top_policy = policy(spec.policy.as_ref(), &stored["policy"], "spec")?;
    let gateway = team.map_or(&settings.gateway, |team| &team.stand_in);

    let mut routes: Vec<Route> = Vec::new();
    for (index, typed, keeps_groups) in as_typed(spec, annotations) {
        let field = field_of(index);
        if index.is_none()
            && spec.routes.is_some()
            && typed.function.trim().is_empty()
            && (typed.methods.is_some() || typed.variants.is_some())
        {
            return Err(invalid("spec.function", Mistake::NoFunctionForVariants));
        }
        let read = |typed: &crd::RouteSpec| {
            route(
                typed,
                index,
                inherited.as_deref(),
                keeps_groups,
                key,
                gateway,
            )
        };
        let mut route =
            read(&typed).map_err(|(name, cause)| invalid(&format!("{field}.{name}"), cause))?;
        variants::add(&typed, &mut route, read)?;
        // As typed, `/pay` is only the start of a path to some proxies, and would get another team's `/payroll`.
        if let (Some(_), None, Mount::Prefix(_)) = (team, &route.target, &route.mount) {
            (route.path, route.path_type) =
                (Some(route.mount.path().into()), Some(PathType::Prefix));
        }
        if let Some(twin) = routes.iter().find(|other| other.mount == route.mount) {
            let cause = Mistake::MountedTwice {
                mount: route.mount.clone(),
                first: twin.field(),
            };
            return Err(invalid(&format!("{field}.path"), cause));
        }
        let own = policy(
            typed.policy.as_ref(),
            &stored["routes"][index.unwrap_or_default()]["policy"],
            &field,
        )?;
        route.policy = if typed.inherit_policy == Some(false) {
            own
        } else {
            own.over(&top_policy)
        };
        if let [first, second, ..] = route.policy.logins()[..] {
            let mistake = Mistake::TwoLogins {
                first,
                second,
                can_inherit: index.is_some(),
            };
            return Err(invalid(&format!("{field}.policy"), mistake));
        }
        routes.push(route);
    }
    Ok(routes)
}

/// The policy of the route whose field is `route`.
fn policy(typed: Option<&PolicySpec>, stored: &Value, route: &str) -> Result<Policy> {
    let Some(typed) = typed else {
        return Ok(Policy::default());
    };
    Policy::parse(typed, stored).map_err(|error| {
        invalid(
            &format!("{route}.policy{}", error.place),
            Mistake::Value(error.cause.into()),
        )
    })
}

/// Each route's place and fields, and whether the user's own rewrite uses its path's groups.
pub(super) fn as_typed(
    spec: &crd::FunctionIngressSpec,
    annotations: &Labels,
) -> Vec<(Option<usize>, crd::RouteSpec, bool)> {
    let further = spec.routes.clone().unwrap_or_default();
    let top = crd::RouteSpec {
        function: spec.function.clone().unwrap_or_default(),
        function_namespace: spec.function_namespace.clone(),
        path: spec.path.clone(),
        path_type: spec.path_type.clone(),
        r#async: spec.r#async,
        bypass_gateway: spec.bypass_gateway,
        port: spec.port.clone(),
        methods: spec.methods.clone(),
        variants: spec.variants.clone(),
        ..crd::RouteSpec::default()
    };
    let has_top = further.is_empty()
        || [&spec.function, &spec.path, &spec.path_type]
            .into_iter()
            .any(|field| given(field).is_some())
        || [spec.r#async, spec.bypass_gateway].contains(&Some(true))
        || spec.port.is_some()
        || spec.methods.as_ref().is_some_and(|all| !all.is_empty())
        || spec.variants.as_ref().is_some_and(|all| !all.is_empty());
    let is_path = |value: &&Text| value.starts_with('/') || value.contains("function/");
    let has_group = |value: &Text| {
        ["$1", "$2", "${1}", "${2}"]
            .iter()
            .any(|group| value.contains(group))
    };
    let uses_groups = annotations.values().filter(is_path).any(has_group);
    // With rewrite: true, the user's own rewrite is for the top-level route alone.
    let numbered = further.into_iter().enumerate();
    let numbered = numbered.map(|(index, route)| {
        (
            Some(index),
            route,
            uses_groups && spec.rewrite == Some(false),
        )
    });
    has_top
        .then_some((None, top, uses_groups))
        .into_iter()
        .chain(numbered)
        .collect()
}

/// The route for the hosts in `redirectFrom`. An Ingress has to name a back end, so it borrows one.
pub fn redirect(first: &Route) -> Route {
    Route {
        index: None,
        mount: Mount::Prefix(String::new()),
        path: None,
        path_type: None,
        is_misspelt: false,
        backend: first.backend.clone(),
        target: None,
        policy: Policy::default(),
        redirects: true,
        methods: Vec::new(),
        variants: Vec::new(),
    }
}

pub(super) struct Place {
    pub mount: Mount,
    path: Option<String>,
    path_type: Option<PathType>,
    is_misspelt: bool,
}

pub(super) fn place(typed: &crd::RouteSpec, keeps_groups: bool) -> Checked<Place> {
    let mut path_type = given(&typed.path_type)
        .map(PathType::parse)
        .transpose()
        .map_err(|cause| ("pathType", Mistake::from(cause)))?;
    let mut path: Option<String> = given(&typed.path)
        .map(|path| path.trim_start_matches('^'))
        .map(|path| {
            if path.starts_with('/') {
                path.into()
            } else {
                format!("/{path}")
            }
        });
    let bypass = typed.bypass_gateway == Some(true);
    let is_misspelt = cut_off(&mut path, MISSPELT_REST);
    if !keeps_groups
        && path_type != Some(PathType::Exact)
        && cut_off(&mut path, NGINX_REST)
        && bypass
    {
        path_type = Some(PathType::Prefix);
    }
    let parse = if bypass {
        Mount::parse_literal
    } else {
        Mount::parse
    };
    let mount = parse(path.as_deref().unwrap_or("/"), path_type)
        .map_err(|cause| ("path", Mistake::from(cause)))?;
    Ok(Place {
        mount,
        path,
        path_type,
        is_misspelt,
    })
}

fn route(
    typed: &crd::RouteSpec,
    index: Option<usize>,
    inherited_namespace: Option<&str>,
    keeps_groups: bool,
    key: &Key,
    gateway: &Backend,
) -> Checked<Route> {
    let function = function_name(&typed.function).map_err(|mistake| ("function", mistake))?;
    let namespace = given(&typed.function_namespace).map(dns_label).transpose();
    let namespace = namespace.map_err(|cause| ("functionNamespace", Mistake::from(cause)))?;
    let Place {
        mount,
        path,
        path_type,
        is_misspelt,
    } = place(typed, keeps_groups)?;
    let is_async = typed.r#async == Some(true);

    let (backend, target) = if typed.bypass_gateway == Some(true) {
        if is_async {
            return Err(("async", Mistake::AsyncBypass));
        }
        if let Some(other) = namespace.filter(|namespace| namespace != key.namespace()) {
            let cause = Mistake::BypassToAnotherNamespace { namespace: other };
            return Err(("functionNamespace", cause));
        }
        let port = match &typed.port {
            None => Ok(DEFAULT_PORT),
            Some(IntOrString::Int(number)) => number.to_string().parse(),
            Some(IntOrString::String(text)) => text.parse(),
        };
        let service = dns_label(function).map_err(|cause| ("function", Mistake::from(cause)))?;
        (
            Backend {
                service,
                port: port.map_err(|cause| ("port", Mistake::from(cause)))?,
            },
            None,
        )
    } else {
        if typed.port.is_some() {
            return Err(("port", Mistake::PortWithoutBypass));
        }
        let name = match (function.contains('.'), namespace.as_deref()) {
            (true, Some(_)) => {
                return Err((
                    "function",
                    Mistake::NamespaceTwice {
                        function: function.to_string(),
                    },
                ));
            }
            (true, None) => function.into(),
            (false, own) => own
                .or(inherited_namespace)
                .map_or(function.into(), |namespace| {
                    format!("{function}.{namespace}")
                }),
        };
        (
            gateway.clone(),
            Some(format!(
                "/{}function/{name}",
                if is_async { "async-" } else { "" }
            )),
        )
    };
    Ok(Route {
        index,
        mount,
        path,
        path_type,
        is_misspelt,
        backend,
        target,
        policy: Policy::default(),
        redirects: false,
        methods: Vec::new(),
        variants: Vec::new(),
    })
}

/// Takes `ending` off a path that is a plain prefix without it, and says whether it did.
fn cut_off(path: &mut Option<String>, ending: &str) -> bool {
    let start = path
        .as_deref()
        .and_then(|path| path.strip_suffix(ending))
        .filter(|start| !start.ends_with(')'));
    let Some(Ok(prefix @ Mount::Prefix(_))) = start.map(|start| Mount::parse(start, None)) else {
        return false;
    };
    *path = Some(prefix.path().into());
    true
}

/// One path segment that the gateway takes for a function's name.
fn function_name(typed: &str) -> std::result::Result<&str, Mistake> {
    let name = typed.trim();
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    if name.is_empty() {
        Err(Mistake::NoFunction)
    } else if name.len() <= 253 && name.split('.').all(is_word) {
        Ok(name)
    } else {
        Err(Mistake::NotAFunction {
            typed: typed.to_string(),
        })
    }
}
