//! Makes up the objects that a FunctionIngress needs and the input of `render` lacks, and warns of each assumption.

use super::output;
use crate::api::gateway::{GatewaySpec, Listener};
use crate::api::{ClassSpec, Key, Kind, Object, Port, ServicePort, ServiceSpec, Spec};
use crate::cluster::Cluster;
use crate::model::{Parent, ValidSpec};

/// The controller of the Gateway implementation that OpenFaaS recommends.
const ASSUMED_CONTROLLER: &str = "gateway.envoyproxy.io/gatewayclass-controller";

/// Adds a stand-in for each Service, Gateway and GatewayClass that a spec needs and the cluster lacks.
pub fn add_missing(cluster: &mut Cluster, spec: &ValidSpec) {
    if spec.team.is_some() {
        assume_teams_services(cluster, spec);
    }
    for parent in &spec.parents {
        assume_gateway(cluster, parent);
    }
}

/// Stands in for each Service that a team bypasses the gateway to and the input lacks.
fn assume_teams_services(cluster: &mut Cluster, spec: &ValidSpec) {
    for route in &spec.routes {
        let bypasses_gateway = route.target.is_none();
        let key = spec.key.sibling(&route.backend.service);
        if bypasses_gateway && cluster.get(Kind::Service, &key).is_none() {
            output::warning(format_args!(
                "assuming that Service {key} selects pods, as a team's has to; add it to the input"
            ));
            cluster.put(service_with_pods(key, &route.backend.port), 0);
        }
    }
}

fn service_with_pods(key: Key, port: &Port) -> Object {
    let ports = match *port {
        Port::Number(port) => vec![ServicePort {
            name: None,
            port,
            target_port: None,
            app_protocol: None,
        }],
        Port::Name(_) => Vec::new(),
    };
    let spec = ServiceSpec {
        selector: Some([("app".into(), key.name().into())].into()),
        ports,
        ..ServiceSpec::default()
    };
    Object::new(Kind::Service, key, Spec::Service(spec))
}

/// Stands in for a parent Gateway, or for its GatewayClass, if the input lacks it.
fn assume_gateway(cluster: &mut Cluster, parent: &Parent) {
    // The name of its class marks a Gateway as a stand-in, also when a later FunctionIngress has it as a parent.
    let stand_in_class = format!("of {}", parent.gateway);
    let mut gateway = match cluster.get(Kind::Gateway, &parent.gateway) {
        Some(gateway) => gateway,
        None => usual_gateway(&parent.gateway, &stand_in_class),
    };
    let Spec::Gateway(spec) = &mut gateway.spec else {
        return;
    };
    if spec.gateway_class_name == stand_in_class
        && let Some(section) = &parent.section
        && !spec
            .listeners
            .iter()
            .any(|listener| listener.name == *section)
    {
        spec.listeners.push(https_listener(section));
    }
    let class = Key::new("", &spec.gateway_class_name);
    if cluster.get(Kind::GatewayClass, &class).is_none() {
        output::warning(format_args!(
            "assuming that {gateway} is an Envoy Gateway; the rewrite differs on others, so add it and its GatewayClass to the input"
        ));
        let spec = Spec::Class(ClassSpec {
            controller: ASSUMED_CONTROLLER.into(),
        });
        cluster.put(Object::new(Kind::GatewayClass, class, spec), 0);
    }
    cluster.put(gateway, 0);
}

/// A Gateway with one listener for HTTP and one for HTTPS.
fn usual_gateway(key: &Key, class: &str) -> Object {
    let http = Listener {
        name: "http".into(),
        protocol: "HTTP".into(),
        port: 80,
        ..Listener::default()
    };
    let spec = GatewaySpec {
        gateway_class_name: class.into(),
        listeners: vec![http, https_listener("https")],
        ..GatewaySpec::default()
    };
    Object::new(Kind::Gateway, key.clone(), Spec::Gateway(spec))
}

fn https_listener(name: &str) -> Listener {
    Listener {
        name: name.into(),
        protocol: "HTTPS".into(),
        port: 443,
        ..Listener::default()
    }
}
