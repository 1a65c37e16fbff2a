//! When a canary is written, so that it never takes requests that are not meant for it.

use super::plans::{plan_edit, steps};
use crate::api::Kind;
use crate::api::json::text;
use crate::model::Reason;
use crate::plan::Write;
use crate::tests::fake_cluster::FakeCluster;

/// The start of every canary's name.
const CANARY_PREFIX: &str = "0-canary-";

fn is_canary(write: &Write) -> bool {
    write.id.1.starts_with(CANARY_PREFIX)
}

#[test]
fn a_canary_does_not_change_while_it_gets_the_requests_of_a_longer_route_that_is_refused() {
    let api = |variants: &str, routes: &str| {
        format!(
            "{{domain: a.b, function: f, bypassGateway: true, variants: [{variants}], routes: [{routes}]}}"
        )
    };
    let v0 = "{function: v0, weight: 100}";
    let v1 = "{function: v1, weight: 100}";
    for (before, after) in [("", v0), (v0, v1), (v0, "")] {
        let mut fake = FakeCluster::new();
        fake.apply("api", &api(before, ""));
        let edit = plan_edit(
            &mut fake,
            "api",
            &api(after, "{path: /b, function: g, bypassGateway: true}"),
        );
        assert_eq!(steps(&edit)[0], "create Ingress a.b/b");
        let (canary, others): (Vec<_>, Vec<_>) = edit.writes().partition(|write| is_canary(write));

        // Every other write is made, but not the one for the longer route.
        let mut progress = edit.start.after_refusal();
        for write in &others[1..] {
            progress.note(write);
        }
        assert!(!progress.allows(canary[0]), "from {before:?} to {after:?}");
        progress.note(others[0]);
        assert!(progress.allows(canary[0]), "from {before:?} to {after:?}");
    }
}

#[test]
fn a_canary_goes_before_its_path_leads_to_another_service_and_after_it_is_promoted() {
    for (edit, first) in [
        ("function: f", "delete"),
        ("function: g, bypassGateway: true", "delete"),
        ("routes: [{path: /, function: f}]", "delete"),
        ("function: f, pathType: Exact", "delete"),
        ("function: v, bypassGateway: true", "update"),
        ("function: f, bypassGateway: true", "update"),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("api", "{domain: a.b, function: f, bypassGateway: true, variants: [{function: v, weight: 100}]}");
        let edit = plan_edit(&mut fake, "api", &format!("{{domain: a.b, {edit}}}"));
        let writes = Vec::from_iter(edit.writes());
        assert_eq!(steps(&edit)[0], format!("{first} Ingress a.b/"));
        assert_eq!(is_canary(writes[0]), first == "delete");
        assert!(!edit.start.after_refusal().allows(writes[1]));
    }
}

#[test]
fn a_canary_that_moves_is_made_anew_if_its_old_path_gets_another_service() {
    let api = |fields: &str| {
        format!(
            "{{domain: a.b, function: f, bypassGateway: true, variants: [{{function: v, weight: 5}}], {fields}}}"
        )
    };
    let mut fake = FakeCluster::new();
    fake.apply("api", &api(""));
    let moved = api("path: /x, routes: [{path: /, function: h}]");
    let edit = plan_edit(&mut fake, "api", &moved);
    let mut canary_steps = Vec::new();
    for (step, write) in steps(&edit).into_iter().zip(edit.writes()) {
        if is_canary(write) {
            canary_steps.push(step);
        }
    }
    assert_eq!(
        canary_steps,
        ["delete Ingress a.b/", "create Ingress a.b/x"]
    );
    assert!(is_canary(edit.writes().next().unwrap()));
    fake.apply("api", &moved);
    fake.assert_ready("api");
}

#[test]
fn a_canary_stays_while_its_route_cannot_be_written() {
    let api = |fields: &str| {
        format!(
            "{{domain: a.b, bypassGateway: true, routes: [{{path: /b, function: b}}], {fields}}}"
        )
    };
    let mut fake = FakeCluster::new();
    fake.apply("other", "{domain: c.d, function: o}");
    fake.apply(
        "api",
        &api("function: f, variants: [{function: v, weight: 100}]"),
    );
    fake.apply("api", &api("function: g, aliases: [c.d]"));
    fake.assert_outcome("api", Reason::RouteConflict, "");
    assert!(
        fake.all(Kind::Ingress)
            .iter()
            .any(|ingress| text(&ingress["metadata"]["name"]).starts_with(CANARY_PREFIX))
    );
}
