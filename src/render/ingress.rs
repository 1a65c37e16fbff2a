//! One Ingress for each route, since a rewrite applies to all the paths of an Ingress.

use super::certificate::{self, Duty};
use super::dialect::{self, Class, Draft, Job, f5, nginx};
use super::{Desired, Rendered, conflicts, url};
use crate::capabilities::Kind;
use crate::ingress::{IngressBackend, IngressPath, IngressSpec, Rule, TlsEntry};
use crate::model::{Host, Labels, Mount, PathType, Route, Secret, Site, annotation, derived_name};
use crate::object::{Object, Spec};
use crate::outcome::Reason;
use crate::record::Record;
use crate::world::View;

pub fn render(site: &Site, class: &str, view: &View, duty: &Duty, asks: bool, out: &mut Rendered) {
    let class = Class::resolve(class, site, view);
    out.class = Some(class.name.clone());
    if let Some(why) = view.blind_to(Kind::Ingress, site.key.namespace()) {
        let reason = if view.capabilities().missing(Kind::Ingress).is_some() {
            Reason::Unsupported
        } else {
            Reason::WriteFailed
        };
        return out.withhold(reason.because(why));
    }
    let is_canary = nginx::is_canary(class.dialect.name, &site.annotations);
    let entrances = Vec::from_iter((!is_canary).then(|| (class.name.clone(), String::new())));
    let routes = conflicts::winners(site, &entrances, class.dialect.name, view, out);
    let mut builder = Builder { site, class: &class, view, objects: Vec::new() };
    for route in routes {
        if let Err(cause) = builder.route(route, out) {
            out.withhold(Reason::Unsupported.because(format!("{}: {cause}", route.field())));
        }
    }
    // Were only some routes to move to another host or class, the rest would get their requests.
    if builder.objects.is_empty() || (out.keep.ingresses && is_moving(site, &class.name, view)) {
        return;
    }
    out.url = url(site, site.tls.is_some(), None);
    if class.dialect.name == f5::DIALECT.name {
        for master in f5::masters(site, &class.name, view, asks) {
            builder.master(master);
        }
    }
    builder.secure(duty, asks, out);
    out.objects.append(&mut builder.objects);
}

fn is_moving(site: &Site, class: &str, view: &View) -> bool {
    view.owned.iter().any(|object| {
        let mut served = object.ingress().into_iter().flat_map(|spec| &spec.rules).filter(|rule| rule.is_route());
        served.any(|rule| object.class() != Some(class) || site.hosts().all(|host| host.as_str() != rule.host))
    })
}

/// A stable name for an object of a route. The top-level route's does not depend on its path, so that an edit
/// changes its objects in place.
pub fn route_name(site: &Site, route: &Route, role: &str) -> String {
    let mount = route.index.map(|_| route.mount.to_string()).unwrap_or_default();
    derived_name(site.key.name(), &[site.key.namespace(), role, &mount])
}

struct Builder<'a> {
    site: &'a Site,
    class: &'a Class,
    view: &'a View<'a>,
    objects: Vec<Desired>,
}

