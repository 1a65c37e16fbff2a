//! FunctionIngressSets, and whether functions are deployed.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use super::gateway_api::ENVOY;
use super::teams::platform;
use crate::api::json::text;
use crate::api::{Kind, Spec, Status};
use crate::cluster::{ListFailure, Namespaces, Task, WakeReason};
use crate::model::{Problem, Reason};
use crate::pipeline::in_memory;
use crate::tasks;

const EXPOSED: &str = "{expose: 'true'}";
const HOST: &str = "domain: '{function}.fn.test'";

fn set(fake: &mut FakeCluster, name: &str, functions: &str, template: &str) {
    fake.put(
        Kind::FunctionIngressSet,
        name,
        yaml(&format!(
            "spec: {{functions: {{{functions}}}, template: {{{template}}}}}"
        )),
    );
}

/// The functions `a` and `b`, published by the set `public`.
fn published() -> FakeCluster {
    let mut fake = platform(ENVOY);
    ["a", "b"]
        .into_iter()
        .for_each(|name| fake.function(&format!("openfaas-fn/{name}"), EXPOSED));
    set(
        &mut fake,
        "public",
        &format!("annotations: {EXPOSED}"),
        &format!("spec: {{{HOST}}}"),
    );
    fake
}

fn names(fake: &FakeCluster) -> Vec<String> {
    fake.cluster
        .roster
        .keys()
        .map(|key| key.name().into())
        .collect()
}

