//! The command line: which command is meant, and with which flags.

mod beside;

mod connection;
mod create;
mod deployments;
mod diff;
mod doctor;
mod endpoints;
mod explain;
mod files;
mod flags;
mod go_flags;
mod input;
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
mod syntax;
mod target;
mod unapplied;
mod verify;
mod written;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{CommandFactory, Parser, Subcommand};

use self::connection::Connection;
use self::output::Format;
use crate::api::json::to_json;
use crate::api::{crds, json_schema};

#[derive(Parser)]
#[command(name = "ingress-operator", version)]
#[command(about = "Gives OpenFaaS functions custom domains and TLS")]
#[command(after_help = "Examples:
  ingress-operator crd | kubectl apply -f -
  ingress-operator run -n openfaas --listen 127.0.0.1:8081
  ingress-operator create api --rule 'api.example.com/*=nodeinfo' --wait
  ingress-operator explain https://api.example.com/v1/users
  ingress-operator doctor")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    operator: operate::Args,
    #[command(flatten)]
    shared: flags::SharedFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Run the operator. Its flags with no command do the same, and so does the bare name in a pod
    #[command(
        after_help = "It writes nothing while another operator holds the Lease.

Example:
  ingress-operator run -n openfaas --listen 127.0.0.1:8081"
    )]
    Run(operate::Args),
    /// Print the FunctionIngress CustomResourceDefinition
    #[command(after_help = "Example:\n  ingress-operator crd --all | kubectl apply -f -")]
    Crd {
        /// Print those of DomainGrant and FunctionIngressSet too
        #[arg(long)]
        all: bool,
        /// Print a JSON Schema in place of the CRD, for editors and kubeconform
        #[arg(long, conflicts_with = "all", num_args = 0..=1, default_missing_value = "FunctionIngress", ignore_case = true, value_parser = ["FunctionIngress", "DomainGrant", "FunctionIngressSet"], value_name = "KIND")]
        json_schema: Option<String>,
    },
    /// Print the objects that the operator would write for these FunctionIngresses, with no cluster
    Render(render::Args),
    /// Show what the operator would change in the cluster now, or once some files are applied
    Diff(diff::Args),
    /// List what is served now, in the order in which it matches
    Routes(routes::Args),
    /// Say which route gets a request, which guards it meets and which path arrives
    Explain(explain::Args),
    /// Send GET requests through the proxy, to check routes, guards, redirects and certificates
    Verify(verify::Args),
    /// Check the cluster, the permissions and each FunctionIngress, and say how to fix what is wrong
    Doctor(doctor::Args),
    /// Print the FunctionIngresses with fields in place of their proxy's annotations, and moved if asked
    Migrate(migrate::Args),
    /// Create FunctionIngresses from rules in the syntax of `kubectl create ingress`
    Create(Box<create::Args>),
    /// Print shell completions
    #[command(after_help = "Example:\n  source <(ingress-operator completion bash)")]
    Completion { shell: clap_complete::Shell },
}

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    let is_bare_name = std::env::args_os().len() <= 1;
    if is_bare_name && !is_started_as_operator() {
        output::note(command().render_help().ansi());
        return ExitCode::from(2);
    }
    let args = go_flags::translate(std::env::args_os());
    let cli = Cli::parse_from(&args);
    if let Some(Command::Run(_)) = cli.command {
        refuse_flags_before_run(&args);
    }
    // Like diff(1), `diff` keeps 1 for "there are changes".
    let trouble = if matches!(cli.command, Some(Command::Diff(_))) {
        2
    } else {
        1
    };
    // A command mostly waits for the API server. The operator starts a second thread of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let run_command = async {
        let connection = Connection::new(cli.shared.target.clone());
        let cli = with_operators_flags(cli, args, &connection).await;
        dispatch(cli, &connection).await
    };
    match runtime
        .map_err(anyhow::Error::from)
        .and_then(|runtime| runtime.block_on(run_command))
    {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            output::error(format_args!("{error:#}"));
            ExitCode::from(trouble)
        }
    }
}

fn command() -> clap::Command {
    Cli::command()
}

