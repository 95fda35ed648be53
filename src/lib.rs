//! Exact routes on grids, in microseconds.
//!
//! This is the search core of the gridroute server, for games that would rather embed it. Start at
//! [`Map`]. With `default-features = false` the crate leaves out the server and its dependencies.

// Much of the core is reached only through the server; a build with it still finds dead code.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

#[cfg(feature = "server")]
#[doc(hidden)]
pub mod cli;
mod core;
#[cfg(feature = "server")]
mod formats;
#[cfg(feature = "server")]
mod http;
#[cfg(feature = "server")]
mod service;
#[cfg(feature = "server")]
mod store;

pub use crate::core::{
    Algorithm, Diagonal, Error, ErrorKind, Map, Movement, Output, Point, Route, RouteRequest,
    Status,
};
