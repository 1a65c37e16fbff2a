//! `render`: what the operator would write, with no cluster.

use std::path::PathBuf;

use super::beside;
use super::files::{self, Files, Source};
use super::flags::SharedFlags;
use super::output::{self, Format};
use crate::api::gateway::{GatewaySpec, Listener};
use crate::api::{ClassSpec, Key, Kind, Object, Port, ServicePort, ServiceSpec, Spec};
use crate::cluster::{Cluster, Heading, View};
use crate::kube::{encode, parse_version};
use crate::model::{Reason, Report, ValidSpec};
use crate::pipeline::in_memory;
use crate::validate::validate;

/// The implementation that OpenFaaS recommends.
const ASSUMED_GATEWAY: &str = "gateway.envoyproxy.io/gatewayclass-controller";

#[derive(clap::Args)]
#[command(
    after_help = "DomainGrants, IngressClasses, Gateways, GatewayClasses, Middlewares and Services in the input stand for
those in the cluster, and are not printed. Exits 1 if the operator would refuse a FunctionIngress, a set or a grant.

Examples:
  ingress-operator render -f api.yaml
  ingress-operator render -f api.yaml --kube-version 1.18 -o json
  kubectl get fni,ingressclass -n openfaas -o yaml | ingress-operator render -f -"
)]
pub struct Args {
    /// A YAML or JSON file, a directory of them, or - for stdin; may be repeated
    #[arg(long, short, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// The Kubernetes version to render for [default: the newest]
    #[arg(long, value_parser = parse_version, value_name = "VERSION")]
    kube_version: Option<semver::Version>,
    /// YAML documents, or one JSON List
    #[arg(
        long,
        short,
        value_enum,
        ignore_case = true,
        default_value_t,
        value_name = "FORMAT"
    )]
    output: Format,
}

pub fn run(args: &Args, shared: &SharedFlags) -> anyhow::Result<bool> {
    let minor = args.kube_version.as_ref().map(|version| version.minor);
    let Files {
        mut cluster,
        sources,
    } = files::read(&args.filename, minor, shared, &mut |_| {})?;
    let (capabilities, settings) = (cluster.capabilities().clone(), shared.settings());
    in_memory::run_tasks(&mut cluster, &settings);
    let mut all = Vec::new();
    for source in &sources {
        all.extend(
            function_ingresses(source, &sources, &cluster)
                .into_iter()
                .map(|key| (source, key)),
        );
    }
    let mut with_class = Vec::new();
    for object in all
        .iter()
        .filter_map(|(_, key)| cluster.get(Kind::FunctionIngress, key))
        .collect::<Vec<_>>()
    {
        if let Ok(spec) = validate(&object, &settings) {
            with_class.extend(spec.class.is_some().then_some(object.key));
            assume_services(&mut cluster, &spec);
            assume_gateways(&mut cluster, spec);
        }
    }
    let reports = in_memory::settle_as_accepted(&mut cluster, &settings);

    let (mut objects, mut all_well) = (Vec::new(), true);
    for (Source { kind, file, .. }, key) in &all {
        let Some(report) = reports.get(key) else {
            continue;
        };
        all_well &= tell(&format!("{file}: FunctionIngress {key}"), report);
        objects.extend(
            cluster
                .get(Kind::FunctionIngress, key)
                .filter(|_| *kind == Kind::FunctionIngressSet),
        );
        let mut owned = cluster.owned_by(key);
        owned.sort_by_key(|object| (object.kind, object.key != *key));
        objects.extend(owned);
    }
    objects.splice(..0, cluster.all(Kind::ReferenceGrant));
    for (object, problem) in beside::problems(&cluster, &settings, false) {
        let source = sources
            .iter()
            .find(|source| (source.kind, &source.key) == (object.kind, &object.key));
        output::error(format_args!(
            "{}: {object}: {problem}",
            source.map_or("", |source| &source.file)
        ));
        all_well = false;
    }
    let mut manifests = Vec::new();
    for mut object in objects {
        // The API server refuses an ownerReference with no UID.
        object.meta.owners.retain(|owner| !owner.uid.is_empty());
        manifests.extend(
            capabilities
                .api_version(object.kind)
                .map(|version| encode(&object, version)),
        );
    }
    let is_not_allowed = reports
        .values()
        .any(|report| report.reason() == Reason::NotAllowed);
    match (
        cluster.all(Kind::DomainGrant).next(),
        settings.gateway_namespace,
    ) {
        (None, _) if is_not_allowed => {
            output::note("The input has no DomainGrant. Add the cluster's with another -f.")
        }
        (Some(_), None) => output::warning(
            "the DomainGrants do nothing, because --gateway-service names no namespace",
        ),
        _ => {}
    }
    let mut on_classes = with_class.iter().filter_map(|key| reports.get(key));
    let is_unsupported = on_classes.any(|report| report.reason() == Reason::Unsupported);
    if is_unsupported && cluster.all(Kind::IngressClass).next().is_none() {
        output::note(
            "The input has no IngressClass. To tell a class's controller, add it with another -f.",
        );
    }
    output::objects(&manifests, args.output)?;
    Ok(all_well)
}

