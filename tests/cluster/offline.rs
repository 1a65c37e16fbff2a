//! The commands that need no cluster.

use std::process::Stdio;

use crate::harness::*;

const API: &str = "apiVersion: openfaas.com/v1\nkind: FunctionIngress\nmetadata:\n  name: api\nspec:\n  domain: a.test\n  function: f\n";

fn render(input: impl AsRef<[u8]>) -> Output {
    cli(&["render", "-f", "-"], input)
}

#[test]
fn the_committed_crds_and_the_charts_version_are_current() {
    assert!(
        cli(&["crd"], "").success() == read("crds/functioningresses.yaml"),
        "run hack/generate"
    );
    for folder in ["crds", "chart/files"] {
        let files = ["functioningresses", "domaingrants", "functioningresssets"]
            .map(|name| read(&format!("{folder}/{name}.yaml")));
        assert!(
            cli(&["crd", "--all"], "").success() == files.join("---\n"),
            "run hack/generate"
        );
    }
    let chart = yaml(&read("chart/Chart.yaml"));
    assert_eq!(
        [&chart["version"], &chart["appVersion"]],
        [env!("CARGO_PKG_VERSION"); 2]
    );
}

#[test]
fn render_gives_the_version_that_is_asked_for() {
    let rendered = |version| {
        yaml(
            &cli(
                &["render", "-f", "-", "-o", "json", "--kube-version", version],
                API,
            )
            .success(),
        )
    };
    assert_eq!(rendered("1.34")["kind"], "List");
    for (version, api_version, path_type) in [
        ("1.17", "networking.k8s.io/v1beta1", Value::Null),
        (
            "v1.18.8",
            "networking.k8s.io/v1beta1",
            json!("ImplementationSpecific"),
        ),
        (
            "v1.21.14-eks-18ef993",
            "networking.k8s.io/v1",
            json!("ImplementationSpecific"),
        ),
    ] {
        let ingress = &rendered(version)["items"][0];
        assert_eq!(
            json!([
                ingress["apiVersion"],
                ingress["spec"]["rules"][0]["http"]["paths"][0]["pathType"]
            ]),
            json!([api_version, path_type])
        );
    }
}

#[test]
fn render_reads_a_manifest_however_it_was_saved() {
    let clean = render(API).success();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "ConfigMap", "data": {"x": "y"}}, yaml(API)]});
    let utf16: Vec<u8> = format!("\u{feff}{API}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let stored = API.replace(
        "  name: api\n",
        "  name: api\n  namespace: openfaas\n  generation: 3\n  creationTimestamp: '2026-01-01T00:00:00Z'\n",
    ) + "status: {url: x}\n";
    let texts = [
        format!("\u{feff}{}", API.replace('\n', "\r\n")),
        format!(
            "# a comment\n---\n---\n{API}  # another\n---\n\n---\nkind: Deployment\nspec: 7\n...\n"
        ),
        format!("{}{API}", "---\n".repeat(2000)),
        format!("{:#}", yaml(API)).replace("  ", "\t"),
        format!("\u{feff}{list}"),
        serde_saphyr::to_string(&list).unwrap(),
        API.replace("/v1", "/v1alpha2"),
        stored,
    ];
    for input in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(
            render(&input).success(),
            clean,
            "{}",
            String::from_utf8_lossy(&input)
        );
    }
}

#[test]
fn render_names_the_file_the_object_and_the_field() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("routes.yaml");
    for (input, words) in [
        (
            API.replace("function:", "funtion:"),
            "FunctionIngress api: unknown field spec.funtion",
        ),
        (
            API.replace("domain:", "domian:"),
            "FunctionIngress api: unknown field spec.domian",
        ),
        (
            format!("{API}  routes: [{{function: a, pth: /a}}]"),
            "unknown field spec.routes[0].pth",
        ),
        (format!("{API}tls: {{enabled: true}}"), "unknown field tls"),
        (
            API.replace("  name: api", "  name: api\n  annotation: {}"),
            "unknown field metadata.annotation",
        ),
        (
            format!("{API}  bypassGateway: 'true'"),
            "spec.bypassGateway: it is text; write it as true or false",
        ),
        (
            API.replace("FunctionIngress", "FuntionIngress"),
            "write it as FunctionIngress",
        ),
        (
            API.replace("a.test", "https://a.test"),
            "FunctionIngress openfaas/api: InvalidSpec: spec.domain",
        ),
        (format!("{API}  ingressType: kong"), "Unsupported"),
        (
            format!("{API}---\n{}", API.replace("api\n", "other\n")),
            "RouteConflict",
        ),
        (format!("{API}---\n{API}"), "given twice"),
        (
            format!("{API}  function: g"),
            "line 8: function is given twice; keep one of them",
        ),
        (
            format!("{API}\u{a0}\u{a0}path: /a"),
            "line 8: it has a no-break space",
        ),
        (
            format!("{API}  path:\u{a0}/a\n  timeout: 1s"),
            "line 8: it has a no-break space",
        ),
        (format!("{API}\tpath: /a"), "indented with a tab"),
        (
            format!("{API} path: /a"),
            "line 8: it is indented differently",
        ),
        (
            format!("{API}  aliases: [*.a.test]"),
            "line 8: a value that starts with * needs quotes",
        ),
        (
            format!("{API}  tls: true"),
            "spec.tls: it is true or false; write it as an object with fields",
        ),
        (
            format!("{API}  routes: [{{path: /a}}]"),
            "spec.routes[0]: function is missing",
        ),
    ] {
        std::fs::write(&file, input).unwrap();
        cli(&["render", "-f", file.to_str().unwrap()], "").says(1, &["routes.yaml: ", words]);
    }
    cli(&["render", "-f", "missing.yaml"], "").says(1, &["missing.yaml: No such file"]);
}

