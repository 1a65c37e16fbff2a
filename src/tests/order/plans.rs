//! Helpers that plan an edit, and describe its steps.

use serde_json::json;

use crate::api::{Kind, Object};
use crate::cluster::Ending;
use crate::pipeline;
use crate::plan::{Plan, Step};
use crate::proxy;
use crate::served::ParsedObject;
use crate::tests::fake_cluster::{FakeCluster, key, yaml};

/// Stores an edit and gives its plan, which is not carried out.
pub fn plan_edit(fake: &mut FakeCluster, name: &str, spec: &str) -> Plan {
    fake.insert(Kind::FunctionIngress, name, json!({"spec": yaml(spec)}));
    let pass = pipeline::begin(&mut fake.cluster, &key(name), &fake.settings).unwrap();
    fake.cluster.end_pass(&key(name), Ending::Failed);
    pass.plan
}

/// Stores every object that a plan writes, without letting the operator run. The plan must delete nothing.
pub fn store_writes(fake: &mut FakeCluster, plan: &Plan) {
    for write in plan.writes() {
        fake.cluster.put(write.new.as_deref().unwrap().clone(), 0);
    }
}

/// Describes each step of a plan, as in `pause` or `create temporary Ingress a.b/x`.
pub fn steps(plan: &Plan) -> Vec<String> {
    plan.steps.iter().map(describe_step).collect()
}

fn describe_step(step: &Step) -> String {
    match step {
        Step::Pause => "pause".into(),
        Step::Write(write) => match (&write.old, &write.new) {
            (None, Some(new)) => format!("create {}", describe_object(new)),
            (Some(_), Some(new)) => format!("update {}", describe_object(new)),
            (old, None) => format!("delete {}", describe_object(old.as_ref().unwrap())),
        },
    }
}

/// Gives an object's kind, followed by each host and mount that it serves.
fn describe_object(object: &Object) -> String {
    let parsed = ParsedObject::of(object, proxy::profiles());
    let mut description = String::new();
    if parsed.record.temporary {
        description.push_str("temporary ");
    }
    description.push_str(object.kind.name());
    for location in parsed.locations().iter() {
        description.push_str(&format!(" {}{}", location.host, location.mount));
    }
    description
}

/// Finds the first step that has this description.
#[track_caller]
pub fn position_of(steps: &[String], wanted: &str) -> usize {
    steps.iter().position(|step| step == wanted).expect(wanted)
}