/// The FunctionIngress itself, or those that a set makes and the input lacks.
fn function_ingresses(source: &Source, sources: &[Source], cluster: &Cluster) -> Vec<Key> {
    if source.kind != Kind::FunctionIngressSet {
        return Vec::from_iter((source.kind == Kind::FunctionIngress).then(|| source.key.clone()));
    }
    let mut made: Vec<_> = View::for_task(cluster, &source.key)
        .find(&Heading::MadeBy(source.key.clone()))
        .cloned()
        .collect();
    if made.is_empty() {
        output::warning(format_args!(
            "{}: FunctionIngressSet {} makes nothing from this input; add its functions' Services with another -f",
            source.file, source.key
        ));
    }
    made.retain(|key| {
        sources
            .iter()
            .all(|other| (other.kind, &other.key) != (Kind::FunctionIngress, key))
    });
    made
}

/// Says what the operator would. False if that is a refusal.
fn tell(subject: &str, report: &Report) -> bool {
    report
        .warning_texts()
        .iter()
        .for_each(|warning| output::warning(format_args!("{subject}: {warning}")));
    // Only a running cluster can accept a route, or have the back ends.
    let (doubts, mut refusals): (Vec<_>, Vec<_>) =
        report.outcomes().into_iter().partition(|problem| {
            matches!(
                problem.reason,
                Reason::NotAccepted | Reason::BackendNotFound
            )
        });
    let first = doubts
        .into_iter()
        .find(|problem| problem.reason == Reason::NotAccepted);
    first
        .iter()
        .filter(|_| report.is_class_unserved)
        .for_each(|doubt| output::warning(format_args!("{subject}: {doubt}")));
    refusals.extend(first.filter(|_| report.cannot_attach));
    refusals
        .iter()
        .for_each(|problem| output::error(format_args!("{subject}: {problem}")));
    refusals.is_empty()
}

/// Stands in for each Service that a team bypasses the gateway to and the input lacks, and says so.
fn assume_services(cluster: &mut Cluster, spec: &ValidSpec) {
    for route in spec
        .routes
        .iter()
        .filter(|route| spec.team.is_some() && route.target.is_none())
    {
        let key = spec.key.sibling(&route.backend.service);
        if cluster.get(Kind::Service, &key).is_none() {
            output::warning(format_args!(
                "assuming that Service {key} selects pods, as a team's has to; add it to the input"
            ));
            let selector = Some([("app".into(), key.name().into())].into());
            let ports = match route.backend.port {
                Port::Number(port) => vec![ServicePort {
                    name: None,
                    port,
                    target_port: None,
                    app_protocol: None,
                }],
                Port::Name(_) => Vec::new(),
            };
            let service = Spec::Service(ServiceSpec {
                selector,
                ports,
                ..ServiceSpec::default()
            });
            cluster.put(Object::new(Kind::Service, key, service), 0);
        }
    }
}

/// Stands in for each parent Gateway or GatewayClass that the input lacks, and says so.
fn assume_gateways(cluster: &mut Cluster, spec: ValidSpec) {
    let listener = |name: &str, protocol: &str, port| Listener {
        name: name.into(),
        protocol: protocol.into(),
        port,
        ..Listener::default()
    };
    for parent in spec.parents {
        let stand_in = format!("of {}", parent.gateway);
        let mut gateway = cluster
            .get(Kind::Gateway, &parent.gateway)
            .unwrap_or_else(|| {
                let listeners = vec![
                    listener("http", "HTTP", 80),
                    listener("https", "HTTPS", 443),
                ];
                let spec = GatewaySpec {
                    gateway_class_name: stand_in.clone(),
                    listeners,
                    ..GatewaySpec::default()
                };
                Object::new(Kind::Gateway, parent.gateway.clone(), Spec::Gateway(spec))
            });
        let Spec::Gateway(spec) = &mut gateway.spec else {
            continue;
        };
        if let Some(section) = parent
            .section
            .filter(|_| spec.gateway_class_name == stand_in)
            && spec
                .listeners
                .iter()
                .all(|listener| listener.name != section)
        {
            spec.listeners.push(listener(&section, "HTTPS", 443));
        }
        let class = Key::new("", &spec.gateway_class_name);
        if cluster.get(Kind::GatewayClass, &class).is_none() {
            output::warning(format_args!(
                "assuming that {gateway} is an Envoy Gateway; the rewrite differs on others, so add it and its GatewayClass to the input"
            ));
            cluster.put(
                Object::new(
                    Kind::GatewayClass,
                    class,
                    Spec::Class(ClassSpec {
                        controller: ASSUMED_GATEWAY.into(),
                    }),
                ),
                0,
            );
        }
        cluster.put(gateway, 0);
    }
}