#[test]
fn render_asks_for_what_the_input_lacks_and_for_nothing_else() {
    let class = "{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: t}, spec: {controllerName: traefik.io/gateway-controller}}";
    let listeners =
        "[{name: web, port: 80, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}}]";
    let gateway = format!(
        "{{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {{name: edge, namespace: infra}}, spec: {{gatewayClassName: t, listeners: {listeners}}}}}"
    );
    let output =
        render([read("examples/canary/users.yaml"), class.into(), gateway].join("\n---\n"));
    output.says(
        1,
        &[
            "a copy of the gateway's Service",
            "that Service is not in the input; add it with another -f",
        ],
    );
    assert!(!output.stderr.contains("IngressClass"), "{}", output.stderr);
    render(format!("{API}  ingressType: mine\n")).says(1, &["The input has no IngressClass"]);
}

#[test]
fn render_refuses_input_without_bounds() {
    render(vec![b' '; (64 << 20) + 1]).says(1, &["larger than 64 MiB"]);
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    render(format!(
        "kind: Bomb\na0: &a0 [x]\n{}",
        levels.collect::<String>()
    ))
    .says(1, &["too large once its anchors are expanded"]);
    let maps = |kind| format!("kind: {kind}\nspec: [{}]", "{a: b},".repeat(50_001));
    render(maps("FunctionIngress")).says(1, &["more than 50000 maps"]);
    render(maps("FunctionIngress").replace("{a: b}", "[a]"))
        .says(1, &["more than 50000 maps and lists"]);
    assert_eq!(
        render(format!("{API}---\n{}", maps("Other"))).success(),
        render(API).success()
    );
    render("[".repeat(100_000)).says(1, &["nested too deeply"]);
}

#[test]
fn users_text_stays_text_in_yaml_as_kubectl_reads_it() {
    let values = [
        "yes",
        "n",
        "010",
        "1e3",
        "1:30",
        "~",
        "2026-01-01",
        "a: b",
        "#",
        " x ",
        "line\nbreak\n",
        "*a",
        "é\u{1b}[31m",
        "",
    ];
    let mut object = yaml(API);
    object["metadata"]["annotations"] = values
        .iter()
        .enumerate()
        .map(|(n, value)| (format!("k{n}"), json!(value)))
        .collect();
    let mut kubectl = tool("kubectl-1.34");
    kubectl.args(["label", "--local", "-f", "-", "a=b", "-o", "json"]);
    let read_back: Value = serde_json::from_str(
        &Output::of(&mut kubectl, render(object.to_string()).success()).success(),
    )
    .unwrap();
    for (n, value) in values.iter().enumerate() {
        assert_eq!(annotation(&read_back, &format!("k{n}")), *value);
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_a_pipe_gets_no_colour() {
    for args in [&["crd"][..], &["completion", "bash"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = binary()
            .args(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
    let coloured = |env: &[(&str, &str)]| {
        Output::of(
            binary()
                .args(["render", "-f", "missing"])
                .envs(env.iter().copied()),
            "",
        )
        .stderr
        .contains('\u{1b}')
    };
    assert_eq!(
        [
            coloured(&[]),
            coloured(&[("CLICOLOR_FORCE", "1")]),
            coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
        ],
        [false, true, false]
    );
}

#[test]
fn every_command_has_an_example_and_completes() {
    let completions = cli(&["completion", "zsh"], "").success();
    for command in [
        "crd",
        "render",
        "diff",
        "routes",
        "explain",
        "verify",
        "doctor",
        "migrate",
        "create",
        "completion",
    ] {
        cli(&[command, "--help"], "").says(0, &["Example"]);
        assert!(completions.contains(&format!("({command})")), "{command}");
    }
}

#[test]
fn each_guide_shows_its_example_as_it_is() {
    let guides = [
        ("password", "password"),
        ("oauth2-proxy", "oauth2-proxy"),
        ("browser", "browser"),
        ("leave-ingress-nginx", "leave-nginx"),
        ("first-function", "tls"),
        ("canary", "canary/users"),
        ("rest-api", "api"),
        ("websockets", "bypass"),
        ("external-dns", "basic"),
        ("teams", "teams/platform"),
        ("teams", "teams/routes"),
        ("every-function", "every-function/set"),
    ];
    for (guide, example) in guides {
        let text = read(&format!("examples/{example}.yaml"));
        assert!(
            read(&format!("docs/guides/{guide}.md"))
                .contains(&text[text.find("apiVersion").unwrap()..]),
            "{guide}"
        );
    }
}
