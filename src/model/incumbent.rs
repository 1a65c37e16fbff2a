//! The Ingresses that openfaas/ingress-operator, the incumbent, left behind.

use super::record::{INCUMBENT_ANNOTATION, Record};
use super::{MISSPELT_REST, Mount};
use crate::api::json::text;
use crate::api::{Object, annotation, bounded};

/// Works out from the incumbent's copy of the FunctionIngress what it wrote, and what it failed to remove.
pub fn record(object: &Object) -> Option<Record> {
    let ingress = object.ingress()?;
    let annotations = &object.meta.annotations;
    let copy = bounded::parse(annotations.get(INCUMBENT_ANNOTATION)?).ok()?;
    let spec = copy
        .get("spec")
        .filter(|_| copy["metadata"]["name"] == object.key.name())?;

    let mut target = format!("/function/{}", text(&spec["function"]));
    if let namespace = text(&spec["functionNamespace"])
        && !namespace.is_empty()
    {
        target = format!("{target}.{namespace}");
    }
    let holds = |key: &str, value: &str| annotations.get(key).is_some_and(|found| found == value);
    let tls = spec["tls"]["enabled"] == true;
    let issuer = spec["tls"]["issuerRef"]["name"].as_str();
    let was_traefik = holds("traefik.ingress.kubernetes.io/rewrite-target", &target);
    let by_value = [
        (
            "nginx.ingress.kubernetes.io/rewrite-target",
            format!("{target}/$1"),
        ),
        (
            "zalando.org/skipper-filter",
            format!("setPath(\"{target}\")"),
        ),
        (
            "traefik.ingress.kubernetes.io/rewrite-target",
            target.clone(),
        ),
    ];
    let generated = (by_value
        .iter()
        .filter(|(key, value)| holds(key, value))
        .map(|(key, _)| *key))
    .chain(was_traefik.then_some("traefik.ingress.kubernetes.io/rule-type"))
    .chain(
        [annotation::ISSUER, annotation::CLUSTER_ISSUER]
            .into_iter()
            .filter(|key| tls || issuer.is_some_and(|name| holds(key, name))),
    );
    let copied = copy["metadata"]["annotations"]
        .as_object()
        .into_iter()
        .flat_map(|map| map.keys().cloned());
    let listed =
        text(&copy["metadata"]["annotations"]["traefik.ingress.kubernetes.io/router.middlewares"]);
    let path = Some(text(&spec["path"]).trim_end_matches(MISSPELT_REST))
        .filter(|path| !path.is_empty())
        .unwrap_or("/");
    Some(Record {
        name: object.key.name().into(),
        annotations: generated.map(String::from).chain(copied).collect(),
        mounts: Mount::parse(path, None).into_iter().collect(),
        filters: annotation::items(listed).map(String::from).collect(),
        tls,
        secret: ingress
            .tls
            .first()
            .and_then(|entry| entry.secret.clone())
            .filter(|_| tls),
        ..Record::default()
    })
}
