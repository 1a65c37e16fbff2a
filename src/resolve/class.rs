//! From a class's name to its proxy, and to the way an Ingress names it.

use super::resolved::Class;
use crate::api::{Key, Kind, Object, annotation};
use crate::cluster::View;
use crate::model::{Problem, ValidSpec};
use crate::served::{ClassEvidence, Lookup, ParsedObject, Profile};

/// What an Ingress that the FunctionIngress already has on a class says about that class.
#[derive(Default)]
struct ClassHistory {
    /// The Ingress has `spec.ingressClassName`.
    is_in_spec: bool,
    /// The proxy that the Ingress is written for, even if it was adopted and its record does not say.
    proxy: Option<&'static Profile>,
    /// That proxy, if the record names it.
    recorded_proxy: Option<&'static Profile>,
    /// The record's proxy was taken from `spec.ingressType`.
    is_known_by_type: bool,
}

impl ClassHistory {
    /// Reads the FunctionIngress's first Ingress on the class, and is empty if there is none. It lets a route stay as
    /// it was written once its IngressClass is deleted or cannot be read. The *record* is the annotation in which the
    /// operator notes how it wrote an object, and an Ingress that was adopted from openfaas/ingress-operator names no
    /// proxy there.
    fn read(class: &str, view: &View) -> Self {
        let Some(object) = view.own.iter().find(|object| object.class() == Some(class)) else {
            return Self::default();
        };
        let parsed = ParsedObject::of(object, view.profiles());
        Self {
            is_in_spec: object.ingress().is_some_and(|spec| spec.class.is_some()),
            proxy: parsed.proxy,
            recorded_proxy: if parsed.record.proxy.is_some() {
                parsed.proxy
            } else {
                None
            },
            is_known_by_type: parsed.record.is_known_by_type,
        }
    }

    /// Whether the record's proxy is to be kept whatever `spec.ingressType` says. What an IngressClass once said
    /// outlasts it, and counts for more than the user's word. A proxy that was only taken from `ingressType` changes
    /// with that field.
    fn settles_proxy(&self) -> bool {
        self.recorded_proxy.is_some() && !self.is_known_by_type
    }
}

/// Finds the class that the user has typed, and the proxy that serves it, since each proxy needs a different rewrite.
/// `typed` is the `kubernetes.io/ingress.class` annotation if there is one, and otherwise `spec.ingressType`.
///
/// The proxy is known by the IngressClass's controller, or else by an existing Ingress or by a name such as `nginx`.
/// Failing all that, it is the profile for unknown proxies.
pub fn identify(typed: &str, spec: &ValidSpec, view: &View) -> (Class, &'static Profile) {
    let profiles = view.profiles();
    let lower_case = typed.to_ascii_lowercase();
    let is_annotated = spec.annotations.contains_key(annotation::CLASS);
    // `ingressType: Nginx` means the class `nginx`. The user's own annotation is taken as it is typed.
    let usual_name = if is_annotated { typed } else { &lower_case };
    let lookup = view.get(Kind::IngressClass, &Key::new("", usual_name));
    let is_known =
        matches!(lookup, Lookup::Found(_)) || profiles.by_class_name(&lower_case).is_some();
    // Controllers compare class annotations exactly, so a name that nothing here knows keeps its case.
    let name = if is_known { usual_name } else { typed };

    let history = ClassHistory::read(name, view);
    let controller = controller_of(&lookup);
    let mut evidence = ClassEvidence {
        name: &lower_case,
        controller,
        stated: None,
        recorded: history.recorded_proxy,
        adopted: None,
    };
    // With the annotation `internal` and `ingressType: nginx`, the class is `internal`. If nothing else says which
    // proxy that is, `ingressType` does, or else the rewrite that an adopted Ingress already has.
    let goes_by_type = is_annotated && !is_known && !history.settles_proxy();
    if goes_by_type {
        evidence.stated = proxy_of_ingress_type(spec, view);
        evidence.adopted = history.proxy;
    }
    let proxy = profiles.of_class(&evidence, view.capabilities());

    let class = Class {
        name: name.into(),
        in_spec: !is_annotated && can_be_named_in_spec(&lookup, &history),
        controller: controller.map(String::from),
        is_missing: matches!(lookup, Lookup::Missing),
        in_doubt: why_in_doubt(&evidence, view),
        is_known_by_type: goes_by_type && proxy.is_some(),
    };
    (class, proxy.unwrap_or(profiles.unknown))
}

