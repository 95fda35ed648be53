//! The one layer that every request passes through. It is on the hot path: a feature that is
//! switched off costs a branch, and rare work is boxed so that it does not swell the future.

use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use axum::Router;
use axum::http::{HeaderName, HeaderValue, Request, StatusCode, Version, header};
use axum::response::{IntoResponse, Response};
use hyper::body::{Body, Incoming};

use super::call::{Call, Class};
use super::problem::Problem;
use super::{Shared, compression, conventions, metrics};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID: usize = 128;

/// What the requests of one connection share.
pub(super) struct Conversation {
    app: Shared,
    router: Router,
    peer: IpAddr,
    /// Why this connection gets nothing but health checks.
    refusal: Option<Problem>,
    /// The random half of its requests' ids.
    id: u64,
    /// How many requests have begun.
    pub(super) requests: AtomicU32,
    /// In HTTP/1, whether some of the last request is still on the connection.
    pub(super) body_unread: AtomicBool,
}

impl Conversation {
    pub(super) fn new(app: Shared, router: Router, peer: IpAddr, refusal: Option<Problem>) -> Self {
        let id = RandomState::new().hash_one(());
        Self { app, router, peer, refusal, id, requests: 0.into(), body_unread: false.into() }
    }

    pub(super) async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response, Infallible> {
        let (app, began) = (&*self.app, Instant::now());
        let call = Call::of(request.method(), request.uri().path());
        let id = self.request_id(request.headers().get(REQUEST_ID));
        let origin = app.access.origins.allowed(request.headers());
        let accepts_gzip = compression::accepts_gzip(request.headers());
        let is_http1 = request.version() < Version::HTTP_2;
        let logged =
            app.access_log.then(|| Box::new((request.method().clone(), request.uri().clone())));
        self.body_unread.store(!request.body().is_end_stream(), Relaxed);

        let intercepted = match &self.refusal {
            Some(refusal) if call.class() != Class::Health => Some(refusal.clone().into_response()),
            _ => app.access.intercept(&request, call.class(), self.peer),
        };
        let mut response = match intercepted {
            Some(response) => response,
            None => {
                let request = request.map(|body| conventions::Watched::new(body, &self));
                conventions::route(self.router.clone(), request).await
            }
        };
        if compression::is_large(&response, app) {
            response
                .headers_mut()
                .append(header::VARY, HeaderValue::from_static("accept-encoding"));
            if accepts_gzip {
                response = Box::pin(compression::compressed(response, app)).await;
            }
        }

        let (status, latency) = (response.status(), began.elapsed());
        metrics::count_answer(call, status, latency);
        let request_id = || id.to_str().unwrap_or_default();
        if status == StatusCode::INTERNAL_SERVER_ERROR {
            let (method, route) = (call.method(), call.route());
            tracing::error!(request_id = request_id(), method, route, "a request failed");
        }
        if let Some((method, uri)) = logged.as_deref() {
            tracing::info!(
                request_id = request_id(),
                client = %self.peer,
                method = method.as_str(),
                path = uri.path(),
                status = status.as_u16(),
                duration_us = latency.as_micros() as u64,
                "answered"
            );
        }
        let headers = response.headers_mut();
        headers.insert(REQUEST_ID, id);
        app.access.origins.share(origin, headers);
        if is_http1 && (self.body_unread.load(Relaxed) || self.refusal.is_some()) {
            headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    /// The caller's own id, if it is fit for a log; else the connection's, and a count.
    fn request_id(&self, given: Option<&HeaderValue>) -> HeaderValue {
        let count = self.requests.fetch_add(1, Relaxed);
        let is_fit = |id: &&HeaderValue| {
            (1..=MAX_REQUEST_ID).contains(&id.len())
                && id.as_bytes().iter().all(u8::is_ascii_graphic)
        };
        given.filter(is_fit).cloned().unwrap_or_else(|| {
            let number = u128::from(self.id) << 32 | u128::from(count);
            let digit =
                |place: usize| b"0123456789abcdef"[(number >> (92 - 4 * place)) as usize & 15];
            let digits: [u8; 24] = std::array::from_fn(digit);
            HeaderValue::from_bytes(&digits).expect("digits are fit for a header")
        })
    }
}
