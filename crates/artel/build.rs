//! Builds the editor, which the binary embeds. `ARTEL_EDITOR_DIST` names a built one to use instead.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

/// What npm writes, and so must not start the next build.
const OUTPUTS: [&str; 2] = ["node_modules", "dist"];

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed=ARTEL_EDITOR_DIST");
    let dist = match env::var_os("ARTEL_EDITOR_DIST") {
        Some(dist) => Ok(repository().join(dist)),
        None => build_editor(&repository().join("web")),
    };
    match dist {
        Ok(dist) => {
            // A debug build reads the folder as it runs. A release build holds a copy.
            if env::var("PROFILE").is_ok_and(|profile| profile == "release")
                && env::var_os("ARTEL_EDITOR_DIST").is_some()
            {
                watch(&dist);
            }
            println!("cargo::rustc-env=ARTEL_EDITOR_FOLDER={}", dist.display());
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!("cannot build the editor: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn repository() -> PathBuf {
    let manifest = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    manifest.ancestors().nth(2).unwrap_or(&manifest).to_owned()
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn build_editor(web: &Path) -> Result<PathBuf, String> {
    watch(&web.join("package-lock.json"));
    for package in ["client", "editor"] {
        let entries = fs::read_dir(web.join(package)).map_err(|error| format!("web/{package}: {error}"))?;
        let sources =
            entries.flatten().filter(|entry| !OUTPUTS.iter().any(|output| entry.file_name() == *output));
        sources.for_each(|entry| watch(&entry.path()));
    }
    let modified = |file: &str| fs::metadata(web.join(file)).and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(web, &["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(web, &["run", "build"])?;
    Ok(web.join("editor/dist"))
}

fn npm(web: &Path, arguments: &[&str]) -> Result<(), String> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    // Cargo reads a build script's standard output as instructions.
    let status = Command::new(program).args(arguments).current_dir(web).stdout(std::io::stderr()).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`npm {}` failed in web/ ({status})", arguments.join(" "))),
        Err(error) => Err(format!(
            "cannot run npm ({error}); install Node 20.19 or 22.12, or a later one, or set ARTEL_EDITOR_DIST"
        )),
    }
}