/// A set's counts, and the reason and message of `Ready`, once its FunctionIngresses have their statuses.
fn summary(fake: &mut FakeCluster, name: &str) -> String {
    for own in Vec::from_iter(fake.cluster.roster.keys().map(ToString::to_string)) {
        let status = Status::Own(fake.status(&own));
        fake.edit(Kind::FunctionIngress, &own, |object| object.status = status);
    }
    let work = tasks::begin(
        &mut fake.cluster,
        &Task::Set(key(name)),
        &fake.settings,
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
fn assert_says(fake: &mut FakeCluster, name: &str, start: &str, words: &str) {
    let summary = summary(fake, name);
    assert!(
        summary.starts_with(start) && summary.contains(words),
        "{summary}"
    );
}

#[test]
fn a_set_follows_deploys_removals_and_its_template() {
    let mut fake = published();
    fake.function("openfaas-fn/private", "{expose: 'false'}");
    fake.function("elsewhere/c", EXPOSED);
    fake.put(
        Kind::Service,
        "openfaas-fn/redis",
        json!({"metadata": {"annotations": yaml(EXPOSED)}, "spec": {"selector": {"app": "redis"}}}),
    );
    assert_eq!(names(&fake), ["public-a", "public-b"]);
    assert_eq!(fake.request("a.fn.test", "/x"), "/function/a.openfaas-fn/x");
    assert_eq!(
        summary(&mut fake, "public"),
        "2/2 Reconciled: Every function is published"
    );

    fake.function("openfaas-fn/private", EXPOSED);
    fake.function("openfaas-fn/a", "{}");
    fake.remove(Kind::Service, "openfaas-fn/b");
    assert_eq!(names(&fake), ["public-private"]);
    fake.function("openfaas-fn/b", EXPOSED);

    let spec = "spec: {domain: fn.test, path: '/{function}', routes: [{path: '/later/{function}', function: '{function}', async: true}]}";
    set(
        &mut fake,
        "public",
        "",
        &format!(
            "metadata: {{labels: {{team: x}}, annotations: {{a.test/b: '{{function}}'}}}}, {spec}"
        ),
    );
    assert_eq!(
        [
            fake.request("fn.test", "/a/x"),
            fake.request("fn.test", "/later/b/x")
        ],
        [
            "/function/a.openfaas-fn/x",
            "/async-function/b.openfaas-fn/x"
        ]
    );
    let metadata = &fake.ingress("public-a")["metadata"];
    assert_eq!(
        [
            &metadata["labels"]["team"],
            &metadata["annotations"]["a.test/b"]
        ],
        ["x", "a"]
    );
    set(&mut fake, "public", "", spec);
    assert_eq!(
        fake.get(Kind::FunctionIngress, "public-a")["metadata"]["labels"],
        Value::Null
    );
    assert_says(&mut fake, "public", "3/3 Reconciled", "");
}

#[test]
fn long_annotations_are_compared_whole() {
    let mut fake = platform(ENVOY);
    let long = |end: &str| format!("{{tier: {}{end}}}", "x".repeat(500));
    ["a", "b"]
        .into_iter()
        .for_each(|name| fake.function(&format!("openfaas-fn/{name}"), &long(name)));
    set(
        &mut fake,
        "public",
        &format!("annotations: {}", long("b")),
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(names(&fake), ["public-b"]);
}

#[test]
fn a_hand_edit_is_undone_and_other_writers_metadata_is_kept() {
    let mut fake = published();
    let spec = fake.get(Kind::FunctionIngress, "public-a")["spec"].clone();
    fake.edit(Kind::FunctionIngress, "public-a", |object| {
        object.spec = Spec::FunctionIngress(yaml("{domain: other.test, function: z, timeout: 1m}"));
        object
            .meta
            .annotations
            .insert("theirs".into(), "kept".into());
        // As after a restore.
        object.meta.owners.clear();
    });
    fake.delete_and_collect("public-b");
    let after = fake.get(Kind::FunctionIngress, "public-a");
    let metadata = &after["metadata"];
    assert_eq!(
        [
            &after["spec"],
            &metadata["annotations"]["theirs"],
            &metadata["ownerReferences"][0]["name"]
        ],
        [&spec, &json!("kept"), &json!("public")]
    );
    assert_eq!(names(&fake), ["public-a", "public-b"]);
}

#[test]
fn one_function_that_cannot_be_published_is_named_and_stops_no_other() {
    let long = "x".repeat(60);
    let mut fake = platform(ENVOY);
    fake.apply("public-taken", "{domain: mine.test, function: mine}");
    fake.apply("first", "{domain: fn-clash.test, function: mine}");
    fake.function("openfaas-fn/fine", "{}");
    set(
        &mut fake,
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
        fake.function(&format!("openfaas-fn/{function}"), "{}");
        assert_says(&mut fake, "public", start, words);
    }
    assert_eq!(fake.request("mine.test", "/"), "/function/mine/");
    fake.delete_and_collect("public-taken");
    assert_says(&mut fake, "public", "2/4 RouteConflict", "");

    let name = "s".repeat(200);
    set(
        &mut fake,
        &name,
        "",
        "spec: {domain: long.test, path: '/{function}'}",
    );
    assert_says(
        &mut fake,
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
        let mut fake = published();
        let before = fake.all(Kind::Ingress);
        set(&mut fake, "public", functions, &format!("spec: {{{spec}}}"));
        assert_says(&mut fake, "public", start, words);
        fake.remove(Kind::Service, "openfaas-fn/b");
        fake.function("openfaas-fn/c", EXPOSED);
        assert_eq!(fake.all(Kind::Ingress), before, "{spec}");
        set(&mut fake, "public", "", &format!("spec: {{{HOST}}}"));
        assert_eq!(names(&fake), ["public-a", "public-c"]);
    }
}

#[test]
fn functions_that_cannot_be_listed_remove_nothing() {
    let mut fake = published();
    let scope = (Kind::Service, Some("openfaas-fn".into()));
    fake.cluster.set_list_failure(
        &scope,
        Some(ListFailure::Forbidden("services are forbidden".into())),
    );
    fake.cluster.sweep(&scope, None);
    fake.settle();
    assert_says(
        &mut fake,
        "public",
        "2/2 Unsupported",
        "services are forbidden. Nothing is removed meanwhile",
    );

    fake.cluster.set_namespaces(Namespaces {
        watched: Some(vec!["openfaas".into()]),
        ..Namespaces::default()
    });
    set(
        &mut fake,
        "public",
        "namespace: unread",
        &format!("spec: {{{HOST}}}"),
    );
    assert_says(
        &mut fake,
        "public",
        "2/2 Unsupported",
        "add it to --function-namespaces",
    );
    set(&mut fake, "public", "", &format!("spec: {{{HOST}}}"));
    assert_says(
        &mut fake,
        "public",
        "2/2 InvalidSpec",
        "spec.functions.namespace: is required",
    );
}

#[test]
fn a_teams_set_keeps_to_its_grants() {
    let mut fake = published();
    fake.function("pay/charge", "{}");
    set(
        &mut fake,
        "pay/all",
        "",
        "spec: {domain: pay.test, path: '/{function}'}",
    );
    assert_eq!(fake.request("pay.test", "/charge"), "/function/charge.pay/");
    set(&mut fake, "pay/all", "", &format!("spec: {{{HOST}}}"));
    assert_says(
        &mut fake,
        "pay/all",
        "0/1 NotAllowed",
        "Served meanwhile: pay.test/charge",
    );
    set(
        &mut fake,
        "pay/theirs",
        "namespace: openfaas-fn",
        "spec: {domain: pay.test, path: '/{function}'}",
    );
    assert_says(
        &mut fake,
        "pay/theirs",
        "0/0 NotAllowed",
        "functionNamespaces: [openfaas-fn]",
    );
    fake.grant(
        "more",
        "namespaces: [pay], domains: [], functionNamespaces: [openfaas-fn]",
    );
    assert_says(&mut fake, "pay/theirs", "2/2 Reconciled", "");
}

#[test]
fn a_guard_that_an_older_crd_drops_from_a_sets_function_ingress_leaves_it_unpublished() {
    let mut fake = published();
    set(
        &mut fake,
        "guarded",
        "",
        "spec: {domain: '{function}.in.test', policy: {allowFrom: [10.0.0.0/8]}}",
    );
    let mut pruned = fake.get(Kind::FunctionIngress, "guarded-a");
    fake.remove(Kind::FunctionIngressSet, "guarded");
    fake.delete_and_collect("guarded-a");
    pruned["spec"].as_object_mut().unwrap().remove("policy");
    fake.put(Kind::FunctionIngress, "guarded-a", pruned);
    fake.assert_outcome("guarded-a", Reason::Unsupported, "Nothing is served");
}

#[test]
fn functions_deployed_says_what_can_be_seen_and_leaves_ready_alone() {
    let mut fake = published();
    let functions = vec!["openfaas-fn".into()];
    fake.cluster.set_namespaces(Namespaces {
        watched: Some(vec!["openfaas".into()]),
        functions,
        gateway: None,
    });
    let condition = |fake: &FakeCluster| {
        let said = fake.status("api")["conditions"][1].clone();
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
        fake.apply("api", &format!("{{domain: api.test, {routes}}}"));
        fake.assert_ready("api");
        assert!(condition(&fake).starts_with(said), "{}", condition(&fake));
    }
    fake.function("openfaas-fn/z", "{}");
    assert!(condition(&fake).starts_with("FunctionsDeployed True"));
}

#[test]
fn a_set_goes_on_once_sets_can_be_read_again() {
    let mut fake = published();
    for why in [Some(ListFailure::Forbidden("no".into())), None] {
        fake.cluster
            .set_list_failure(&(Kind::FunctionIngressSet, None), why);
        fake.settle();
    }
    fake.function("openfaas-fn/c", EXPOSED);
    fake.remove(Kind::Service, "openfaas-fn/a");
    assert_eq!(names(&fake), ["public-b", "public-c"]);
}

#[test]
fn a_mistyped_namespace_removes_nothing() {
    let mut fake = published();
    set(
        &mut fake,
        "public",
        "namespace: openfass-fn",
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(names(&fake), ["public-a", "public-b"]);
    assert_says(
        &mut fake,
        "public",
        "0/0 BackendNotFound",
        "openfass-fn has no functions",
    );
}

#[test]
fn a_write_that_keeps_failing_is_reported_while_others_are_under_way() {
    let mut fake = published();
    let [a, b] = ["a", "b"].map(|name| Task::Member(key("public"), name.into()));
    tasks::fail(
        &mut fake.cluster,
        &a,
        &Default::default(),
        Problem::WriteFailed {
            failure: "too slow".into(),
        },
    );
    for task in [a, b] {
        fake.cluster.schedule.wake(task, WakeReason::Change);
    }
    let work = tasks::begin(
        &mut fake.cluster,
        &Task::Set(key("public")),
        &fake.settings,
        Timestamp::UNIX_EPOCH,
    );
    assert_eq!(
        work.status.unwrap().1["conditions"][0]["reason"],
        "WriteFailed"
    );
}

#[test]
fn a_templates_annotations_get_the_functions_name_and_lose_what_kubectl_left() {
    let mut fake = published();
    let annotations =
        "a.test/name: '{function}.x', kubectl.kubernetes.io/last-applied-configuration: '{}'";
    set(
        &mut fake,
        "public",
        "",
        &format!("metadata: {{annotations: {{{annotations}}}}}, spec: {{{HOST}}}"),
    );
    assert_eq!(
        fake.ingress("public-a")["metadata"]["annotations"]["a.test/name"],
        "a.x"
    );
    assert_says(&mut fake, "public", "2/2 Reconciled", "");
}

#[test]
fn a_set_has_work_only_for_the_functions_that_match() {
    let mut fake = platform(ENVOY);
    fake.function("openfaas-fn/both", "{expose: 'true', tier: web}");
    fake.function("openfaas-fn/one", EXPOSED);
    fake.function("openfaas-fn/none", "{}");
    set(
        &mut fake,
        "public",
        "annotations: {expose: 'true', tier: web}",
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(names(&fake), ["public-both"]);

    fake.cluster.schedule.wake_all();
    let mut functions = Vec::new();
    for subject in fake.take_due() {
        if let Some(Task::Member(_, function)) = subject.task() {
            functions.push(function.to_string());
        }
    }
    assert_eq!(functions, ["both"]);

    fake.function("openfaas-fn/one", "{expose: 'true', tier: web}");
    fake.function("openfaas-fn/both", "{expose: 'true', tier: batch}");
    assert_eq!(names(&fake), ["public-one"]);
}

#[test]
fn the_sets_of_a_namespace_stop_growing_at_their_limit() {
    let mut fake = platform(ENVOY);
    // Each function gets 1,616 routes, so 24 fit. Only tasks are run, as the passes would take long.
    let template = |timeout: &str| {
        let aliases = Vec::from_iter((0..15).map(|n| format!("{{function}}.a{n}.test")));
        let routes =
            Vec::from_iter((0..100).map(|n| json!({"path": format!("/{n}"), "function": "f"})));
        let spec = json!({"domain": "{function}.test", "aliases": aliases, "routes": routes, "timeout": timeout});
        json!({"spec": {"template": {"spec": spec}}})
    };
    for number in 10..40 {
        fake.function(&format!("openfaas-fn/f{number}"), "{}");
    }
    fake.insert(Kind::FunctionIngressSet, "large", template("1s"));
    in_memory::run_tasks(&mut fake.cluster, &fake.settings);
    assert_eq!(names(&fake).len(), 24);
    let work = tasks::begin(
        &mut fake.cluster,
        &Task::Set(key("large")),
        &fake.settings,
        Timestamp::UNIX_EPOCH,
    );
    let message = work.status.unwrap().1["conditions"][0]["message"].to_string();
    assert!(
        message.contains("f34 is not: the sets of one namespace can have 40000 routes"),
        "{message}"
    );

    // Those that exist still follow an edit, and a function that goes makes room for another.
    fake.insert(Kind::FunctionIngressSet, "large", template("2s"));
    fake.cluster.remove(Kind::Service, &key("openfaas-fn/f10"));
    in_memory::run_tasks(&mut fake.cluster, &fake.settings);
    assert_eq!(
        names(&fake),
        Vec::from_iter((11..35).map(|number| format!("large-f{number}")))
    );
    assert_eq!(
        fake.get(Kind::FunctionIngress, "large-f11")["spec"]["timeout"],
        "2s"
    );

    // An edit that does not fit leaves none of them without the guard that it adds.
    let mut guarded = template("2s");
    guarded["spec"]["template"]["spec"]["policy"] = json!({"allowFrom": ["10.0.0.0/8"]});
    guarded["spec"]["template"]["metadata"] = json!({"annotations": {"note": "x".repeat(500)}});
    fake.insert(Kind::FunctionIngressSet, "large", guarded);
    in_memory::run_tasks(&mut fake.cluster, &fake.settings);
    assert_eq!(names(&fake).len(), 16);
    for name in names(&fake) {
        assert!(
            fake.get(Kind::FunctionIngress, &name)["spec"]["policy"].is_object(),
            "{name}"
        );
    }
}
