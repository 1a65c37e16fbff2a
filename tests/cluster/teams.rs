//! Several teams behind one gateway, with the chart's own roles. The guide's example runs here too.

use crate::chart::{assert_nothing_is_forbidden, deploy, helm};
use crate::gateway_api::{PARENT, accept, envoy_gateway, is_in_own_network_with};
use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;
use crate::policy::{Stage, WAYS};

pub const TEAMS: &str = "--gateway-service=openfaas/gateway:8080";

/// The new CRDs, two teams' namespaces, and their grants from the example.
pub fn set_up(cluster: &Cluster) {
    ["domaingrants", "functioningresssets"]
        .into_iter()
        .for_each(|name| cluster.apply(&read(&format!("crds/{name}.yaml"))));
    add_teams(cluster);
}

fn add_teams(cluster: &Cluster) {
    ["payments", "search"]
        .into_iter()
        .for_each(|name| drop(cluster.set("Namespace", name, "{}")));
    cluster.apply(&read("examples/teams/platform.yaml"));
}

fn count(cluster: &Cluster, kind: &str, namespace: &str) -> usize {
    items(&cluster.get(kind, &format!("{namespace}/"))["items"]).len()
}

#[test]
fn two_teams_share_a_host_on_every_provider_until_a_grant_is_taken_away() {
    if !is_in_own_network_with("192.0.2.1 gateway.openfaas.svc.cluster.local") {
        return;
    }
    let Stage {
        cluster, proxies, ..
    } = &Stage::new();
    set_up(cluster);
    cluster.set(
        "Service",
        "payments/ws",
        "spec: {selector: {app: ws}, ports: [{name: http, port: 8080}]}",
    );
    let endpoints = "addressType: IPv4, ports: [{name: http, port: 8080}], endpoints: [{addresses: [192.0.2.2], conditions: {ready: true}}]";
    cluster.set(
        "EndpointSlice",
        "payments/ws",
        &format!("{{metadata: {{labels: {{kubernetes.io/service-name: ws}}}}, {endpoints}}}"),
    );
    let args = ["-A", TEAMS];
    let mut operator = cluster.operator(&args);
    for (proxy, how) in proxies.iter().zip(WAYS) {
        cluster.apply(&read("examples/teams/platform.yaml"));
        cluster.patch(
            "DomainGrant",
            "payments",
            "spec: {domains: [api.example.com/payments, api.example.com/ws]}",
        );
        cluster.apply(
            &read("examples/teams/routes.yaml")
                .replace("\nspec:\n", &format!("\nspec:\n  {how}\n")),
        );
        cluster.fni(
            "payments/ws",
            &format!(
                "domain: api.example.com, path: /ws, function: ws, bypassGateway: true, {how}"
            ),
        );
        cluster.fni(
            "search/thief",
            &format!("domain: api.example.com, path: /payments/card, function: query, {how}"),
        );
        cluster.problem(
            "search/thief",
            "NotAllowed",
            "DomainGrant payments keeps api.example.com/payments for others",
        );

        let paths = [
            "/payments/card",
            "/payments/rates/eur",
            "/search/x",
            "/ws/room",
            "/wsx",
            "/paymentsx",
            "/system/functions",
        ];
        let answers = || paths.map(|path| proxy.get("api.example.com", path));
        let mut expected = [
            "gateway got /function/charge.payments/card",
            "gateway got /function/rates.shared-fn/eur",
            "gateway got /function/query.search/x",
            "ws got /ws/room",
            "404",
            "404",
            "404",
        ];
        until_eq(answers, expected);
        let shouted = proxy.get("api.example.com", "/PAYMENTS/card");
        assert!([expected[0], "404"].contains(&&*shouted), "{shouted}");
        ["payments/api", "payments/ws", "search/api"]
            .into_iter()
            .for_each(|name| drop(cluster.ready(name)));
        let services = usize::from(how != PARENT);
        until_eq(
            || {
                [
                    count(cluster, "Service", "search"),
                    count(cluster, "ReferenceGrant", "openfaas"),
                ]
            },
            [services, 2 - 2 * services],
        );
        operator = cluster.assert_quiet_restart(operator, &args);

        let others = under_load(
            || proxy.get("api.example.com", "/search/x"),
            || {
                cluster.patch("DomainGrant", "payments", "spec: {functionNamespaces: []}");
                expected[1] = "gateway got /function/charge.payments/rates/eur";
                until_eq(answers, expected);
                cluster.delete("DomainGrant", "payments");
                [expected[0], expected[1], expected[3]] = ["404"; 3];
                until_eq(answers, expected);
            },
        );
        assert_eq!(
            Vec::from_iter(others),
            [expected[2]],
            "the other team notices nothing"
        );
        cluster.problem("payments/api", "NotAllowed", "Nothing is served meanwhile");
        let left = until(
            || cluster.reason("payments/api", "NotAllowed"),
            |status| status["resources"].is_null(),
        );
        assert_eq!(left["url"], Value::Null);
        until_eq(
            || count(cluster, "ReferenceGrant", "openfaas"),
            1 - services,
        );
    }
}

