//! What holds for every answer, whichever layer gives it: an error is a problem document, and a
//! connection with an unread body on it is not used again.

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll, ready};

use axum::body::to_bytes;
use axum::http::{Method, Request, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::{BoxError, Router};
use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tower::Service;
use tower_http::catch_panic::CatchPanic;

use super::exchange::Conversation;
use super::problem::{self, Code, Problem};

/// The most that is read of a library's own error text.
const MAX_REJECTION_BYTES: usize = 4096;

/// Gives a request to its handler. A panic there fails this request alone.
pub(super) async fn route<B>(router: Router, request: Request<B>) -> Response
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let Ok(response) = CatchPanic::custom(router, panicked).call(request).await;
    let response = response.into_response();
    if response.status().as_u16() >= 400 && !is_problem(&response) {
        return Box::pin(restate(response)).await.into_response();
    }
    response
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
pub(super) struct Watched {
    body: Incoming,
    conversation: Arc<Conversation>,
}

impl Watched {
    pub(super) fn new(body: Incoming, conversation: &Arc<Conversation>) -> Self {
        Self { body, conversation: Arc::clone(conversation) }
    }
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
            self.conversation.body_unread.store(false, Ordering::Relaxed);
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

#[cfg(test)]
mod tests {
    use axum::routing::get;

    use super::*;

    #[tokio::test]
    async fn a_handler_that_panics_gives_a_problem_without_the_cause() {
        let handler = async || -> &'static str { panic!("a secret") };
        let request = Request::new(axum::body::Body::empty());
        let response = route(Router::new().route("/", get(handler)), request).await;
        assert_eq!(response.status(), StatusCode::INTERNAL_SERVER_ERROR);
        let body = to_bytes(response.into_body(), MAX_REJECTION_BYTES).await.unwrap();
        assert_eq!(body, Problem::internal().to_json());
    }
}
