//! A route's `methods` and `variants`.

use std::collections::BTreeMap;

use super::routes::Checked;
use super::{Result, at_most, invalid};
use crate::api::function_ingress::{MAX_VARIANTS, RouteSpec, Spec, VariantSpec};
use crate::model::{Conditions, METHODS, Route, Variant, When, field_of};

const MAX_HEADERS: usize = 8;
const MAX_HEADER_LENGTH: usize = 256;

/// Adds them to `route`. `destination` reads a route's function and back end.
pub fn add(
    typed: &RouteSpec,
    route: &mut Route,
    destination: impl Fn(&RouteSpec) -> Checked<Route>,
) -> Result<()> {
    let field = route.field();
    route.methods =
        methods(&typed.methods).map_err(|cause| invalid(&format!("{field}.methods"), cause))?;
    at_most(
        &format!("{field}.variants"),
        typed.variants.as_ref().map_or(0, Vec::len),
        MAX_VARIANTS,
        "give fewer",
    )?;
    for (index, variant) in typed.variants.iter().flatten().enumerate() {
        let refuse = |(name, cause): (&str, String)| {
            invalid(
                format!("{field}.variants[{index}].{name}").trim_end_matches('.'),
                cause,
            )
        };
        // It takes from the route what it does not say itself, apart from async.
        let inherited = route
            .function()
            .and_then(|(_, namespace)| namespace)
            .filter(|_| !variant.function.contains('.'))
            .map(String::from);
        let as_route = RouteSpec {
            function: variant.function.clone(),
            function_namespace: variant.function_namespace.clone().or(inherited),
            r#async: variant.r#async,
            port: variant.port.clone().or(typed.port.clone()),
            path: typed.path.clone(),
            path_type: typed.path_type.clone(),
            bypass_gateway: typed.bypass_gateway,
            ..RouteSpec::default()
        };
        let own = destination(&as_route).map_err(refuse)?;
        let when = when(variant, route).map_err(refuse)?;
        route.variants.push(Variant { route: own, when });
    }
    let is_taken = |own: &Conditions| {
        route
            .variants
            .iter()
            .filter_map(Variant::matches)
            .flatten()
            .any(|it| own.implies(it))
    };
    match route
        .variants
        .iter()
        .position(|variant| variant.share().is_some())
    {
        Some(index)
            if Conditions::for_methods(&route.methods, &BTreeMap::new())
                .iter()
                .all(is_taken) =>
        {
            Err(invalid(
                &format!("{field}.variants[{index}]"),
                "other variants get all of the route's requests; remove it",
            ))
        }
        _ => Ok(()),
    }
}

/// A warning for each async route with a variant that does not say whether it is async too.
pub fn not_async(spec: &Spec) -> impl Iterator<Item = String> {
    let further = spec
        .routes
        .iter()
        .flatten()
        .enumerate()
        .map(|(index, it)| (Some(index), it.r#async, &it.variants));
    let all = std::iter::once((None, spec.r#async, &spec.variants)).chain(further);
    all.filter(|(_, is_async, _)| *is_async == Some(true)).filter_map(|(index, _, variants)| {
        let place = variants.iter().flatten().position(|variant| variant.r#async.is_none())?;
        let field = field_of(index);
        Some(format!(
            "{field}.variants[{place}]: the route is async, and this variant is not; give it async: true or false"
        ))
    })
}

fn methods(typed: &Option<Vec<String>>) -> std::result::Result<Vec<String>, String> {
    let all = Vec::from_iter(
        typed
            .iter()
            .flatten()
            .map(|method| method.trim().to_ascii_uppercase()),
    );
    match all
        .iter()
        .find(|method| !METHODS.contains(&method.as_str()))
    {
        Some(other) => Err(format!(
            "{other:?} is not a method; give each as an item of its own, from {}",
            METHODS.join(", ")
        )),
        None => Ok(METHODS
            .into_iter()
            .map(String::from)
            .filter(|method| all.contains(method))
            .collect()),
    }
}

/// `route` has the variants before this one.
fn when(typed: &VariantSpec, route: &Route) -> Checked<When> {
    let (own, headers) = (
        methods(&typed.methods).map_err(|cause| ("methods", cause))?,
        headers(typed)?,
    );
    match (typed.weight, own.is_empty() && headers.is_empty()) {
        (None, true) => Err((
            "",
            "it matches no request; give it headers, methods or a weight".into(),
        )),
        (Some(_), false) => Err((
            "weight",
            "it goes with neither headers nor methods; give each a variant of its own".into(),
        )),
        (Some(weight), true) => {
            let given: i32 = route.variants.iter().filter_map(Variant::share).sum();
            match (0..=100 - given).contains(&weight) {
                true => Ok(When::Share(weight)),
                false if given == 0 => Err((
                    "weight",
                    format!("{weight} is not a percentage; give 0 to 100"),
                )),
                false => Err((
                    "weight",
                    format!(
                        "earlier variants have {given} per cent, and all add up to 100 at most; lower one of them"
                    ),
                )),
            }
        }
        (None, false) => {
            if let Some(other) = own
                .iter()
                .find(|method| !route.methods.is_empty() && !route.methods.contains(method))
            {
                return Err((
                    "methods",
                    format!(
                        "the route does not match {other}; add it to the route's methods, or remove it"
                    ),
                ));
            }
            let mut all = Conditions::for_methods(
                if own.is_empty() { &route.methods } else { &own },
                &headers,
            );
            let earlier = || route.variants.iter().filter_map(Variant::matches).flatten();
            all.retain(|conditions| !earlier().any(|first| conditions.implies(first)));
            match all.is_empty() {
                true => Err((
                    "",
                    "earlier variants get all of its requests; move it up, or remove it".into(),
                )),
                false => Ok(When::Matches(all)),
            }
        }
    }
}

/// Each is safe to write into a proxy's rule or annotation as it is.
fn headers(typed: &VariantSpec) -> Checked<BTreeMap<String, String>> {
    let mut all = BTreeMap::new();
    for (name, value) in typed.headers.iter().flatten() {
        let (name, value) = (name.trim().to_ascii_lowercase(), value.trim());
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let is_plain = |c: char| (c.is_ascii_graphic() || c == ' ') && !"\"'`\\$".contains(c);
        let cause = match value.chars().find(|c| !is_plain(*c)) {
            _ if all.len() == MAX_HEADERS => format!("it has more than {MAX_HEADERS}; give fewer"),
            _ if name.len().max(value.len()) > MAX_HEADER_LENGTH => {
                format!("a name or value has at most {MAX_HEADER_LENGTH} characters")
            }
            _ if !is_name => {
                format!(
                    "{name:?} cannot be matched; give a header's name with only letters, digits and dashes"
                )
            }
            _ if name == "host" => {
                "the host is no header to match; give it a FunctionIngress of its own".into()
            }
            _ if value.starts_with('~') => {
                format!(
                    "some proxies take {value:?} for a regex; give a value with no ~ at its start"
                )
            }
            _ if value.is_empty() => format!("{name} has no value; give the exact one to match"),
            Some(c) => format!(
                "the value of {name} has {c:?}; use ASCII, with no quote, backtick, backslash or $"
            ),
            None if all.contains_key(&name) => {
                format!("{name} is given twice, since letter case does not count; keep one")
            }
            None => {
                all.insert(name, value.into());
                continue;
            }
        };
        return Err(("headers", cause));
    }
    Ok(all)
}
