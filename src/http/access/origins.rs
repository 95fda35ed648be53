//! CORS, and the rule against writes from foreign pages.
//!
//! A body is read whatever its Content-Type, so any page could post a map to a server on its
//! visitor's machine with no preflight. Hence writes are checked here, and not left to the browser.

use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::{Method, Request, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use crate::http::problem::{Code, Problem};

const ANY: &str = "*";

/// The sites that may call from a browser.
pub(crate) struct Origins(pub(crate) Vec<String>);

impl Origins {
    /// Reads an origin from a flag, into the form in which browsers send it.
    pub(crate) fn parse(text: &str) -> Result<String, String> {
        let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
        let rebuilt = |uri: Uri| Some(format!("{}://{}", uri.scheme()?, uri.authority()?));
        let is_origin = origin.parse().ok().and_then(rebuilt).is_some_and(|whole| whole == origin);
        if origin != ANY && (!is_origin || origin.contains(['*', '@'])) {
            return Err("expected a scheme and a host, such as https://game.example, or *".into());
        }
        let usual_port = if origin.starts_with("https:") { ":443" } else { ":80" };
        Ok(origin.strip_suffix(usual_port).unwrap_or(&origin).to_owned())
    }

    /// The request's origin, if it is one of these.
    pub(in crate::http) fn allowed(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        if self.0.is_empty() {
            return None;
        }
        let origin = headers.get(header::ORIGIN)?;
        self.0.iter().any(|known| known == ANY || origin == known).then(|| origin.clone())
    }

    /// Lets a page of an [`allowed`](Self::allowed) origin read the answer.
    pub(in crate::http) fn share(&self, origin: Option<HeaderValue>, headers: &mut HeaderMap) {
        if !self.0.is_empty() {
            headers.append(header::VARY, HeaderValue::from_static("origin"));
        }
        if let Some(origin) = origin {
            let exposed = HeaderValue::from_static("etag, location, retry-after, x-request-id");
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
        }
    }

    /// The answer, if this is a preflight.
    pub(super) fn preflight<B>(&self, request: &Request<B>) -> Option<Response> {
        let headers = request.headers();
        if request.method() != Method::OPTIONS
            || !headers.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
        {
            return None;
        }
        if self.allowed(headers).is_none() {
            return Some(foreign().into_response());
        }
        let leave = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, PATCH, DELETE"),
            (header::ACCESS_CONTROL_MAX_AGE, "7200"),
        ];
        let mut answer = (StatusCode::NO_CONTENT, leave).into_response();
        if let Some(asked) = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
            answer.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
        }
        Some(answer)
    }

    pub(super) fn check_write<B>(&self, request: &Request<B>) -> Result<(), Problem> {
        let headers = request.headers();
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        // The browser's word holds behind a proxy that rewrites Host. No page can set it.
        let is_own = headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin")
            || names_this_server(origin, request).unwrap_or(false);
        if is_own || self.allowed(headers).is_some() { Ok(()) } else { Err(foreign()) }
    }
}

fn names_this_server<B>(origin: &HeaderValue, request: &Request<B>) -> Option<bool> {
    let host = match request.uri().authority() {
        Some(authority) => authority.as_str(),
        None => request.headers().get(header::HOST)?.to_str().ok()?,
    };
    Some(origin.to_str().ok()?.split_once("://")?.1.eq_ignore_ascii_case(host))
}

fn foreign() -> Problem {
    Problem::new(Code::Forbidden, "pages of this Origin may not make this call (--cors-origin)")
}
