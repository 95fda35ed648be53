//! The accept loop. `axum::serve` has no header timeout, TCP_NODELAY or shutdown deadline.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::socket::{MAX_HEAD_BYTES, Socket};
use super::{Shared, conventions};

/// Room for a fleet of game servers that all connect at once.
const BACKLOG: u32 = 4096;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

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

/// Serves until `stop` resolves, then lets the requests in flight finish.
pub(crate) async fn serve(listener: TcpListener, app: Shared, stop: impl Future<Output = ()>) {
    let timeouts = app.timeouts;
    let router = super::router(app);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(timeouts.read)
        .max_header_size(MAX_HEAD_BYTES);

    // Each connection holds a receiver, which tells it to stop and shows that it is still open.
    let connections = watch::Sender::new(());
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            stream = accept(&listener) => {
                tokio::spawn(converse(Socket::new(stream), http.clone(), router.clone(), connections.subscribe()));
            }
            () = &mut stop => break,
        }
    }

    drop(listener);
    tracing::info!(connections = connections.receiver_count(), "stopping");
    connections.send_replace(());
    if timeout(timeouts.drain, connections.closed()).await.is_err() {
        tracing::warn!("some requests did not finish within --drain-ms");
    }
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return stream,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                // Most likely out of file descriptors, which trying again at once would not mend.
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_RETRY).await;
            }
        }
    }
}

async fn converse(
    mut socket: Socket,
    http: http1::Builder,
    router: Router,
    mut stopping: watch::Receiver<()>,
) {
    let body_unread = Arc::new(AtomicBool::new(false));
    let service = service_fn(|request| {
        conventions::answer(router.clone(), request, Arc::clone(&body_unread))
    });
    let ended = {
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut socket), service));
        tokio::select! {
            biased;
            ended = connection.as_mut() => ended,
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    };
    if let Err(error) = ended {
        tracing::debug!(%error, "a connection failed");
    }
    socket.close(body_unread.load(Ordering::Relaxed)).await;
}
