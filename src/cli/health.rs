//! `gridroute health`: a readiness probe, so that an image needs no HTTP client.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::process::ExitCode;
use std::time::Duration;

use super::Outcome;
use super::serve::Listen;

const PATIENCE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(super) struct HealthArgs {
    #[command(flatten)]
    listen: Listen,
}

pub(super) fn run(args: &HealthArgs) -> Outcome {
    let mut address = args.listen.address;
    if address.ip().is_unspecified() {
        address.set_ip(match address {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        });
    }
    let status = status_line(address).map_err(|e| format!("no answer from {address}: {e}"))?;
    if status.split(' ').nth(1) != Some("200") {
        return Err(format!("{address} is not ready: it answered {:?}", status.trim()).into());
    }
    Ok(ExitCode::SUCCESS)
}

fn status_line(address: SocketAddr) -> io::Result<String> {
    let mut stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    let request = format!("GET /readyz HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes())?;
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line)?;
    Ok(line)
}