/// The IngressClass's `spec.controller`, such as `k8s.io/ingress-nginx`, which is the best evidence of its proxy.
fn controller_of(ingress_class: &Lookup) -> Option<&str> {
    let Lookup::Found(object) = ingress_class else {
        return None;
    };
    Some(&object.class_spec()?.controller)
}

/// The proxy that `spec.ingressType` stands for, where the user's own class annotation overrules that field.
fn proxy_of_ingress_type(spec: &ValidSpec, view: &View) -> Option<&'static Profile> {
    view.profiles()
        .behind_class(spec.overruled_class.as_ref()?, view)
}

/// Whether an Ingress can name the class in `spec.ingressClassName`, which has to be the name of an IngressClass.
/// Otherwise the class goes in the `kubernetes.io/ingress.class` annotation.
fn can_be_named_in_spec(ingress_class: &Lookup, history: &ClassHistory) -> bool {
    match ingress_class {
        Lookup::Found(_) => true,
        Lookup::Missing => false,
        // Not being able to look is no reason to change what works.
        Lookup::Unknown(_) => history.is_in_spec,
    }
}

/// The error with which listing IngressClasses is failing, if that leaves the class's proxy to be guessed. The routes are
/// then refused until the list works: a wrong guess could write a rewrite that the real proxy ignores, which would
/// publish the whole OpenFaaS gateway.
///
/// Only two things settle the proxy: its IngressClass, or the record on one of our Ingresses. `ingressType`, an adopted
/// Ingress and the class's name are all guesses. A 403 is no failure here, since it lasts: an operator that has only
/// the incumbent's Role has to work from those guesses.
fn why_in_doubt(evidence: &ClassEvidence, view: &View) -> Option<String> {
    if evidence.controller.is_some() || evidence.recorded.is_some() {
        return None;
    }
    view.why_failing(Kind::IngressClass).map(String::from)
}

/// Why it seems that no controller serves a class: the cluster has IngressClasses, but none of this name. A controller
/// can serve such a class all the same, and only an address on an Ingress shows that it does.
///
/// `Ok(None)` means that nothing seems wrong. `Ok(Some(_))` means that the Ingress is to be written, to find out, and
/// the problem reported. `Err` means that nothing is to be written, because that would move a route off a class where
/// it is served, perhaps for a mere typo.
pub fn why_unserved(
    class: &Class,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
) -> Result<Option<Problem>, Problem> {
    // Skipper needs no IngressClass: it goes by the class's name alone.
    if !class.is_missing || proxy.features.needs_no_class {
        return Ok(None);
    }
    let existing: Vec<_> = view.ingress_classes().collect();
    let ingresses = view
        .own
        .iter()
        .filter(|object| object.kind == Kind::Ingress);
    let (on_this_class, on_other_classes): (Vec<_>, Vec<_>) =
        ingresses.partition(|ingress| ingress.class() == Some(&class.name));
    // Where the cluster has no IngressClass at all, the lack of this one says nothing.
    if existing.is_empty() || on_this_class.iter().copied().any(has_address) {
        return Ok(None);
    }

    let would_stop_serving = on_this_class.is_empty()
        && on_other_classes
            .iter()
            .any(|ingress| seems_served(ingress, &existing));
    // The message points at whichever of the two the class's name came from.
    let field = if spec.annotations.contains_key(annotation::CLASS) {
        annotation::CLASS
    } else {
        "ingressType"
    };
    let problem = Problem::NoIngressClass {
        class: class.name.clone(),
        field,
        existing,
        is_written: !would_stop_serving,
    };
    if would_stop_serving {
        Err(problem)
    } else {
        Ok(Some(problem))
    }
}

/// Whether an Ingress may be getting requests, so that moving it could cause an outage. It is taken to if it has an
/// address, or is on one of the cluster's IngressClasses.
fn seems_served(ingress: &Object, ingress_classes: &[String]) -> bool {
    has_address(ingress)
        || ingress_classes
            .iter()
            .any(|name| ingress.class() == Some(name))
}

/// Whether a controller has put an address in the Ingress's status, which shows that one serves it.
fn has_address(ingress: &Object) -> bool {
    ingress
        .reported()
        .is_some_and(|status| status.addresses().next().is_some())
}
