//! Map files, through uploads and through the command line.

mod asking;
mod command_line;
mod documents;
#[allow(dead_code, reason = "the server's own tests use the rest")]
#[path = "../server/harness.rs"]
mod harness;
mod images;
mod ldtk;
mod properties;
mod real_maps;
mod text;
mod tiled;
mod writers;
