//! One Ingress for each route, since a rewrite applies to all the paths of an Ingress.

use std::collections::BTreeMap;

use super::{Output, certificate, copies, team, unsupported};
use crate::api::{
    IngressBackend, IngressPath, IngressSpec, Kind, Labels, Object, PathType, Rule, Spec, TlsEntry,
    annotation,
};
use crate::model::{Obstacle, Problem, Record, Secret, ValidSpec, WantedObject, record};
use crate::proxy::guards::Destination;
use crate::proxy::input::SharedHosts;
use crate::proxy::rewrite::{self, Earlier, Rewrite, Rewrites};
use crate::proxy::{Draft, Input, Proxy, features, policy, proxy_of};
use crate::resolve::{ForeignIngresses, Neighbours, OnClass, Placed, Requester, Resolved};
use crate::served::Purpose;
use crate::values::Host;

pub fn add(class: &OnClass, out: &mut Output) {
    let (resolved, spec) = (out.resolved, out.spec);
    let destination = Destination::new(resolved, class.proxy, Some(&class.context.class));
    if let Err(problem) = policy::check_set_once(class.proxy, resolved) {
        return out.cannot_make(Kind::Ingress, problem);
    }
    if let Err(cause) = destination.check(out.report) {
        return out.cannot_make(Kind::Ingress, Problem::unsupported_as_a_whole(cause));
    }
    rewrite::warn_of_none(spec, out.report);
    let proxy = proxy_of(class.proxy);
    let rewrites = Rewrites::new(proxy, spec, &class.context.class);
    let shared_hosts = proxy.share_hosts(class, resolved, out.report);
    out.wanted.awaits.clone_from(&shared_hosts.awaited);
    let mut foreign =
        ForeignIngresses::new(&class.context.class.name, class.proxy, spec, resolved.view);
    let builder = Builder {
        shared_hosts: &shared_hosts,
        resolved,
        spec,
        class,
        proxy,
        rewrites,
        own: resolved.own,
    };
    let (mut ingresses, mut referred, mut served) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (placed, neighbours) in &class.routes {
        let route = placed.route;
        if !placed.lost.is_empty() {
            out.wanted.incomplete.set(Kind::Ingress);
            out.wanted.lost.extend(placed.lost.iter().cloned());
        }
        let built = builder.route(placed, neighbours).and_then(|built| {
            for (ingress, _) in &built {
                foreign.check(route, &ingress.object, out.report)?;
            }
            Ok(built)
        });
        match built {
            Ok(built) => {
                served.extend((placed.lost.is_empty() && !route.redirects).then_some(route));
                for (ingress, draft) in built {
                    draft
                        .warnings
                        .into_iter()
                        .filter(|_| !ingress.is_withheld)
                        .for_each(|text| out.report.warn(text));
                    referred.extend(
                        draft
                            .objects
                            .into_iter()
                            .map(|object| (object.id(), object)),
                    );
                    ingresses.push(ingress);
                }
            }
            Err(problem) => {
                let name = &class.context.class.name;
                let locate = |host: &Host| class.proxy.locate(name, host, &route.mount);
                out.wanted
                    .unsupported
                    .extend(spec.hosts_of(route).into_iter().map(locate));
                out.cannot_make(Kind::Ingress, problem);
            }
        }
        if let Err(problem) = copies::check(spec, ingresses.len(), referred.len()) {
            return out.cannot_make(Kind::Ingress, problem);
        }
    }
    if served.is_empty() {
        return;
    }
    if let Err(cause) = destination.check_new_ingresses(&ingresses) {
        return out.cannot_make(Kind::Ingress, Problem::unsupported_as_a_whole(cause));
    }
    out.report.problems.extend(class.unserved.clone());
    out.set_url(&served, spec.tls.is_some(), None);
    ingresses.splice(
        ..0,
        shared_hosts
            .own
            .iter()
            .rev()
            .map(|held| builder.host_holder(held)),
    );
    builder.secure(&mut ingresses, out);
    referred
        .into_values()
        .for_each(|object| out.wanted.add(object));
    out.wanted.objects.append(&mut ingresses);
}

