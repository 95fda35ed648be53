//! The `gridroute` program.

fn main() -> std::process::ExitCode {
    gridroute::cli::main()
}
