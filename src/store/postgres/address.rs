//! A `postgres://` URL, as libpq reads it. Nothing here shows the password, not in an error either.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt};

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::fault::with_causes;
use super::tls::{Check, Tls};

/// A database, and how to connect to it.
#[derive(Clone)]
pub(in crate::store) struct Address {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl Address {
    pub(in crate::store) fn parse(url: &str) -> Result<Self, String> {
        // The driver ends the password at the first `@`, and would show the rest as a host's name.
        if url
            .split_once('@')
            .is_some_and(|(left, right)| left.contains('?') || right.contains('@'))
        {
            return Err("write `@` as %40 and `?` as %3F in a name or a password".into());
        }
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut tls, mut others) = (SslMode::Prefer, Tls::default(), Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = percent_decode_str(value).decode_utf8_lossy();
            match key {
                "sslmode" => (mode, tls.check) = ssl_mode(&value)?,
                "sslrootcert" => tls.roots = Some(PathBuf::from(&*value)),
                "sslcert" => tls.certificate = Some(PathBuf::from(&*value)),
                "sslkey" => tls.key = Some(PathBuf::from(&*value)),
                _ => others.push(pair),
            }
        }
        let mut config: Config =
            format!("{base}?{}", others.join("&")).parse().map_err(|error| with_causes(&error))?;
        if config.get_hosts().is_empty() {
            return Err("it names no host".into());
        }
        // Asking for the system's roots is asking for the whole check, since anyone can get their signature.
        if tls.roots.take_if(|roots| roots.as_os_str() == "system").is_some() {
            (mode, tls.check) = (SslMode::Require, Check::Name);
        }
        config.ssl_mode(mode);
        add_defaults(&mut config);
        Ok(Self { config, tls: tls.connector()? })
    }
}

fn ssl_mode(name: &str) -> Result<(SslMode, Check), String> {
    Ok(match name {
        "disable" => (SslMode::Disable, Check::Nothing),
        "allow" | "prefer" => (SslMode::Prefer, Check::Nothing),
        "require" => (SslMode::Require, Check::Nothing),
        "verify-ca" => (SslMode::Require, Check::Issuer),
        "verify-full" => (SslMode::Require, Check::Name),
        _ => return Err("sslmode is disable, prefer, require, verify-ca or verify-full".into()),
    })
}

fn add_defaults(config: &mut Config) {
    if config.get_password().is_none()
        && let Ok(password) = env::var("PGPASSWORD")
    {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("gridroute");
    }
    // This is for each host, so a dead first one leaves time to try the next.
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(3));
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(super::PATIENCE);
    }
    if config.get_keepalives_idle() == Config::new().get_keepalives_idle() {
        config.keepalives_idle(super::PATIENCE);
    }
    // A standby would serve old maps, and deliver no notifications.
    config.target_session_attrs(TargetSessionAttrs::ReadWrite);
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("postgres://")?;
        for (index, host) in self.config.get_hosts().iter().enumerate() {
            out.write_str(if index > 0 { "," } else { "" })?;
            match host {
                Host::Tcp(name) => out.write_str(name)?,
                #[cfg(unix)]
                Host::Unix(folder) => folder.display().fmt(out)?,
            }
            if let Some(port) = self.config.get_ports().get(index) {
                write!(out, ":{port}")?;
            }
        }
        write!(out, "/{}", self.config.get_dbname().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_shown_without_its_password() {
        let url = "postgresql://me:hush%40@a,b:6543/maps?sslmode=require&application_name=east";
        let address = Address::parse(url).unwrap();
        assert_eq!(address.to_string(), "postgres://a:5432,b:6543/maps");
        assert_eq!(address.config.get_password(), Some(&b"hush@"[..]));
        assert_eq!(address.config.get_ssl_mode(), SslMode::Require);
        assert_eq!(address.config.get_application_name(), Some("east"));
    }

    #[test]
    fn a_bad_url_is_explained_without_its_password() {
        for (url, cause) in [
            ("postgres://me:so@hush@db/maps", "%40"),
            ("postgres://db/maps?password=so@hush", "%40"),
            ("postgres://me:hush/maps", "port"),
            ("postgres://me:hush@/maps", "no host"),
            ("postgres://me:hush@db/maps?sslmode=yes", "verify-full"),
            ("postgres://me:hush@db/maps?colour=red", "colour"),
            ("postgres://me:hush@db/maps?sslmode=verify-ca", "sslrootcert"),
            ("postgres://me:hush@db/maps?sslrootcert=missing.pem", "missing.pem"),
            ("postgres://me:hush@db/maps?sslcert=client.pem", "sslkey"),
        ] {
            let error = Address::parse(url).err().unwrap();
            assert!(error.contains(cause) && !error.contains("hush"), "{url}: {error}");
        }
    }
}