#[test]
fn an_outage_a_restart_or_a_missing_right_withdraws_nothing() {
    let mut cluster = Cluster::start("1.34");
    set_up(&cluster);
    cluster.apply(&read("examples/teams/routes.yaml"));
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let args = ["-A", TEAMS, &proxy.master()];
    let operator = cluster.operator(&args);
    cluster.ready("payments/api");
    let routes = |cluster: &Cluster| cluster.get("Ingress", "payments/")["items"].clone();
    let before = routes(&cluster);
    cluster.run("1.34");
    cluster.settled_writes();
    drop(operator);

    for (code, words) in [
        (403, "let the operator list and watch them"),
        (503, "check that API"),
        (404, "CRD is not installed"),
    ] {
        let part = if code == 404 {
            "/ingress-operator.openfaas.com/"
        } else {
            "/domaingrants"
        };
        proxy.rule(move |request| {
            if request.uri().path().contains(part) {
                Action::Refuse(code)
            } else {
                Action::Forward(0)
            }
        });
        let _operator = cluster.operator(&args);
        cluster.fni("payments/new", "domain: pay.example.com, function: f");
        cluster.problem("payments/new", "NotAllowed", words);
        cluster.ready("payments/api");
        assert_eq!(routes(&cluster), before, "{code}");
    }

    // What was revoked meanwhile goes once that can be seen, even if the team has tried to leave its routes behind.
    cluster.delete("FunctionIngress", "search/api");
    cluster.delete("DomainGrant", "search");
    proxy.rule(|_| Action::Forward(0));
    let _operator = cluster.operator(&args);
    cluster.ready("payments/new");
    until_eq(|| count(&cluster, "Ingress", "search"), 0);
}

