//! What a set keeps, and what it reports, when something is wrong.

use super::helpers::{
    EXPOSED, HOST, apply_set, assert_summary, function_ingress_names, published, set_status,
};
use crate::api::Kind;
use crate::cluster::{ListFailure, Namespaces, Task, WakeReason};
use crate::model::{Problem, Reason};
use crate::tasks;
use crate::tests::fake_cluster::key;
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::platform;

#[test]
fn one_function_that_cannot_be_published_is_named_and_stops_no_other() {
    let long = "x".repeat(60);
    let mut fake = platform(ENVOY);
    fake.apply("public-taken", "{domain: mine.test, function: mine}");
    fake.apply("first", "{domain: fn-clash.test, function: mine}");
    fake.deploy_function("openfaas-fn/fine", "{}");
    apply_set(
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
        fake.deploy_function(&format!("openfaas-fn/{function}"), "{}");
        assert_summary(&mut fake, "public", start, words);
    }
    assert_eq!(fake.request_nginx("mine.test", "/"), "/function/mine/");

    // A name that comes free is used.
    fake.delete_and_collect("public-taken");
    assert_summary(&mut fake, "public", "2/4 RouteConflict", "");

    // The names of the set and of a function can be too long together.
    let name = "s".repeat(200);
    apply_set(
        &mut fake,
        &name,
        "",
        "spec: {domain: long.test, path: '/{function}'}",
    );
    assert_summary(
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
        apply_set(&mut fake, "public", functions, &format!("spec: {{{spec}}}"));
        assert_summary(&mut fake, "public", start, words);

        // Functions that come and go meanwhile are followed only once the set is mended.
        fake.remove(Kind::Service, "openfaas-fn/b");
        fake.deploy_function("openfaas-fn/c", EXPOSED);
        assert_eq!(fake.all(Kind::Ingress), before, "{spec}");
        apply_set(&mut fake, "public", "", &format!("spec: {{{HOST}}}"));
        assert_eq!(function_ingress_names(&fake), ["public-a", "public-c"]);
    }
}

#[test]
fn functions_that_cannot_be_listed_remove_nothing() {
    let mut fake = published();

    // Listing Services is forbidden.
    let scope = (Kind::Service, Some("openfaas-fn".into()));
    fake.cluster.set_list_failure(
        &scope,
        Some(ListFailure::Forbidden("services are forbidden".into())),
    );
    fake.cluster.sweep(&scope, None);
    fake.settle();
    assert_summary(
        &mut fake,
        "public",
        "2/2 Unsupported",
        "services are forbidden. Nothing is removed meanwhile",
    );

    // The functions' namespace is not among those that are read.
    fake.cluster.set_namespaces(Namespaces {
        watched: Some(vec!["openfaas".into()]),
        ..Namespaces::default()
    });
    apply_set(
        &mut fake,
        "public",
        "namespace: unread",
        &format!("spec: {{{HOST}}}"),
    );
    assert_summary(
        &mut fake,
        "public",
        "2/2 Unsupported",
        "add it to --function-namespaces",
    );

    // The set names no namespace, and there is none to assume.
    apply_set(&mut fake, "public", "", &format!("spec: {{{HOST}}}"));
    assert_summary(
        &mut fake,
        "public",
        "2/2 InvalidSpec",
        "spec.functions.namespace: is required",
    );
}

#[test]
fn a_guard_that_an_older_crd_drops_from_a_sets_function_ingress_leaves_it_unpublished() {
    let mut fake = published();
    apply_set(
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
fn a_set_goes_on_once_sets_can_be_read_again() {
    let mut fake = published();
    for failure in [Some(ListFailure::Forbidden("no".into())), None] {
        fake.cluster
            .set_list_failure(&(Kind::FunctionIngressSet, None), failure);
        fake.settle();
    }
    fake.deploy_function("openfaas-fn/c", EXPOSED);
    fake.remove(Kind::Service, "openfaas-fn/a");
    assert_eq!(function_ingress_names(&fake), ["public-b", "public-c"]);
}

#[test]
fn a_mistyped_namespace_removes_nothing() {
    let mut fake = published();
    apply_set(
        &mut fake,
        "public",
        "namespace: openfass-fn",
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(function_ingress_names(&fake), ["public-a", "public-b"]);
    assert_summary(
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
    let status = set_status(&mut fake, "public");
    assert_eq!(status["conditions"][0]["reason"], "WriteFailed");
}
