//! `/healthz`, `/readyz` and `/metrics`. None of them calls the API server, or waits long for a plan.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{StatusCode, header};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;

use super::Controller;
use super::leader::LeaderElection;

const OPENMETRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// What the endpoints report on.
#[derive(Clone)]
struct Replica {
    controller: Arc<Controller>,
    election: Option<Arc<LeaderElection>>,
}

pub async fn serve(
    listener: TcpListener,
    controller: Arc<Controller>,
    election: Option<Arc<LeaderElection>>,
) {
    let routes = Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(Replica {
            controller,
            election,
        });
    if let Err(error) = axum::serve(listener, routes).await {
        tracing::error!("the admin server stopped: {error}");
    }
}

async fn readiness(State(replica): State<Replica>) -> (StatusCode, String) {
    let health = replica.controller.health.borrow().clone();
    let mut unready = health.unready;
    if unready.is_none()
        && let Some(election) = &replica.election
    {
        unready = election.unready();
    }
    if let Some(why) = unready {
        return (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n"));
    }
    let mut body = String::from("ok\n");
    for why in health.lacking {
        body += &format!("{why}\n");
    }
    (StatusCode::OK, body)
}

async fn metrics(State(replica): State<Replica>) -> Response {
    match spawn_blocking(move || replica.controller.scrape()).await {
        Ok(text) => ([(header::CONTENT_TYPE, OPENMETRICS)], text).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
