//! From the objects that should exist, and those that do, to the writes that close the gap.

mod merge;

use std::collections::BTreeSet;

use crate::capabilities::Kind;
use crate::crd;
use crate::model::{Settings, Site};
use crate::object::{Id, Key, Object, items};
use crate::outcome::{Outcome, Reason};
use crate::record::{self, Record};
use crate::render::{self, Desired, Keep, Rendered};
use crate::status::Report;
use crate::validate::validate;
use crate::world::{View, World};

pub struct Write {
    /// `None` to create.
    pub old: Option<Object>,
    pub new: Object,
    /// It is skipped if one of these, which come earlier, fails.
    pub needs: Vec<Id>,
}

pub struct Plan {
    pub function_ingress: Object,
    pub writes: Vec<Write>,
    /// In order, and only once every write has succeeded.
    pub deletes: Vec<Object>,
    /// What to say if all of that works.
    pub report: Report,
}

impl Plan {
    /// Whether a write puts our ownerReference on an object that lacks it, or brings back one that has gone.
    pub fn needs_live_owner(&self) -> bool {
        let is_ours = |old: &Object| old.controller().is_some_and(|owner| owner.uid == self.function_ingress.meta.uid);
        let was_written = |new: &Object| {
            let written = items(&self.function_ingress.status["resources"]);
            written.iter().any(|old| old["kind"] == new.kind.name() && old["name"] == new.key.name())
        };
        self.writes.iter().any(|write| write.old.as_ref().map_or_else(|| was_written(&write.new), |old| !is_ours(old)))
    }

    /// The object due for deletion that a refusal blames. ingress-nginx's webhook refuses a path that another
    /// Ingress has, so a path that moves between two of ours cannot wait for its replacement.
    pub fn in_the_way(&self, refusal: &str) -> Option<&Object> {
        let blamed = refusal.split_once("already defined in ingress ")?.1.split_whitespace().next()?;
        self.deletes.iter().find(|object| object.kind == Kind::Ingress && object.key.to_string() == blamed)
    }
}

/// Plans for one FunctionIngress, and tells the world what the plan depends on. `None` if it is gone.
pub fn plan(world: &mut World, key: &Key, settings: &Settings) -> Option<Plan> {
    let function_ingress = world.get(Kind::FunctionIngress, key).filter(|_| world.is_tenant(key))?;
    let view = View::new(world, key);
    let site = validate(&function_ingress, settings);
    let mut rendered = match &site {
        Ok(site) => render::render(site, &view),
        Err(problem) => Rendered { problems: vec![problem.clone()], keep: Keep::EVERYTHING, ..Rendered::default() },
    };
    let (mut writes, wanted) = writes(&function_ingress, &mut rendered, &view);
    let deletes = retire(&wanted, rendered.keep, &view, &mut writes);

    if let Ok(site) = &site {
        tell_of_leftovers(site, &wanted, &deletes, &view, &mut rendered.problems);
    }

    let in_conflict = rendered.problems.iter().any(|problem| problem.reason == Reason::RouteConflict);
    let waiting = if in_conflict { std::mem::take(&mut rendered.seats) } else { Vec::new() };
    let traders = std::mem::take(&mut rendered.traded_with);
    let report = Report::new(site.ok().as_ref(), rendered, &view);
    let reads = view.into_reads();
    world.remember(key, reads, waiting);
    world.promise(traders);
    Some(Plan { function_ingress, writes, deletes, report })
}

