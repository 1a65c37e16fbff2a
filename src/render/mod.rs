//! From a valid FunctionIngress to the objects that should exist for it.

mod access;
mod certificate;
mod conflicts;
pub mod dialect;
mod gateway;
mod ingress;

use std::collections::BTreeSet;

use crate::capabilities::Kind;
use crate::model::{Backend, Port, Site};
use crate::object::{Id, Key, Object, items};
use crate::outcome::{Outcome, Reason};
use crate::record::Record;
use crate::world::{Lookup, Seat, View};

pub use certificate::hand_back;

/// An object as the operator would create it, before its record and owner are added.
pub struct Desired {
    pub object: Object,
    pub record: Record,
    /// It must not be written unless these, which come earlier, were.
    pub needs: Vec<Id>,
}

/// Which objects stay although they were not rendered: they may be the last good form of something that could
/// not be, or their replacements may not serve yet.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    /// With their Middlewares.
    pub ingresses: bool,
    /// With their ListenerSets and Certificates.
    pub http_routes: bool,
}

impl Keep {
    pub const EVERYTHING: Self = Self { ingresses: true, http_routes: true };
}

#[derive(Default)]
pub struct Rendered {
    pub objects: Vec<Desired>,
    pub keep: Keep,
    pub problems: Vec<Outcome>,
    pub warnings: Vec<String>,
    pub url: Option<String>,
    pub class: Option<String>,
    /// The Gateways' addresses.
    pub addresses: Vec<String>,
    /// Every seat that the routes want, whether or not they got it.
    pub seats: Vec<Seat>,
    /// Those whose seats the routes take in a trade.
    pub traded_with: Vec<Key>,
}

impl Rendered {
    /// Reports why something is not written, and keeps what was written before.
    pub fn withhold(&mut self, problem: Outcome) {
        self.problems.push(problem);
        self.keep = Keep::EVERYTHING;
    }

    fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn has(&self, kind: Kind, name: &str) -> bool {
        self.objects.iter().any(|desired| desired.object.kind == kind && desired.object.key.name() == name)
    }
}

pub fn render(site: &Site, view: &View) -> Rendered {
    let mut out = Rendered { warnings: site.warnings.clone(), ..Rendered::default() };
    let duty = certificate::Duty::of(site, view);
    // The Certificate comes first: it has to be ours before its Ingress stops asking for it.
    let owns_certificate = !site.parents.is_empty() && certificate::own(site, view, &duty, &mut out);
    if let Some(class) = &site.class {
        ingress::render(site, class, view, &duty, duty.asks && !owns_certificate, &mut out);
    }
    if !site.parents.is_empty() {
        let for_ingresses = out.keep.ingresses;
        gateway::render(site, view, &duty, &mut out);
        // Ingresses that are still wanted do not wait for the HTTPRoutes beside them.
        if site.class.is_some() {
            out.keep.ingresses = for_ingresses;
        }
    }
    let backends: BTreeSet<_> = site.routes.iter().map(|route| &route.backend).collect();
    out.problems.extend(backends.into_iter().filter_map(|backend| port_number(backend, view).err()));
    out
}

/// The number of a back end's port, where its Service can be seen and lists it.
fn port_number(Backend { service, port }: &Backend, view: &View) -> Result<Option<i64>, Outcome> {
    let key = view.key.sibling(service);
    let found = match view.get(Kind::Service, &key) {
        Lookup::Found(found) => found,
        Lookup::Unknown(_) => return Ok(None),
        Lookup::Missing => {
            return Err(Reason::BackendNotFound
                .because(format!("Service {key} does not exist; create it, or correct its name")));
        }
    };
    let ports = items(&found.json()["ports"]);
    let listed = ports.iter().find(|listed| match port {
        Port::Number(number) => listed["port"] == *number,
        Port::Name(name) => listed["name"] == **name,
    });
    match listed {
        Some(listed) => Ok(listed["port"].as_i64()),
        // An ExternalName Service is only a DNS name, and need not list ports.
        None if found.json()["type"] == "ExternalName" && matches!(port, Port::Number(_)) => Ok(None),
        None => {
            let describe = |listed: &serde_json::Value| match listed["name"].as_str() {
                Some(name) => format!("{} ({name})", listed["port"]),
                None => listed["port"].to_string(),
            };
            let has = ports.iter().map(describe).collect::<Vec<_>>().join(", ");
            Err(Reason::BackendNotFound
                .because(format!("Service {key} has no port {port}; add it, or use one of: {has}")))
        }
    }
}

/// Where the first route is served.
fn url(site: &Site, https: bool, port: Option<i64>) -> Option<String> {
    let route = site.routes.first().filter(|_| !site.host.is_any())?;
    let path = if route.mount.is_root() { "" } else { route.mount.path() };
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    Some(format!("http{}://{}{port}{path}", if https { "s" } else { "" }, site.host))
}
