//! The `flipmix` command.

fn main() {
    // Without a desktop session, as on a cluster node, Mesa's device-select layer prints errors.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    flipmix::cli::main(std::env::args_os())
}
