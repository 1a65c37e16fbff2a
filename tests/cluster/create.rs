//! `create`, beside the real `kubectl create ingress`.

use std::collections::BTreeSet;

use crate::harness::*;

/// What Ingresses mean, however they are divided: each host's paths and back ends, its secret, and the class.
fn meaning(ingresses: &[Value]) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for ingress in ingresses {
        let spec = &ingress["spec"];
        facts.insert(format!("note {}", annotation(ingress, "note")));
        facts.insert(format!(
            "class {}",
            spec["ingressClassName"]
                .as_str()
                .unwrap_or(text(&annotation(ingress, "kubernetes.io/ingress.class")))
        ));
        for rule in items(&spec["rules"]) {
            let host = text(&rule["host"]).to_lowercase();
            facts.extend(
                items(&rule["http"]["paths"])
                    .iter()
                    .map(|path| format!("{host} {path}")),
            );
        }
        for entry in items(&spec["tls"]) {
            let any = [json!("")];
            let hosts = entry["hosts"].as_array().map_or(&any[..], Vec::as_slice);
            facts.extend(
                hosts.iter().map(|host| {
                    format!("tls {} {}", text(host).to_lowercase(), entry["secretName"])
                }),
            );
        }
    }
    // kubectl leaves out an entry that has neither hosts nor a secret, which says nothing.
    facts.remove("tls  null");
    facts
}

fn both(rules: &[&str]) -> [Output; 2] {
    let mut args = vec![
        "x",
        "--dry-run=client",
        "-o",
        "json",
        "--class=nginx",
        "--annotation=note=a=b",
    ];
    rules.iter().for_each(|rule| args.extend(["--rule", rule]));
    let mut kubectl = tool("kubectl-1.34");
    kubectl.args([
        "--server",
        &format!("http://127.0.0.1:{}", free_port()),
        "create",
        "ingress",
        "--validate=false",
    ]);
    [
        Output::of(kubectl.args(&args), ""),
        cli(&[&["create"], &args[..]].concat(), ""),
    ]
}

#[test]
fn a_rule_means_what_it_means_to_kubectl() {
    let table: &[&[&str]] = &[
        &["a.test/=svc:80"],
        &["a.test/*=svc:http"],
        &["/path=svc:80", "/other*=svc:080"],
        &["*.a.test/v1_0/*=svc:80,tls=wild"],
        &[
            "A.test/a=one:80",
            "b.test/b*=two:web",
            "A.test/a*=three:81",
            "A.test/a/b/=four:82",
        ],
        &[
            "a.test/=svc:80,tls=shared",
            "b.test/=svc:80,tls=shared",
            "c.test/=svc:80",
        ],
        &["a.test/=svc:80,tls", "b.test/=svc:80,tls="],
        &[
            "a.test/a=svc:80",
            "a.test/b=svc:80,tls=first",
            "a.test/c=svc:80,tls=second",
        ],
        &["/*=svc:80,tls=any"],
        &["/=svc:80,tls"],
        &[
            "a.test/a*b=svc:80",
            "a.test/c++*=svc:80",
            "a.test/(.*)=svc:80",
            "a.test/a%20b=svc:80",
            "a.test/é=svc:80",
        ],
        &["a.test/=svc:80,tlsx"],
    ];
    for rules in table {
        let [kubectl, ours] = both(rules).map(Output::success);
        let rendered = yaml(&cli(&["render", "-f", "-", "-o", "json"], ours).success());
        assert_eq!(
            meaning(items(&rendered["items"])),
            meaning(&[yaml(&kubectl)]),
            "{rules:?}"
        );
    }
}

#[test]
fn a_malformed_rule_is_refused_by_both() {
    for rule in [
        "",
        "a.test",
        "a.test=svc:80",
        "a.test/a",
        "a.test/a=",
        "a.test/a=:80",
        "a.test/a=svc:",
        "a.test:80/=svc:80",
        "https://a.test/=svc:80",
        "a b/=svc:80",
    ] {
        let [kubectl, ours] = both(&[rule]);
        assert!(
            [kubectl.code, ours.code] == [1, 2] && ours.stderr.starts_with("error: "),
            "{rule}: {kubectl:?} {ours:?}"
        );
    }
}

