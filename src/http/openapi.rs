//! The OpenAPI document, generated from the handlers, and the pages that show it.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header;
use axum::routing::get;
use utoipa::OpenApi;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::Shared;
use super::problem::Problem;

#[derive(OpenApi)]
#[openapi(components(schemas(Problem)))]
struct Frame;

pub(super) fn routes() -> Router<Shared> {
    // The address is relative so that it works behind a proxy's prefix. Without a validator the
    // page calls no other site.
    let config = Config::from("../openapi.yaml").validator_url("none");
    let document = async || ([(header::CONTENT_TYPE, "application/yaml")], yaml());
    Router::from(SwaggerUi::new("/docs").config(config)).route("/openapi.yaml", get(document))
}

/// The document as YAML.
pub(crate) fn yaml() -> &'static str {
    static YAML: LazyLock<String> = LazyLock::new(|| {
        let document = Frame::openapi().merge_from(super::api().into_openapi());
        document.to_yaml().expect("the document is plain data")
    });
    &YAML
}
