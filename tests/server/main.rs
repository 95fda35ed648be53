//! Tests of the real program over HTTP: a harness, and a module for each topic.

mod access;
mod asking;
mod batches;
mod conventions;
mod harness;
mod known_faults;
mod load;
mod maps;
mod memory;
mod metrics;
mod navmesh;
mod openapi;
mod overload;
mod process;
mod queries;
mod raw;
mod replicas;
mod routes;
mod spaces;
mod tls;
