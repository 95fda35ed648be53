//! The `gridroute` program.

#[global_allocator]
static ALLOCATOR: gridroute::cli::CountingAllocator = gridroute::cli::CountingAllocator;

fn main() -> std::process::ExitCode {
    gridroute::cli::main()
}
