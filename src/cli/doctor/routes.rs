//! The classes in use, and each FunctionIngress.

use std::collections::{BTreeMap, BTreeSet};

use kube::Client;

use super::Findings;
use crate::api::cert_manager::GROUP as CERT_MANAGER;
use crate::api::{Key, Kind, annotation};
use crate::cli::snapshot::{NONE_FOUND, api, new_refusal};
use crate::cluster::{Claim, Cluster, View};
use crate::kube::transport::{code, words};
use crate::model::{Report, Settings, SharedObject, ValidSpec};
use crate::resolve::{self, Class};
use crate::served::{ExternalNames, Profile};
use crate::validate::validate;

pub fn specs(cluster: &Cluster, settings: &Settings) -> Vec<ValidSpec> {
    cluster
        .all(Kind::FunctionIngress)
        .filter_map(|object| validate(&object, settings).ok())
        .collect()
}

pub fn class_of(spec: &ValidSpec, cluster: &Cluster) -> Option<(Class, &'static Profile)> {
    Some(resolve::class(
        spec.class.as_ref()?,
        spec,
        &View::new(cluster, &spec.key),
    ))
}

pub async fn check(
    client: &Client,
    cluster: &Cluster,
    reports: &BTreeMap<Key, Report>,
    settings: &Settings,
    findings: &mut Findings,
) {
    let specs = specs(cluster, settings);
    let classes: BTreeMap<_, _> = specs
        .iter()
        .filter_map(|spec| class_of(spec, cluster))
        .map(|class| (class.0.name.clone(), class))
        .collect();
    let existing: Vec<_> = cluster
        .all(Kind::IngressClass)
        .map(|class| class.key.name().to_owned())
        .collect();
    if !classes.is_empty() {
        findings.section("Classes");
    }
    for (name, (class, proxy)) in classes {
        let title = proxy.title;
        let is_teams = |spec: &ValidSpec| {
            spec.team.is_some()
                && spec.routes.iter().any(|route| route.target.is_some())
                && class_of(spec, cluster).is_some_and(|(class, _)| class.name == name)
        };
        if let ExternalNames::NeedFlag(flag) = proxy.features.external_names
            && specs.iter().any(is_teams)
        {
            findings.note(format_args!(
                "teams' routes on {name} are served only if {} runs with {flag}; check that",
                proxy.title
            ));
        }
        match &class.controller {
            Some(controller) if proxy.name != Profile::UNKNOWN => findings.ok(format_args!("{name} is {title} ({controller})")),
            Some(controller) => findings.note(format_args!(
                "{name} is {controller}, a controller that the operator does not know; its routes need bypassGateway, or their own rewrite and rewrite: false"
            )),
            None if existing.is_empty() => findings.note(format_args!(
                "no IngressClass is visible, so {name} is named by annotation, and is taken to be {title}; check that a controller serves it"
            )),
            None => findings.problem(format_args!(
                "no IngressClass is called {name}; create it, or set ingressType to one of: {}",
                existing.join(", ")
            )),
        }
    }

    findings.section("FunctionIngresses");
    let mut sources = Sources::default();
    let mut well = 0;
    for (key, report) in reports {
        let earlier = findings.problems;
        let refusal = new_refusal(cluster, key, report);
        for problem in &report.outcomes() {
            let news = if Some(problem) == refusal.as_ref() {
                " is Ready now, and would not be with this release"
            } else {
                ""
            };
            findings.problem(format_args!("{key}{news}: {problem}"));
        }
        report
            .warning_texts()
            .iter()
            .for_each(|warning| findings.note(format_args!("{key}: {warning}")));
        if let Ok(at) = specs.binary_search_by_key(&key, |spec| &spec.key) {
            sources.check(&specs[at], client, cluster, findings).await;
        }
        for function in report
            .functions
            .iter()
            .flat_map(|functions| &functions.missing)
        {
            findings.problem(format_args!(
                "{key}: the function {function} is not deployed; deploy it, or correct its name"
            ));
        }
        well += usize::from(findings.problems == earlier);
    }
    super::passwords::check(client, cluster, findings).await;
    let summary = format!("{well} of {} can be served as written", reports.len());
    match reports.len() {
        0 => findings.note(NONE_FOUND),
        all if all == well => findings.ok(summary),
        _ => findings.note(summary),
    }
}

