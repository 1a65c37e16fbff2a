//! A variant as a canary: a second Ingress with the same paths, which takes a share of the first one's requests.

use serde_json::{Value, json};

use super::{DOMAIN, check_for_aks};
use crate::api::Labels;
use crate::model::{Route, ValidSpec, When};
use crate::proxy::Input;

/// The annotations that make a copy of the route's Ingress its canary.
pub fn annotations(input: &Input) -> Result<Labels, String> {
    let Input { spec, route, .. } = input;
    let refuse = |cause: &str| Err(format!("{cause}; use a Gateway for that"));
    let ([variant], None) = (&route.variants[..], &route.target) else {
        return refuse("ingress-nginx takes one variant on a route, and only with bypassGateway");
    };
    if let Some(key) = spec
        .annotations
        .keys()
        .find(|key| key.starts_with(&format!("{DOMAIN}/canary")))
    {
        return Err(format!(
            "variants and {key} both make a canary; remove one of them"
        ));
    }
    // A canary is attached to the main Ingress's Service, wherever that is used.
    let is_shared = |backend| {
        spec.routes
            .iter()
            .flat_map(|it| it.with_variants())
            .filter(|it| it.backend == backend)
            .count()
            > 1
    };
    if let Some(backend) = [&route.backend, &variant.route.backend]
        .into_iter()
        .find(|it| is_shared((*it).clone()))
    {
        let service = &backend.service;
        return Err(format!(
            "on ingress-nginx a canary would affect every route to {service}; give this route Services of its own"
        ));
    }
    let is_plain = |value: &str| {
        value
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._~/:".contains(c))
    };
    let settings = match &variant.when {
        When::Share(weight) => vec![("canary-weight", weight.to_string())],
        When::Matches(all) => match (
            &all[..],
            Vec::from_iter(all.iter().flat_map(|it| &it.headers)).as_slice(),
        ) {
            ([only], [(name, value)]) if only.method.is_none() && is_plain(value) => {
                vec![
                    ("canary-by-header", (*name).clone()),
                    ("canary-by-header-value", (*value).clone()),
                ]
            }
            _ => {
                return refuse(
                    "ingress-nginx matches no method, and one header, whose value has only letters, digits and -._~/:",
                );
            }
        },
    };
    let all = settings
        .into_iter()
        .chain([("canary", "true".into())])
        .map(|(name, value)| (format!("{DOMAIN}/{name}"), value.into()));
    let annotations = all.collect();
    check_for_aks(input, &annotations).map(|()| annotations)
}

/// The other way: the variants that do what a FunctionIngress with these annotations does, or why none do.
pub fn as_variants(spec: &ValidSpec) -> Result<Vec<Value>, String> {
    // ingress-nginx takes an empty value for none, and Helm's templates leave many.
    let get = |name: &str| {
        spec.annotations
            .get(&format!("{DOMAIN}/canary-{name}"))
            .map(|value| value.trim())
            .filter(|it| !it.is_empty())
    };
    let [route @ Route { target: None, .. }] = &spec.routes[..] else {
        return Err("only a canary with one route and bypassGateway can become a variant".into());
    };
    if !(spec.parents.is_empty()
        && spec.redirect_from.is_empty()
        && route.policy.is_empty()
        && route.variants.is_empty())
    {
        return Err(
            "its parentRefs, redirectFrom, policy or variants would be lost in a variant; remove those first".into()
        );
    }
    if let Some(name) = ["by-cookie", "by-header-pattern", "weight-total"]
        .into_iter()
        .find(|name| get(name).is_some_and(|value| (*name, value) != ("weight-total", "100")))
    {
        return Err(format!("no variant does what canary-{name} does"));
    }
    let weight = get("weight")
        .map(|text| {
            text.parse::<u8>()
                .map_err(|_| format!("{text:?} is not a weight"))
        })
        .transpose()?;
    let variant = |field: &str, when| json!({"function": route.backend.service, "port": route.backend.port, field: when});
    let by_header = |name: &str, value: &str| variant("headers", json!({name: value}));
    match (get("by-header"), get("by-header-value"), weight.unwrap_or(0)) {
        (None, _, weight) => Ok(vec![variant("weight", json!(weight))]),
        (Some(name), value, 0) => Ok(vec![by_header(name, value.unwrap_or("always"))]),
        (Some(name), Some(value), weight) => Ok(vec![by_header(name, value), variant("weight", json!(weight))]),
        (Some(_), None, _) => Err("a header that says `never` exempts a request from the weight, and no variant can; set canary-by-header-value: always to do without that".into()),
    }
}