struct Builder<'a> {
    spec: &'a ValidSpec,
    class: &'a OnClass<'a>,
    proxy: &'static dyn Proxy,
    rewrites: Rewrites<'a>,
    shared_hosts: &'a SharedHosts,
    resolved: &'a Resolved<'a>,
    own: &'a [Object],
}

impl<'a> Builder<'a> {
    /// All of a route's Ingresses, each with what is left of its draft.
    fn route(
        &self,
        placed: &Placed<'a>,
        neighbours: &[Neighbours],
    ) -> Result<Vec<(WantedObject, Draft)>, Problem> {
        team::check_ingress(
            placed.route,
            self.class.proxy,
            self.class.context.has_path_type,
            self.resolved,
        )?;
        let refuse = |cause: Obstacle| unsupported(placed.route, cause);
        let built = self.spell(placed, neighbours).map_err(refuse)?;
        for (ingress, _) in &built {
            self.proxy.check_ingress(&ingress.object).map_err(refuse)?;
        }
        Ok(built)
    }

    fn spell(
        &self,
        placed: &Placed<'a>,
        neighbours: &[Neighbours],
    ) -> Result<Vec<(WantedObject, Draft)>, Obstacle> {
        let Self {
            spec,
            class,
            proxy,
            resolved,
            own,
            ref rewrites,
            shared_hosts,
        } = *self;
        let route = placed.route;
        let hosts = spec.hosts_of(route);
        let on_all = |each: &[Neighbours]| {
            each.iter()
                .copied()
                .fold(Neighbours::default(), Neighbours::and)
        };
        let whole = Input {
            spec,
            route,
            rewrite: route.target.as_deref().map_or(Rewrite::None, Rewrite::Ours),
            hosts: &hosts,
            resolved,
            policy_objects: &[],
            earlier: Earlier::default(),
            neighbours: on_all(neighbours),
            context: &class.context,
            shared_hosts,
            ingress_name: "",
        };
        if route.redirects {
            return self.spell_redirect(&whole, placed);
        }
        if !route.methods.is_empty() {
            return Err(Obstacle::MethodsOnIngress);
        }
        let (policy_objects, fingerprint) =
            (policy::prepare(proxy, &whole)?, route.policy.fingerprint());
        let whole = Input {
            policy_objects: &policy_objects,
            ..whole
        };
        let has_filters = class.proxy.filters.is_some();
        let usual = rewrite::decide(
            rewrites,
            &whole,
            if has_filters {
                &resolved.filters.listed
            } else {
                &[]
            },
        );

        let group_size = if proxy.splits_hosts(&whole) {
            1
        } else {
            hosts.len()
        };
        let mut built = Vec::new();
        for (position, (hosts, neighbours)) in hosts
            .chunks(group_size)
            .zip(neighbours.chunks(group_size))
            .enumerate()
        {
            let name = match (route.index, position) {
                (None, 0) if proxy.takes_name(spec.key.name()) => spec.key.name().into(),
                (_, 0) => spec.name_for(&["route", &route.name_part()]),
                _ => spec.name_for(&[&format!("host {}", hosts[0]), &route.name_part()]),
            };
            let by_hand = resolved
                .filters
                .on_ingress
                .get(&name)
                .filter(|_| has_filters);
            let decision = by_hand.map_or_else(
                || usual.clone(),
                |list| rewrite::decide(rewrites, &whole, list),
            )?;
            let rewrite::Decision {
                rewrite,
                earlier,
                annotations,
                warnings,
            } = decision;
            let input = Input {
                rewrite,
                earlier,
                hosts,
                neighbours: on_all(neighbours),
                ingress_name: &name,
                ..whole
            };
            let mut draft = Draft {
                annotations,
                warnings,
                ..Draft::default()
            };
            features::check_route(class.proxy, &input)?;
            proxy.spell(&input, &mut draft)?;
            policy::spell(proxy, &input, &mut draft)?;
            features::check_draft(class.proxy, &input, &mut draft)?;
            if let Some(old) = Object::find(own, Kind::Ingress, &name) {
                if route.target.is_some() && spec.rewrite {
                    rewrite::check_added_by_hand(class.proxy, old, &draft.annotations)?;
                }
                rewrite::check_script_by_hand(class.proxy, old, &draft.annotations)?;
            }
            let mut ingress = self.assemble(&input, placed, &mut draft);
            (ingress.record.policy, ingress.record.guards) =
                (fingerprint.clone(), route.policy.guards());
            draft
                .objects
                .extend(policy_objects.iter().filter(|_| position == 0).cloned());
            let mut for_variants = None;
            if !route.variants.is_empty() {
                ingress.record.has_variants = true;
                for_variants = Some(proxy.spell_variants(&ingress, &input, &mut draft)?);
            }
            built.push((ingress, draft));
            built.extend(for_variants.map(|second| (second, Draft::default())));
        }
        Ok(built)
    }