/// Whether each of them exists, so that it is asked about once.
#[derive(Default)]
pub struct Sources(BTreeMap<Source, Result<bool, String>>);

impl Sources {
    pub async fn check(
        &mut self,
        spec: &ValidSpec,
        client: &Client,
        cluster: &Cluster,
        findings: &mut Findings,
    ) {
        let key = &spec.key;
        for source in Source::of(spec, cluster)
            .into_iter()
            .chain(Source::logins(spec))
        {
            if !self.0.contains_key(&source) {
                self.0.insert(source.clone(), source.exists(client).await);
            }
            match self.0.get(&source) {
                Some(Ok(false)) => findings.problem(format_args!(
                    "{key}: {} does not exist; {}",
                    source.label, source.fix
                )),
                Some(Err(why)) => findings.note(format_args!(
                    "{key}: {} was not checked: {why}",
                    source.label
                )),
                _ => {}
            }
        }
    }
}

/// Where a spec's certificate or passwords come from. The operator has no need to read these, and so no right to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    api_version: &'static str,
    plural: &'static str,
    namespace: Option<String>,
    name: String,
    label: String,
    fix: &'static str,
}

impl Source {
    fn of(spec: &ValidSpec, cluster: &Cluster) -> Option<Self> {
        let secret = spec.key.sibling(spec.secret()?);
        let here = Some(spec.key.namespace().to_owned());
        let Some(issuer) = &spec.tls.as_ref()?.issuer else {
            let is_coming = annotation::asks_for_certificate(&spec.annotations)
                || View::new(cluster, &spec.key)
                    .holders(&Claim::Holds(SharedObject::Certificate(secret.clone())))
                    .next()
                    .is_some();
            let (label, fix) = (
                format!("Secret {secret}"),
                "create it, or set spec.tls.issuerRef",
            );
            return (!is_coming).then(|| Self {
                api_version: "v1",
                plural: "secrets",
                namespace: here,
                name: secret.name().into(),
                label,
                fix,
            });
        };
        let (plural, namespace) = if issuer.kind == "Issuer" {
            ("issuers", here)
        } else {
            ("clusterissuers", None)
        };
        (issuer.group == CERT_MANAGER).then(|| Self {
            api_version: "cert-manager.io/v1",
            plural,
            namespace,
            name: issuer.name.clone(),
            label: format!("{} {}", issuer.kind, issuer.name),
            fix: "create it, or correct spec.tls.issuerRef",
        })
    }

    fn logins(spec: &ValidSpec) -> BTreeSet<Self> {
        let secret = |name: &String| Self {
            api_version: "v1",
            plural: "secrets",
            namespace: Some(spec.key.namespace().into()),
            name: name.clone(),
            label: format!("Secret {}", spec.key.sibling(name)),
            fix: "create it, or correct policy.basicAuth. Until then nobody can log in, and some proxies let everyone in",
        };
        spec.routes
            .iter()
            .filter_map(|route| Some(secret(&route.policy.basic_auth.as_ref()?.secret)))
            .collect()
    }

    /// Only the metadata is fetched, so no key leaves the cluster.
    async fn exists(&self, client: &Client) -> Result<bool, String> {
        match api(
            client,
            self.api_version,
            self.plural,
            self.namespace.as_deref(),
        )
        .get_metadata(&self.name)
        .await
        {
            Ok(_) => Ok(true),
            Err(error) if code(&error) == Some(404) => Ok(false),
            Err(error) => Err(words(&error)),
        }
    }
}
