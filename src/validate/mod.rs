//! Turns a FunctionIngress as people type it into a [`ValidSpec`], or says which field is wrong and how to fix it.

mod asked;
mod doubts;
mod limits;

mod routes;
mod set;
mod variants;

pub use asked::{asked_guards, asked_places, guard_settings};
pub use set::{member, set, template};

use serde_json::Value;

use crate::api::cert_manager::GROUP as CERT_MANAGER;
use crate::api::function_ingress::MAX_ALIASES;
use crate::api::gateway::MAX_PARENTS;
use crate::api::{Key, Labels, Object, PathType, annotation, function_ingress as crd};
use crate::model::{
    Issuer, Mistake, Parent, Problem, Route, Secret, Settings, Team, Tls, ValidSpec, Warning,
    record,
};
use crate::values::{Host, NameError, derived_name, dns_label, dns_name, duration, given};

type Result<T> = std::result::Result<T, Problem>;

fn invalid(field: &str, mistake: impl Into<Mistake>) -> Problem {
    Problem::Invalid {
        field: field.into(),
        mistake: mistake.into(),
    }
}

fn check_readable(object: &Object) -> Result<()> {
    match &object.unreadable {
        Some(why) => Err(Problem::Unreadable { why: why.clone() }),
        None => Ok(()),
    }
}

/// The spec as it is stored, in the type that it should have.
fn deserialize<T: serde::de::DeserializeOwned>(stored: &Value) -> Result<T> {
    serde_path_to_error::deserialize(stored).map_err(|error| {
        let field = format!("spec.{}", error.path());
        let cause = crate::api::json::in_plain_words(error.inner());
        invalid(field.trim_end_matches('.'), Mistake::WrongType { cause })
    })
}

pub fn validate(object: &Object, settings: &Settings) -> Result<ValidSpec> {
    check_readable(object)?;
    let stored = object.function_ingress().unwrap_or(&Value::Null);
    let spec: crd::FunctionIngressSpec = deserialize(stored)?;
    let mut warnings = Vec::new();
    let annotations = copied(&object.meta.annotations);
    let host = Host::parse(&spec.domain).map_err(|cause| invalid("spec.domain", cause))?;
    let parents = parents(&spec, &object.key)?;
    let own_class = annotations.get(annotation::CLASS).map(|class| class.trim());
    let class = given(&spec.ingress_type).or(parents
        .is_empty()
        .then_some(settings.default_class.as_str()));
    let aliases = further_hosts(&spec.aliases, "spec.aliases", &host)?;
    let team = Team::of(&object.key, settings);
    let routes = routes::routes(
        &spec,
        stored,
        &object.key,
        &annotations,
        settings,
        team.as_ref(),
    )?;
    let redirect_from = redirect_from(&spec, &host, &aliases)?;
    let mut valid = ValidSpec {
        key: object.key.clone(),
        team,
        aliases,
        redirect_route: routes
            .first()
            .filter(|_| !redirect_from.is_empty())
            .map(routes::redirect),
        redirect_from,
        class: class.map(|class| own_class.unwrap_or(class).into()),
        overruled_class: given(&spec.ingress_type)
            .filter(|_| own_class.is_some())
            .map(String::from),
        parents,
        routes,
        rewrite: spec.rewrite.unwrap_or(true),
        tls: tls(&spec, &object.key, &host, &annotations, &mut warnings)?,
        warnings: Vec::new(),
        timeout_seconds: given(&spec.timeout).map(timeout).transpose()?,
        cluster_domain: settings.cluster_domain.clone(),
        labels: copied(&object.meta.labels),
        has_newer_fields: false,
        host,
        annotations,
    };
    limits::check(&valid)?;
    valid.has_newer_fields = has_newer_fields(&valid, given(&spec.path_type).is_some());
    warnings.extend(doubts::about(&spec, &valid));
    valid.warnings = warnings;
    Ok(valid)
}

/// It goes by their effect, so that spelling out a default changes nothing.
fn has_newer_fields(spec: &ValidSpec, has_path_type: bool) -> bool {
    let differs = |route: &Route| match route.target {
        Some(_) => route.is_async() || route.path_type == Some(PathType::Exact),
        None => has_path_type || route.backend.port != routes::DEFAULT_PORT,
    };
    let has_own_secret = |tls: &Tls| {
        tls.secret != Secret::KeyVault && tls.secret != usual_secret(&spec.key, &spec.host)
    };
    let has_more = |route: &Route| {
        !route.policy.is_empty() || !route.methods.is_empty() || !route.variants.is_empty()
    };
    spec.routes
        .iter()
        .any(|route| route.index.is_none() && (differs(route) || has_more(route)))
        || !spec.rewrite
        || spec.timeout_seconds.is_some()
        || spec.redirect().is_some()
        || spec.tls.as_ref().is_some_and(has_own_secret)
        || spec.issuer().is_some_and(|issuer| {
            issuer.group != CERT_MANAGER && annotated_issuer(&spec.annotations).is_none()
        })
}

