//! `hack/conformance`: runs the table of cases through a real proxy, and writes a report. `docs/conformance.md` is its manual.

#![allow(clippy::unwrap_used, reason = "only constant regexes are unwrapped")]

mod api;
mod back_ends;
mod barrier;
mod client;
mod gateways;
mod judge;
mod options;
mod random;
mod report;
mod run;
mod stage;
mod suite;
mod table;
mod variables;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail, ensure};
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};

use self::api::Api;
use self::options::Options;
use self::report::{Line, Outcome, Report};
use self::stage::Stage;
use self::table::Template;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/cases");

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match conform(&Options::parse()).await {
        Ok(report) if report.failing.is_empty() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

async fn conform(options: &Options) -> anyhow::Result<Report> {
    let templates = chosen_cases(options)?;
    // A file that cannot be written is better found before the run than after it.
    for file in options.recording.iter().chain([&options.report]) {
        let opened = std::fs::File::options()
            .append(true)
            .create(true)
            .open(file);
        opened.with_context(|| format!("cannot write {}", file.display()))?;
    }
    let api = Api::connect(&options.kubeconfig, options.context.clone()).await?;
    let stage = Stage::new(options, &api).await?;

    let result = tokio::select! {
        result = suite::run(&templates, &stage) => result,
        error = interruption() => Err(error),
    };
    let result = result.and_then(|(report, lines)| save(options, &report, &lines).map(|()| report));
    suite::say("Deleting the run's namespaces");
    let report = match (result, stage.clean_up().await) {
        (Err(error), Err(left)) => bail!("{error:#}. Also, {left:#}"),
        (result, cleaned) => cleaned.and(result)?,
    };

    let count = |outcome| {
        report
            .cases
            .values()
            .filter(|case| case.outcome == outcome)
            .count()
    };
    suite::say(format_args!(
        "{}: {} passed, {} unsupported, {} failed, {} not run. The report is in {}",
        report.proxy,
        count(Outcome::Passed),
        count(Outcome::Unsupported),
        count(Outcome::Failed),
        count(Outcome::NotRun),
        options.report.display()
    ));
    Ok(report)
}

/// Waits for Ctrl-C, for SIGTERM, or for the terminal to go away.
async fn interruption() -> anyhow::Error {
    let mut signals = Vec::new();
    for kind in [
        SignalKind::interrupt(),
        SignalKind::terminate(),
        SignalKind::hangup(),
    ] {
        match signal(kind) {
            Ok(signal) => signals.push(signal),
            Err(error) => return error.into(),
        }
    }
    futures::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    anyhow!("it was interrupted")
}

fn chosen_cases(options: &Options) -> anyhow::Result<Vec<Template>> {
    if let Some(seeds) = options.random.clone() {
        return seeds.map(random::case).collect();
    }
    let mut templates = Template::read_all(Path::new(CASES))?;
    let is_called =
        |template: &Template, word: &String| template.name == *word || template.topic == *word;
    for word in &options.cases {
        ensure!(
            templates.iter().any(|template| is_called(template, word)),
            "no case or topic is called {word}; they are in {CASES}"
        );
    }
    if !options.cases.is_empty() {
        templates.retain(|template| options.cases.iter().any(|word| is_called(template, word)));
    }
    Ok(templates)
}

fn save(options: &Options, report: &Report, lines: &[Line]) -> anyhow::Result<()> {
    std::fs::write(&options.report, serde_saphyr::to_string(report)?)?;
    if let Some(file) = &options.recording {
        let mut text = String::new();
        for line in lines {
            text += &serde_json::to_string(line)?;
            text += "\n";
        }
        std::fs::write(file, text)?;
    }
    Ok(())
}
