//! Which call a request makes, known before it is routed: for keys, rates and metrics.

use axum::http::Method;

/// What a call takes to be let in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Answered whatever the load, the keys or the transport.
    Health,
    /// The playground and the API reference, which hold no data.
    Page,
    /// Guarded as a read, but outside the rate limit.
    Metrics,
    Read,
    Write,
}

const MAP: &str = "/maps/{name}";
const DOCUMENT: &str = "/maps/{name}/document";
const NAVMESH: &str = "/maps/{name}/navmesh";
const PAGES: &str = "pages";

/// The commonest first. The last two stand for all else, so that no label comes from a client.
const CALLS: [(&str, &str, Class); 23] = [
    ("POST", "/path", Class::Read),
    ("POST", "/paths", Class::Read),
    ("POST", "/line-of-sight", Class::Read),
    ("POST", "/path/check", Class::Read),
    ("POST", "/matrix", Class::Read),
    ("POST", "/range", Class::Read),
    ("POST", "/flow-field", Class::Read),
    ("POST", "/field-of-view", Class::Read),
    ("POST", "/navmesh/path", Class::Read),
    ("PATCH", MAP, Class::Write),
    ("PUT", MAP, Class::Write),
    ("DELETE", MAP, Class::Write),
    ("POST", "/maps", Class::Write),
    ("GET", MAP, Class::Read),
    ("GET", "/maps", Class::Read),
    ("GET", DOCUMENT, Class::Read),
    ("GET", NAVMESH, Class::Read),
    ("GET", "/healthz", Class::Health),
    ("GET", "/readyz", Class::Health),
    ("GET", "/metrics", Class::Metrics),
    ("GET", PAGES, Class::Page),
    ("other", "other", Class::Read),
    ("other", "/maps", Class::Write),
];

/// A row of [`CALLS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Call(pub(super) usize);

impl Call {
    pub(super) const COUNT: usize = CALLS.len();

    /// `path` is matched as it was sent, as the router matches it.
    pub(super) fn of(method: &Method, path: &str) -> Self {
        let (name, route) =
            (if method == Method::HEAD { "GET" } else { method.as_str() }, route_of(path));
        let known =
            CALLS[..Self::COUNT - 2].iter().position(|call| call.1 == route && call.0 == name);
        // A write that this table does not know is guarded all the same.
        let may_write = || path.starts_with("/maps") && !method.is_safe();
        Self(known.unwrap_or_else(|| Self::COUNT - 2 + usize::from(may_write())))
    }

    pub(super) fn method(self) -> &'static str {
        CALLS[self.0].0
    }

    pub(super) fn route(self) -> &'static str {
        CALLS[self.0].1
    }

    pub(super) fn class(self) -> Class {
        CALLS[self.0].2
    }
}

fn route_of(path: &str) -> &str {
    match path.strip_prefix("/maps/").map(|rest| rest.split_once('/')) {
        Some(None) => MAP,
        Some(Some((_, "document"))) => DOCUMENT,
        Some(Some((_, "navmesh"))) => NAVMESH,
        _ if matches!(path, "/" | "/docs" | "/openapi.yaml" | "/favicon.ico") => PAGES,
        _ if path.starts_with("/docs/") || path.starts_with("/playground/") => PAGES,
        _ => path,
    }
}
