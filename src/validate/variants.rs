//! A route's `methods` and `variants`.

use std::collections::BTreeMap;

use super::routes::Checked;
use super::{Result, invalid};
use crate::api::function_ingress::{MAX_VARIANTS, RouteSpec, VariantSpec};
use crate::model::{Conditions, METHODS, Mistake, Route, Variant, When};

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
    let count = typed.variants.as_ref().map_or(0, Vec::len);
    if count > MAX_VARIANTS {
        return Err(invalid(
            &format!("{field}.variants"),
            Mistake::TooManyVariants {
                count,
                limit: MAX_VARIANTS,
            },
        ));
    }
    for (index, variant) in typed.variants.iter().flatten().enumerate() {
        let refuse = |(name, cause): (&str, Mistake)| {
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
                Mistake::NothingLeftToShare,
            ))
        }
        _ => Ok(()),
    }
}

fn methods(typed: &Option<Vec<String>>) -> std::result::Result<Vec<String>, Mistake> {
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
        Some(other) => Err(Mistake::NotAMethod {
            typed: other.to_string(),
            methods: METHODS.join(", "),
        }),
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
        (None, true) => Err(("", Mistake::VariantWithoutMatch)),
        (Some(_), false) => Err(("weight", Mistake::WeightWithMatch)),
        (Some(weight), true) => {
            let given: i32 = route.variants.iter().filter_map(Variant::share).sum();
            match (0..=100 - given).contains(&weight) {
                true => Ok(When::Share(weight)),
                false if given == 0 => Err(("weight", Mistake::NotAPercentage { weight })),
                false => Err(("weight", Mistake::WeightsTooHigh { given })),
            }
        }
        (None, false) => {
            if let Some(other) = own
                .iter()
                .find(|method| !route.methods.is_empty() && !route.methods.contains(method))
            {
                return Err((
                    "methods",
                    Mistake::MethodOutsideRoute {
                        method: other.to_string(),
                    },
                ));
            }
            let mut all = Conditions::for_methods(
                if own.is_empty() { &route.methods } else { &own },
                &headers,
            );
            let earlier = || route.variants.iter().filter_map(Variant::matches).flatten();
            all.retain(|conditions| !earlier().any(|first| conditions.implies(first)));
            match all.is_empty() {
                true => Err(("", Mistake::UnreachableVariant)),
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
            _ if all.len() == MAX_HEADERS => Mistake::TooManyHeaders { limit: MAX_HEADERS },
            _ if name.len().max(value.len()) > MAX_HEADER_LENGTH => Mistake::HeaderTooLong {
                limit: MAX_HEADER_LENGTH,
            },
            _ if !is_name => Mistake::NotAHeader {
                name: name.to_string(),
            },
            _ if name == "host" => Mistake::HostHeader,
            _ if value.starts_with('~') => Mistake::HeaderLikeRegex {
                value: value.to_string(),
            },
            _ if value.is_empty() => Mistake::EmptyHeader {
                name: name.to_string(),
            },
            Some(c) => Mistake::HeaderCharacter {
                name: name.to_string(),
                character: c,
            },
            None if all.contains_key(&name) => Mistake::HeaderTwice {
                name: name.to_string(),
            },
            None => {
                all.insert(name, value.into());
                continue;
            }
        };
        return Err(("headers", cause));
    }
    Ok(all)
}
