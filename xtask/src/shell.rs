//! Runs other programs.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, ensure};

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

/// Servers are in `/usr/sbin`, which only root has on the PATH.
fn find(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// The program that `variable` names, or else the one on the PATH, installed from Debian's packages if need be.
pub fn require(program: &str, package: &str, variable: &str) -> Result<PathBuf> {
    if let Some(found) = env::var_os(variable).map(PathBuf::from).or_else(|| find(program)) {
        return Ok(found);
    }
    apt_install(package).with_context(|| format!("`{program}` is needed on the PATH or in {variable}"))?;
    find(program).with_context(|| format!("the package {package} did not bring `{program}`"))
}

pub fn apt_install(packages: &str) -> Result<()> {
    ensure!(find("apt-get").is_some(), "there is no apt-get to install {packages}");
    let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
    let apt = |arguments: &str| match is_root {
        true => command("apt-get", arguments, ""),
        false => command("sudo", &format!("apt-get {arguments}"), ""),
    };
    run(&mut apt("update -qq"))?;
    run(apt(&format!("install -y -qq --no-install-recommends {packages}"))
        .env("DEBIAN_FRONTEND", "noninteractive"))
}