impl Builder<'_> {
    /// Adds all of a route's objects, or none.
    fn route(&mut self, route: &Route, out: &mut Rendered) -> Result<(), String> {
        let Self { site, class, view, .. } = *self;
        let hosts: Vec<_> = site.hosts().collect();
        let whole = Job { site, route, class, view, hosts: &hosts, ingress_name: String::new() };
        let group_size = if (class.dialect.splits_hosts)(&whole) { 1 } else { hosts.len() };
        let mut drafts = Vec::new();
        for (position, hosts) in hosts.chunks(group_size).enumerate() {
            let ingress_name = match (route.index, position) {
                (None, 0) => site.key.name().into(),
                (_, 0) => route_name(site, route, "route"),
                _ => route_name(site, route, &hosts.iter().map(|host| format!("host {host}")).collect::<String>()),
            };
            let job = Job { hosts, ingress_name, ..whole };
            let draft = dialect::draft(&job)?;
            if !view.capabilities().has_path_type() && draft.paths.iter().any(|(_, kind)| *kind == PathType::Exact) {
                return Err(format!(
                    "class {} needs an Exact path for this, and those came with Kubernetes 1.18",
                    class.name
                ));
            }
            drafts.push((job, draft));
        }
        for (job, mut draft) in drafts {
            draft.warnings.drain(..).for_each(|warning| out.warn(warning));
            self.add(&job, draft);
        }
        Ok(())
    }

    fn add(&mut self, job: &Job, draft: Draft) {
        let needs = draft.middlewares.iter().map(Object::id).collect();
        for object in draft.middlewares {
            if !self.objects.iter().any(|known| known.object.id() == object.id()) {
                self.objects.push(Desired { object, record: Record::default(), needs: Vec::new() });
            }
        }
        let path = |(path, path_type): &(String, PathType)| IngressPath {
            path: Some(path.clone()),
            path_type: self.view.capabilities().has_path_type().then_some(*path_type),
            backend: IngressBackend::Service(job.route.backend.clone()),
        };
        let rule = |host: &&Host| Rule { host: host.as_str().into(), paths: draft.paths.iter().map(path).collect() };
        let empty = Rule { host: self.site.host.as_str().into(), paths: Vec::new() };
        let rules = std::iter::repeat_n(empty, draft.empty_rules).chain(job.hosts.iter().map(rule)).collect();
        let ingress = self.ingress(&job.ingress_name, draft.annotations, rules, vec![job.route.mount.clone()]);
        self.objects.push(Desired { needs, ..ingress });
    }

    /// A master goes first: a minion without one is not served.
    fn master(&mut self, f5::Master { name, host, annotations, rank }: f5::Master) {
        let mut master = self.ingress(&name, annotations, vec![Rule { host, paths: Vec::new() }], Vec::new());
        master.record.master = Some(rank);
        self.objects.insert(0, master);
    }

    fn ingress(&self, name: &str, mut annotations: Labels, rules: Vec<Rule>, mounts: Vec<Mount>) -> Desired {
        let Self { site, class, .. } = self;
        if !class.in_spec {
            annotations.entry(annotation::CLASS.into()).or_insert_with(|| class.name.clone());
        }
        let spec = IngressSpec { class: class.in_spec.then(|| class.name.clone()), rules, ..IngressSpec::default() };
        let mut object = Object::new(Kind::Ingress, site.key.sibling(name), Spec::Ingress(spec));
        (object.meta.annotations, object.meta.labels) = (annotations, site.labels.clone());
        let mut record = Record::default();
        (record.mounts, record.secret) = (mounts, site.secret().map(String::from));
        record.dialect = Some(class.dialect.name.into());
        Desired { object, record, needs: Vec::new() }
    }

    /// Adds `spec.tls`, and lets one Ingress ask for the certificate.
    fn secure(&mut self, duty: &Duty, asks: bool, out: &Rendered) {
        let Self { site, view, .. } = *self;
        let Some(tls) = &site.tls else { return };
        let is_asking = |object: &Object| annotation::asks_for_certificate(&object.meta.annotations);
        let is_rendered = |object: &Object| self.objects.iter().any(|desired| desired.object.id() == object.id());
        let kept_one_asks =
            out.keep.ingresses && view.owned.iter().any(|object| is_asking(object) && !is_rendered(object));
        // cert-manager updates a Certificate only for the Ingress that it was made for, so the asker stays.
        let candidates = self
            .objects
            .iter()
            .map(|desired| &desired.object)
            .filter(|object| object.kind == Kind::Ingress && !f5::is_minion(object));
        let asker = candidates.min_by_key(|object| !view.own(Kind::Ingress, object.key.name()).is_some_and(is_asking));
        let asker = asker.filter(|_| asks && !kept_one_asks).map(|object| object.key.clone());

        for Desired { object, record, .. } in &mut self.objects {
            let (is_minion, is_asker) = (f5::is_minion(object), asker.as_ref() == Some(&object.key));
            let Spec::Ingress(spec) = &mut object.spec else { continue };
            certificate::annotate(site, is_asker, &mut object.meta.annotations);
            if is_minion {
                continue;
            }
            let mut hosts: Vec<_> =
                spec.rules.iter().map(|rule| rule.host.clone()).filter(|host| !host.is_empty()).collect();
            // AKS lists the host of every rule.
            hosts.dedup_by(|a, b| a == b && tls.secret != Secret::KeyVault);
            let secret = match &tls.secret {
                Secret::Named(name) => Some(name.clone()),
                Secret::ControllerDefault => None,
                // As AKS app routing names it, so that its own write of `spec.tls` changes nothing.
                Secret::KeyVault => Some(format!("keyvault-{}", object.key.name()).chars().take(253).collect()),
            };
            spec.tls = vec![TlsEntry { hosts: if is_asker { duty.hosts(site, view) } else { hosts }, secret }];
            record.tls = true;
        }
    }
}
