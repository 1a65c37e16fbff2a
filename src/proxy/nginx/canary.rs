//! A variant as a canary: a second Ingress with the same paths, which takes a share of the first one's requests.

use super::refusal::Refusal;
use super::{DOMAIN, check_for_aks};
use crate::api::Labels;
use crate::model::{Obstacle, When};
use crate::proxy::Input;

/// The annotations that make a copy of the route's Ingress its canary.
pub fn annotations(input: &Input) -> Result<Labels, Obstacle> {
    let Input { spec, route, .. } = input;
    let ([variant], None) = (&route.variants[..], &route.target) else {
        return Err(Refusal::OneVariant.into());
    };
    if let Some(key) = spec
        .annotations
        .keys()
        .find(|key| key.starts_with(&format!("{DOMAIN}/canary")))
    {
        return Err(Refusal::CanaryTwice {
            key: key.to_string(),
        }
        .into());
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
        return Err(Refusal::SharedService {
            service: service.to_string(),
        }
        .into());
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
                return Err(Refusal::VariantMatch.into());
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
