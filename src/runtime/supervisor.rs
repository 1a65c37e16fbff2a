//! Starts the operator's two threads, and stops them in order.
//!
//! The worker thread has the watches, the plans and the writes. The caller's thread has the
//! endpoints, the Lease and the signals, so those go on however long a plan takes. A standby runs
//! everything but the writes, so it takes over with its caches full.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use kube::Config;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use super::events::{self, Outbox};
use super::leader::LeaderElection;
use super::{Controller, admin, deference, panics, probe};
use crate::api::Key;
use crate::cluster::Namespaces;
use crate::kube::Restrictions;
use crate::kube::transport::{self, Fence};
use crate::model::Settings;

/// How long a stop waits for writes under way and queued Events. A standby has to be serving 3 s after the signal.
const DRAIN: Duration = Duration::from_millis(1500);
/// A plan that takes longer than this is named in the log.
const LONG_PLAN: Duration = Duration::from_secs(5);
/// The worker's stack is as large as a main thread's, on which the commands make the same plans.
const WORKER_STACK: usize = 8 << 20;

/// How the operator is to run.
pub struct OperatorOptions {
    pub config: Config,
    pub namespaces: Namespaces,
    pub restrictions: Restrictions,
    pub settings: Settings,
    /// The Lease to campaign for, if there is an election.
    pub lease: Option<Key>,
    /// Nothing is written while another operator renews one of these.
    pub others_leases: Vec<Key>,
    pub listen: Option<SocketAddr>,
    pub concurrency: usize,
}

/// Runs the operator until a signal stops it, or until something that it cannot do without fails.
pub async fn run(options: OperatorOptions) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    panics::log_them();
    log_start(&options.namespaces);

    let (events, outbox) = events::channel();
    let controller = Arc::new(Controller::new(
        options.settings.clone(),
        Fence::open(),
        events,
    ));
    let mut background = JoinSet::new();
    let election = watch_leases(&options, &controller, &mut background)?;
    if let Some(address) = options.listen {
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}"))?;
        info!("listening on {}", listener.local_addr()?);
        background.spawn(admin::serve(listener, controller.clone(), election.clone()));
    }
    background.spawn(warn_of_long_plans(controller.clone()));
    let stop = CancellationToken::new();
    let mut worker = start_worker(options, controller.clone(), outbox, stop.clone())?;

    let result = tokio::select! {
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
        ended = &mut worker => ended.unwrap_or_else(|_| Err(crash_error())),
        () = controller.crashed.cancelled() => Err(crash_error()),
        Some(_) = background.join_next() => Err(crash_error()),
    };
    stop.cancel();
    if result.is_ok() {
        info!("stopping");
        // A worker that is still planning after this ends with the process.
        let _ = timeout(DRAIN, worker).await;
    }
    background.shutdown().await;
    // A write that got no answer may still land. It names a resourceVersion, so it cannot undo a later one.
    if let Some(election) = election
        && !matches!(timeout(DRAIN, election.resign()).await, Ok(Ok(())))
    {
        warn!("could not release the Lease; it will run out");
    }
    result
}

fn log_start(namespaces: &Namespaces) {
    let watching = match &namespaces.watched {
        Some(names) => names.join(","),
        None => "all".into(),
    };
    info!(
        version = env!("CARGO_PKG_VERSION"),
        namespaces = watching,
        "starting"
    );
}

fn crash_error() -> anyhow::Error {
    anyhow!("the operator cannot go on after the error above")
}

/// Shuts the fence, and starts the tasks that open it when the Leases allow.
fn watch_leases(
    options: &OperatorOptions,
    controller: &Arc<Controller>,
    background: &mut JoinSet<()>,
) -> anyhow::Result<Option<Arc<LeaderElection>>> {
    let client = transport::client(options.config.clone(), Fence::open())?;
    if !options.others_leases.is_empty() {
        controller.fence.hold(true);
        background.spawn(deference::run(
            client.clone(),
            options.others_leases.clone(),
            controller.clone(),
        ));
    }
    let Some(lease) = options.lease.clone() else {
        return Ok(None);
    };
    controller.fence.move_to(Instant::now());
    let election = Arc::new(LeaderElection::new(client, lease, controller.fence.clone()));
    let candidate = election.clone();
    let controller = controller.clone();
    background.spawn(async move {
        let can_serve = || controller.health.borrow().unready.is_none();
        candidate.run(can_serve, &controller.nudge).await
    });
    Ok(Some(election))
}

/// Warns of each long plan, since nothing else would show which object is holding up all the others. It never returns.
async fn warn_of_long_plans(controller: Arc<Controller>) {
    loop {
        sleep(LONG_PLAN).await;
        let planning = controller.planning.lock().clone();
        if let Some((key, since)) = planning
            && since.elapsed() > LONG_PLAN
        {
            warn!(
                "planning {key} has taken {} s so far, and all other work waits for it",
                since.elapsed().as_secs()
            );
        }
    }
}

/// Starts the worker thread. The receiver gets the thread's result, or is closed if it panics.
fn start_worker(
    options: OperatorOptions,
    controller: Arc<Controller>,
    outbox: Outbox,
    stop: CancellationToken,
) -> std::io::Result<oneshot::Receiver<anyhow::Result<()>>> {
    let (sender, receiver) = oneshot::channel();
    let thread = std::thread::Builder::new()
        .name("worker".into())
        .stack_size(WORKER_STACK);
    thread.spawn(move || {
        let result = match tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
        {
            Ok(runtime) => runtime.block_on(work(options, controller, outbox, stop)),
            Err(error) => Err(error.into()),
        };
        // Nobody is listening if the process is ending anyway.
        let _ = sender.send(result);
    })?;
    Ok(receiver)
}

/// Does all the work of the worker thread. Returns once `stop` has fired, and the passes under way and their
/// Events are done.
async fn work(
    options: OperatorOptions,
    controller: Arc<Controller>,
    outbox: Outbox,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let client = transport::client(options.config.clone(), controller.fence.clone())?;
    // Events have a client of their own, so that throttling them does not hold up the routes.
    let event_client = transport::client(options.config, controller.fence.clone())?;
    let probes = probe::run(
        client,
        controller.clone(),
        options.namespaces,
        options.restrictions,
    );
    tokio::spawn(controller.clone().vital(probes));

    let drained = CancellationToken::new();
    let passes = async {
        controller.work(options.concurrency, &stop).await;
        drained.cancel();
    };
    tokio::join!(
        passes,
        outbox.deliver(&event_client, &controller.metrics, drained.cancelled())
    );
    Ok(())
}
