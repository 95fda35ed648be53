//! Tests of the real program over HTTP: a harness, and a module for each topic.

mod harness;
mod process;
