//! FunctionIngressSets, and whether functions are deployed.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::gateway_api::ENVOY;
use super::sim::{Sim, key, yaml};
use super::teams::platform;
use crate::api::json::text;
use crate::api::{Kind, Spec, Status};
use crate::cluster::{Cause, ListFailure, Namespaces, Task};
use crate::model::{Problem, Reason};
use crate::pipeline::in_memory;
use crate::tasks;

const EXPOSED: &str = "{expose: 'true'}";
const HOST: &str = "domain: '{function}.fn.test'";

fn set(sim: &mut Sim, name: &str, functions: &str, template: &str) {
    sim.put(
        Kind::FunctionIngressSet,
        name,
        yaml(&format!(
            "spec: {{functions: {{{functions}}}, template: {{{template}}}}}"
        )),
    );
}

/// The functions `a` and `b`, published by the set `public`.
fn published() -> Sim {
    let mut sim = platform(ENVOY);
    ["a", "b"]
        .into_iter()
        .for_each(|name| sim.function(&format!("openfaas-fn/{name}"), EXPOSED));
    set(
        &mut sim,
        "public",
        &format!("annotations: {EXPOSED}"),
        &format!("spec: {{{HOST}}}"),
    );
    sim
}

fn names(sim: &Sim) -> Vec<String> {
    sim.cluster
        .roster
        .keys()
        .map(|key| key.name().into())
        .collect()
}

/// A set's counts, and the reason and message of `Ready`, once its FunctionIngresses have their statuses.
fn summary(sim: &mut Sim, name: &str) -> String {
    for own in Vec::from_iter(sim.cluster.roster.keys().map(ToString::to_string)) {
        let status = Status::Own(sim.status(&own));
        sim.edit(Kind::FunctionIngress, &own, |object| object.status = status);
    }
    let work = tasks::begin(
        &mut sim.cluster,
        &Task::Set(key(name)),
        &sim.settings,
        Timestamp::UNIX_EPOCH,
    );
    let (_, status) = work.status.unwrap();
    let ready = &status["conditions"][0];
    format!(
        "{}/{} {}: {}",
        status["readyFunctions"],
        status["functions"],
        text(&ready["reason"]),
        text(&ready["message"])
    )
}

#[track_caller]
fn assert_says(sim: &mut Sim, name: &str, start: &str, words: &str) {
    let summary = summary(sim, name);
    assert!(
        summary.starts_with(start) && summary.contains(words),
        "{summary}"
    );
}

#[test]
fn a_set_follows_deploys_removals_and_its_template() {
    let mut sim = published();
    sim.function("openfaas-fn/private", "{expose: 'false'}");
    sim.function("elsewhere/c", EXPOSED);
    sim.put(
        Kind::Service,
        "openfaas-fn/redis",
        json!({"metadata": {"annotations": yaml(EXPOSED)}, "spec": {"selector": {"app": "redis"}}}),
    );
    assert_eq!(names(&sim), ["public-a", "public-b"]);
    assert_eq!(sim.request("a.fn.test", "/x"), "/function/a.openfaas-fn/x");
    assert_eq!(
        summary(&mut sim, "public"),
        "2/2 Reconciled: Every function is published"
    );

    sim.function("openfaas-fn/private", EXPOSED);
    sim.function("openfaas-fn/a", "{}");
    sim.remove(Kind::Service, "openfaas-fn/b");
    assert_eq!(names(&sim), ["public-private"]);
    sim.function("openfaas-fn/b", EXPOSED);

    let spec = "spec: {domain: fn.test, path: '/{function}', routes: [{path: '/later/{function}', function: '{function}', async: true}]}";
    set(
        &mut sim,
        "public",
        "",
        &format!(
            "metadata: {{labels: {{team: x}}, annotations: {{a.test/b: '{{function}}'}}}}, {spec}"
        ),
    );
    assert_eq!(
        [
            sim.request("fn.test", "/a/x"),
            sim.request("fn.test", "/later/b/x")
        ],
        [
            "/function/a.openfaas-fn/x",
            "/async-function/b.openfaas-fn/x"
        ]
    );
    let metadata = &sim.ingress("public-a")["metadata"];
    assert_eq!(
        [
            &metadata["labels"]["team"],
            &metadata["annotations"]["a.test/b"]
        ],
        ["x", "a"]
    );
    set(&mut sim, "public", "", spec);
    assert_eq!(
        sim.get(Kind::FunctionIngress, "public-a")["metadata"]["labels"],
        Value::Null
    );
    assert_says(&mut sim, "public", "3/3 Reconciled", "");
}

