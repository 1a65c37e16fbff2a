//! A team is a namespace that publishes through a gateway in another. This is how it gets there, and what it needs a
//! grant for.

use serde::{Deserialize, Serialize};

use super::{Mount, Profiles, Route, Settings, ValidSpec};
use crate::api::{Backend, Key, annotation};
use crate::policy::Url;
use crate::values::derived_name;

#[derive(Clone, Debug)]
pub struct Team {
    /// The gateway's Service.
    pub gateway: Key,
    /// Its name in the cluster's DNS.
    pub gateway_host: String,
    /// An Ingress cannot name a Service in another namespace. This one, of type ExternalName, stands for the gateway.
    pub stand_in: Backend,
}

/// Something that a team's routes use, apart from their hosts and mounts. This is stored in records.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Use {
    /// A function, as the gateway's paths name it: `NAME.NAMESPACE`.
    Function(String),
    /// A Service in the team's namespace, with `bypassGateway`.
    Service(String),
    /// The Service that stands for the gateway, and the host that it has to lead to.
    StandIn(String, String),
    /// A path of the gateway's that is not a function's.
    GatewayPath(String),
    Annotation(String),
    /// All under this host and mount. On some Gateways, a match on a method or a header takes requests from longer paths.
    AllUnder(String, Mount),
    OwnRewrite,
}

/// All that one of a team's objects was written with, so that it can be held against the grants whatever the spec says
/// by then. This is stored in records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Uses {
    /// It has a say over its hosts, and not only over its mounts on them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole_hosts: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub everywhere: Vec<Use>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<(Mount, Use)>,
}

/// What a spec uses, each with the field that asks for it.
pub struct SpecUses<'a> {
    pub whole_hosts: Option<&'a str>,
    pub everywhere: Vec<(&'static str, Use)>,
    pub routes: Vec<(&'a Route, Vec<(String, Use)>)>,
}

impl Team {
    /// `None` unless the FunctionIngress is in a team's namespace.
    pub fn of(function_ingress: &Key, settings: &Settings) -> Option<Self> {
        let namespace = settings
            .gateway_namespace
            .as_ref()
            .filter(|own| *own != function_ingress.namespace())?;
        let Backend { service, port } = settings.gateway.clone();
        let gateway_host = format!("{service}.{namespace}.svc.{}", settings.cluster_domain);
        // A Service's name has to start with a letter.
        let stem = format!("gateway-{}", function_ingress.name());
        let name = derived_name(
            &stem,
            &[
                function_ingress.namespace(),
                &gateway_host,
                &port.to_string(),
            ],
        );
        Some(Self {
            gateway: Key::new(namespace, &service),
            gateway_host,
            stand_in: Backend {
                service: name,
                port,
            },
        })
    }

    /// The ReferenceGrant that lets the HTTPRoutes in a namespace name the gateway's Service.
    pub fn reference_grant(gateway: &Key, from: &str) -> Key {
        gateway.sibling(&derived_name(
            &format!("{}-from-{from}", gateway.name()),
            &[from],
        ))
    }

    /// A proxy can be made to call the gateway, and some show a stranger the answer.
    fn called_by(&self, url: &Url) -> Option<Use> {
        let path = url.path.split('?').next().unwrap_or_default();
        let rest = self
            .gateway_host
            .strip_prefix(&url.host)
            .filter(|_| url.host.contains('.'));
        // The gateway has other names too, so its paths count on any host.
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let is_its_path = ["/function/", "/async-function/"]
            .iter()
            .any(|start| decoded.starts_with(start));
        if !is_its_path && !rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
            return None;
        }
        let function = path
            .strip_prefix("/function/")
            .filter(|rest| !rest.contains("..") && !rest.contains('%'));
        Some(match function.and_then(|rest| rest.split('/').next()) {
            Some(name) => Use::Function(name.into()),
            None => Use::GatewayPath(path.into()),
        })
    }

    /// Every field is named here, so that one that is added does not compile until it is clear what grant it needs.
    pub fn uses<'a>(&self, spec: &'a ValidSpec, profiles: Profiles) -> SpecUses<'a> {
        let ValidSpec {
            // Each route is held against the grants on each of its hosts.
            host: _,
            aliases: _,
            redirect_from: _,
            routes: _,
            redirect_route: _,
            // A Gateway says for itself which namespaces may attach. No grant is about classes.
            class: _,
            overruled_class: _,
            parents: _,
            // These lead nowhere.
            key: _,
            team: _,
            timeout_seconds: _,
            cluster_domain: _,
            has_newer_fields: _,
            labels: _,
            warnings: _,
            annotations,
            rewrite,
            tls,
        } = spec;
        let is_for_host = |key: &&String| {
            annotation::FOR_CERTIFICATES.contains(&&***key) || profiles.may_affect_host(key)
        };
        let whole_hosts = (annotations.keys().find(is_for_host).map(String::as_str))
            .or(tls.as_ref().and_then(|tls| tls.field_for_whole_host()));
        let everywhere = (!rewrite)
            .then_some(("spec.rewrite", Use::OwnRewrite))
            .into_iter();
        let annotations = annotations
            .keys()
            .map(|key| ("metadata.annotations", Use::Annotation(key.clone())));
        let routes = spec
            .all_routes()
            .map(|route| (route, self.uses_of(route, spec)))
            .collect();
        SpecUses {
            whole_hosts,
            everywhere: everywhere.chain(annotations).collect(),
            routes,
        }
    }

    fn uses_of(&self, route: &Route, spec: &ValidSpec) -> Vec<(String, Use)> {
        let Route {
            index: _,
            mount,
            path: _,
            path_type: _,
            is_misspelt: _,
            backend,
            target,
            policy,
            redirects,
            methods: _,
            variants,
        } = route;
        let destination = |backend: &Backend, target: &Option<String>| match target
            .as_ref()
            .and_then(|it| it.rsplit('/').next())
        {
            Some(function) => Use::Function(function.into()),
            None => Use::Service(backend.service.clone()),
        };
        let own = (!redirects).then(|| ("function", destination(backend, target)));
        let variants = variants
            .iter()
            .map(|it| ("variants", destination(&it.route.backend, &it.route.target)));
        let called = policy
            .urls_called()
            .filter_map(|(field, url)| Some((format!("{field}.url"), self.called_by(url)?)));
        let hosts = spec.hosts().filter(|_| route.has_conditions());
        let below = hosts.map(|host| ("path", Use::AllUnder(host.as_str().into(), mount.clone())));
        let named = |(field, used): (&str, Use)| (field.to_owned(), used);
        own.into_iter()
            .chain(variants)
            .map(named)
            .chain(called)
            .chain(below.map(named))
            .collect()
    }
}
