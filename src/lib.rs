//! gridroute
