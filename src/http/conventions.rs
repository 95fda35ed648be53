//! What holds for every answer, whichever layer gives it: an error is a problem document, and a
//! connection with an unread body on it is not used again.

use std::any::Any;
use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};

use axum::Router;
use axum::body::to_bytes;
use axum::http::{HeaderValue, Method, Request, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tower::Service;
use tower_http::catch_panic::CatchPanic;

use super::problem::{self, Code, Problem};

/// The most that is read of a library's own error text.
const MAX_REJECTION_BYTES: usize = 4096;

/// Answers one request, and leaves in `body_unread` whether some of it is still on the connection.
pub(super) async fn answer(
    router: Router,
    request: Request<Incoming>,
    body_unread: Arc<AtomicBool>,
) -> Result<Response, Infallible> {
    body_unread.store(!request.body().is_end_stream(), Ordering::Relaxed);
    let request = request.map(|body| Watched { body, unread: Arc::clone(&body_unread) });
    let Ok(response) = CatchPanic::custom(router, panicked).call(request).await;
    let mut response = response.into_response();
    if response.status().as_u16() >= 400 && !is_problem(&response) {
        response = Box::pin(restate(response)).await.into_response();
    }
    if body_unread.load(Ordering::Relaxed) {
        let close = HeaderValue::from_static("close");
        response.headers_mut().insert(header::CONNECTION, close);
    }
    Ok(response)
}

pub(super) async fn not_found(uri: Uri) -> Problem {
    let detail = format!("there is nothing at {}; /docs/ lists the calls", uri.path());
    Problem::new(Code::NotFound, detail)
}

pub(super) async fn method_not_allowed(method: Method, uri: Uri) -> Problem {
    let detail =
        format!("{} does not take {method}; the Allow header lists what it takes", uri.path());
    Problem::new(Code::MethodNotAllowed, detail)
}

/// The panic hook has logged the cause already.
fn panicked(_cause: Box<dyn Any + Send>) -> Response {
    Problem::internal().into_response()
}

fn is_problem(response: &Response) -> bool {
    let content_type = response.headers().get(header::CONTENT_TYPE);
    content_type.is_some_and(|value| value == problem::CONTENT_TYPE)
}

/// Turns a library's plain-text refusal into a problem.
async fn restate(refusal: Response) -> Problem {
    let status = refusal.status();
    let text = to_bytes(refusal.into_body(), MAX_REJECTION_BYTES).await.unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let code = match status {
        StatusCode::NOT_FOUND => Code::NotFound,
        StatusCode::METHOD_NOT_ALLOWED => Code::MethodNotAllowed,
        StatusCode::PAYLOAD_TOO_LARGE => Code::TooLarge,
        StatusCode::UNPROCESSABLE_ENTITY => Code::InvalidRequest,
        _ if status.is_client_error() => Code::Malformed,
        _ => {
            tracing::error!(%status, cause = ?text, "a request failed");
            return Problem::internal();
        }
    };
    match &*text {
        "" => Problem::new(code, status.canonical_reason().unwrap_or_default()),
        text => Problem::new(code, text),
    }
}

/// A request body that records whether it was read to its end.
struct Watched {
    body: Incoming,
    unread: Arc<AtomicBool>,
}

impl Body for Watched {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if frame.is_none() || self.body.is_end_stream() {
            self.unread.store(false, Ordering::Relaxed);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
