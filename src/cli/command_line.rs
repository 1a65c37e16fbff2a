//! The grammar of the command line: the commands, and which flags go where.
//!
//! clap prints the doc comments on these types as the help.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{CommandFactory, Parser, Subcommand};

use super::{
    create, diff, doctor, explain, flags, migrate, operate, render, routes, target, verify,
};

/// The ids of the flags whose environment variables are set only for an operator.
const OPERATOR_ONLY_FLAGS: [&str; 4] = ["listen", "concurrency", "log_format", "leader_elect"];

#[derive(Parser)]
#[command(name = "ingress-operator", version)]
#[command(about = "Gives OpenFaaS functions custom domains and TLS")]
#[command(after_help = "Examples:
  ingress-operator crd | kubectl apply -f -
  ingress-operator run -n openfaas --listen 127.0.0.1:8081
  ingress-operator create api --rule 'api.example.com/*=nodeinfo' --wait
  ingress-operator explain https://api.example.com/v1/users
  ingress-operator doctor")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub operator: operate::RunArgs,
    #[command(flatten)]
    pub shared: flags::SharedFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the operator. Its flags with no command do the same, and so does the bare name in a pod
    #[command(
        after_help = "It writes nothing while another operator holds the Lease.

Example:
  ingress-operator run -n openfaas --listen 127.0.0.1:8081"
    )]
    Run(operate::RunArgs),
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
    Render(render::RenderArgs),
    /// Show what the operator would change in the cluster now, or once some files are applied
    Diff(diff::DiffArgs),
    /// List what is served now, in the order in which it matches
    Routes(routes::RoutesArgs),
    /// Say which route gets a request, which guards it meets and which path arrives
    Explain(explain::ExplainArgs),
    /// Send GET requests through the proxy, to check routes, guards, redirects and certificates
    Verify(verify::VerifyArgs),
    /// Check the cluster, the permissions and each FunctionIngress, and say how to fix what is wrong
    Doctor(doctor::DoctorArgs),
    /// Print the FunctionIngresses with fields in place of their proxy's annotations, and moved if asked
    Migrate(migrate::MigrateArgs),
    /// Create FunctionIngresses from rules in the syntax of `kubectl create ingress`
    Create(Box<create::CreateArgs>),
    /// Print shell completions
    #[command(after_help = "Example:\n  source <(ingress-operator completion bash)")]
    Completion { shell: clap_complete::Shell },
}

impl Command {
    /// Whether this is a command that looks at a cluster, as opposed to the operator or one that needs no cluster.
    pub fn reads_cluster(&self) -> bool {
        match self {
            Self::Run(_) | Self::Crd { .. } | Self::Render(_) | Self::Completion { .. } => false,
            Self::Migrate(args) => args.reads_cluster(),
            Self::Create(args) => args.reads_cluster(),
            Self::Diff(_)
            | Self::Routes(_)
            | Self::Explain(_)
            | Self::Verify(_)
            | Self::Doctor(_) => true,
        }
    }
}

/// clap's description of the whole command line.
pub fn grammar() -> clap::Command {
    Cli::command()
}

/// Whether the bare name means the operator. Someone who types it at a terminal wants the usage, and
/// would otherwise start a second writer. They may have set the variables that the commands share,
/// but not those that only the operator has.
pub fn is_started_as_operator() -> bool {
    if target::is_in_pod() {
        return true;
    }
    for flag in grammar().get_arguments() {
        if OPERATOR_ONLY_FLAGS.contains(&flag.get_id().as_str())
            && let Some(variable) = flag.get_env()
            && std::env::var_os(variable).is_some()
        {
            return true;
        }
    }
    false
}

/// Exits with a usage error if one of the operator's own flags comes before `run`, where it would be parsed and then
/// go unused.
pub fn refuse_flags_before_run(args: &[OsString]) {
    let given = grammar().get_matches_from(args);
    for flag in grammar().get_arguments() {
        if flag.is_global_set() {
            continue;
        }
        if given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine) {
            let message = format!("write --{} after run", flag.get_long().unwrap_or_default());
            grammar().error(ErrorKind::ArgumentConflict, message).exit();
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