#[test]
fn the_chart_gives_just_the_rights_that_teams_and_sets_need_and_a_team_can_help_itself() {
    let mut cluster = Cluster::bare("1.34");
    cluster.flags = &["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"];
    cluster.run("1.34");
    ["traefik", "gateway-api"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    ["infra", "openfaas-fn"]
        .into_iter()
        .for_each(|name| cluster.namespace(name));
    envoy_gateway(&cluster, "");
    let aggregate = "allNamespaces=true,rbac.aggregate=true";
    helm(&cluster, "helm-4.2", "install", aggregate).says(1, &["so that DomainGrants apply"]);
    let mut operator = deploy(&cluster, "helm-4.2", "install", "");
    add_teams(&cluster);
    let rights = || {
        json!([
            cluster.list("Role"),
            cluster.get("ClusterRole", "ingress-operator:openfaas")
        ])
        .to_string()
    };
    let new = ["domaingrants", "referencegrants", "functioningresssets"];
    assert_eq!(new.map(|word| rights().contains(word)), [false; 3]);
    let account = ["doctor", "--service-account", "openfaas/ingress-operator"];
    cluster
        .cli("admin", &account)
        .says(0, &["everything that the operator does is allowed"]);
    assert_nothing_is_forbidden(&operator);

    operator.process.terminate();
    let teams = ",gatewayService=openfaas/gateway:http,watchNamespaces={payments,search}";
    let mut operator = deploy(&cluster, "helm-4.2", "upgrade", teams);
    assert_eq!(new.map(|word| rights().contains(word)), [true, true, false]);
    cluster.set("ServiceAccount", "payments/dev", "{}");
    cluster.patch(
        "RoleBinding",
        "payments/publish-functions",
        "subjects: [{kind: ServiceAccount, name: dev, namespace: payments}]",
    );
    let path = cluster.kubeconfig_with(
        "dev.kubeconfig",
        &format!("token: {}", cluster.token_of("payments/dev")),
    );
    cluster.write(
        "dev.kubeconfig",
        &std::fs::read_to_string(path)
            .unwrap()
            .replace("namespace: openfaas", "namespace: payments"),
    );
    let dev = |args: &[&str]| cluster.cli("dev", &[args, &["-n", "payments", TEAMS]].concat());
    dev(&[
        "create",
        "api",
        "--rule",
        "pay.example.com/*=charge",
        "--wait",
    ])
    .says(0, &["http://pay.example.com", "may not be allowed"]);
    cluster.fni(
        "payments/edge",
        &format!("domain: x.pay.example.com, function: charge, {PARENT}"),
    );
    accept(&cluster, "payments/edge");
    cluster.ready("payments/edge");
    let flags = ["-n", "payments,search", TEAMS];
    cluster.cli("admin", &[&account[..], &flags].concat()).says(
        1,
        &[
            "everything that the operator does is allowed",
            "payments/charge is not deployed",
        ],
    );

    cluster.set(
        "Service",
        "payments/charge",
        "spec: {selector: {faas_function: charge}, ports: [{port: 8080}]}",
    );
    let doctor = || cluster.cli("dev", &["doctor"]);
    let healthy = until(doctor, |output| output.code == 0).stdout;
    assert!(
        healthy.contains("2 of 2 have no problem")
            && !healthy.contains("forbidden")
            && !healthy.contains("cannot"),
        "{healthy}"
    );
    cluster.set(
        "Role",
        "payments/edit",
        "rules: [{apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [create]}]",
    );
    let subjects = "subjects: [{kind: ServiceAccount, name: dev, namespace: payments}]";
    let role = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: edit}";
    cluster.set(
        "RoleBinding",
        "payments/edit",
        &format!("{{{subjects}, {role}}}"),
    );
    doctor().says(0, &["2 of 2 have no problem"]);
    dev(&[
        "create",
        "thief",
        "--rule",
        "shop.example.com/*=charge",
        "--wait",
    ])
    .says(1, &["NotAllowed"]);
    doctor().says(
        1,
        &[
            "payments/thief: NotAllowed",
            r#"domains: ["shop.example.com"]"#,
            "1 problem",
        ],
    );

    // With the right to read grants, it is told beforehand.
    cluster.apply(&read("examples/teams/read-grants.yaml").replace(
        "kind: Group, name: payments",
        "kind: Group, name: 'system:serviceaccounts:payments'",
    ));
    let dry_run = [
        "create",
        "early",
        "--rule",
        "api.example.com/search*=charge",
        "--dry-run=server",
    ];
    until(|| dev(&dry_run), |output| output.code == 1)
        .says(1, &["NotAllowed", "DomainGrant search keeps"]);
    let file = cluster.write("early.yaml", "{apiVersion: openfaas.com/v1, kind: FunctionIngress, metadata: {name: early}, spec: {domain: a.test, function: f}}");
    dev(&["diff", "-f", &file]).says(
        2,
        &[
            "payments/early would not be Ready: NotAllowed",
            "ingresses cannot be read",
        ],
    );
    assert_nothing_is_forbidden(&operator);

    operator.process.terminate();
    let everything = format!(
        ",gatewayService=openfaas/gateway:8080,functionNamespaces={{openfaas-fn}},{aggregate}"
    );
    let operator = deploy(&cluster, "helm-4.2", "upgrade", &everything);
    cluster.set(
        "FunctionIngressSet",
        "payments/all",
        "spec: {template: {spec: {domain: '{function}.pay.example.com'}}}",
    );
    until(
        || cluster.get("FunctionIngressSet", "payments/all")["status"].clone(),
        |status| status["readyFunctions"] == 1,
    );
    cluster.delete("Service", "payments/charge");
    until_eq(
        || cluster.get("FunctionIngress", "payments/all-charge"),
        Value::Null,
    );
    ["edge", "thief"]
        .into_iter()
        .for_each(|name| cluster.delete("FunctionIngress", &format!("payments/{name}")));
    cluster.delete("HTTPRoute", "payments/edge");
    until_eq(|| count(&cluster, "ReferenceGrant", "openfaas"), 0);
    assert_nothing_is_forbidden(&operator);
    let all = [
        &account[..],
        &["-A", TEAMS, "--function-namespaces=openfaas-fn"],
    ]
    .concat();
    assert!(
        cluster
            .cli("admin", &all)
            .stdout
            .contains("everything that the operator does is allowed")
    );

    let _aggregator = cluster.serve("collector", &["1.34"]);
    for (role, verb) in [("view", "watch"), ("edit", "create"), ("admin", "delete")] {
        let verbs = || {
            let rules = cluster.get("ClusterRole", role)["rules"].clone();
            let ours = items(&rules)
                .iter()
                .filter(|rule| rule["resources"][0] == "functioningresses");
            Vec::from_iter(
                ours.flat_map(|rule| items(&rule["verbs"]))
                    .map(|verb| text(verb).to_owned()),
            )
        };
        let verbs = until(verbs, |verbs| verbs.iter().any(|found| found == verb));
        assert_eq!(verbs.iter().any(|found| found == "patch"), role != "view");
    }
}

