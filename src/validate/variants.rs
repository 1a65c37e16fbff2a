//! A route's `methods` and `variants`.

use std::collections::BTreeMap;

use super::destination::DestinationReader;
use super::error::{FieldMistake, InField, Result, invalid};
use crate::api::function_ingress::{MAX_VARIANTS, RouteSpec, VariantSpec};
use crate::model::{Conditions, METHODS, Mistake, Route, Variant, When};

const MAX_HEADERS: usize = 8;
const MAX_HEADER_LENGTH: usize = 256;

/// Adds the methods and the variants of `typed` to `route`, which `reader` has made from it.
pub fn add(typed: &RouteSpec, route: &mut Route, reader: &DestinationReader) -> Result<()> {
    let field = route.field();
    route.methods = parse_methods(&typed.methods)
        .map_err(|mistake| invalid(&format!("{field}.methods"), mistake))?;

    let variants = typed.variants.as_deref().unwrap_or_default();
    if variants.len() > MAX_VARIANTS {
        let mistake = Mistake::TooManyVariants {
            count: variants.len(),
            limit: MAX_VARIANTS,
        };
        return Err(invalid(&format!("{field}.variants"), mistake));
    }
    for (index, variant) in variants.iter().enumerate() {
        let variant = parse_variant(variant, typed, route, reader)
            .map_err(|mistake| mistake.within(&format!("{field}.variants[{index}]")))?;
        route.variants.push(variant);
    }

    let first_share = route
        .variants
        .iter()
        .position(|variant| variant.share().is_some());
    if let Some(index) = first_share
        && variants_match_every_request(route)
    {
        let field = format!("{field}.variants[{index}]");
        return Err(invalid(&field, Mistake::NothingLeftToShare));
    }
    Ok(())
}

/// `route` has only the variants that come before this one.
fn parse_variant(
    typed: &VariantSpec,
    typed_route: &RouteSpec,
    route: &Route,
    reader: &DestinationReader,
) -> Result<Variant, FieldMistake> {
    // A variant takes from its route what it does not say itself, apart from async.
    let as_route = RouteSpec {
        function: typed.function.clone(),
        function_namespace: function_namespace(typed, route),
        r#async: typed.r#async,
        port: typed.port.clone().or(typed_route.port.clone()),
        path: typed_route.path.clone(),
        path_type: typed_route.path_type.clone(),
        bypass_gateway: typed_route.bypass_gateway,
        ..RouteSpec::default()
    };
    Ok(Variant {
        route: reader.read(&as_route)?,
        when: parse_when(typed, route)?,
    })
}

/// A variant's function is in the namespace of its route's, unless the variant names one, in that field or after a dot.
fn function_namespace(typed: &VariantSpec, route: &Route) -> Option<String> {
    if typed.function_namespace.is_some() || typed.function.contains('.') {
        return typed.function_namespace.clone();
    }
    let (_, namespace) = route.function()?;
    namespace.map(String::from)
}

/// Reads which requests a variant gets: either those that match, or a share of the rest.
fn parse_when(typed: &VariantSpec, route: &Route) -> Result<When, FieldMistake> {
    let methods = parse_methods(&typed.methods).in_field("methods")?;
    let headers = parse_headers(typed).in_field("headers")?;
    let has_match = !methods.is_empty() || !headers.is_empty();
    match typed.weight {
        Some(_) if has_match => Err(FieldMistake::new("weight", Mistake::WeightWithMatch)),
        Some(weight) => when_share(weight, route).in_field("weight"),
        None if has_match => when_matches(&methods, &headers, route),
        None => Err(FieldMistake::of_whole_item(Mistake::VariantWithoutMatch)),
    }
}

fn when_share(weight: i32, route: &Route) -> Result<When, Mistake> {
    let given: i32 = route.variants.iter().filter_map(Variant::share).sum();
    if (0..=100 - given).contains(&weight) {
        Ok(When::Share(weight))
    } else if given == 0 {
        Err(Mistake::NotAPercentage { weight })
    } else {
        Err(Mistake::WeightsTooHigh { given })
    }
}

