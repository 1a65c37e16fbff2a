//! The manual's tables of what each proxy does, made from the reports. `UPDATE_GOLDEN=1` rewrites them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::LazyLock;

use super::report::Outcome;
use super::table::Template;
use super::{CASES, KnownFailure, RUNS, Run, path, read_yaml, replay};
use crate::api::Kind;
use crate::policy::PolicyField;
use crate::proxy::profiles;
use crate::served::Profile;

/// The runs that stand for each proxy in the tables of features, by the name of its profile.
const STANDING_FOR: [(&str, &[&str]); 9] = [
    (
        "nginx",
        &["ingress-nginx-1.15", "ingress-nginx-1.15-with-webhook"],
    ),
    ("traefik", &["traefik-2.11", "traefik-3.7"]),
    ("traefik1", &["traefik-1.7"]),
    ("f5", &["f5-nginx-5.5"]),
    ("haproxy", &["haproxy-technologies-3.2"]),
    ("haproxy-ingress", &["haproxy-ingress-0.16"]),
    ("skipper", &["skipper-0.27"]),
    ("envoy-gateway", &["envoy-gateway-1.9"]),
    ("traefik-gateway", &["traefik-3.7-gateway"]),
];

/// For each run, the cases that it no longer speaks for, because the case or what the operator writes has changed.
static OUTDATED: LazyLock<BTreeMap<&str, BTreeSet<&str>>> = LazyLock::new(|| {
    let mut all = BTreeMap::new();
    for run in RUNS.iter() {
        let mut outdated = BTreeSet::new();
        for case in cases_for(run) {
            if let Some(why) = why_outdated(run, case) {
                // A test's output is shown only if it fails.
                println!("{} {}: {why}", run.name, case.name);
                outdated.insert(case.name.as_str());
            }
        }
        all.insert(run.name.as_str(), outdated);
    }
    all
});

fn cases_for(run: &Run) -> impl Iterator<Item = &'static Template> {
    CASES.iter().filter(|case| {
        case.text["only"]
            .as_str()
            .is_none_or(|only| run.report.controller.contains(only))
    })
}

fn why_outdated(run: &Run, case: &Template) -> Option<String> {
    match (run.report.cases.get(&case.name), run.cases.get(&case.name)) {
        (Some(report), Some(lines)) if report.digest == case.digest() => {
            replay::difference(run, lines)
        }
        _ => Some("it was not run as it is now".into()),
    }
}

/// The outcome of each case on a topic, on each of these runs. One that is outdated counts as not run.
fn outcomes(runs: &[&Run], topic: Option<&str>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for run in runs {
        for case in cases_for(run).filter(|case| topic.is_none_or(|topic| case.topic == topic)) {
            let is_outdated = OUTDATED[&*run.name].contains(&*case.name);
            outcomes.push(if is_outdated {
                Outcome::NotRun
            } else {
                run.report.cases[&case.name].outcome
            });
        }
    }
    outcomes
}

fn cell(profile: &Profile, topic: &str) -> &'static str {
    let outcomes = outcomes(&runs_of(profile), Some(topic));
    let has = |outcome| outcomes.contains(&outcome);
    if has(Outcome::Failed) {
        "**Fails**"
    } else if outcomes.is_empty() || has(Outcome::NotRun) {
        "Source"
    } else if !has(Outcome::Passed) {
        "No"
    } else if has(Outcome::Unsupported) {
        "Run, in part"
    } else {
        "Run"
    }
}

fn runs_of(profile: &Profile) -> Vec<&'static Run> {
    let names = STANDING_FOR
        .iter()
        .filter(|(name, _)| *name == profile.name)
        .flat_map(|(_, runs)| *runs);
    names
        .map(|name| RUNS.iter().find(|run| run.name == *name).unwrap())
        .collect()
}

fn table(heads: &[String], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = format!(
        "| {} |\n{}|\n",
        heads.join(" | "),
        "|---".repeat(heads.len())
    );
    for row in rows {
        writeln!(table, "| {} |", row.join(" | ")).unwrap();
    }
    table
}

/// Compares a table with the one on a page that starts with the same two heads.
#[track_caller]
fn assert_in_manual(page: &str, table: &str) {
    let file = format!("{}/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&file).unwrap();
    let start = text
        .find(&table[..table.match_indices('|').nth(2).unwrap().0])
        .unwrap();
    let end = text[start..]
        .find("\n\n")
        .map_or(text.len(), |length| start + length + 1);
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(file, format!("{}{table}{}", &text[..start], &text[end..])).unwrap();
    } else {
        assert_eq!(
            &text[start..end],
            table,
            "if this is meant, run the test again with UPDATE_GOLDEN=1"
        );
    }
}

