//! A client's socket, and the last words said on it.
//!
//! Hyper answers a request that it cannot parse by itself, with a bare status line, and offers no
//! hook to change that. This wrapper holds such an answer back, so that a problem can go instead.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::http::StatusCode;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::time::{Sleep, sleep, timeout};

use super::problem::{self, Code, Problem};

/// The most bytes in a request's line and headers.
pub(super) const MAX_HEAD_BYTES: usize = 64 << 10;
const LINGER: Duration = Duration::from_secs(2);

/// A connection, with or without TLS.
pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub(super) struct Socket {
    stream: Box<dyn Stream>,
    /// The status of hyper's own refusal, if it made one.
    held_back: Option<StatusCode>,
    /// How long the client may leave its answer untaken, and so in memory.
    patience: Duration,
    stalled: Option<Pin<Box<Sleep>>>,
}

impl Socket {
    pub(super) fn new(stream: Box<dyn Stream>, patience: Duration) -> Self {
        Self { stream, held_back: None, patience, stalled: None }
    }

    /// Closing a socket with unread input resets it, and a client that is still sending would lose
    /// the refusal that explains why. So in that case its input is discarded for a moment first.
    pub(super) async fn close(self, body_unread: bool) {
        let Self { mut stream, held_back, .. } = self;
        let farewell = async {
            if let Some(status) = held_back {
                stream.write_all(refusal(status).as_bytes()).await?;
            }
            stream.shutdown().await?;
            if body_unread || held_back.is_some() {
                tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
            }
            io::Result::Ok(())
        };
        // The socket closes either way.
        let _ = timeout(LINGER, farewell).await;
    }

    /// Fails a write that has made no headway for too long.
    fn stall<T>(&mut self, context: &mut Context<'_>) -> Poll<io::Result<T>> {
        let timer = self.stalled.get_or_insert_with(|| Box::pin(sleep(self.patience)));
        timer.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn holds_back(&mut self, bytes: &[u8]) -> bool {
        let status = bare_refusal(bytes);
        self.held_back = self.held_back.or(status);
        status.is_some()
    }
}

/// The status, if this is the whole head of a 4xx answer with no content type: ours all have one.
fn bare_refusal(bytes: &[u8]) -> Option<StatusCode> {
    let status = bytes.strip_prefix(b"HTTP/1.")?.get(2..5)?;
    let bare = status[0] == b'4'
        && bytes.ends_with(b"\r\n\r\n")
        && !str::from_utf8(bytes).ok()?.contains("content-type:");
    StatusCode::from_bytes(status).ok().filter(|_| bare)
}

fn refusal(status: StatusCode) -> String {
    let problem = match status {
        StatusCode::BAD_REQUEST => {
            Problem::new(Code::Malformed, "this is not a valid HTTP/1.1 request")
        }
        _ => Problem::new(
            Code::TooLarge,
            format!(
                "a request may have 100 headers, of {MAX_HEAD_BYTES} bytes in all with its address"
            ),
        ),
    };
    let body = problem.to_json();
    format!(
        "HTTP/1.1 {}\r\ncontent-type: {}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}",
        problem.status(),
        problem::CONTENT_TYPE,
        body.len(),
    )
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        match slices {
            [only] if self.holds_back(only) => Poll::Ready(Ok(only.len())),
            _ => match Pin::new(&mut self.stream).poll_write_vectored(context, slices) {
                Poll::Pending => self.stall(context),
                written => {
                    self.stalled = None;
                    written
                }
            },
        }
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        match Pin::new(&mut self.stream).poll_flush(context) {
            Poll::Pending => self.stall(context),
            flushed => flushed,
        }
    }

    /// Left to [`Socket::close`], which may have more to say.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
