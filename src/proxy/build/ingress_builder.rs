//! One route as an Ingress, or as one for each host where the proxy needs that.

use super::output::unsupported;
use super::team;
use crate::api::{
    IngressBackend, IngressPath, IngressSpec, Kind, Labels, Object, Rule, Spec, annotation,
};
use crate::model::{Obstacle, Problem, Record, Route, ValidSpec, WantedObject, Warning, record};
use crate::proxy::input::{Draft, Input, SharedHosts};
use crate::proxy::proxy_trait::Proxy;
use crate::proxy::registry::proxy_of;
use crate::proxy::rewrite::{EarlierSteps, Rewrite, RewriteDecision, Rewrites};
use crate::proxy::{features, policy, rewrite_checks};
use crate::resolve::{Neighbours, OnClass, PlacedRoute, Resolved};
use crate::served::{Filter, Profile, Purpose};
use crate::values::Host;

/// Builds one FunctionIngress's Ingresses on one class.
pub struct IngressBuilder<'a> {
    spec: &'a ValidSpec,
    class: &'a OnClass<'a>,
    proxy: &'static dyn Proxy,
    rewrites: Rewrites<'a>,
    shared_hosts: &'a SharedHosts,
    resolved: &'a Resolved<'a>,
}

/// An Ingress, and what else came of spelling it.
pub struct BuiltIngress {
    pub ingress: WantedObject,
    /// The objects that it refers to.
    pub supports: Vec<Object>,
    pub warnings: Vec<Warning>,
}

impl BuiltIngress {
    fn new(ingress: WantedObject, draft: Draft) -> Self {
        Self {
            ingress,
            supports: draft.objects,
            warnings: draft.warnings,
        }
    }
}

impl<'a> IngressBuilder<'a> {
    pub fn new(
        class: &'a OnClass<'a>,
        resolved: &'a Resolved<'a>,
        shared_hosts: &'a SharedHosts,
    ) -> Self {
        let spec = resolved.spec;
        let proxy = proxy_of(class.proxy);
        let rewrites = Rewrites::new(proxy, spec, &class.context.class);
        Self {
            spec,
            class,
            proxy,
            rewrites,
            shared_hosts,
            resolved,
        }
    }

    /// All of a route's Ingresses. `neighbours` has an item for each of the route's hosts.
    pub fn build(
        &self,
        placed: &PlacedRoute<'a>,
        neighbours: &[Neighbours],
    ) -> Result<Vec<BuiltIngress>, Problem> {
        team::check_ingress(placed.route, self.class, self.resolved)?;
        self.spell(placed, neighbours)
            .map_err(|obstacle| unsupported(placed.route, obstacle))
    }

    fn spell(
        &self,
        placed: &PlacedRoute<'a>,
        neighbours: &[Neighbours],
    ) -> Result<Vec<BuiltIngress>, Obstacle> {
        let route = placed.route;
        let hosts = self.spec.hosts_of(route);
        let on_all_hosts = Input {
            spec: self.spec,
            route,
            rewrite: Rewrite::usual_for(route),
            hosts: &hosts,
            resolved: self.resolved,
            policy_objects: &[],
            earlier: EarlierSteps::default(),
            neighbours: combine(neighbours),
            context: &self.class.context,
            shared_hosts: self.shared_hosts,
            ingress_name: "",
        };
        let ingresses = if route.redirects {
            self.spell_redirecting(&on_all_hosts, placed)?
        } else {
            self.spell_forwarding(&on_all_hosts, placed, neighbours)?
        };
        for built in &ingresses {
            self.proxy.check_ingress(&built.ingress.object)?;
        }
        Ok(ingresses)
    }

    /// The Ingresses of a route that leads to a back end: one for each group of hosts, and beside each, one for the
    /// route's variants if it has any.
    fn spell_forwarding(
        &self,
        on_all_hosts: &Input,
        placed: &PlacedRoute,
        neighbours: &[Neighbours],
    ) -> Result<Vec<BuiltIngress>, Obstacle> {
        let route = placed.route;
        if !route.methods.is_empty() {
            return Err(Obstacle::MethodsOnIngress);
        }
        let policy_objects = policy::prepare(self.proxy, on_all_hosts)?;
        let fingerprint = route.policy.fingerprint();
        let on_all_hosts = Input {
            policy_objects: &policy_objects,
            ..*on_all_hosts
        };
        let usual_decision = self.rewrites.decide(&on_all_hosts, self.filters_in_spec());

        let size = self.hosts_per_ingress(&on_all_hosts);
        let groups = on_all_hosts.hosts.chunks(size).zip(neighbours.chunks(size));
        let mut built = Vec::new();
        for (position, (hosts, neighbours)) in groups.enumerate() {
            let name = self.name_of_forwarding(route, position, hosts);
            let decision = match self.filters_edited_by_hand(&name) {
                Some(filters) => self.rewrites.decide(&on_all_hosts, filters)?,
                None => usual_decision.clone()?,
            };
            let input = Input {
                rewrite: decision.rewrite,
                earlier: decision.earlier,
                hosts,
                neighbours: combine(neighbours),
                ingress_name: &name,
                ..on_all_hosts
            };
            let mut draft = self.draft(&input, decision)?;
            if position == 0 {
                draft.objects.extend(policy_objects.iter().cloned());
            }
            let mut ingress = self.assemble(&input, placed, &mut draft);
            ingress.record.policy = fingerprint.clone();
            ingress.record.guards = route.policy.guards();
            self.add_with_variants(ingress, &input, draft, &mut built)?;
        }
        Ok(built)
    }

