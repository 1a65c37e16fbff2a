//! The command line: works out which command is meant, and runs it.
//!
//! `command_line.rs` lists the commands. Each has a file or a folder of its name, except that `run` is in `operate.rs`,
//! and `crd` and `completion` are here. The other files are what the commands share.

mod beside;
mod command_line;
mod connection;
mod container_flags;
mod create;
mod deployments;
mod diff;
mod doctor;
mod documents;
mod endpoints;
mod explain;
mod files;
mod flags;
mod go_flags;
mod input;
mod kinds;
mod live;
mod migrate;
mod operate;
mod output;
mod render;
mod rivals;
mod routes;
mod rule;
mod running;
mod snapshot;
mod stand_ins;
mod strict;
mod syntax;
mod target;
mod unapplied;
mod verify;
mod written;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use self::command_line::{Cli, Command, grammar};
use self::connection::Connection;
use self::output::Format;
use crate::api::json::to_json;
use crate::api::{crds, json_schema};

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    let is_bare_name = std::env::args_os().len() <= 1;
    if is_bare_name && !command_line::is_started_as_operator() {
        output::note(grammar().render_help().ansi());
        return ExitCode::from(2);
    }
    let args = go_flags::translate(std::env::args_os());
    let cli = Cli::parse_from(&args);
    if let Some(Command::Run(_)) = cli.command {
        command_line::refuse_flags_before_run(&args);
    }
    let code_on_error = match cli.command {
        // Like diff(1), `diff` keeps 1 for "there are changes".
        Some(Command::Diff(_)) => 2,
        _ => 1,
    };
    // A command mostly waits for the API server. The operator starts a second thread of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let result = match runtime {
        Ok(runtime) => runtime.block_on(run_command(cli, args)),
        Err(error) => Err(error.into()),
    };
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            output::error(format_args!("{error:#}"));
            ExitCode::from(code_on_error)
        }
    }
}

/// Runs the command that `args` were parsed as, and returns whether it found all well.
async fn run_command(mut cli: Cli, args: Vec<OsString>) -> anyhow::Result<bool> {
    let connection = &Connection::new(cli.shared.target.clone());
    if cli.command.as_ref().is_some_and(Command::reads_cluster) {
        cli = running::with_operators_flags(cli, args, connection).await;
    }
    let shared = &cli.shared;
    match cli.command.unwrap_or(Command::Run(cli.operator)) {
        Command::Run(args) => {
            operate::run(args, shared).await?;
            Ok(true)
        }
        Command::Crd { all, json_schema } => {
            match json_schema {
                Some(kind) => print_json_schema(&kind)?,
                None if all => output::objects(&crds::all().map(to_json), Format::Yaml)?,
                None => print_function_ingress_crd()?,
            }
            Ok(true)
        }
        Command::Render(args) => render::run(&args, shared),
        Command::Diff(args) => diff::run(&args, shared, connection).await,
        Command::Routes(args) => routes::run(&args, shared, connection).await,
        Command::Explain(args) => explain::run(&args, shared, connection).await,
        Command::Verify(args) => verify::run(&args, shared, connection).await,
        Command::Doctor(args) => doctor::run(&args, shared, connection).await,
        Command::Migrate(args) => migrate::run(&args, shared, connection).await,
        Command::Create(args) => create::run(&args, shared, connection).await,
        Command::Completion { shell } => {
            print_completions(shell)?;
            Ok(true)
        }
    }
}

fn print_function_ingress_crd() -> anyhow::Result<()> {
    let [function_ingress, ..] = crds::all();
    output::objects(&[to_json(function_ingress)], Format::Yaml)
}

fn print_json_schema(kind: &str) -> anyhow::Result<()> {
    let crd = crds::all()
        .into_iter()
        .find(|crd| crd.spec.names.kind.eq_ignore_ascii_case(kind));
    output::json(&crd.as_ref().map(json_schema::from_crd))
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar(), "ingress-operator", &mut script);
    output::print(&String::from_utf8(script)?)
}