    /// It has the user's annotations too, less those that would send its requests elsewhere.
    fn spell_redirect(
        &self,
        whole: &Input,
        placed: &Placed,
    ) -> Result<Vec<(WantedObject, Draft)>, Obstacle> {
        let (spec, profile) = (self.spec, self.class.proxy);
        if !profile.features.redirect_from {
            return Err(Obstacle::NoRedirectFrom {
                proxy: profile.title,
            });
        }
        let mut annotations = spec.annotations.clone();
        annotations.retain(|key, value| match profile.purpose_of(key) {
            Some(Purpose::Filters | Purpose::TakesShare) => false,
            purpose => {
                key != annotation::EDIT_IN_PLACE
                    && !purpose.is_some_and(|purpose| purpose.rewrites(value))
            }
        });
        let group_size = if self.proxy.splits_hosts(whole) {
            1
        } else {
            whole.hosts.len()
        };
        let spell = |(position, hosts): (usize, &[&Host])| {
            let host = if position == 0 {
                String::new()
            } else {
                format!("host {}", hosts[0])
            };
            let name = spec.name_for(&[&host, &placed.route.name_part()]);
            let input = Input {
                hosts,
                ingress_name: &name,
                ..*whole
            };
            let mut draft = Draft {
                annotations: annotations.clone(),
                ..Draft::default()
            };
            features::check_route(profile, &input)?;
            self.proxy.spell_redirect(&input, &mut draft)?;
            Ok((self.assemble(&input, placed, &mut draft), draft))
        };
        whole
            .hosts
            .chunks(group_size)
            .enumerate()
            .map(spell)
            .collect()
    }

    fn assemble(&self, input: &Input, placed: &Placed, draft: &mut Draft) -> WantedObject {
        let (spec, profile) = (self.spec, self.class.proxy);
        let path = |(path, path_type): &(String, PathType)| IngressPath {
            path: Some(path.clone()),
            path_type: input.context.has_path_type.then_some(*path_type),
            backend: IngressBackend::Service(input.route.backend.clone()),
        };
        let rule = |host: &&Host| Rule {
            host: host.as_str().into(),
            paths: draft.paths.iter().map(path).collect(),
        };
        let empty = Rule {
            host: spec.host.as_str().into(),
            paths: Vec::new(),
        };
        let rules = std::iter::repeat_n(empty, draft.empty_rules)
            .chain(input.hosts.iter().map(rule))
            .collect();
        let mut ingress = self.ingress(
            input.ingress_name,
            std::mem::take(&mut draft.annotations),
            rules,
        );
        (ingress.record.mounts, ingress.is_withheld) =
            (vec![input.route.mount.clone()], !placed.lost.is_empty());
        ingress.record.redirects = input.route.redirects;
        // Once it is respelt for a swap, it stays so until the other has left.
        let reader = profile.reader;
        let old = Object::find(self.own, Kind::Ingress, input.ingress_name);
        let was_respelt = || {
            old.is_some_and(|old| (reader.exclusive_paths)(old).is_empty())
                && !(reader.exclusive_paths)(&ingress.object).is_empty()
        };
        if placed.is_swapping || (placed.has_rival && was_respelt()) {
            (reader.share_paths)(&mut ingress.object);
        }
        ingress
    }

    /// The Ingress that has a host for all who share it. It has no paths.
    fn host_holder(&self, (host, rank, annotations): &(Host, u8, Labels)) -> WantedObject {
        let rule = Rule {
            host: host.as_str().into(),
            paths: Vec::new(),
        };
        let name = self.spec.name_for(&[record::HOST_HOLDER, host.as_str()]);
        let mut holder = self.ingress(&name, annotations.clone(), vec![rule]);
        holder.record.host_rank = Some(*rank);
        holder
    }