/// Leaves out deployment tools' bookkeeping: a copy would make them take the Ingress for theirs, and prune it.
fn copied(metadata: &Labels) -> Labels {
    const DOMAINS: [&str; 9] = [
        "kubectl.kubernetes.io",
        "applyset.kubernetes.io",
        "config.kubernetes.io",
        "config.k8s.io",
        "helm.sh",
        "meta.helm.sh",
        "argocd.argoproj.io",
        "fluxcd.io",
        "kapp.k14s.io",
    ];
    const KEYS: [&str; 5] = [
        "app.kubernetes.io/instance",
        "app.kubernetes.io/managed-by",
        "kubernetes.io/change-cause",
        record::ANNOTATION,
        record::INCUMBENT_ANNOTATION,
    ];
    let is_bookkeeping = |key: &str| {
        KEYS.contains(&key)
            || key.split_once('/').is_some_and(|(domain, _)| {
                DOMAINS.contains(&domain) || domain.ends_with(".fluxcd.io")
            })
    };
    metadata
        .iter()
        .filter(|(key, _)| !is_bookkeeping(key))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// For a list whose items do not depend on each other.
fn at_most(field: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        return Err(invalid(field, Mistake::TooManyItems { count, limit }));
    }
    Ok(())
}

/// Without the domain itself.
fn further_hosts(typed: &Option<Vec<String>>, field: &str, domain: &Host) -> Result<Vec<Host>> {
    let typed = typed.as_deref().unwrap_or_default();
    at_most(field, typed.len(), MAX_ALIASES)?;
    let mut hosts = Vec::new();
    for (index, host) in typed.iter().enumerate() {
        let field = format!("{field}[{index}]");
        let host = Host::parse(host).map_err(|cause| invalid(&field, cause))?;
        if host.is_any() || domain.is_any() {
            return Err(invalid(&field, Mistake::AnyHostAmongOthers));
        }
        if host != *domain && !hosts.contains(&host) {
            hosts.push(host);
        }
    }
    Ok(hosts)
}

fn redirect_from(
    spec: &crd::FunctionIngressSpec,
    domain: &Host,
    aliases: &[Host],
) -> Result<Vec<Host>> {
    const FIELD: &str = "spec.redirectFrom";
    let hosts = further_hosts(&spec.redirect_from, FIELD, domain)?;
    for from in spec
        .redirect_from
        .iter()
        .flatten()
        .filter_map(|typed| Host::parse(typed).ok())
    {
        if domain.is_wildcard() {
            return Err(invalid(
                FIELD,
                Mistake::RedirectToWildcard {
                    domain: domain.clone(),
                },
            ));
        }
        if let Some(served) = aliases.iter().chain([domain]).find(|to| from.covers(to)) {
            return Err(invalid(
                FIELD,
                Mistake::RedirectsServedHost {
                    from: from.clone(),
                    served: served.clone(),
                },
            ));
        }
    }
    Ok(hosts)
}