fn policy_table() -> String {
    let topics = Vec::from_iter(
        PolicyField::ALL
            .map(PolicyField::name)
            .into_iter()
            .chain(["redirectFrom"]),
    );
    let heads = Vec::from_iter(
        ["Proxy".into()]
            .into_iter()
            .chain(topics.iter().map(|topic| format!("`{topic}`"))),
    );
    let row = |proxy: &&Profile| {
        let redirects = proxy.features.redirect_from || proxy.kind == Kind::HttpRoute;
        let offered = PolicyField::ALL
            .map(|field| proxy.features.policy.contains(&field))
            .into_iter()
            .chain([redirects]);
        let mut row = vec![proxy.title.to_owned()];
        for (topic, is_offered) in topics.iter().zip(offered) {
            row.push(if is_offered { cell(proxy, topic) } else { "No" }.into());
        }
        row
    };
    table(&heads, profiles().known.iter().map(row))
}

fn runs_table() -> String {
    let heads = [
        "Report",
        "Proxy",
        "Kubernetes",
        "Passed",
        "Unsupported",
        "Failed",
        "To run again",
    ]
    .map(String::from);
    let row = |run: &Run| {
        let outcomes = outcomes(&[run], None);
        let count = |outcome| {
            outcomes
                .iter()
                .filter(|other| **other == outcome)
                .count()
                .to_string()
        };
        let link = format!("[{0}](../tests/conformance/reports/{0}.yaml)", run.name);
        let about = [
            link,
            run.report.proxy.clone(),
            format!("1.{}", run.setting.minor),
        ];
        let counts = [
            Outcome::Passed,
            Outcome::Unsupported,
            Outcome::Failed,
            Outcome::NotRun,
        ]
        .map(count);
        about.into_iter().chain(counts).collect()
    };
    table(&heads, RUNS.iter().map(row))
}

fn topics_table() -> String {
    let proxies = Vec::from_iter(
        profiles()
            .known
            .iter()
            .filter(|proxy| !runs_of(proxy).is_empty()),
    );
    let heads = Vec::from_iter(
        ["Topic"]
            .into_iter()
            .chain(proxies.iter().map(|proxy| proxy.title))
            .map(String::from),
    );
    let mut topics = Vec::new();
    for case in CASES.iter().filter(|case| case.text["only"].is_null()) {
        if !topics.contains(&case.topic) {
            topics.push(case.topic.clone());
        }
    }
    let row = |topic: &String| {
        let cells = proxies.iter().map(|proxy| cell(proxy, topic).into());
        [topic.clone()].into_iter().chain(cells).collect()
    };
    table(&heads, topics.iter().map(row))
}

fn failures_table() -> String {
    let known: Vec<KnownFailure> = read_yaml(&path("known-failures.yaml"));
    let row = |failure: KnownFailure| {
        vec![
            format!("`{}`", failure.case),
            failure.what,
            Vec::from_iter(failure.on).join(", "),
        ]
    };
    table(
        &["Case", "What happens", "In the reports"].map(String::from),
        known.into_iter().map(row),
    )
}

/// One test writes them all, since two would overwrite each other's part of a page.
#[test]
fn the_manuals_tables_are_what_the_reports_show() {
    assert_in_manual("docs/policy.md", &policy_table());
    for table in [runs_table(), topics_table(), failures_table()] {
        assert_in_manual("docs/conformance.md", &table);
    }
}

#[test]
fn a_guard_is_offered_only_where_requests_have_shown_that_it_holds() {
    for proxy in profiles().known {
        for guard in proxy
            .features
            .policy
            .iter()
            .filter(|field| field.is_guard())
        {
            let mut outcomes = Vec::new();
            for run in runs_of(proxy) {
                let cases = cases_for(run).filter(|case| case.topic == guard.name());
                outcomes.extend(
                    cases.filter_map(|case| Some(run.report.cases.get(&case.name)?.outcome)),
                );
            }
            assert!(
                outcomes.contains(&Outcome::Passed) && !outcomes.contains(&Outcome::Failed),
                "{guard} on {}: {outcomes:?}",
                proxy.title
            );
        }
    }
}