/// The matches of a variant, less those whose requests all go to an earlier variant.
fn when_matches(
    methods: &[String],
    headers: &BTreeMap<String, String>,
    route: &Route,
) -> Result<When, FieldMistake> {
    for method in methods {
        if !route.methods.is_empty() && !route.methods.contains(method) {
            let mistake = Mistake::MethodOutsideRoute {
                method: method.clone(),
            };
            return Err(FieldMistake::new("methods", mistake));
        }
    }
    let methods = if methods.is_empty() {
        &route.methods
    } else {
        methods
    };
    let mut matches = Conditions::for_methods(methods, headers);
    matches.retain(|conditions| !is_taken_by_variant(conditions, route));
    if matches.is_empty() {
        return Err(FieldMistake::of_whole_item(Mistake::UnreachableVariant));
    }
    Ok(When::Matches(matches))
}

fn variants_match_every_request(route: &Route) -> bool {
    Conditions::for_methods(&route.methods, &BTreeMap::new())
        .iter()
        .all(|conditions| is_taken_by_variant(conditions, route))
}

/// Whether one of the route's variants already matches every request that meets these conditions.
fn is_taken_by_variant(conditions: &Conditions, route: &Route) -> bool {
    let mut taken = route.variants.iter().filter_map(Variant::matches).flatten();
    taken.any(|earlier| conditions.implies(earlier))
}

/// Gives each method once, in upper case and in the order of [`METHODS`].
fn parse_methods(typed: &Option<Vec<String>>) -> Result<Vec<String>, Mistake> {
    let mut wanted = Vec::new();
    for method in typed.as_deref().unwrap_or_default() {
        let method = method.trim().to_ascii_uppercase();
        if !METHODS.contains(&method.as_str()) {
            return Err(Mistake::NotAMethod {
                typed: method,
                methods: METHODS.join(", "),
            });
        }
        wanted.push(method);
    }
    let in_order = METHODS.into_iter().map(String::from);
    Ok(in_order.filter(|method| wanted.contains(method)).collect())
}

/// Gives the headers by their names in lower case. Each is safe to write into a proxy's rule or annotation as it is.
fn parse_headers(typed: &VariantSpec) -> Result<BTreeMap<String, String>, Mistake> {
    let mut headers = BTreeMap::new();
    let Some(typed_headers) = &typed.headers else {
        return Ok(headers);
    };
    for (name, value) in typed_headers {
        if headers.len() == MAX_HEADERS {
            return Err(Mistake::TooManyHeaders { limit: MAX_HEADERS });
        }
        let name = name.trim().to_ascii_lowercase();
        let value = value.trim();
        check_header(&name, value)?;
        if headers.contains_key(&name) {
            return Err(Mistake::HeaderTwice { name });
        }
        headers.insert(name, value.into());
    }
    Ok(headers)
}

fn check_header(name: &str, value: &str) -> Result<(), Mistake> {
    if name.len() > MAX_HEADER_LENGTH || value.len() > MAX_HEADER_LENGTH {
        return Err(Mistake::HeaderTooLong {
            limit: MAX_HEADER_LENGTH,
        });
    }
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(Mistake::NotAHeader { name: name.into() });
    }
    if name == "host" {
        return Err(Mistake::HostHeader);
    }
    if value.starts_with('~') {
        return Err(Mistake::HeaderLikeRegex {
            value: value.into(),
        });
    }
    if value.is_empty() {
        return Err(Mistake::EmptyHeader { name: name.into() });
    }
    for character in value.chars() {
        let is_printable = character.is_ascii_graphic() || character == ' ';
        if !is_printable || "\"'`\\$".contains(character) {
            return Err(Mistake::HeaderCharacter {
                name: name.into(),
                character,
            });
        }
    }
    Ok(())
}
