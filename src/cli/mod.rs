//! The command line. With no subcommand it runs the operator.

mod beside;

mod create;
mod diff;
mod doctor;
mod endpoints;
mod explain;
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
mod unapplied;
mod verify;
mod written;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::output::Format;
use crate::api::json::to_json;
use crate::api::{crds, json_schema};

#[derive(Parser)]
#[command(name = "ingress-operator", version)]
#[command(
    about = "Gives OpenFaaS functions custom domains and TLS. With no command, runs the operator."
)]
#[command(after_help = "Examples:
  ingress-operator crd | kubectl apply -f -
  ingress-operator -n openfaas --listen 127.0.0.1:8081
  ingress-operator create api --rule 'api.example.com/*=nodeinfo' --wait
  ingress-operator explain https://api.example.com/v1/users
  ingress-operator doctor")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    operator: operate::Args,
    #[command(flatten)]
    shared: flags::Shared,
}

#[derive(Subcommand)]
enum Command {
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
    let args = go_flags::translate(std::env::args_os());
    let cli = Cli::parse_from(&args);
    // Like diff(1), `diff` keeps 1 for "there are changes".
    let trouble = if matches!(cli.command, Some(Command::Diff(_))) {
        2
    } else {
        1
    };
    // The work is waiting for the API server, so one thread is enough, and it keeps memory low.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let run_command = async { dispatch(with_operators_flags(cli, args).await).await };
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

/// A command that reads a cluster goes by the flags of the operator there, wherever the user has given none.
async fn with_operators_flags(mut cli: Cli, mut args: Vec<OsString>) -> Cli {
    let reads_cluster = match &cli.command {
        None | Some(Command::Crd { .. } | Command::Render(_) | Command::Completion { .. }) => false,
        Some(Command::Migrate(args)) => args.reads_cluster(),
        Some(Command::Create(args)) => args.reads_cluster(),
        Some(_) => true,
    };
    if !reads_cluster {
        return cli;
    }
    if let Some(own) = running::own_namespace(&cli.shared).await {
        args.insert(1, format!("--namespace={own}").into());
        cli = Cli::parse_from(&args);
    }
    let flags = running::flags(&cli.shared, &command().get_matches_from(&args), &command()).await;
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
) -> anyhow::Result<bool> {
    match command {
        None => operate::run(operator, &shared).await.map(|()| true),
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
        Some(Command::Diff(args)) => diff::run(&args, &shared).await,
        Some(Command::Routes(args)) => routes::run(&args, &shared).await,
        Some(Command::Explain(args)) => explain::run(&args, &shared).await,
        Some(Command::Verify(args)) => verify::run(&args, &shared).await,
        Some(Command::Doctor(args)) => doctor::run(&args, &shared).await,
        Some(Command::Migrate(args)) => migrate::run(&args, &shared).await,
        Some(Command::Create(args)) => create::run(&args, &shared).await,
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