#[test]
fn grants_and_sets_work_on_1_17_and_kubectl_shows_them() {
    let cluster = Cluster::bare("1.17");
    helm(&cluster, "helm-3.9", "install", "replicas=0").success();
    add_teams(&cluster);
    let _operator = cluster.operator(&["-A", TEAMS]);
    cluster.set(
        "DomainGrant",
        "typo",
        "spec: {namespaces: [search], domains: [find.example.com, 'https://x.example.com']}",
    );
    cluster.set(
        "Service",
        "payments/charge",
        "spec: {selector: {faas_function: charge}, ports: [{port: 8080}]}",
    );
    cluster.set(
        "FunctionIngressSet",
        "payments/all",
        "spec: {template: {spec: {domain: '{function}.pay.example.com'}}}",
    );
    let table = |kind: &str| {
        let lines = cluster
            .tool("kubectl-1.34", &["get", kind, "-A", "--no-headers"])
            .success();
        Vec::from_iter(lines.lines().map(|line| {
            Vec::from_iter(line.split_whitespace())
                .split_last()
                .unwrap()
                .1
                .join(" ")
        }))
    };
    let grants = [
        "payments payments *.pay.example.com,api.example.com/payments,pay.example.com True Reconciled",
        "search search api.example.com/search True Reconciled",
        "typo search find.example.com False InvalidSpec",
    ];
    until_eq(|| table("domaingrants"), grants);
    until_eq(
        || table("functioningresssets"),
        ["payments all {function}.pay.example.com 1 1 True Reconciled"],
    );
    assert!(
        text(&cluster.get("DomainGrant", "typo")["status"]["conditions"][0]["message"])
            .starts_with("spec.domains[1]: ")
    );
    cluster.fni("search/find", "domain: find.example.com, function: query");
    cluster.ready("search/find");
}

#[test]
fn render_and_diff_show_what_is_not_allowed_before_it_is_applied() {
    let example = format!("{ROOT}/examples/teams");
    let rendered = documents(&cli(&["render", "-f", &example, TEAMS], "").success());
    assert_eq!(
        Vec::from_iter(rendered.iter().map(|it| text(&it["kind"]))),
        ["Service", "Ingress", "Ingress", "Service", "Ingress"]
    );
    let routes = format!("{example}/routes.yaml");
    cli(&["render", "-f", &routes, TEAMS], "").says(
        1,
        &["payments/api: NotAllowed", "The input has no DomainGrant"],
    );
    cli(&["render", "-f", &example], "").says(0, &["the DomainGrants do nothing"]);
    let grant = "{apiVersion: ingress-operator.openfaas.com/v1, kind: DomainGrant, metadata: {name: g}, spec: {namespaces: [a], domains: ['a.test:80']}}";
    cli(&["render", "-f", "-", TEAMS], grant)
        .says(1, &["stdin: DomainGrant g: InvalidSpec: spec.domains[0]"]);
    cli(&["render", "-f", "-"], grant.replace("domains", "domain"))
        .says(1, &["unknown field spec.domain"]);

    let cluster = Cluster::start("1.34");
    set_up(&cluster);
    let diff = |args: &[&str]| cluster.cli("admin", &[&["diff", TEAMS], args].concat());
    diff(&["-f", &routes]).says(
        1,
        &[
            "+++ Ingress payments/api (create)",
            "+  externalName: gateway.openfaas.svc.cluster.local",
        ],
    );
    cluster.apply(&read("examples/teams/routes.yaml"));
    let operator = cluster.operator(&["-A", TEAMS]);
    ["payments/api", "search/api"]
        .into_iter()
        .for_each(|name| drop(cluster.ready(name)));
    drop(operator);
    assert_eq!(diff(&["-A", "-f", &example]).success(), "");
    let narrower = cluster.write(
        "grant.yaml",
        &read("examples/teams/platform.yaml").replace("[api.example.com/search]", "[]"),
    );
    diff(&["-A", "-f", &narrower]).says(
        1,
        &[
            "search/api is Ready now, and would not be: NotAllowed",
            "+++ Ingress search/api (delete)",
        ],
    );
    let wider = cluster.write(
        "routes.yaml",
        &read("examples/teams/routes.yaml")
            .replace("name: api", "name: more")
            .replace("/search", "/"),
    );
    diff(&["-f", &wider]).says(
        1,
        &[
            "search/more would not be Ready: NotAllowed",
            "payments/more would not be Ready: RouteConflict",
        ],
    );
    let create = [
        "create",
        "x",
        "-n",
        "search",
        TEAMS,
        "--rule",
        "pay.example.com/*=f",
        "--dry-run=server",
    ];
    cluster.cli("admin", &create).says(
        1,
        &["NotAllowed", "DomainGrant payments keeps pay.example.com"],
    );
}
