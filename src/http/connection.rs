//! The accept loop. `axum::serve` has no header timeout, TCP_NODELAY or shutdown deadline.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_rustls::TlsAcceptor;

use super::exchange::Conversation;
use super::problem::{Code, Problem};
use super::seats::Seat;
use super::socket::{MAX_HEAD_BYTES, Socket, Stream};
use super::{Shared, tls};

/// Room for a fleet of game servers that all connect at once.
const BACKLOG: u32 = 4096;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
/// How long a connection past the cap is kept.
const SPARE_TIME: Duration = Duration::from_secs(2);
/// The most requests at once on one HTTP/2 connection.
const MAX_STREAMS: u32 = 256;

pub(crate) fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    // Lets a restart take the port at once. On Windows it would let two servers share it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Serves until `stop` resolves, then lets the requests in flight finish. Gives the drain's deadline.
pub(crate) async fn serve(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    app: Shared,
    stop: impl Future<Output = ()>,
) -> Instant {
    let host = Arc::new(Host { router: super::router(Arc::clone(&app)), app, tls });
    // Each connection holds a receiver, which tells it to stop and shows that it is still open.
    let connections = watch::Sender::new(());
    let mut stop = pin!(stop);
    loop {
        let arrival = async { (accept(&listener).await, host.app.seats.take().await) };
        let ((stream, peer), seat) = tokio::select! {
            arrival = arrival => arrival,
            () = &mut stop => break,
        };
        tokio::spawn(Arc::clone(&host).attend(stream, peer.ip(), seat, connections.subscribe()));
    }

    drop(listener);
    tracing::info!(connections = connections.receiver_count(), "stopping");
    let deadline = Instant::now() + host.app.timeouts.drain;
    connections.send_replace(());
    if timeout_at(deadline, connections.closed()).await.is_err() {
        tracing::warn!("some requests did not finish within --drain-ms");
    }
    deadline
}

async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                // Most likely out of file descriptors, which trying again at once would not mend.
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_RETRY).await;
            }
        }
    }
}

/// What all connections share.
struct Host {
    app: Shared,
    router: Router,
    tls: Option<TlsAcceptor>,
}

/// A connection whose protocol is known.
struct Greeted {
    stream: Box<dyn Stream>,
    is_http2: bool,
    lacks_tls: bool,
}

type Stopping = watch::Receiver<()>;

impl Host {
    async fn attend(
        self: Arc<Self>,
        stream: TcpStream,
        peer: IpAddr,
        seat: Seat,
        stopping: Stopping,
    ) {
        let conversation = self.converse(stream, peer, seat.is_spare, stopping);
        tokio::select! {
            biased;
            ended = conversation => if let Err(error) = ended {
                tracing::debug!(%error, "a connection failed");
            },
            () = sleep(SPARE_TIME), if seat.is_spare => {}
        }
        drop(seat);
    }

    async fn converse(
        &self,
        stream: TcpStream,
        peer: IpAddr,
        is_spare: bool,
        mut stopping: Stopping,
    ) -> io::Result<()> {
        let patience = self.app.timeouts.read;
        let Greeted { stream, is_http2, lacks_tls } = tokio::select! {
            biased;
            greeted = timeout(patience, Box::pin(self.greet(stream))) => greeted??,
            _ = stopping.changed() => return Ok(()),
        };
        let refusal = if lacks_tls {
            Some(Problem::new(Code::Malformed, "this port speaks TLS; use https://"))
        } else {
            let detail = "too many connections are open (--max-connections)";
            is_spare.then(|| Problem::new(Code::Overloaded, detail))
        };
        let (app, router) = (Arc::clone(&self.app), self.router.clone());
        let conversation = Arc::new(Conversation::new(app, router, peer, refusal));
        let mut socket = Socket::new(stream, patience);
        let ended = if is_http2 {
            Box::pin(speak_http2(&mut socket, &conversation, patience, &mut stopping)).await
        } else {
            speak_http1(&mut socket, &conversation, patience, &mut stopping).await
        };
        socket.close(conversation.body_unread.load(Ordering::Relaxed)).await;
        ended.map_err(io::Error::other)
    }

    /// Tells TLS and HTTP/2 from HTTP/1 by the first bytes.
    async fn greet(&self, stream: TcpStream) -> io::Result<Greeted> {
        stream.set_nodelay(true)?;
        let mut first = [0; 2];
        // `P` alone may begin HTTP/2's `PRI`, or `POST`. Peeking cannot wait for more than it has seen.
        while stream.peek(&mut first).await? == 1 && first[0] == b'P' {
            sleep(ACCEPT_RETRY).await;
        }
        let Some(acceptor) = self.tls.as_ref().filter(|_| first[0] == tls::HANDSHAKE) else {
            let (is_http2, lacks_tls) = (&first == b"PR", self.tls.is_some());
            return Ok(Greeted { stream: Box::new(stream), is_http2, lacks_tls });
        };
        let stream = acceptor.accept(stream).await?;
        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(tls::HTTP2);
        Ok(Greeted { stream: Box::new(stream), is_http2, lacks_tls: false })
    }
}

async fn speak_http1(
    socket: &mut Socket,
    conversation: &Arc<Conversation>,
    patience: Duration,
    stopping: &mut Stopping,
) -> hyper::Result<()> {
    let service = service_fn(|request| Arc::clone(conversation).answer(request));
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_header_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(socket), service)
    );
    tokio::select! {
        biased;
        ended = connection.as_mut() => ended,
        _ = stopping.changed() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    }
}

async fn speak_http2(
    socket: &mut Socket,
    conversation: &Arc<Conversation>,
    patience: Duration,
    stopping: &mut Stopping,
) -> hyper::Result<()> {
    let service = service_fn(|request| Arc::clone(conversation).answer(request));
    let mut connection = pin!(
        http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .max_concurrent_streams(MAX_STREAMS)
            .serve_connection(TokioIo::new(socket), service)
    );
    tokio::select! {
        biased;
        ended = connection.as_mut() => return ended,
        _ = stopping.changed() => {}
        () = falls_idle(conversation, patience) => {}
    }
    connection.as_mut().graceful_shutdown();
    // A client that takes neither its answers nor the hint is cut off.
    tokio::select! {
        ended = connection => ended,
        () = falls_idle(conversation, patience) => Ok(()),
    }
}

/// Resolves once no request has begun or run for `patience`. Hyper has no such timer for HTTP/2.
async fn falls_idle(conversation: &Arc<Conversation>, patience: Duration) {
    // Each request under way holds a reference.
    let state = || (conversation.requests.load(Ordering::Relaxed), Arc::strong_count(conversation));
    loop {
        let before = state();
        sleep(patience).await;
        if before.1 == 1 && state() == before {
            return;
        }
    }
}
