//! Runs other programs.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn command(program: &str, arguments: &str, folder: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).current_dir(root().join(folder));
    // Some build scripts watch these, so passing on ours would rebuild their crates at every switch.
    for (name, _) in env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    command
}

pub fn cargo(arguments: &str) -> Command {
    command("cargo", arguments, "")
}

pub fn git(arguments: &str) -> Command {
    command("git", arguments, "")
}

pub fn npm(arguments: &str) -> Command {
    command("npm", arguments, "web")
}

pub fn run(command: &mut Command) -> Result<()> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let start = Instant::now();
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed: {status}");
    eprintln!("  took {} s", start.elapsed().as_secs());
    Ok(())
}

fn is_installed(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// Installs a program from Debian's packages, unless it is there.
pub fn require(program: &str, package: &str) -> Result<()> {
    if is_installed(program) {
        return Ok(());
    }
    if !is_installed("apt-get") {
        bail!("the tests need `{program}` on the PATH, and there is no apt-get to install it with");
    }
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let apt = |arguments: &str| match is_root {
        true => command("apt-get", arguments, ""),
        false => command("sudo", &format!("apt-get {arguments}"), ""),
    };
    run(&mut apt("update -qq"))?;
    run(apt("install -y -qq --no-install-recommends").arg(package).env("DEBIAN_FRONTEND", "noninteractive"))
}
