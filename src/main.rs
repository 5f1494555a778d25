//! The `cera` binary.

fn main() -> std::process::ExitCode {
    git_cera::main()
}
