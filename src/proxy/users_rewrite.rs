//! A rewrite that the user has set up, and whether it is for the route's function.

use super::input::Input;
use super::reach;
use super::rewrite_types::RewriteOrder;
use crate::api::Object;
use crate::model::{Obstacle, PathRule, RewriteFlaw, Route};

/// One annotation, or one list of filters, that changes the path.
pub struct UsersRewrite<'a> {
    /// What messages call it.
    pub name: String,
    /// The annotation's value. For a list of filters this is empty.
    pub text: &'a str,
    /// When the proxy runs it and what it does, or why that cannot be told.
    pub reading: Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw>,
    /// The user means it for this route, as opposed to its being copied to every route's Ingress.
    pub is_for_this_route: bool,
    /// It is a list of filters that cannot be read, or stands beside one, and is trusted to rewrite.
    pub is_trusted: bool,
}

impl UsersRewrite<'_> {
    /// The rewrite's rules, or none if it cannot be read.
    pub fn rules(&self) -> &[PathRule] {
        match &self.reading {
            Ok((_, rules)) => rules,
            Err(_) => &[],
        }
    }

    /// Refuses a rewrite that is for another function, even with `rewrite: false`.
    pub fn check_function(&self, route: &Route) -> Result<(), Obstacle> {
        let named = self.named_functions();
        let own = function_of(route);
        if !self.is_for_this_route {
            let would_apply_here =
                !named.is_empty() || (own.is_some() && self.may_lead_to_functions());
            if would_apply_here {
                return Err(Obstacle::RewritesEveryRoute {
                    name: self.name.clone(),
                });
            }
        }
        if let Some(own) = own
            && let Some(&other) = named.first()
            && !named
                .iter()
                .any(|named| reach::is_same_function(named, own))
        {
            return Err(Obstacle::RewritesToAnotherFunction {
                name: self.name.clone(),
                other: other.into(),
                own: own.into(),
                is_top: route.index.is_none(),
            });
        }
        Ok(())
    }

    /// The functions that the rules lead to. Of a rewrite that cannot be read, those that its text names.
    fn named_functions(&self) -> Vec<&str> {
        let Ok((_, rules)) = &self.reading else {
            return reach::functions_in(self.text).collect();
        };
        rules
            .iter()
            .flat_map(|rule| reach::functions_in(&rule.replacement))
            .collect()
    }

    fn may_lead_to_functions(&self) -> bool {
        self.is_trusted || self.rules().iter().any(reach::leads_to_functions)
    }

    /// The obstacle that a flaw in this rewrite makes.
    pub fn refusal(&self, flaw: RewriteFlaw, input: &Input) -> Obstacle {
        Obstacle::UnsafeRewrite {
            name: self.name.clone(),
            flaw,
            is_in_force: input.resolved.own.iter().any(|object| self.is_on(object)),
        }
    }

    fn is_on(&self, object: &Object) -> bool {
        let value = object.meta.annotations.get(&self.name);
        value.is_some_and(|value| value == self.text)
    }
}

fn function_of(route: &Route) -> Option<&str> {
    reach::functions_in(route.target.as_deref()?).next()
}