#[test]
fn long_annotations_are_compared_whole() {
    let mut sim = platform(ENVOY);
    let long = |end: &str| format!("{{tier: {}{end}}}", "x".repeat(500));
    ["a", "b"]
        .into_iter()
        .for_each(|name| sim.function(&format!("openfaas-fn/{name}"), &long(name)));
    set(
        &mut sim,
        "public",
        &format!("annotations: {}", long("b")),
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(names(&sim), ["public-b"]);
}

#[test]
fn a_hand_edit_is_undone_and_other_writers_metadata_is_kept() {
    let mut sim = published();
    let spec = sim.get(Kind::FunctionIngress, "public-a")["spec"].clone();
    sim.edit(Kind::FunctionIngress, "public-a", |object| {
        object.spec = Spec::FunctionIngress(yaml("{domain: other.test, function: z, timeout: 1m}"));
        object
            .meta
            .annotations
            .insert("theirs".into(), "kept".into());
        // As after a restore.
        object.meta.owners.clear();
    });
    sim.delete_and_collect("public-b");
    let after = sim.get(Kind::FunctionIngress, "public-a");
    let metadata = &after["metadata"];
    assert_eq!(
        [
            &after["spec"],
            &metadata["annotations"]["theirs"],
            &metadata["ownerReferences"][0]["name"]
        ],
        [&spec, &json!("kept"), &json!("public")]
    );
    assert_eq!(names(&sim), ["public-a", "public-b"]);
}

#[test]
fn one_function_that_cannot_be_published_is_named_and_stops_no_other() {
    let long = "x".repeat(60);
    let mut sim = platform(ENVOY);
    sim.apply("public-taken", "{domain: mine.test, function: mine}");
    sim.apply("first", "{domain: fn-clash.test, function: mine}");
    sim.function("openfaas-fn/fine", "{}");
    set(
        &mut sim,
        "public",
        "",
        "spec: {domain: 'fn-{function}.test'}",
    );
    for (function, start, words) in [
        (
            &format!("{long}y")[..],
            "1/2 InvalidSpec",
            "spec.template.spec.domain: ",
        ),
        (
            "taken",
            "1/3 NameTaken",
            "The function taken is not: FunctionIngress openfaas/public-taken belongs to someone else",
        ),
        (
            "clash",
            "1/4 RouteConflict",
            "The function clash is not: spec: FunctionIngress openfaas/first already has",
        ),
    ] {
        sim.function(&format!("openfaas-fn/{function}"), "{}");
        assert_says(&mut sim, "public", start, words);
    }
    assert_eq!(sim.request("mine.test", "/"), "/function/mine/");
    sim.delete_and_collect("public-taken");
    assert_says(&mut sim, "public", "2/4 RouteConflict", "");

    let name = "s".repeat(200);
    set(
        &mut sim,
        &name,
        "",
        "spec: {domain: long.test, path: '/{function}'}",
    );
    assert_says(
        &mut sim,
        &name,
        "3/4 InvalidSpec",
        "longer than 253 characters",
    );
}

#[test]
fn a_bad_edit_of_the_set_removes_and_changes_nothing() {
    for (functions, spec, start, words) in [
        (
            "",
            "domain: 'https://{function}.test'",
            "2/2 InvalidSpec",
            "spec.template.spec.domain: ",
        ),
        (
            "",
            "domain: fn.test",
            "2/2 InvalidSpec",
            "every function would be at fn.test/",
        ),
        (
            "",
            &format!("{HOST}, aliases: [all.test]"),
            "2/2 InvalidSpec",
            "all.test/",
        ),
        (
            "",
            &format!("{HOST}, function: one"),
            "2/2 InvalidSpec",
            "spec.template.spec.function: is filled in",
        ),
        (
            "annotations: {no: match}",
            &format!("{HOST}, policy: {{allowFrom: []}}"),
            "2/2 InvalidSpec",
            "allowFrom: is empty",
        ),
        (
            "labels: {expose: 'true'}",
            HOST,
            "2/2 InvalidSpec",
            "\"labels\" is not a field",
        ),
        (
            "namespace: Not_One",
            HOST,
            "2/2 InvalidSpec",
            "spec.functions.namespace",
        ),
    ] {
        let mut sim = published();
        let before = sim.all(Kind::Ingress);
        set(&mut sim, "public", functions, &format!("spec: {{{spec}}}"));
        assert_says(&mut sim, "public", start, words);
        sim.remove(Kind::Service, "openfaas-fn/b");
        sim.function("openfaas-fn/c", EXPOSED);
        assert_eq!(sim.all(Kind::Ingress), before, "{spec}");
        set(&mut sim, "public", "", &format!("spec: {{{HOST}}}"));
        assert_eq!(names(&sim), ["public-a", "public-c"]);
    }
}

#[test]
fn functions_that_cannot_be_listed_remove_nothing() {
    let mut sim = published();
    let scope = (Kind::Service, Some("openfaas-fn".into()));
    sim.cluster.set_list_failure(
        &scope,
        Some(ListFailure::Forbidden("services are forbidden".into())),
    );
    sim.cluster.sweep(&scope, None);
    sim.settle();
    assert_says(
        &mut sim,
        "public",
        "2/2 Unsupported",
        "services are forbidden. Nothing is removed meanwhile",
    );

    sim.cluster.set_namespaces(Namespaces {
        watched: Some(vec!["openfaas".into()]),
        ..Namespaces::default()
    });
    set(
        &mut sim,
        "public",
        "namespace: unread",
        &format!("spec: {{{HOST}}}"),
    );
    assert_says(
        &mut sim,
        "public",
        "2/2 Unsupported",
        "add it to --function-namespaces",
    );
    set(&mut sim, "public", "", &format!("spec: {{{HOST}}}"));
    assert_says(
        &mut sim,
        "public",
        "2/2 InvalidSpec",
        "spec.functions.namespace: is required",
    );
}

#[test]
fn a_teams_set_keeps_to_its_grants() {
    let mut sim = published();
    sim.function("pay/charge", "{}");
    set(
        &mut sim,
        "pay/all",
        "",
        "spec: {domain: pay.test, path: '/{function}'}",
    );
    assert_eq!(sim.request("pay.test", "/charge"), "/function/charge.pay/");
    set(&mut sim, "pay/all", "", &format!("spec: {{{HOST}}}"));
    assert_says(
        &mut sim,
        "pay/all",
        "0/1 NotAllowed",
        "Served meanwhile: pay.test/charge",
    );
    set(
        &mut sim,
        "pay/theirs",
        "namespace: openfaas-fn",
        "spec: {domain: pay.test, path: '/{function}'}",
    );
    assert_says(
        &mut sim,
        "pay/theirs",
        "0/0 NotAllowed",
        "functionNamespaces: [openfaas-fn]",
    );
    sim.grant(
        "more",
        "namespaces: [pay], domains: [], functionNamespaces: [openfaas-fn]",
    );
    assert_says(&mut sim, "pay/theirs", "2/2 Reconciled", "");
}

#[test]
fn a_guard_that_an_older_crd_drops_from_a_sets_function_ingress_leaves_it_unpublished() {
    let mut sim = published();
    set(
        &mut sim,
        "guarded",
        "",
        "spec: {domain: '{function}.in.test', policy: {allowFrom: [10.0.0.0/8]}}",
    );
    let mut pruned = sim.get(Kind::FunctionIngress, "guarded-a");
    sim.remove(Kind::FunctionIngressSet, "guarded");
    sim.delete_and_collect("guarded-a");
    pruned["spec"].as_object_mut().unwrap().remove("policy");
    sim.put(Kind::FunctionIngress, "guarded-a", pruned);
    sim.assert_outcome("guarded-a", Reason::Unsupported, "Nothing is served");
}

#[test]
fn functions_deployed_says_what_can_be_seen_and_leaves_ready_alone() {
    let mut sim = published();
    let functions = vec!["openfaas-fn".into()];
    sim.cluster.set_namespaces(Namespaces {
        watched: Some(vec!["openfaas".into()]),
        functions,
        gateway: None,
    });
    let condition = |sim: &Sim| {
        let said = sim.status("api")["conditions"][1].clone();
        ["type", "status", "reason", "message"]
            .map(|field| text(&said[field]).to_owned())
            .join(" ")
    };
    for (routes, said) in [
        ("function: a", "FunctionsDeployed True Deployed"),
        ("function: a.unread", "   "),
        (
            "function: a, routes: [{path: /z, function: z.unread}]",
            "FunctionsDeployed Unknown NamespaceNotRead Cannot tell for z.unread",
        ),
        (
            "function: a, routes: [{path: /z, function: z}]",
            "FunctionsDeployed False FunctionNotFound Not deployed: openfaas-fn/z;",
        ),
    ] {
        sim.apply("api", &format!("{{domain: api.test, {routes}}}"));
        sim.assert_ready("api");
        assert!(condition(&sim).starts_with(said), "{}", condition(&sim));
    }
    sim.function("openfaas-fn/z", "{}");
    assert!(condition(&sim).starts_with("FunctionsDeployed True"));
}

#[test]
fn a_set_goes_on_once_sets_can_be_read_again() {
    let mut sim = published();
    for why in [Some(ListFailure::Forbidden("no".into())), None] {
        sim.cluster
            .set_list_failure(&(Kind::FunctionIngressSet, None), why);
        sim.settle();
    }
    sim.function("openfaas-fn/c", EXPOSED);
    sim.remove(Kind::Service, "openfaas-fn/a");
    assert_eq!(names(&sim), ["public-b", "public-c"]);
}

#[test]
fn a_mistyped_namespace_removes_nothing() {
    let mut sim = published();
    set(
        &mut sim,
        "public",
        "namespace: openfass-fn",
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(names(&sim), ["public-a", "public-b"]);
    assert_says(
        &mut sim,
        "public",
        "0/0 BackendNotFound",
        "openfass-fn has no functions",
    );
}

#[test]
fn a_write_that_keeps_failing_is_reported_while_others_are_under_way() {
    let mut sim = published();
    let [a, b] = ["a", "b"].map(|name| Task::Member(key("public"), name.into()));
    tasks::fail(
        &mut sim.cluster,
        &a,
        &Default::default(),
        Problem::WriteFailed {
            failure: "too slow".into(),
        },
    );
    for task in [a, b] {
        sim.cluster.schedule.wake(task, Cause::Change);
    }
    let work = tasks::begin(
        &mut sim.cluster,
        &Task::Set(key("public")),
        &sim.settings,
        Timestamp::UNIX_EPOCH,
    );
    assert_eq!(
        work.status.unwrap().1["conditions"][0]["reason"],
        "WriteFailed"
    );
}

#[test]
fn a_templates_annotations_get_the_functions_name_and_lose_what_kubectl_left() {
    let mut sim = published();
    let annotations =
        "a.test/name: '{function}.x', kubectl.kubernetes.io/last-applied-configuration: '{}'";
    set(
        &mut sim,
        "public",
        "",
        &format!("metadata: {{annotations: {{{annotations}}}}}, spec: {{{HOST}}}"),
    );
    assert_eq!(
        sim.ingress("public-a")["metadata"]["annotations"]["a.test/name"],
        "a.x"
    );
    assert_says(&mut sim, "public", "2/2 Reconciled", "");
}

#[test]
fn a_set_has_work_only_for_the_functions_that_match() {
    let mut sim = platform(ENVOY);
    sim.function("openfaas-fn/both", "{expose: 'true', tier: web}");
    sim.function("openfaas-fn/one", EXPOSED);
    sim.function("openfaas-fn/none", "{}");
    set(
        &mut sim,
        "public",
        "annotations: {expose: 'true', tier: web}",
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(names(&sim), ["public-both"]);

    sim.cluster.schedule.wake_all();
    let mut functions = Vec::new();
    for subject in sim.take_due() {
        if let Some(Task::Member(_, function)) = subject.task() {
            functions.push(function.to_string());
        }
    }
    assert_eq!(functions, ["both"]);

    sim.function("openfaas-fn/one", "{expose: 'true', tier: web}");
    sim.function("openfaas-fn/both", "{expose: 'true', tier: batch}");
    assert_eq!(names(&sim), ["public-one"]);
}

#[test]
fn the_sets_of_a_namespace_stop_growing_at_their_limit() {
    let mut sim = platform(ENVOY);
    // Each function gets 1,616 routes, so 24 fit. Only tasks are run, as the passes would take long.
    let template = |timeout: &str| {
        let aliases = Vec::from_iter((0..15).map(|n| format!("{{function}}.a{n}.test")));
        let routes =
            Vec::from_iter((0..100).map(|n| json!({"path": format!("/{n}"), "function": "f"})));
        let spec = json!({"domain": "{function}.test", "aliases": aliases, "routes": routes, "timeout": timeout});
        json!({"spec": {"template": {"spec": spec}}})
    };
    for number in 10..40 {
        sim.function(&format!("openfaas-fn/f{number}"), "{}");
    }
    sim.insert(Kind::FunctionIngressSet, "large", template("1s"));
    in_memory::run_tasks(&mut sim.cluster, &sim.settings);
    assert_eq!(names(&sim).len(), 24);
    let work = tasks::begin(
        &mut sim.cluster,
        &Task::Set(key("large")),
        &sim.settings,
        Timestamp::UNIX_EPOCH,
    );
    let message = work.status.unwrap().1["conditions"][0]["message"].to_string();
    assert!(
        message.contains("f34 is not: the sets of one namespace can have 40000 routes"),
        "{message}"
    );

    // Those that exist still follow an edit, and a function that goes makes room for another.
    sim.insert(Kind::FunctionIngressSet, "large", template("2s"));
    sim.cluster.remove(Kind::Service, &key("openfaas-fn/f10"));
    in_memory::run_tasks(&mut sim.cluster, &sim.settings);
    assert_eq!(
        names(&sim),
        Vec::from_iter((11..35).map(|number| format!("large-f{number}")))
    );
    assert_eq!(
        sim.get(Kind::FunctionIngress, "large-f11")["spec"]["timeout"],
        "2s"
    );

    // An edit that does not fit leaves none of them without the guard that it adds.
    let mut guarded = template("2s");
    guarded["spec"]["template"]["spec"]["policy"] = json!({"allowFrom": ["10.0.0.0/8"]});
    guarded["spec"]["template"]["metadata"] = json!({"annotations": {"note": "x".repeat(500)}});
    sim.insert(Kind::FunctionIngressSet, "large", guarded);
    in_memory::run_tasks(&mut sim.cluster, &sim.settings);
    assert_eq!(names(&sim).len(), 16);
    for name in names(&sim) {
        assert!(
            sim.get(Kind::FunctionIngress, &name)["spec"]["policy"].is_object(),
            "{name}"
        );
    }
}