    fn ingress(&self, name: &str, mut annotations: Labels, rules: Vec<Rule>) -> WantedObject {
        let class = &self.class.context.class;
        if !class.in_spec {
            annotations
                .entry(annotation::CLASS.into())
                .or_insert_with(|| class.name.as_str().into());
        }
        let spec = IngressSpec {
            class: class.in_spec.then(|| class.name.clone()),
            rules,
            ..IngressSpec::default()
        };
        let mut object = self.spec.object(Kind::Ingress, name, Spec::Ingress(spec));
        object.meta.annotations = annotations;
        let (secret, proxy) = (
            self.spec.secret().map(String::from),
            Some(self.class.proxy.name.into()),
        );
        let record = Record {
            secret,
            proxy,
            is_known_by_type: class.is_known_by_type,
            filters: self
                .resolved
                .filters
                .listed
                .iter()
                .map(|listed| listed.name.clone())
                .collect(),
            has_newer_fields: self.spec.has_newer_fields && object.key == self.spec.key,
            ..Record::default()
        };
        WantedObject {
            object,
            record,
            is_withheld: false,
        }
    }

    /// Adds `spec.tls`, and lets one Ingress ask for the certificate.
    fn secure(&self, ingresses: &mut [WantedObject], out: &Output) {
        let Some(tls) = self
            .spec
            .tls
            .as_ref()
            .filter(|_| self.resolved.has_say_over_tls())
        else {
            return;
        };
        let request = out.resolved.certificate.as_ref();
        let asker = request.and_then(|request| match &request.by {
            Requester::Ingress { owner } => {
                self.asker(ingresses, owner.as_deref(), out.wanted.incomplete.ingresses)
            }
            _ => None,
        });
        for (position, WantedObject { object, record, .. }) in ingresses.iter_mut().enumerate() {
            let request = request.filter(|_| asker == Some(position));
            certificate::annotate(self.spec, request.is_some(), &mut object.meta.annotations);
            let is_read = self.proxy.reads_tls_on(object);
            let (Spec::Ingress(spec), true) = (&mut object.spec, is_read) else {
                continue;
            };
            let mut hosts: Vec<_> = spec
                .rules
                .iter()
                .map(|rule| rule.host.clone())
                .filter(|host| !host.is_empty())
                .collect();
            // AKS lists the host of every rule.
            hosts.dedup_by(|a, b| a == b && tls.secret != Secret::KeyVault);
            let secret = match &tls.secret {
                Secret::Named(name) => Some(name.clone()),
                Secret::ControllerDefault => None,
                // As AKS app routing names it, so that its own write of `spec.tls` changes nothing.
                Secret::KeyVault => Some(
                    format!("keyvault-{}", object.key.name())
                        .chars()
                        .take(253)
                        .collect(),
                ),
            };
            spec.tls = vec![TlsEntry {
                hosts: request.map_or(hosts, |request| request.hosts.clone()),
                secret,
            }];
            record.tls = true;
        }
    }

    /// cert-manager updates a Certificate only for the Ingress that owns it, so the one that asks goes on asking.
    fn asker(
        &self,
        ingresses: &[WantedObject],
        owner: Option<&str>,
        keeps_others: bool,
    ) -> Option<usize> {
        let asks = |object: &Object| annotation::asks_for_certificate(&object.meta.annotations);
        let written = || {
            ingresses
                .iter()
                .enumerate()
                .filter(|(_, ingress)| !ingress.is_withheld)
        };
        let mut asking = self
            .own
            .iter()
            .filter(|object| object.kind == Kind::Ingress && asks(object));
        if keeps_others && asking.any(|old| written().all(|(_, new)| new.object.key != old.key)) {
            return None;
        }
        let able = written()
            .filter(|(_, it)| it.record.follows.is_none() && self.proxy.reads_tls_on(&it.object));
        let preference = |name: &str| {
            (
                !Object::find(self.own, Kind::Ingress, name).is_some_and(asks),
                owner != Some(name),
            )
        };
        able.min_by_key(|(_, ingress)| preference(ingress.object.key.name()))
            .map(|(position, _)| position)
    }
}
