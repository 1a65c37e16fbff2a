//! `create`: FunctionIngresses from the flags of `kubectl create ingress`.

mod args;
mod objects;
mod rehearse;
mod submit;

use anyhow::{bail, ensure};

use super::connection::Connection;
use super::flags::SharedFlags;
use super::output;
use crate::api::Object;
use crate::api::function_ingress::API_VERSION;
use crate::kube::encode;
use crate::validate::validate;

pub use self::args::CreateArgs;

pub async fn run(
    args: &CreateArgs,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    check_flags(args, shared)?;
    let objects = objects::build(args, &shared.home_namespace().await?)?;
    for object in &objects {
        if let Err(problem) = validate(object, &shared.settings()) {
            bail!("{object}: {}", problem.outcome().message);
        }
    }
    let existing = if args.reads_cluster() {
        rehearse::rehearse(connection, &objects, args, shared).await?
    } else {
        Vec::new()
    };

    for object in &objects {
        if existing.contains(&object.key) {
            announce(object, "unchanged", args)?;
            continue;
        }
        if !args.is_dry_run() {
            submit::create(connection.client().await?, object).await?;
        }
        announce(object, "created", args)?;
    }
    if let Some(format) = args.output {
        let manifests: Vec<_> = objects
            .iter()
            .map(|object| encode(object, API_VERSION))
            .collect();
        output::objects(&manifests, format)?;
    }
    if args.wait {
        for url in submit::wait(connection.client().await?, &objects, args.timeout).await? {
            if args.output.is_some() {
                output::note(url);
            } else {
                output::print(&format!("{url}\n"))?;
            }
        }
    }
    Ok(true)
}

fn check_flags(args: &CreateArgs, shared: &SharedFlags) -> anyhow::Result<()> {
    if shared.names_namespaces() {
        let watched = shared.namespaces()?.watched.unwrap_or_default();
        ensure!(
            watched.len() == 1,
            "give one namespace to create in, with -n"
        );
    }
    if args.wait && args.is_dry_run() {
        bail!("--wait has nothing to wait for in a dry run");
    }
    Ok(())
}

/// Says what became of an object, as kubectl does.
fn announce(object: &Object, verb: &str, args: &CreateArgs) -> anyhow::Result<()> {
    let suffix = if args.is_dry_run() { " (dry run)" } else { "" };
    let line = format!(
        "functioningress.openfaas.com/{} {verb}{suffix}",
        object.key.name()
    );
    if args.wait {
        // With --wait, stdout is for the URLs.
        output::note(line);
    } else if args.output.is_none() {
        output::print(&format!("{line}\n"))?;
    }
    Ok(())
}
