//! The shape of the code, as `docs/architecture.md` describes it.

use std::path::Path;

use regex_lite::Regex;

use crate::api::Kind;
use crate::policy::PolicyField;

/// What every stage may import.
const COMMON: [&str; 5] = ["values", "policy", "api", "model", "served"];

/// Each module in order, and the earlier ones that it may import besides those of [`COMMON`].
const LAYERS: [(&str, &[&str]); 16] = [
    ("values", &[]),
    ("policy", &[]),
    ("api", &[]),
    ("model", &[]),
    ("served", &[]),
    ("validate", &[]),
    ("cluster", &["validate"]),
    ("resolve", &["cluster"]),
    ("proxy", &["cluster", "resolve"]),
    ("plan", &[]),
    ("status", &[]),
    (
        "tasks",
        &["validate", "cluster", "resolve", "plan", "status"],
    ),
    (
        "pipeline",
        &[
            "validate", "cluster", "resolve", "proxy", "plan", "status", "tasks",
        ],
    ),
    ("kube", &["proxy"]),
    (
        "runtime",
        &[
            "cluster", "proxy", "plan", "status", "tasks", "pipeline", "kube",
        ],
    ),
    (
        "cli",
        &[
            "validate", "cluster", "resolve", "proxy", "plan", "status", "tasks", "pipeline",
            "kube", "runtime",
        ],
    ),
];

/// Returns the path below `src` and the text of each file of the product's modules.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut folders = vec![root.clone()];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path
                .strip_prefix(&root)
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned();
            match name.as_str() {
                "tests" | "lib.rs" | "main.rs" => {}
                _ if path.is_dir() => folders.push(path),
                _ => files.push((name, std::fs::read_to_string(path).unwrap())),
            }
        }
    }
    files
}

/// Returns the text of a file up to its unit tests.
fn without_tests(text: &str) -> &str {
    text.split("#[cfg(test)]\nmod tests").next().unwrap()
}

/// Returns the top-level module that a file is in.
fn module_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

#[test]
fn imports_go_one_way() {
    // `crate::a::…`, or `crate::{a, b}`. A path through `super` could leave a module only from its top file.
    let imports = Regex::new(r"\bcrate::(\w+|\{[^}]*\})").unwrap();
    let mut wrong = Vec::new();
    for (file, text) in sources() {
        let own = module_of(&file);
        let place = LAYERS
            .iter()
            .position(|(name, _)| *name == own)
            .unwrap_or_else(|| panic!("{file} is in no layer"));
        let allowed = [&COMMON[..place.min(COMMON.len())], LAYERS[place].1].concat();
        for found in imports.captures_iter(&text) {
            for path in found[1].trim_matches(['{', '}']).split(',') {
                let name = path.trim().split("::").next().unwrap();
                if name != own && !allowed.contains(&name) {
                    wrong.push(format!("{file}: {name}"));
                }
            }
        }
        let is_top = file == format!("{own}/mod.rs") || file == format!("{own}.rs");
        let code = without_tests(&text);
        if code.contains("super::super") || (is_top && code.contains("super::")) {
            wrong.push(format!("{file}: super"));
        }
    }
    assert_eq!(wrong, [] as [&str; 0]);
}

/// Returns the files that have one of these words anywhere, even in a comment or a test.
fn files_that_have(words: &[&str]) -> Vec<String> {
    let mut files = Vec::new();
    for (file, text) in sources() {
        if words.iter().any(|word| text.contains(word)) {
            files.push(file);
        }
    }
    files
}

#[test]
fn only_kube_knows_the_ingress_versions() {
    let mut files = files_that_have(&[
        "networking.k8s.io/v1",
        "NETWORKING_V1",
        "k8s_openapi_v1beta1",
    ]);
    files.retain(|file| module_of(file) != "kube");
    assert_eq!(files, [] as [&str; 0]);
}

#[test]
fn only_a_proxys_file_knows_its_annotations() {
    let profiles = crate::proxy::profiles();
    let domains: Vec<_> = profiles
        .known
        .iter()
        .flat_map(|profile| profile.keys)
        .flat_map(|keys| keys.1)
        .copied()
        .collect();

    let mut files = files_that_have(&domains);
    files.retain(|file| !is_in_a_proxys_folder(file));
    assert_eq!(
        files,
        ["model/incumbent.rs"],
        "and that only for what the incumbent wrote"
    );
}

/// Whether a file belongs to one proxy, and is not shared by all.
fn is_in_a_proxys_folder(file: &str) -> bool {
    let is_shared = file.starts_with("proxy/build/") || file.starts_with("proxy/guards/");
    file.starts_with("proxy/") && file.matches('/').count() > 1 && !is_shared
}

/// Returns the shared files whose code has one of these words, in any case. A comment may give one as an example.
fn shared_code_that_names(words: &[&str]) -> Vec<String> {
    let mut files = Vec::new();
    for (file, text) in sources() {
        let code = without_tests(&text);
        let lines = code.lines().filter(|line| !line.trim().starts_with("//"));
        let code = lines.collect::<String>().to_lowercase().replace('_', "");
        if !is_in_a_proxys_folder(&file)
            && words.iter().any(|word| code.contains(&word.to_lowercase()))
        {
            files.push(file);
        }
    }
    files.sort();
    files
}

#[test]
fn shared_code_names_no_proxys_kind_or_arrangement() {
    let mut words = vec!["master", "minion", "canar"];
    for kind in crate::proxy::kinds() {
        if let Kind::OfProxy(kind) = kind {
            words.push(kind.about.name);
        }
    }
    let expected = [
        // The flag --master.
        "cli/go_flags.rs",
        // `migrate` folds one FunctionIngress into another, which no one proxy's folder can do.
        "cli/migrate/canary.rs",
        "cli/migrate/mod.rs",
        "cli/migrate/one.rs",
        // Its help.
        "cli/render.rs",
        // The flag --master.
        "cli/target.rs",
        // These two read what is stored under such names.
        "model/incumbent.rs",
        "model/record.rs",
    ];
    assert_eq!(shared_code_that_names(&words), expected);
}

#[test]
fn shared_code_names_no_proxy() {
    let words = [
        "nginx", "traefik", "envoy", "haproxy", "skipper", "istio", "cilium", "kong",
    ];
    let expected = [
        // Defaults, and examples in the help.
        "cli/diff.rs",
        "cli/flags.rs",
        "cli/migrate/mod.rs",
        "cli/stand_ins.rs",
        // What the incumbent wrote.
        "model/incumbent.rs",
        // The default class.
        "model/settings.rs",
        // The hint for a size that is written as nginx would have it.
        "policy/max_body_size.rs",
        // The list of proxies.
        "proxy/mod.rs",
        // A path that is written as ingress-nginx's manual would have it.
        "validate/path.rs",
    ];
    assert_eq!(shared_code_that_names(&words), expected);
}

#[test]
fn shared_code_names_no_field_of_a_policy() {
    let mut files = shared_code_that_names(&PolicyField::ALL.map(PolicyField::name));
    files.retain(|file| module_of(file) != "policy");
    // `verify` tries each field in a way of its own, and the other two look for a password's Secret.
    files.retain(|file| {
        !file.starts_with("cli/verify/")
            && !["cli/doctor/references.rs", "cli/explain/finding.rs"].contains(&file.as_str())
    });
    // Gateway API has a CORS filter of its own, and two messages tell the user about a field.
    assert_eq!(
        files,
        [
            "api/gateway.rs",
            "status/words/obstacle.rs",
            "status/words/warning.rs"
        ]
    );
}
