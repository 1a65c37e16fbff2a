//! `render`: what the operator would write, with no cluster.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::bail;
use serde_json::json;

use super::flags::Shared;
use super::input;
use super::output::{self, Format};
use crate::capabilities::{Capabilities, Kind, Served, parse_version};
use crate::ingress::encode;
use crate::model::Settings;
use crate::object::{Key, Object, Spec, text};
use crate::outcome::Reason;
use crate::simulate;
use crate::validate::validate;
use crate::world::{Unreadable, World};

/// The implementation that OpenFaaS recommends.
const ASSUMED_GATEWAY: &str = "gateway.envoyproxy.io/gatewayclass-controller";

#[derive(clap::Args)]
#[command(
    after_help = "IngressClasses, Gateways, GatewayClasses, Middlewares and Services in the input stand for those in the
cluster, and are not printed. Exits 1 if the operator would refuse a FunctionIngress.

Examples:
  ingress-operator render -f api.yaml
  ingress-operator render -f api.yaml --kube-version 1.18 -o json
  kubectl get fni,ingressclass -n openfaas -o yaml | ingress-operator render -f -"
)]
pub struct Args {
    /// A YAML or JSON file, or - for stdin; may be repeated
    #[arg(long, short, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// The Kubernetes version to render for [default: the newest]
    #[arg(long, value_parser = parse_version, value_name = "VERSION")]
    kube_version: Option<semver::Version>,
    /// YAML documents, or one JSON List
    #[arg(long, short, value_enum, ignore_case = true, default_value_t, value_name = "FORMAT")]
    output: Format,
}

pub fn run(args: &Args, shared: &Shared) -> anyhow::Result<bool> {
    let served = Served::assumed(args.kube_version.as_ref().map_or(u64::MAX, |version| version.minor));
    let capabilities = Capabilities::new(served, &shared.policy());
    let settings = shared.settings();
    let mut world = World::default();
    world.set_capabilities(capabilities.clone());
    world.set_unreadable(&(Kind::Service, None), Some(Unreadable::Forbidden("the Service is not in the input".into())));

    let mut sources = BTreeMap::new();
    let mut order = Vec::new();
    for path in &args.filename {
        for mut object in input::read(path, &shared.first_namespace()?)? {
            if object.kind == Kind::FunctionIngress {
                if sources.insert(object.key.clone(), input::name_of(path)).is_some() {
                    bail!("{}: {object} is given twice", input::name_of(path));
                }
                // What does not exist yet would be created after what does, in the order given.
                if object.meta.created == 0 {
                    object.meta.created = i64::from(u32::MAX) + order.len() as i64;
                }
                order.push(object.key.clone());
            }
            world.put(object, 0);
        }
    }
    if order.is_empty() {
        output::warning("the input holds no FunctionIngress");
    }
    order.iter().for_each(|key| assume_gateways(&mut world, key, &settings));

    let reports = simulate::settle(&mut world, &settings);
    let mut manifests = Vec::new();
    let mut all_well = true;
    for (key, report) in order.iter().filter_map(|key| reports.get_key_value(key)) {
        let subject = format!("{}: FunctionIngress {key}", sources.get(key).map_or("", String::as_str));
        report.warnings.iter().for_each(|warning| output::warning(format_args!("{subject}: {warning}")));
        // Only a running cluster can accept a route, or have the back ends.
        for problem in report
            .problems
            .iter()
            .filter(|problem| !matches!(problem.reason, Reason::NotAccepted | Reason::BackendNotFound))
        {
            output::error(format_args!("{subject}: {problem}"));
            all_well = false;
        }
        let mut objects = world.owned_by(key);
        objects.sort_by_key(|object| (object.kind, object.key != *key));
        for mut object in objects {
            // The API server refuses an ownerReference with no UID.
            object.meta.owners.retain(|owner| !owner.uid.is_empty());
            manifests.extend(capabilities.api_version(object.kind).map(|version| encode(&object, version)));
        }
    }
    let is_unsupported = reports.values().any(|report| report.outcome().reason == Reason::Unsupported);
    if is_unsupported && world.all(Kind::IngressClass).next().is_none() {
        output::note("The input has no IngressClass. To tell a class's controller, add it with another -f.");
    }
    output::objects(&manifests, args.output)?;
    Ok(all_well)
}

/// Stands in for each parent Gateway or GatewayClass that the input lacks, and says so.
fn assume_gateways(world: &mut World, key: &Key, settings: &Settings) {
    let site = world.get(Kind::FunctionIngress, key).and_then(|object| validate(&object, settings).ok());
    for parent in site.into_iter().flat_map(|site| site.parents) {
        let stand_in = format!("of {}", parent.gateway);
        let mut gateway = world.get(Kind::Gateway, &parent.gateway).unwrap_or_else(|| {
            let spec = json!({"gatewayClassName": stand_in, "listeners": [
                {"name": "http", "protocol": "HTTP", "port": 80},
                {"name": "https", "protocol": "HTTPS", "port": 443},
            ]});
            Object::new(Kind::Gateway, parent.gateway.clone(), Spec::Json(spec))
        });
        if let (Some(section), Spec::Json(spec)) = (&parent.section, &mut gateway.spec)
            && spec["gatewayClassName"] == *stand_in
            && let Some(listeners) = spec["listeners"].as_array_mut()
            && listeners.iter().all(|listener| listener["name"] != **section)
        {
            listeners.push(json!({"name": section, "protocol": "HTTPS", "port": 443}));
        }
        let class = Key::new("", text(&gateway.json()["gatewayClassName"]));
        if world.get(Kind::GatewayClass, &class).is_none() {
            output::warning(format_args!(
                "assuming that {gateway} is an Envoy Gateway; the rewrite differs on others, so add it and its GatewayClass to the input"
            ));
            world
                .put(Object::new(Kind::GatewayClass, class, Spec::Json(json!({"controllerName": ASSUMED_GATEWAY}))), 0);
        }
        world.put(gateway, 0);
    }
}
