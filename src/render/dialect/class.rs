//! From a class's name to its dialect, and to the way an Ingress names it.

use super::{DIALECTS, Dialect, traefik, traefik1, unknown};
use crate::capabilities::Kind;
use crate::model::{Site, annotation};
use crate::object::{Key, Object, text};
use crate::record::Record;
use crate::world::{Lookup, View};

pub struct Class {
    pub name: String,
    /// It goes in `spec.ingressClassName`, and not in the annotation.
    pub in_spec: bool,
    pub dialect: &'static Dialect,
    /// Its IngressClass's `spec.controller`.
    pub controller: Option<String>,
    /// Why the IngressClass cannot be read for now. A guess from the name could be no rewrite at all.
    pub in_doubt: Option<String>,
}

impl Class {
    pub fn resolve(typed: &str, site: &Site, view: &View) -> Self {
        let lower = typed.to_ascii_lowercase();
        let lookup = view.get(Kind::IngressClass, &Key::new("", &lower));
        let by_name = DIALECTS.into_iter().find(|dialect| dialect.class == Some(&lower));
        let is_annotated = site.annotations.contains_key(annotation::CLASS);
        // Controllers compare class annotations exactly, so a name that nothing here knows keeps its case.
        let is_known = matches!(lookup, Lookup::Found(_)) || by_name.is_some();
        let name = if is_known && !is_annotated { lower } else { typed.into() };

        let earlier = view.owned.iter().find(|object| object.class() == Some(&name));
        let recorded = earlier.and_then(Record::of).and_then(|record| record.dialect);
        let recorded = DIALECTS.into_iter().find(|dialect| Some(dialect.name) == recorded.as_deref());

        let (in_spec, controller) = match lookup {
            Lookup::Found(class) => (true, Some(text(&class.json()["controller"]).to_owned())),
            Lookup::Missing => (false, None),
            // Not being able to look is no reason to change what works.
            Lookup::Unknown(_) => (earlier.and_then(Object::ingress).is_some_and(|spec| spec.class.is_some()), None),
        };
        let dialect = match &controller {
            Some(controller) => DIALECTS.into_iter().find(|dialect| dialect.runs_as(controller)).or(by_name),
            None => recorded.or(by_name),
        };
        let is = |dialect: Option<&Dialect>, other: &Dialect| dialect.is_some_and(|dialect| dialect.name == other.name);
        let dialect = if is(dialect, &traefik::DIALECT) || is(dialect, &traefik1::DIALECT) {
            // Once a route has a Middleware, its CRD being out of sight does not mean Traefik 1.7.
            let is_old =
                view.capabilities().suggests_traefik_1() && !is(recorded, &traefik::DIALECT) && controller.is_none();
            if is_old { &traefik1::DIALECT } else { &traefik::DIALECT }
        } else {
            dialect.unwrap_or(&unknown::DIALECT)
        };
        let in_doubt =
            view.failing(Kind::IngressClass).filter(|_| controller.is_none() && recorded.is_none()).map(String::from);
        Self { name, in_spec: in_spec && !is_annotated, dialect, controller, in_doubt }
    }

    pub fn is_known(&self) -> bool {
        self.dialect.name != unknown::DIALECT.name
    }
}

impl Dialect {
    fn runs_as(&self, controller: &str) -> bool {
        let mut rests = self.controllers.iter().filter_map(|known| controller.strip_prefix(known));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}
