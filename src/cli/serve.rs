//! `gridroute serve`: from flags to a running server.

use std::io::{self, IsTerminal, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU32, NonZeroUsize};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use tracing_subscriber::EnvFilter;

use super::catalog::CatalogArgs;
use super::{Failure, Outcome, units};
use crate::http::{self, App, Timeouts};
use crate::service::{Crew, Limits, Pool};

/// The address flag, which `serve` and `health` share.
#[derive(clap::Args)]
pub(super) struct Listen {
    /// The server's address and port; port 0 takes any free one
    #[arg(long = "listen", env = "GRIDROUTE_LISTEN", default_value = "127.0.0.1:8080", value_parser = socket_address)]
    pub(super) address: SocketAddr,
}

#[derive(clap::Args)]
pub(super) struct ServeArgs {
    #[command(flatten)]
    listen: Listen,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// The largest map upload, after decompression
    #[arg(long, env = "GRIDROUTE_MAX_BODY", value_name = "BYTES", default_value = "256MiB", value_parser = units::bytes)]
    max_body: usize,
    /// The largest query, after decompression; never more than --max-body
    #[arg(long, env = "GRIDROUTE_MAX_QUERY_BODY", value_name = "BYTES", default_value = "8MiB", value_parser = units::bytes)]
    max_query_body: usize,
    /// The largest answer to a query
    #[arg(long, env = "GRIDROUTE_MAX_ANSWER", value_name = "BYTES", default_value = "256MiB", value_parser = units::bytes)]
    max_answer: usize,
    /// The most cells in one map
    #[arg(long, env = "GRIDROUTE_MAX_CELLS", value_name = "CELLS", default_value = "8192x8192", value_parser = units::cells)]
    max_cells: usize,
    /// The most queries in one batch
    #[arg(long, env = "GRIDROUTE_MAX_BATCH", value_name = "COUNT", default_value = "10000")]
    max_batch: NonZeroUsize,
    /// The time limit of one query or batch, its wait in the queue included
    #[arg(long, env = "GRIDROUTE_TIMEOUT_MS", value_name = "MS", default_value = "10000")]
    timeout_ms: NonZeroU32,
    /// The most requests worked on at once [default: four for each core]
    #[arg(long, env = "GRIDROUTE_WORKERS", value_name = "COUNT")]
    workers: Option<NonZeroUsize>,
    /// The most requests that wait for a worker; further ones get 503
    #[arg(long, env = "GRIDROUTE_MAX_QUEUE", value_name = "COUNT", default_value = "4096")]
    max_queue: usize,
    /// How long a connection may take to send its next request's headers, or pause within a body
    #[arg(long, env = "GRIDROUTE_READ_TIMEOUT_MS", value_name = "MS", default_value = "75000")]
    read_timeout_ms: NonZeroU32,
    /// How long requests in flight may take to finish after SIGTERM or Ctrl-C
    #[arg(long, env = "GRIDROUTE_DRAIN_MS", value_name = "MS", default_value = "8000")]
    drain_ms: u32,
    /// What to log: error, warn, info or debug
    #[arg(long, env = "GRIDROUTE_LOG", value_name = "FILTER", default_value = "info")]
    log: String,
}

impl ServeArgs {
    fn limits(&self) -> Limits {
        Limits {
            max_body: self.max_body,
            max_query_body: self.max_query_body,
            max_answer: self.max_answer,
            max_cells: self.max_cells,
            max_batch: self.max_batch.get(),
            timeout: millis(self.timeout_ms.get()),
        }
    }
}

pub(super) fn run(args: ServeArgs) -> Outcome {
    let filter = EnvFilter::try_new(&args.log).map_err(|e| format!("--log {}: {e}", args.log))?;
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .init();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(serve(args));
    // Whatever still runs has outlived the drain, and nobody waits for its answer.
    runtime.shutdown_background();
    outcome
}

async fn serve(args: ServeArgs) -> Outcome {
    let address = args.listen.address;
    // Bind before loading, so that a taken port is reported at once.
    let listener = http::bind(address)
        .map_err(|e| format!("cannot listen on {address}: {e}; choose another with --listen"))?;
    let stop = stop_signal()?;
    let app = Arc::new(open(&args).await?);
    // Scripts read the port from this line. A closed output is no reason not to serve.
    let _ = writeln!(io::stdout(), "listening on http://{}", listener.local_addr()?);
    http::serve(listener, Arc::clone(&app), stop).await;
    app.catalog.close().await;
    Ok(ExitCode::SUCCESS)
}

async fn open(args: &ServeArgs) -> Result<App, Failure> {
    let limits = args.limits();
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    // More workers than cores, so that a few long searches do not hold up the short ones.
    let workers = args.workers.map_or(4 * cores, NonZeroUsize::get);
    Ok(App {
        catalog: args.catalog.open(&limits).await?,
        pool: Pool::new(workers, args.max_queue, limits.timeout),
        crew: Crew::new(cores)?,
        limits,
        timeouts: Timeouts {
            read: millis(args.read_timeout_ms.get()),
            drain: millis(args.drain_ms),
        },
    })
}

/// Resolves on SIGTERM or Ctrl-C. The handlers are in place once this returns.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    text.to_socket_addrs()
        .ok()
        .and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6))
        .ok_or_else(|| "expected an address and a port, such as 127.0.0.1:8080".to_owned())
}

fn millis(count: u32) -> Duration {
    Duration::from_millis(count.into())
}