/// The writes, and every object that is wanted, whether or not it needs one.
fn writes(owner: &Object, rendered: &mut Rendered, view: &View) -> (Vec<Write>, Vec<Id>) {
    let objects = std::mem::take(&mut rendered.objects);
    let wanted = objects.iter().map(|desired| desired.object.id()).collect();
    let existing: Vec<_> = objects.iter().map(|desired| existing(&desired.object, view)).collect();
    let mut skipped: Vec<Id> = Vec::new();
    let mut writes = Vec::new();
    for (Desired { mut object, record, needs }, old) in objects.into_iter().zip(existing) {
        let old = match old {
            Ok(_) if needs.iter().any(|need| skipped.contains(need)) => continue,
            Ok(old) => old,
            Err(taken) => {
                if object.key == owner.key {
                    rendered.url = None;
                }
                rendered.withhold(taken);
                skipped.push(object.id());
                continue;
            }
        };
        record.stamp(&mut object, &owner.key);
        object.meta.owners = vec![owner.as_owner(crd::API_VERSION)];
        let new = match &old {
            Some(old) => merge::merge(old, object),
            None => object,
        };
        if old.as_ref() != Some(&new) {
            writes.push(Write { old, new, needs });
        }
    }
    (writes, wanted)
}

/// What has the name now. An object is ours to change if it is ours, or if rendering has named its UID, which
/// is how a shared Certificate or ListenerSet changes hands.
fn existing(desired: &Object, view: &View) -> Result<Option<Object>, Outcome> {
    if let Some(own) = view.own(desired.kind, desired.key.name()) {
        return Ok(Some(own.clone()));
    }
    match view.get(desired.kind, &desired.key).found() {
        Some(other) if desired.meta.uid.is_empty() || desired.meta.uid != other.meta.uid => {
            let whose = match (record::owner_of(&other), other.controller()) {
                (Some(owner), _) => format!("FunctionIngress {}", owner.name()),
                (None, Some(owner)) => format!("{} {}", owner.kind, owner.name),
                (None, None) => "someone else".into(),
            };
            let mend = if desired.kind == Kind::Certificate {
                "remove spec.tls.issuerRef"
            } else {
                "rename this FunctionIngress"
            };
            Err(Reason::NameTaken.because(format!("{other} belongs to {whose}; delete it, or {mend}")))
        }
        other => Ok(other),
    }
}

/// The objects to delete, those that refer to others first. A Certificate that an Ingress wants is handed back.
fn retire(wanted: &[Id], keep: Keep, view: &View, writes: &mut Vec<Write>) -> Vec<Object> {
    // A copy that someone made of one of our objects has our ownerReference, but no record of its own name.
    let is_ours = |object: &Object| object.key == *view.key || Record::of(object).is_some();
    let is_kept = |object: &Object| {
        if matches!(object.kind, Kind::Ingress | Kind::Middleware) { keep.ingresses } else { keep.http_routes }
    };
    let mut deletes = Vec::new();
    for object in
        view.owned.iter().rev().filter(|object| !wanted.contains(&object.id()) && is_ours(object) && !is_kept(object))
    {
        let heirs = || view.owned.iter().filter(|owned| wanted.contains(&owned.id()));
        if let Some(released) = heirs().find_map(|ingress| render::hand_back(object, ingress, view)) {
            writes.push(Write { old: Some(object.clone()), new: released, needs: Vec::new() });
        } else if !object.meta.terminating
            && !writes.iter().any(|write| render::hand_back(object, &write.new, view).is_some())
        {
            deletes.push(object.clone());
        }
    }
    deletes
}

/// A path that the spec no longer has may be the last good form of one that is withheld, so it stays. Whoever
/// removed it on purpose has to be told.
fn tell_of_leftovers(site: &Site, wanted: &[Id], deletes: &[Object], view: &View, problems: &mut [Outcome]) {
    let kept = view.owned.iter().filter(|object| !wanted.contains(&object.id()) && !deletes.contains(object));
    let mounts = kept.filter_map(Record::of).flat_map(|record| record.mounts);
    let gone = mounts.filter(|mount| site.routes.iter().all(|route| route.mount != *mount));
    let gone: BTreeSet<_> = gone.map(|mount| mount.to_string()).collect();
    if let Some(worst) = problems.iter_mut().min_by_key(|problem| problem.reason).filter(|_| !gone.is_empty()) {
        worst.message += &format!(". Still served until then: {}", Vec::from_iter(gone).join(", "));
    }
}