    /// Has the proxy spell the route and its policy, and checks the outcome against the Ingress that is there now.
    fn draft(&self, input: &Input, decision: RewriteDecision) -> Result<Draft, Obstacle> {
        let profile = self.class.proxy;
        let mut draft = Draft {
            annotations: decision.annotations,
            warnings: decision.warnings,
            ..Draft::default()
        };
        features::check_route(profile, input)?;
        self.proxy.spell(input, &mut draft)?;
        policy::spell(self.proxy, input, &mut draft)?;
        features::check_draft(profile, input, &mut draft)?;
        if let Some(old) = self.existing(input.ingress_name) {
            if input.route.target.is_some() && self.spec.rewrite {
                rewrite_checks::check_rewrite_by_hand(profile, old, &draft.annotations)?;
            }
            rewrite_checks::check_script_by_hand(profile, old, &draft.annotations)?;
        }
        Ok(draft)
    }

    /// Adds a route's own Ingress to `built`, and after it the one that serves its variants, if it has any.
    fn add_with_variants(
        &self,
        mut ingress: WantedObject,
        input: &Input,
        mut draft: Draft,
        built: &mut Vec<BuiltIngress>,
    ) -> Result<(), Obstacle> {
        if input.route.variants.is_empty() {
            built.push(BuiltIngress::new(ingress, draft));
            return Ok(());
        }
        ingress.record.has_variants = true;
        let for_variants = self.proxy.spell_variants(&ingress, input, &mut draft)?;
        built.push(BuiltIngress::new(ingress, draft));
        built.push(BuiltIngress::new(for_variants, Draft::default()));
        Ok(())
    }

    /// The Ingresses for the hosts in `redirectFrom`. They have the user's annotations too, less those that would send
    /// their requests elsewhere.
    fn spell_redirecting(
        &self,
        on_all_hosts: &Input,
        placed: &PlacedRoute,
    ) -> Result<Vec<BuiltIngress>, Obstacle> {
        let profile = self.class.proxy;
        if !profile.features.redirect_from {
            return Err(Obstacle::NoRedirectFrom {
                proxy: profile.title,
            });
        }
        let mut annotations = self.spec.annotations.clone();
        annotations.retain(|key, value| suits_redirect(key, value, profile));

        let groups = on_all_hosts
            .hosts
            .chunks(self.hosts_per_ingress(on_all_hosts));
        let mut built = Vec::new();
        for (position, hosts) in groups.enumerate() {
            let role = role_of_later_group(position, hosts).unwrap_or_default();
            let name = self.spec.name_for(&[&role, &placed.route.name_part()]);
            let input = Input {
                hosts,
                ingress_name: &name,
                ..*on_all_hosts
            };
            let mut draft = Draft {
                annotations: annotations.clone(),
                ..Draft::default()
            };
            features::check_route(profile, &input)?;
            self.proxy.spell_redirect(&input, &mut draft)?;
            let ingress = self.assemble(&input, placed, &mut draft);
            built.push(BuiltIngress::new(ingress, draft));
        }
        Ok(built)
    }

    fn hosts_per_ingress(&self, input: &Input) -> usize {
        if self.proxy.splits_hosts(input) {
            1
        } else {
            input.hosts.len()
        }
    }

    /// The name of a route's Ingress for the group of hosts at this position. The top-level route's first has the
    /// FunctionIngress's own name, if the proxy takes that.
    fn name_of_forwarding(&self, route: &Route, position: usize, hosts: &[&Host]) -> String {
        let own_name = self.spec.key.name();
        match role_of_later_group(position, hosts) {
            Some(role) => self.spec.name_for(&[&role, &route.name_part()]),
            None if route.index.is_none() && self.proxy.takes_name(own_name) => own_name.into(),
            None => self.spec.name_for(&["route", &route.name_part()]),
        }
    }

    /// The filters that the spec lists, if this proxy has filters.
    fn filters_in_spec(&self) -> &[Filter] {
        match self.class.proxy.filters {
            Some(_) => &self.resolved.filters.listed,
            None => &[],
        }
    }