/// Whether the bare name means the operator. Someone who types it at a terminal wants the usage, and
/// would otherwise start a second writer. They may have set the variables that the commands share,
/// but not those that only the operator has.
fn is_started_as_operator() -> bool {
    const ONLY_THE_OPERATORS: [&str; 4] = ["listen", "concurrency", "log_format", "leader_elect"];
    let command = command();
    let mut flags = command
        .get_arguments()
        .filter(|flag| ONLY_THE_OPERATORS.contains(&flag.get_id().as_str()));
    target::is_in_pod() || flags.any(|flag| flag.get_env().and_then(std::env::var_os).is_some())
}

/// The operator's own flags would be parsed before `run` too, and then go unused.
fn refuse_flags_before_run(args: &[OsString]) {
    let given = command().get_matches_from(args);
    for flag in command()
        .get_arguments()
        .filter(|flag| !flag.is_global_set())
    {
        if given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine) {
            let message = format!("write --{} after run", flag.get_long().unwrap_or_default());
            command()
                .error(clap::error::ErrorKind::ArgumentConflict, message)
                .exit();
        }
    }
}

/// A command that reads a cluster goes by the flags of the operator there, wherever the user has given none.
async fn with_operators_flags(
    mut cli: Cli,
    mut args: Vec<OsString>,
    connection: &Connection,
) -> Cli {
    let reads_cluster = match &cli.command {
        None
        | Some(
            Command::Run(_) | Command::Crd { .. } | Command::Render(_) | Command::Completion { .. },
        ) => false,
        Some(Command::Migrate(args)) => args.reads_cluster(),
        Some(Command::Create(args)) => args.reads_cluster(),
        Some(_) => true,
    };
    if !reads_cluster {
        return cli;
    }
    if let Some(own) = running::own_namespace(connection, &cli.shared).await {
        args.insert(1, format!("--namespace={own}").into());
        cli = Cli::parse_from(&args);
    }
    let flags = running::flags(
        connection,
        &cli.shared,
        &command().get_matches_from(&args),
        &command(),
    )
    .await;
    let has_operators_namespaces = !flags.is_empty() && !cli.shared.names_namespaces();
    args.splice(1..1, flags.into_iter().map(OsString::from));
    cli = Cli::parse_from(&args);
    cli.shared.has_operators_namespaces = has_operators_namespaces;
    cli
}

/// Whether the command found all well.
async fn dispatch(
    Cli {
        command,
        operator,
        shared,
    }: Cli,
    connection: &Connection,
) -> anyhow::Result<bool> {
    match command {
        None => operate::run(operator, &shared).await.map(|()| true),
        Some(Command::Run(args)) => operate::run(args, &shared).await.map(|()| true),
        Some(Command::Crd {
            json_schema: Some(kind),
            ..
        }) => {
            let crd = crds::all()
                .into_iter()
                .find(|crd| crd.spec.names.kind.eq_ignore_ascii_case(&kind));
            output::json(&crd.as_ref().map(json_schema::of)).map(|()| true)
        }
        Some(Command::Crd { all, .. }) => {
            let crds = crds::all().map(to_json);
            output::objects(if all { &crds } else { &crds[..1] }, Format::Yaml).map(|()| true)
        }
        Some(Command::Render(args)) => render::run(&args, &shared),
        Some(Command::Diff(args)) => diff::run(&args, &shared, connection).await,
        Some(Command::Routes(args)) => routes::run(&args, &shared, connection).await,
        Some(Command::Explain(args)) => explain::run(&args, &shared, connection).await,
        Some(Command::Verify(args)) => verify::run(&args, &shared, connection).await,
        Some(Command::Doctor(args)) => doctor::run(&args, &shared, connection).await,
        Some(Command::Migrate(args)) => migrate::run(&args, &shared, connection).await,
        Some(Command::Create(args)) => create::run(&args, &shared, connection).await,
        Some(Command::Completion { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ingress-operator", &mut script);
            output::print(&String::from_utf8(script)?).map(|()| true)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_of_the_operator_has_an_environment_variable() {
        let command = Cli::command();
        let without: Vec<_> = command
            .get_arguments()
            .filter(|flag| flag.get_env().is_none())
            .map(|flag| flag.get_id())
            .collect();
        assert!(without.is_empty(), "{without:?}");
        command.debug_assert();
    }
}
