//! Tests of the real program over HTTP: a harness, and a module for each topic.

mod asking;
mod batches;
mod conventions;
mod harness;
mod known_faults;
mod load;
mod maps;
mod navmesh;
mod openapi;
mod process;
mod queries;
mod raw;
mod replicas;
mod routes;
mod spaces;