    /// The whole list of an Ingress to which filters were added by hand, if this proxy has filters.
    fn filters_edited_by_hand(&self, ingress_name: &str) -> Option<&[Filter]> {
        self.class.proxy.filters?;
        Some(self.resolved.filters.on_ingress.get(ingress_name)?)
    }

    fn existing(&self, ingress_name: &str) -> Option<&Object> {
        Object::find(self.resolved.own, Kind::Ingress, ingress_name)
    }

    /// Makes a route's Ingress from a finished draft, whose annotations it takes.
    fn assemble(&self, input: &Input, placed: &PlacedRoute, draft: &mut Draft) -> WantedObject {
        let mut rules = vec![rule_without_paths(&self.spec.host); draft.empty_rules];
        for host in input.hosts {
            rules.push(Rule {
                host: host.as_str().into(),
                paths: ingress_paths(draft, input),
            });
        }
        let annotations = std::mem::take(&mut draft.annotations);
        let mut ingress = self.new_ingress(input.ingress_name, annotations, rules);
        ingress.is_withheld = !placed.lost.is_empty();
        ingress.record.mounts = vec![input.route.mount.clone()];
        ingress.record.redirects = input.route.redirects;
        // Once an Ingress is respelt for a swap, it stays so until the rival has left.
        if placed.is_swapping || (placed.has_rival && self.was_respelt_to_share(&ingress.object)) {
            (self.class.proxy.reader.share_paths)(&mut ingress.object);
        }
        ingress
    }

    /// Whether an Ingress would have paths that no other may have too, and the one that is there now has none.
    fn was_respelt_to_share(&self, ingress: &Object) -> bool {
        let exclusive_paths = self.class.proxy.reader.exclusive_paths;
        match self.existing(ingress.key.name()) {
            Some(old) => exclusive_paths(old).is_empty() && !exclusive_paths(ingress).is_empty(),
            None => false,
        }
    }

    /// The Ingress that has a host for all who share it. It has no paths.
    pub fn host_holder(&self, host: &Host, rank: u8, annotations: &Labels) -> WantedObject {
        let name = self.spec.name_for(&[record::HOST_HOLDER, host.as_str()]);
        let mut holder =
            self.new_ingress(&name, annotations.clone(), vec![rule_without_paths(host)]);
        holder.record.host_rank = Some(rank);
        holder
    }

    /// An Ingress on the class, with the part of the record that all of them have.
    fn new_ingress(&self, name: &str, mut annotations: Labels, rules: Vec<Rule>) -> WantedObject {
        let class = &self.class.context.class;
        let mut spec = IngressSpec {
            rules,
            ..IngressSpec::default()
        };
        if class.in_spec {
            spec.class = Some(class.name.clone());
        } else if !annotations.contains_key(annotation::CLASS) {
            annotations.insert(annotation::CLASS.into(), class.name.as_str().into());
        }
        let mut object = self.spec.object(Kind::Ingress, name, Spec::Ingress(spec));
        object.meta.annotations = annotations;
        let filters = self.resolved.filters.listed.iter();
        let record = Record {
            secret: self.spec.secret().map(String::from),
            proxy: Some(self.class.proxy.name.into()),
            is_known_by_type: class.is_known_by_type,
            filters: filters.map(|filter| filter.name.clone()).collect(),
            has_newer_fields: self.spec.has_newer_fields && object.key == self.spec.key,
            ..Record::default()
        };
        WantedObject {
            object,
            record,
            is_withheld: false,
        }
    }
}

/// The neighbours of a route that is on several hosts.
fn combine(on_each_host: &[Neighbours]) -> Neighbours {
    on_each_host
        .iter()
        .copied()
        .fold(Neighbours::default(), Neighbours::and)
}

/// What tells a group of hosts apart in its Ingress's name. The first group needs nothing.
fn role_of_later_group(position: usize, hosts: &[&Host]) -> Option<String> {
    if position == 0 {
        return None;
    }
    Some(format!("host {}", hosts.first()?))
}

/// Whether one of the user's annotations can go on an Ingress that only redirects.
fn suits_redirect(key: &str, value: &str, proxy: &Profile) -> bool {
    if key == annotation::EDIT_IN_PLACE {
        return false;
    }
    match proxy.purpose_of(key) {
        Some(Purpose::Filters | Purpose::TakesShare) => false,
        Some(purpose) => !purpose.rewrites(value),
        None => true,
    }
}

fn rule_without_paths(host: &Host) -> Rule {
    Rule {
        host: host.as_str().into(),
        paths: Vec::new(),
    }
}

fn ingress_paths(draft: &Draft, input: &Input) -> Vec<IngressPath> {
    let mut paths = Vec::with_capacity(draft.paths.len());
    for (path, path_type) in &draft.paths {
        paths.push(IngressPath {
            path: Some(path.clone()),
            path_type: if input.context.has_path_type {
                Some(*path_type)
            } else {
                None
            },
            backend: IngressBackend::Service(input.route.backend.clone()),
        });
    }
    paths
}
