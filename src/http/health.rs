//! `/healthz` and `/readyz`. Neither touches the pool, so both answer under any load.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::Shared;

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(readiness))
}

/// A sign of life.
#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    #[schema(example = "ok")]
    status: &'static str,
    /// The release of gridroute.
    #[schema(example = "1.2.3")]
    version: &'static str,
}

const HEALTHY: Health = Health { status: "ok", version: env!("CARGO_PKG_VERSION") };

/// Check that the process is alive
#[utoipa::path(get, path = "/healthz", tag = "process", responses((status = 200, description = "It is alive.", body = Health)))]
async fn health() -> Json<Health> {
    Json(HEALTHY)
}

/// Check that the maps are loaded
///
/// The server answers nothing until they are, and takes no connections once it is stopping.
#[utoipa::path(get, path = "/readyz", tag = "process", responses((status = 200, description = "It answers queries.", body = Health)))]
async fn readiness() -> Json<Health> {
    Json(HEALTHY)
}
