//! The HTTP API: one file for each resource, and the conventions that they share.

mod body;
mod connection;
mod conventions;
mod health;
mod maps;
mod openapi;
mod output;
mod place;
mod playground;
mod problem;
mod queries;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use utoipa_axum::router::OpenApiRouter;

pub(crate) use connection::{bind, serve};
pub(crate) use openapi::yaml as openapi_yaml;
pub(crate) use queries::{route_json, status_name};

use crate::service::{Catalog, Crew, Limits, Pool};

/// All that a handler can reach.
pub(crate) struct App {
    pub(crate) catalog: Catalog,
    pub(crate) pool: Pool,
    pub(crate) crew: Crew,
    pub(crate) limits: Limits,
    pub(crate) timeouts: Timeouts,
}

/// How long the server waits for its clients.
#[derive(Clone, Copy)]
pub(crate) struct Timeouts {
    /// For a request's headers, and for each further piece of its body.
    pub(crate) read: Duration,
    /// For requests in flight, once told to stop.
    pub(crate) drain: Duration,
}

/// The router's state.
type Shared = Arc<App>;

/// The calls that the OpenAPI document describes.
fn api() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().merge(queries::routes()).merge(maps::routes()).merge(health::routes())
}

fn router(app: Shared) -> Router {
    Router::from(api())
        .merge(openapi::routes())
        .merge(playground::routes())
        .fallback(conventions::not_found)
        .method_not_allowed_fallback(conventions::method_not_allowed)
        .with_state(app)
}
