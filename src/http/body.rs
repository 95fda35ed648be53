//! Request bodies: read whatever their Content-Type, decompressed, and within a limit.

use std::io::Read;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt;

use super::problem::{Code, Problem};
use super::{App, Shared};

/// The body of a map upload or a patch, within `--max-body`.
pub(super) struct MapBody(pub(super) Bytes);

/// The body of a query, within `--max-query-body` as well.
pub(super) struct QueryBody(pub(super) Bytes);

impl FromRequest<Shared> for MapBody {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Shared) -> Result<Self, Problem> {
        read(request, Limit::of_maps(app), app).await.map(Self)
    }
}

impl FromRequest<Shared> for QueryBody {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Shared) -> Result<Self, Problem> {
        read(request, Limit::of_queries(app), app).await.map(Self)
    }
}

#[derive(Clone, Copy)]
struct Limit {
    bytes: usize,
    flag: &'static str,
}

impl Limit {
    fn of_maps(app: &App) -> Self {
        Self { bytes: app.limits.max_body, flag: "--max-body" }
    }

    fn of_queries(app: &App) -> Self {
        let own = Self { bytes: app.limits.max_query_body, flag: "--max-query-body" };
        std::cmp::min_by_key(own, Self::of_maps(app), |limit| limit.bytes)
    }

    fn admit(self, length: u64) -> Result<(), Problem> {
        let Self { bytes, flag } = self;
        if length > bytes as u64 {
            let detail = format!(
                "the body is over the limit of {bytes} bytes, counted after decompression ({flag})"
            );
            return Err(Problem::new(Code::TooLarge, detail));
        }
        Ok(())
    }
}

async fn read(request: Request, limit: Limit, app: &App) -> Result<Bytes, Problem> {
    let gzipped = is_gzipped(request.headers())?;
    let mut body = request.into_body();
    limit.admit(body.size_hint().lower())?;

    // Most bodies arrive in one piece, which needs no copy.
    let mut received = next_piece(&mut body, app).await?.unwrap_or_default();
    limit.admit(received.len() as u64)?;
    if !body.is_end_stream() {
        let mut joined = Vec::from(received);
        while let Some(piece) = next_piece(&mut body, app).await? {
            limit.admit((joined.len() + piece.len()) as u64)?;
            joined.extend_from_slice(&piece);
        }
        received = joined.into();
    }

    if gzipped {
        // Boxed, so that the rare path does not swell every request's future.
        return Box::pin(app.pool.run(move |_| gunzip(&received, limit))).await?;
    }
    Ok(received)
}

async fn next_piece(body: &mut Body, app: &App) -> Result<Option<Bytes>, Problem> {
    // A timer costs more than reading a short body does, so set one only to wait.
    let at_hand = pin!(body.frame()).poll(&mut Context::from_waker(Waker::noop()));
    let frame = match at_hand {
        Poll::Ready(frame) => frame,
        Poll::Pending => {
            tokio::time::timeout(app.timeouts.read, body.frame()).await.map_err(|_| {
                Problem::new(Code::Timeout, "the body stopped arriving (--read-timeout-ms)")
            })?
        }
    };
    match frame {
        None => Ok(None),
        Some(Ok(frame)) => Ok(Some(frame.into_data().unwrap_or_default())),
        Some(Err(_)) => {
            Err(Problem::new(Code::Malformed, "the body is cut short, or its chunks are broken"))
        }
    }
}

fn is_gzipped(headers: &HeaderMap) -> Result<bool, Problem> {
    let Some(encoding) = headers.get(header::CONTENT_ENCODING) else {
        return Ok(false);
    };
    match encoding.as_bytes().to_ascii_lowercase().as_slice() {
        b"gzip" | b"x-gzip" => Ok(true),
        b"identity" | b"" => Ok(false),
        _ => {
            let detail =
                format!("cannot read Content-Encoding {encoding:?}; send gzip, or no encoding");
            Err(Problem::new(Code::Malformed, detail))
        }
    }
}

fn gunzip(compressed: &[u8], limit: Limit) -> Result<Bytes, Problem> {
    let mut plain = Vec::new();
    MultiGzDecoder::new(compressed)
        .take((limit.bytes as u64).saturating_add(1))
        .read_to_end(&mut plain)
        .map_err(|error| {
            Problem::new(Code::Malformed, format!("the body is not valid gzip: {error}"))
        })?;
    limit.admit(plain.len() as u64)?;
    Ok(plain.into())
}