fn tls(
    spec: &crd::FunctionIngressSpec,
    key: &Key,
    host: &Host,
    annotations: &Labels,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Tls>> {
    let typed = spec.tls.clone().unwrap_or_default();
    let redirect = typed.redirect;
    if annotations
        .get(annotation::KEY_VAULT_URI)
        .is_some_and(|uri| !uri.trim().is_empty())
    {
        if typed.issuer_ref.is_some() {
            warnings.push(Warning::IssuerBesideKeyVault);
        }
        return Ok(Some(Tls {
            secret: Secret::KeyVault,
            issuer: None,
            redirect,
        }));
    }
    if annotation::is_true(annotations, annotation::KEY_VAULT_MANAGED) {
        warnings.push(Warning::AnnotationNeedsAnother {
            key: annotation::KEY_VAULT_MANAGED,
            missing: annotation::KEY_VAULT_URI,
        });
    }
    if typed.enabled != Some(true) {
        if typed.enabled.is_none()
            && (typed.issuer_ref.is_some() || typed.secret_name.is_some() || redirect.is_some())
        {
            warnings.push(Warning::TlsNotEnabled);
        }
        return Ok(None);
    }

    let secret = match typed.secret_name.as_deref().map(str::trim) {
        Some("") => Secret::ControllerDefault,
        Some(name) => {
            Secret::Named(dns_name(name).map_err(|cause| invalid("spec.tls.secretName", cause))?)
        }
        None => usual_secret(key, host),
    };
    let issuer = issuer(annotated_issuer(annotations).or(typed.issuer_ref))?;
    if issuer.is_some() && secret == Secret::ControllerDefault {
        return Err(invalid("spec.tls.secretName", Mistake::IssuerWithoutSecret));
    }
    if issuer.is_some() && host.is_any() {
        return Err(invalid("spec.tls.issuerRef", Mistake::IssuerWithoutHost));
    }
    Ok(Some(Tls {
        secret,
        issuer,
        redirect,
    }))
}

fn usual_secret(key: &Key, host: &Host) -> Secret {
    let stem = if host.is_any() {
        key.name().into()
    } else {
        host.as_str().replace('*', "wildcard")
    };
    Secret::Named(
        dns_name(&format!("{stem}-cert")).unwrap_or_else(|_| derived_name(&stem, &["cert"])),
    )
}

/// The user's annotations win over `issuerRef`, as over everything generated.
fn annotated_issuer(annotations: &Labels) -> Option<crd::IssuerRef> {
    let get = |key| annotations.get(key).map(String::from);
    if let Some(name) = get(annotation::CLUSTER_ISSUER) {
        return Some(crd::IssuerRef {
            name,
            kind: Some("ClusterIssuer".into()),
            group: None,
        });
    }
    let name = get(annotation::ISSUER)?;
    Some(crd::IssuerRef {
        name,
        kind: get(annotation::ISSUER_KIND),
        group: get(annotation::ISSUER_GROUP),
    })
}

fn issuer(typed: Option<crd::IssuerRef>) -> Result<Option<Issuer>> {
    let Some(typed) = typed.filter(|issuer| !issuer.name.trim().is_empty()) else {
        return Ok(None);
    };
    let name = dns_name(&typed.name).map_err(|cause| invalid("spec.tls.issuerRef.name", cause))?;
    let group = dns_name(given(&typed.group).unwrap_or(CERT_MANAGER));
    let group = group.map_err(|cause| invalid("spec.tls.issuerRef.group", cause))?;
    let kind = given(&typed.kind).unwrap_or("Issuer");
    let kind = match ["Issuer", "ClusterIssuer"]
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(kind))
    {
        Some(known) => known,
        None if group != CERT_MANAGER && kind.chars().all(|c| c.is_ascii_alphanumeric()) => kind,
        None => {
            let cause = Mistake::IssuerKind {
                typed: kind.to_string(),
            };
            return Err(invalid("spec.tls.issuerRef.kind", cause));
        }
    };
    Ok(Some(Issuer {
        name,
        kind: kind.into(),
        group,
    }))
}

fn parents(spec: &crd::FunctionIngressSpec, key: &Key) -> Result<Vec<Parent>> {
    at_most(
        "spec.parentRefs",
        spec.parent_refs.as_ref().map_or(0, Vec::len),
        MAX_PARENTS,
    )?;
    let mut parents = Vec::new();
    for (index, typed) in spec.parent_refs.iter().flatten().enumerate() {
        let at = |field| {
            move |cause: NameError| invalid(&format!("spec.parentRefs[{index}].{field}"), cause)
        };
        let namespace = dns_label(given(&typed.namespace).unwrap_or(key.namespace()))
            .map_err(at("namespace"))?;
        let parent = Parent {
            gateway: Key::new(&namespace, &dns_name(&typed.name).map_err(at("name"))?),
            section: given(&typed.section_name)
                .map(dns_name)
                .transpose()
                .map_err(at("sectionName"))?,
        };
        if !parents.contains(&parent) {
            parents.push(parent);
        }
    }
    // Gateway API refuses a Gateway that is named both whole and by listener; the whole covers the listener.
    let whole: Vec<_> = parents
        .iter()
        .filter(|p| p.section.is_none())
        .map(|p| p.gateway.clone())
        .collect();
    parents.retain(|parent| parent.section.is_none() || !whole.contains(&parent.gateway));
    Ok(parents)
}

/// Whole seconds, rounded up, which is what every controller can express.
fn timeout(typed: &str) -> Result<u64> {
    match duration::parse(typed).map(|time| time.as_millis().div_ceil(1000)) {
        Ok(seconds @ 1..=86_400) => Ok(seconds as u64),
        _ => Err(invalid(
            "spec.timeout",
            Mistake::Timeout {
                typed: typed.to_string(),
            },
        )),
    }
}
