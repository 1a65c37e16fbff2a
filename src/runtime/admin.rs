//! `/healthz`, `/readyz` and `/metrics`. None of them calls the API server.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use http::{StatusCode, header};
use tokio::net::TcpListener;

use super::leader::Election;
use crate::runtime::Controller;

const OPENMETRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn serve(
    listener: TcpListener,
    controller: Arc<Controller>,
    election: Option<Arc<Election>>,
) {
    let scraped = controller.clone();
    let ready = move || async move {
        match controller.unready().or_else(|| election?.unready()) {
            Some(why) => (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n")),
            None => (StatusCode::OK, "ok\n".into()),
        }
    };
    let routes = Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route(
            "/metrics",
            get(move || async move { ([(header::CONTENT_TYPE, OPENMETRICS)], scraped.scrape()) }),
        );
    if let Err(error) = axum::serve(listener, routes).await {
        tracing::error!("the admin server stopped: {error}");
    }
}