#[test]
fn rules_without_a_port_go_through_the_gateway() {
    let rules = [
        "--rule",
        "a.test/v1*=users.prod",
        "--rule",
        "a.test/ping=ping",
        "--rule",
        "*.b.test/*=home,tls",
    ];
    let flags = [
        "create",
        "api",
        "-n",
        "team",
        "--default-backend",
        "fallback",
        "--cluster-issuer",
        "acme",
        "--parent",
        "infra/edge:https",
        "--dry-run",
        "-o",
        "yaml",
    ];
    let objects = documents(&cli(&[&flags[..], &rules].concat(), "").success());
    let common = "parentRefs: [{namespace: infra, name: edge, sectionName: https}], tls: {enabled: true, issuerRef: {name: acme, kind: ClusterIssuer}}";
    let routes = "[{path: /v1, pathType: Prefix, function: users, functionNamespace: prod}, {path: /ping, pathType: Exact, function: ping}, {path: /, pathType: Prefix, function: fallback}]";
    assert_eq!(
        objects[0]["spec"],
        yaml(&format!("{{domain: a.test, routes: {routes}, {common}}}"))
    );
    assert_eq!(
        objects[1]["spec"],
        yaml(&format!(
            "{{domain: '*.b.test', path: /, pathType: Prefix, function: home, {common}}}"
        ))
    );
    assert_eq!(
        objects[1]["metadata"],
        json!({"namespace": "team", "name": "api-wildcard.b.test"})
    );
    cli(&["render", "-f", "-"], json!(objects).to_string()).says(
        0,
        &[
            "kind: HTTPRoute",
            "assuming that Gateway infra/edge is an Envoy Gateway",
        ],
    );
}

#[test]
fn it_creates_all_or_nothing_and_waits_for_the_url() {
    let cluster = Cluster::bare("1.34");
    let create = |args: &[&str]| {
        cluster.cli(
            "admin",
            &[&["create", "api", "--rule", "a.test/v1*=f"], args].concat(),
        )
    };
    create(&[]).says(1, &["CRD is not installed"]);
    cluster.put_all([crate::takeover::incumbent_crd("v1")]);
    create(&[]).says(1, &["would not keep spec.pathType"]);
    cluster.apply(&read("crds/functioningresses.yaml"));
    until_eq(
        || create(&["--dry-run=server"]).stdout,
        "functioningress.openfaas.com/api created (dry run)\n",
    );
    cluster.fni("api-b.test", "domain: b.test, function: f");
    create(&["--rule", "b.test/=f"]).says(1, &["already exists"]);
    assert_eq!(cluster.list("FunctionIngress").len(), 1);

    create(&["--wait", "--timeout", "0s"]).says(1, &["the operator has not reported on it"]);
    cluster.delete("FunctionIngress", "api");
    let _operator = cluster.operator(&[]);
    assert_eq!(create(&["--wait"]).success(), "http://a.test/v1\n");
    assert_eq!(
        create(&[]).success(),
        "functioningress.openfaas.com/api unchanged\n"
    );
    create(&["--class", "other"]).says(1, &["already exists, with other rules"]);
    let again = [
        "create",
        "again",
        "--rule",
        "a.test/v1*=f",
        "--dry-run=server",
    ];
    cluster
        .cli("admin", &again)
        .says(1, &["RouteConflict", "openfaas/api"]);

    // The context's namespace counts only where teams are switched on.
    let context = std::fs::read_to_string(cluster.file("admin.kubeconfig")).unwrap();
    cluster.write(
        "shop.kubeconfig",
        &context.replace("namespace: openfaas", "namespace: shop"),
    );
    let print = [
        "create",
        "cart",
        "--rule",
        "c.test/*=f",
        "--dry-run",
        "-o",
        "yaml",
    ];
    cluster
        .cli("shop", &print)
        .says(0, &["namespace: openfaas"]);
    cluster
        .cli("shop", &[&print[..], &[crate::teams::TEAMS]].concat())
        .says(0, &["namespace: shop"]);
    cluster
        .cli(
            "admin",
            &["create", "again", "--rule", "a.test/v1*=f", "--wait"],
        )
        .says(1, &["RouteConflict", "openfaas/api"]);
}

#[test]
fn a_bare_tls_with_an_issuer_annotation_gets_a_secret_to_fill() {
    let args = [
        "create",
        "a",
        "--rule",
        "a.test/*=svc:80,tls",
        "--annotation",
        "cert-manager.io/cluster-issuer=le",
        "--dry-run",
        "-o",
        "json",
    ];
    cli(&["render", "-f", "-"], cli(&args, "").success())
        .says(0, &["secretName: a.test-cert", "cluster-issuer: le"]);
}
