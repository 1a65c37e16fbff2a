//! Forms between two specs, which the objects may pass through while an edit is written.

use super::{Route, Spec};
use crate::tests::simulator::variants::Variants;

impl Spec {
    /// This spec with the variants that `other` has at each mount, or with none.
    pub fn with_variants_of(&self, other: Option<&Self>) -> Self {
        let mut spec = self.clone();
        for route in &mut spec.routes {
            route.variants = Variants::default();
            if let Some(other) = other
                && let Some(counterpart) = other.route_at_mount_of(route)
            {
                route.variants = counterpart.variants.clone();
            }
        }
        spec
    }

    /// This spec without the variants of the routes that lead to another Service in `next`.
    pub fn without_variants_in_the_way_of(&self, next: &Self) -> Self {
        let mut spec = self.clone();
        for route in &mut spec.routes {
            for new in &next.routes {
                let leads_elsewhere = !new.bypasses || new.function != route.function;
                if new.path == route.path && leads_elsewhere {
                    route.variants = Variants::default();
                }
            }
        }
        spec
    }

    /// This spec with only the routes at the mounts that `other` has too.
    pub fn with_mounts_of(&self, other: &Self) -> Self {
        let mut spec = self.clone();
        let stays = |route: &Route| other.route_at_mount_of(route).is_some();
        spec.has_top &= spec.routes.first().is_some_and(stays);
        spec.routes.retain(stays);
        spec
    }

    /// This spec without the methods that `next` takes away from its routes.
    pub fn with_methods_of(&self, next: &Self) -> Self {
        let mut spec = self.clone();
        for route in &mut spec.routes {
            if let Some(new) = next.route_at_mount_of(route) {
                route.variants.take_methods_of(&new.variants);
            }
        }
        spec
    }

    fn route_at_mount_of(&self, route: &Route) -> Option<&Route> {
        self.routes.iter().find(|own| own.has_mount_of(route))
    }
}
