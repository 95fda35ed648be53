//! The playground: a page that shows searches, built into the program. It uses only the public API.

use axum::Router;
use axum::http::{HeaderName, header};
use axum::routing::{MethodRouter, get};

use super::Shared;

/// The page may load and call nothing but this server, and no text in it can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// Pairs the address of each file with its text.
macro_rules! embed {
    ($($name:literal)*) => {
        &[$((concat!("/playground/", $name), include_str!(concat!("files/", $name)))),*]
    };
}

const PAGE: &str = include_str!("files/index.html");

const FILES: &[(&str, &str)] = embed! {
    "algorithms.js" "api.js" "favicon.svg" "format.js" "main.js" "settings.js" "workspace.js"
    "styles/base.css" "styles/frame.css" "styles/stage.css"
    "map/board.js" "map/demos.js" "map/draft.js" "map/ends.js" "map/layout.js" "map/library.js"
    "draw/camera.js" "draw/colours.js" "draw/ground.js" "draw/layer.js" "draw/marks.js"
    "draw/painter.js" "draw/shading.js"
    "views/areas.js" "views/mesh.js" "views/query.js" "views/routes.js" "views/runner.js"
    "views/sight.js" "views/trace.js"
    "ui/actions.js" "ui/brushes.js" "ui/controls.js" "ui/dialog.js" "ui/dom.js" "ui/keyboard.js"
    "ui/notice.js" "ui/pane.js" "ui/picker.js" "ui/playback.js" "ui/pointer.js" "ui/preferences.js"
    "ui/readout.js" "ui/results.js" "ui/saving.js" "ui/stage.js" "ui/upload.js"
};

pub(super) fn routes() -> Router<Shared> {
    let page = Router::new().route("/", serve("text/html; charset=utf-8", PAGE));
    FILES.iter().fold(page, |router, &(path, text)| router.route(path, serve(type_of(path), text)))
}

fn type_of(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

fn serve(content_type: &'static str, text: &'static str) -> MethodRouter<Shared> {
    let headers: [(HeaderName, &str); 5] = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        // The modules of two releases must never mix.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    get(async move || (headers, text))
}
