//! From a class's name to its proxy, and to the way an Ingress names it.

use super::Class;
use crate::api::{Key, Kind, Object, annotation};
use crate::cluster::View;
use crate::model::{Problem, ValidSpec};
use crate::served::{ClassEvidence, Lookup, ParsedObject, Profile};

pub fn resolve(typed: &str, spec: &ValidSpec, view: &View) -> (Class, &'static Profile) {
    let profiles = view.profiles();
    let lower = typed.to_ascii_lowercase();
    let is_annotated = spec.annotations.contains_key(annotation::CLASS);
    let lookup = view.get(
        Kind::IngressClass,
        &Key::new("", if is_annotated { typed } else { &lower }),
    );
    let by_name = profiles.by_class_name(&lower);
    // Controllers compare class annotations exactly, so a name that nothing here knows keeps its case.
    let is_known = matches!(lookup, Lookup::Found(_)) || by_name.is_some();
    let name = if is_known && !is_annotated {
        lower.clone()
    } else {
        typed.into()
    };

    let earlier = view.own.iter().find(|object| object.class() == Some(&name));
    let parsed = earlier.map(|object| ParsedObject::of(object, profiles));
    let recorded = parsed
        .as_ref()
        .filter(|it| it.record.proxy.is_some())
        .and_then(|it| it.proxy);
    let is_missing = matches!(lookup, Lookup::Missing);
    let (in_spec, controller) = match lookup {
        Lookup::Found(class) => (true, class.class_spec().map(|spec| spec.controller.clone())),
        Lookup::Missing => (false, None),
        // Not being able to look is no reason to change what works.
        Lookup::Unknown(_) => (
            earlier
                .and_then(Object::ingress)
                .is_some_and(|spec| spec.class.is_some()),
            None,
        ),
    };
    // What an IngressClass once said outlasts it, and counts for more than the user's word.
    let is_open = !is_known
        && is_annotated
        && (recorded.is_none() || parsed.as_ref().is_some_and(|it| it.record.is_known_by_type));
    let by_type = spec
        .overruled_class
        .as_ref()
        .filter(|_| is_open)
        .and_then(|class| profiles.behind_class(class, view));
    let adopted = parsed.as_ref().filter(|_| is_open).and_then(|it| it.proxy);
    let evidence = ClassEvidence {
        name: &lower,
        controller: controller.as_deref(),
        stated: by_type,
        recorded,
        adopted,
    };
    let proxy = profiles.of_class(&evidence, view.capabilities());
    let is_known_by_type = is_open && proxy.is_some();
    let proxy = proxy.unwrap_or(profiles.unknown);
    let in_doubt = view
        .failing(Kind::IngressClass)
        .filter(|_| controller.is_none() && recorded.is_none())
        .map(String::from);
    (
        Class {
            name,
            in_spec: in_spec && !is_annotated,
            controller,
            is_missing,
            in_doubt,
            is_known_by_type,
        },
        proxy,
    )
}

/// In a cluster that has IngressClasses, only an address shows that a controller serves a class that has none. So a new
/// route is written, to find out. One that is served on another class stays there, and that is the error.
pub fn unserved(
    class: &Class,
    proxy: &Profile,
    spec: &ValidSpec,
    view: &View,
) -> Result<Option<Problem>, Problem> {
    let has_address = |object: &Object| {
        object
            .reported()
            .is_some_and(|status| status.addresses().next().is_some())
    };
    let ingresses = view
        .own
        .iter()
        .filter(|object| object.kind == Kind::Ingress);
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        ingresses.partition(|object| object.class() == Some(&class.name));
    let existing: Vec<_> = view
        .ingress_classes()
        .take_while(|_| class.is_missing)
        .collect();
    if existing.is_empty() || proxy.features.needs_no_class || here.iter().copied().any(has_address)
    {
        return Ok(None);
    }
    let is_served = |object: &&Object| {
        has_address(object) || existing.iter().any(|name| object.class() == Some(name))
    };
    let would_leave = here.is_empty() && elsewhere.iter().any(is_served);
    let field = if spec.annotations.contains_key(annotation::CLASS) {
        annotation::CLASS
    } else {
        "ingressType"
    };
    let problem = Problem::NoIngressClass {
        class: class.name.clone(),
        field,
        existing,
        is_written: !would_leave,
    };
    if would_leave {
        Err(problem)
    } else {
        Ok(Some(problem))
    }
}
