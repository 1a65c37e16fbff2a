//! How a set keeps its FunctionIngresses in step with its functions and its template.

use serde_json::{Value, json};

use super::helpers::{
    EXPOSED, HOST, apply_set, assert_summary, function_ingress_names, published, summary,
};
use crate::api::{Kind, Spec};
use crate::cluster::Task;
use crate::tests::fake_cluster::yaml;
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::platform;

#[test]
fn a_set_follows_deploys_removals_and_its_template() {
    let mut fake = published();

    // Only a function's Service with the annotation, in the functions' namespace, is published.
    fake.deploy_function("openfaas-fn/private", "{expose: 'false'}");
    fake.deploy_function("elsewhere/c", EXPOSED);
    fake.put(
        Kind::Service,
        "openfaas-fn/redis",
        json!({"metadata": {"annotations": yaml(EXPOSED)}, "spec": {"selector": {"app": "redis"}}}),
    );
    assert_eq!(function_ingress_names(&fake), ["public-a", "public-b"]);
    assert_eq!(
        fake.request_nginx("a.fn.test", "/x"),
        "/function/a.openfaas-fn/x"
    );
    assert_eq!(
        summary(&mut fake, "public"),
        "2/2 Reconciled: Every function is published"
    );

    // The set follows functions that gain the annotation, lose it or go.
    fake.deploy_function("openfaas-fn/private", EXPOSED);
    fake.deploy_function("openfaas-fn/a", "{}");
    fake.remove(Kind::Service, "openfaas-fn/b");
    assert_eq!(function_ingress_names(&fake), ["public-private"]);
    fake.deploy_function("openfaas-fn/b", EXPOSED);

    // A new template reaches every function, with its labels and annotations.
    let spec = "spec: {domain: fn.test, path: '/{function}', routes: [{path: '/later/{function}', function: '{function}', async: true}]}";
    apply_set(
        &mut fake,
        "public",
        "",
        &format!(
            "metadata: {{labels: {{team: x}}, annotations: {{a.test/b: '{{function}}'}}}}, {spec}"
        ),
    );
    assert_eq!(
        [
            fake.request_nginx("fn.test", "/a/x"),
            fake.request_nginx("fn.test", "/later/b/x")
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

    // A label that leaves the template leaves the FunctionIngresses.
    apply_set(&mut fake, "public", "", spec);
    assert_eq!(
        fake.get(Kind::FunctionIngress, "public-a")["metadata"]["labels"],
        Value::Null
    );
    assert_summary(&mut fake, "public", "3/3 Reconciled", "");
}

#[test]
fn long_annotations_are_compared_whole() {
    let mut fake = platform(ENVOY);
    let long = |end: &str| format!("{{tier: {}{end}}}", "x".repeat(500));
    for name in ["a", "b"] {
        fake.deploy_function(&format!("openfaas-fn/{name}"), &long(name));
    }
    apply_set(
        &mut fake,
        "public",
        &format!("annotations: {}", long("b")),
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(function_ingress_names(&fake), ["public-b"]);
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
    assert_eq!(function_ingress_names(&fake), ["public-a", "public-b"]);
}

#[test]
fn a_templates_annotations_get_the_functions_name_and_lose_what_kubectl_left() {
    let mut fake = published();
    let annotations =
        "a.test/name: '{function}.x', kubectl.kubernetes.io/last-applied-configuration: '{}'";
    apply_set(
        &mut fake,
        "public",
        "",
        &format!("metadata: {{annotations: {{{annotations}}}}}, spec: {{{HOST}}}"),
    );
    assert_eq!(
        fake.ingress("public-a")["metadata"]["annotations"]["a.test/name"],
        "a.x"
    );
    assert_summary(&mut fake, "public", "2/2 Reconciled", "");
}

#[test]
fn a_set_has_work_only_for_the_functions_that_match() {
    let mut fake = platform(ENVOY);
    fake.deploy_function("openfaas-fn/both", "{expose: 'true', tier: web}");
    fake.deploy_function("openfaas-fn/one", EXPOSED);
    fake.deploy_function("openfaas-fn/none", "{}");
    apply_set(
        &mut fake,
        "public",
        "annotations: {expose: 'true', tier: web}",
        &format!("spec: {{{HOST}}}"),
    );
    assert_eq!(function_ingress_names(&fake), ["public-both"]);

    fake.cluster.schedule.wake_all();
    let mut functions = Vec::new();
    for subject in fake.take_due() {
        if let Some(Task::Member(_, function)) = subject.task() {
            functions.push(function.to_string());
        }
    }
    assert_eq!(functions, ["both"]);

    fake.deploy_function("openfaas-fn/one", "{expose: 'true', tier: web}");
    fake.deploy_function("openfaas-fn/both", "{expose: 'true', tier: batch}");
    assert_eq!(function_ingress_names(&fake), ["public-one"]);
}
