//! Decides which cases run together, and gathers their outcomes.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Context;
use futures::{StreamExt, stream};

use crate::report::{CaseReport, Line, Outcome, Report};
use crate::run::Run;
use crate::stage::Stage;
use crate::table::{Case, Template};
use crate::variables;

const AT_ONCE: usize = 32;
const RANDOM_AT_ONCE: usize = 16;
/// In characters. A case at the limits would otherwise fill the report with its path.
const LONGEST_DETAIL: usize = 400;

type Chosen<'a> = (&'a Template, Case);

struct Results {
    cases: BTreeMap<String, CaseReport>,
    /// Each case's part of the recording.
    lines: BTreeMap<String, Vec<Line>>,
}

pub async fn run(templates: &[Template], stage: &Stage<'_>) -> anyhow::Result<(Report, Vec<Line>)> {
    let mut results = Results {
        cases: BTreeMap::new(),
        lines: BTreeMap::new(),
    };
    let mut chosen = Vec::new();
    for template in templates {
        let case = variables::fill_in(template, &stage.variables(&template.name))?;
        if !is_for_this_proxy(&case, stage) {
            continue;
        }
        match why_not_run(&case, stage) {
            Some(why) => results.note(template, Outcome::NotRun, &[why.into()]),
            None => chosen.push((template, case)),
        }
    }

    let (_operator, mut lines) = stage.set_up().await?;
    let (alone, together): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|(_, case)| case.alone);
    let ran = if stage.options.random.is_some() {
        run_batches(&together, RANDOM_AT_ONCE, stage, &mut results).await
    } else {
        run_table(&alone, &together, stage, &mut results).await
    };
    // A proxy that does not recover is a finding, so the report is still written.
    if let Err(error) = ran {
        for (template, _) in alone.iter().chain(&together) {
            if !results.cases.contains_key(&template.name) {
                results.note(
                    template,
                    Outcome::Failed,
                    &[format!("it was not run: {error:#}")],
                );
            }
        }
    }

    let mut failing = Vec::new();
    for (name, case) in &results.cases {
        if case.outcome == Outcome::Failed {
            failing.push(name.clone());
        }
    }
    lines.extend(results.lines.into_values().flatten());
    let report = Report {
        controller: stage.proxy.controller.clone(),
        proxy: stage.options.proxy.clone(),
        note: stage.options.note.clone(),
        kubernetes: stage.api.client.apiserver_version().await?.git_version,
        operator: env!("CARGO_PKG_VERSION").into(),
        failing,
        cases: results.cases,
    };
    Ok((report, lines))
}

fn is_for_this_proxy(case: &Case, stage: &Stage) -> bool {
    case.only
        .as_ref()
        .is_none_or(|controller| stage.proxy.controller.contains(controller))
}

fn why_not_run(case: &Case, stage: &Stage) -> Option<&'static str> {
    let mut requests = case.steps.iter().flat_map(|step| &step.requests);
    if case.disruptive && !stage.options.disruptive {
        Some("it needs --disruptive")
    } else if stage.options.second_address.is_none()
        && requests.any(|request| request.from_second_address)
    {
        Some("it needs --second-address")
    } else {
        None
    }
}

/// Those that run alone come first, while the proxy has few routes and is quick to reload.
async fn run_table(
    alone: &[Chosen<'_>],
    together: &[Chosen<'_>],
    stage: &Stage<'_>,
    results: &mut Results,
) -> anyhow::Result<()> {
    run_batches(alone, 1, stage, results).await?;
    for (template, run) in run_together(together, stage).await {
        results.note_run(template, run);
    }
    Ok(())
}

async fn run_batches(
    cases: &[Chosen<'_>],
    size: usize,
    stage: &Stage<'_>,
    results: &mut Results,
) -> anyhow::Result<()> {
    for batch in cases.chunks(size) {
        run_batch(batch, stage, results).await?;
    }
    Ok(())
}

async fn run_together<'a>(
    cases: &'a [Chosen<'a>],
    stage: &'a Stage<'a>,
) -> Vec<(&'a Template, Run<'a>)> {
    let runs =
        stream::iter(cases).map(async |(template, case)| (*template, Run::of(case, stage).await));
    runs.buffer_unordered(AT_ONCE).collect().await
}

/// Runs cases together and then removes them. Any one of them may have stopped the proxy for all, so of several, each
/// that has failed is run again by itself.
async fn run_batch(
    batch: &[Chosen<'_>],
    stage: &Stage<'_>,
    results: &mut Results,
) -> anyhow::Result<()> {
    let runs = run_together(batch, stage).await;
    let (mut written, mut suspects) = (Vec::new(), Vec::new());
    for (_, run) in &runs {
        written.extend(run.remove().await?);
    }
    let has_failure = runs
        .iter()
        .any(|(_, run)| run.outcome().0 == Outcome::Failed);
    for (template, run) in runs {
        if run.outcome().0 == Outcome::Failed && batch.len() > 1 {
            suspects.push(&template.name);
        } else {
            results.note_run(template, run);
        }
    }
    stage.await_collection(&written).await?;
    if has_failure {
        let recovered = stage.entrance.barrier.pass(stage, &stage.entrance).await;
        recovered.with_context(|| format!("since {}", batch[0].0.name))?;
    }
    for one in batch.chunks(1) {
        if suspects.contains(&&one[0].0.name) {
            Box::pin(run_batch(one, stage, results)).await?;
        }
    }
    Ok(())
}

impl Results {
    fn note_run(&mut self, template: &Template, run: Run) {
        let (outcome, details) = run.outcome();
        self.note(template, outcome, details);
        self.lines.insert(template.name.clone(), run.lines);
    }

    fn note(&mut self, template: &Template, outcome: Outcome, details: &[String]) {
        let details: Vec<_> = details.iter().map(|detail| shorten(detail)).collect();
        let word = match outcome {
            Outcome::Passed => "passed",
            Outcome::Unsupported => "unsupported",
            Outcome::Failed => "FAILED",
            Outcome::NotRun => "not run",
        };
        say(format_args!("{word:12}{}", template.name));
        if outcome == Outcome::Failed {
            say(format_args!("{:14}{}", "", template.about));
            for detail in &details {
                say(format_args!(
                    "{:14}{}",
                    "",
                    detail.replace(char::is_control, " ")
                ));
            }
        }
        let digest = template.digest();
        self.cases.insert(
            template.name.clone(),
            CaseReport {
                outcome,
                digest,
                details,
            },
        );
    }
}

/// Prints a line. If nobody reads any more, the run still has to clean up.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

fn shorten(detail: &str) -> String {
    let characters: Vec<char> = detail.chars().collect();
    if characters.len() <= LONGEST_DETAIL {
        return detail.into();
    }
    let start = String::from_iter(&characters[..LONGEST_DETAIL / 2]);
    let end = String::from_iter(&characters[characters.len() - LONGEST_DETAIL / 2..]);
    format!("{start} … {end}")
}
