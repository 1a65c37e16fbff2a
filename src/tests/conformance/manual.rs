//! The manual's tables of what each proxy does, made from the reports. `UPDATE_GOLDEN=1` rewrites them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::LazyLock;

use super::replay;
use super::report::Outcome;
use super::runs::{CASES, RUNS, Run, known_failures};
use super::table::Template;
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

/// Returns the cases that apply to a run's proxy.
fn cases_for(run: &Run) -> impl Iterator<Item = &'static Template> {
    CASES.iter().filter(|case| {
        case.text["only"]
            .as_str()
            .is_none_or(|only| run.report.controller.contains(only))
    })
}

/// Says why a run no longer speaks for a case, or returns `None` if it still does.
fn why_outdated(run: &Run, case: &Template) -> Option<String> {
    match (run.report.cases.get(&case.name), run.cases.get(&case.name)) {
        (Some(report), Some(lines)) if report.digest == case.digest() => {
            replay::difference(run, lines)
        }
        _ => Some("it was not run as it is now".into()),
    }
}

/// Returns the outcome of each case on a topic, on each of these runs. An outdated case counts as not run.
fn outcomes(runs: &[&Run], topic: Option<&str>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for run in runs {
        for case in cases_for(run) {
            if topic.is_some_and(|topic| case.topic != topic) {
                continue;
            }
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

/// Returns the manual's word for how a proxy did on a topic.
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

/// Returns the runs that stand for a proxy.
fn runs_of(profile: &Profile) -> Vec<&'static Run> {
    let mut runs = Vec::new();
    for (profile_name, run_names) in STANDING_FOR {
        if profile_name != profile.name {
            continue;
        }
        for name in run_names {
            runs.push(RUNS.iter().find(|run| run.name == *name).unwrap());
        }
    }
    runs
}

fn markdown_table(heads: &[String], rows: impl IntoIterator<Item = Vec<String>>) -> String {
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

/// Makes the table of which proxy applies which field of a policy.
fn policy_table() -> String {
    let mut heads = vec!["Proxy".to_owned()];
    for field in PolicyField::ALL {
        heads.push(format!("`{}`", field.name()));
    }
    heads.push("`redirectFrom`".into());

    let mut rows = Vec::new();
    for proxy in profiles().known {
        let mut row = vec![proxy.title.to_owned()];
        for field in PolicyField::ALL {
            if proxy.features.policy.contains(&field) {
                row.push(cell(proxy, field.name()).into());
            } else {
                row.push("No".into());
            }
        }
        if proxy.features.redirect_from || proxy.kind == Kind::HttpRoute {
            row.push(cell(proxy, "redirectFrom").into());
        } else {
            row.push("No".into());
        }
        rows.push(row);
    }
    markdown_table(&heads, rows)
}

/// Makes the table that counts the outcomes of each run.
fn runs_table() -> String {
    let heads = [
        "Report",
        "Proxy",
        "Kubernetes",
        "Passed",
        "Unsupported",
        "Failed",
        "To run again",
    ];
    let mut rows = Vec::new();
    for run in RUNS.iter() {
        let link = format!("[{0}](../tests/conformance/reports/{0}.yaml)", run.name);
        let mut row = vec![
            link,
            run.report.proxy.clone(),
            format!("1.{}", run.setting.minor),
        ];
        let outcomes = outcomes(&[run], None);
        for column in [
            Outcome::Passed,
            Outcome::Unsupported,
            Outcome::Failed,
            Outcome::NotRun,
        ] {
            let count = outcomes
                .iter()
                .filter(|outcome| **outcome == column)
                .count();
            row.push(count.to_string());
        }
        rows.push(row);
    }
    markdown_table(&heads.map(String::from), rows)
}

/// Makes the table of how each proxy that has a run did on each topic.
fn topics_table() -> String {
    let mut proxies = Vec::new();
    let mut heads = vec!["Topic".to_owned()];
    for proxy in profiles().known {
        if !runs_of(proxy).is_empty() {
            proxies.push(proxy);
            heads.push(proxy.title.into());
        }
    }

    let mut topics = Vec::new();
    for case in CASES.iter() {
        if case.text["only"].is_null() && !topics.contains(&case.topic) {
            topics.push(case.topic.clone());
        }
    }

    let mut rows = Vec::new();
    for topic in topics {
        let mut row = vec![topic.clone()];
        for proxy in &proxies {
            row.push(cell(proxy, &topic).into());
        }
        rows.push(row);
    }
    markdown_table(&heads, rows)
}

/// Makes the table of known failures.
fn failures_table() -> String {
    let heads = ["Case", "What happens", "In the reports"];
    let mut rows = Vec::new();
    for failure in known_failures() {
        rows.push(vec![
            format!("`{}`", failure.case),
            failure.what,
            Vec::from_iter(failure.on).join(", "),
        ]);
    }
    markdown_table(&heads.map(String::from), rows)
}

/// One test writes all the tables, since two would overwrite each other's part of a page.
#[test]
fn the_manuals_tables_are_what_the_reports_show() {
    assert_in_manual("docs/policy.md", &policy_table());
    for table in [runs_table(), topics_table(), failures_table()] {
        assert_in_manual("docs/conformance.md", &table);
    }
}

/// Returns the outcomes that a proxy's reports give on a topic, even for outdated cases.
fn reported_outcomes(proxy: &Profile, topic: &str) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for run in runs_of(proxy) {
        for case in cases_for(run) {
            if case.topic == topic
                && let Some(report) = run.report.cases.get(&case.name)
            {
                outcomes.push(report.outcome);
            }
        }
    }
    outcomes
}

#[test]
fn a_guard_is_offered_only_where_requests_have_shown_that_it_holds() {
    for proxy in profiles().known {
        for guard in proxy.features.policy {
            if !guard.is_guard() {
                continue;
            }
            let outcomes = reported_outcomes(proxy, guard.name());
            assert!(
                outcomes.contains(&Outcome::Passed) && !outcomes.contains(&Outcome::Failed),
                "{guard} on {}: {outcomes:?}",
                proxy.title
            );
        }
    }
}
