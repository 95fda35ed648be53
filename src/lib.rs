//! gridroute

#[cfg(feature = "server")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "server")]
mod http;
#[cfg(feature = "server")]
mod service;
