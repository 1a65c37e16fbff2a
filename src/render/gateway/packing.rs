//! Fits routes into as few HTTPRoutes as the API's limit allows.

use serde_json::{Value, json};

use crate::capabilities::Kind;
use crate::model::{Route, Site, derived_name};
use crate::object::{Object, Spec};
use crate::record::Record;
use crate::render::conflicts::Entrance;
use crate::render::{Desired, Rendered};
use crate::world::View;

const MAX_RULES: usize = 16;

pub struct Packing<'a> {
    pub site: &'a Site,
    pub view: &'a View<'a>,
    pub entrances: &'a [Entrance],
    /// Makes each route the last rule of an HTTPRoute of its own. On Traefik that is the only way for a wildcard
    /// to lose to a named host with the same path.
    pub rank_low: bool,
}

impl Packing<'_> {
    /// A route stays in the HTTPRoute that it is in, because a move takes two writes and would leave a gap.
    pub fn pack(&self, role: &str, parents: &[Value], mut routes: Vec<(&Route, Vec<Value>)>, out: &mut Rendered) {
        let Self { site, view, entrances, rank_low } = *self;
        let name = |number: usize| match (role, number) {
            ("httproute", 0) => site.key.name().to_owned(),
            _ => derived_name(site.key.name(), &[site.key.namespace(), role, &number.to_string()]),
        };
        let size = |rules: &[Value]| if rank_low { MAX_RULES } else { rules.len() };
        if rank_low {
            routes.iter_mut().for_each(|(_, rules)| rules.reverse());
        }
        // Each name, and how full it is.
        let mut bins: Vec<_> = (0..=crate::crd::MAX_ROUTES).map(|number| (name(number), 0)).collect();
        let held: Vec<_> = bins
            .iter()
            .map(|(name, _)| view.own(Kind::HttpRoute, name).and_then(Record::of).unwrap_or_default().mounts)
            .collect();
        let mut places = vec![None; routes.len()];
        for staying in [true, false] {
            for ((route, rules), place) in routes.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
                let fits = |&number: &usize| {
                    bins[number].1 + size(rules) <= MAX_RULES && (!staying || held[number].contains(&route.mount))
                };
                *place = (0..bins.len()).find(fits).inspect(|&number| bins[number].1 += size(rules));
            }
        }

        for (number, (name, _)) in bins.iter().enumerate().filter(|(_, (_, used))| *used > 0) {
            let inside =
                || routes.iter().zip(&places).filter(|(_, place)| **place == Some(number)).map(|(route, _)| route);
            let mut spec =
                json!({"parentRefs": parents, "rules": inside().flat_map(|(_, rules)| rules).collect::<Vec<_>>()});
            if !site.host.is_any() {
                spec["hostnames"] = site.hosts().map(|host| host.as_str()).collect();
            }
            let mut object = Object::new(Kind::HttpRoute, site.key.sibling(name), Spec::Json(spec));
            (object.meta.annotations, object.meta.labels) = (site.annotations.clone(), site.labels.clone());
            let mut record = Record::default();
            record.mounts = inside().map(|(route, _)| route.mount.clone()).collect();
            record.parents = entrances.to_vec();
            record.secret = site.secret().map(String::from);
            out.objects.push(Desired { object, record, needs: Vec::new() });
        }
    }
}
