//! The operator's own planning, run against a world in memory. This is how `render`, `diff` and `doctor` know
//! what the operator would do.

use std::collections::BTreeMap;

use crate::model::Settings;
use crate::object::Key;
use crate::plan::plan;
use crate::status::Report;
use crate::world::World;

/// Applies every plan until none is due, and gives each FunctionIngress's last report.
pub fn settle(world: &mut World, settings: &Settings) -> BTreeMap<Key, Report> {
    let mut reports = BTreeMap::new();
    while let Some(key) = world.next_due(|_| true) {
        let Some(plan) = plan(world, &key, settings) else { continue };
        for mut write in plan.writes {
            if write.old.is_none_or(|old| old.spec != write.new.spec) {
                write.new.meta.generation += 1;
            }
            world.put(write.new, 0);
        }
        for object in plan.deletes {
            world.remove(object.kind, &object.key);
        }
        reports.insert(key, plan.report);
    }
    reports
}
