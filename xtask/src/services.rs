//! Installs the services of a local cluster, outside the checkout, and starts one to try.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use artel_testbed::{ADMIN_KEY, Cluster, Kind, Services};

use crate::shell::{apt_install, cargo, run, target};

const DEBIAN_POSTGRES: &str = "/usr/lib/postgresql";

/// A program, and its package on conda-forge.
const FROM_CONDA: [(&str, &str); 2] = [("etcd", "etcd"), ("minio", "minio-server")];

/// A program, and how `cargo install` makes it.
const FROM_CRATES: [(&str, &str); 2] = [
    ("dynoxide", "dynoxide-rs@3.2.0 --no-default-features --features native-sqlite,http-server,cli"),
    ("tansu", "tansu@0.6.0 --features dynostore"),
];

/// What a build with the feature `cluster` needs.
pub fn install_protoc() -> Result<()> {
    if env::var_os("PROTOC").is_none() && !Path::new("/usr/include/google/protobuf/descriptor.proto").exists()
    {
        apt_install("protobuf-compiler libprotobuf-dev").context("protoc is needed; PROTOC can name it")?;
    }
    Ok(())
}

/// Where programs are installed.
pub fn cache() -> Result<PathBuf> {
    let cache =
        env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no home folder")?.join("artel/services"))
}

pub fn conda_create(package: &str, prefix: &Path) -> Result<()> {
    let create = ["create", "--quiet", "--yes", "--channel", "conda-forge", package, "--prefix"];
    run(Command::new("micromamba").args(create).arg(prefix))
}

/// Returns the value for `ARTEL_SERVICES`. If that is set already, its folders are searched first.
pub fn install() -> Result<OsString> {
    let cache = cache()?;
    let mut folders = Vec::from_iter(env::var_os("ARTEL_SERVICES").iter().flat_map(env::split_paths));
    let mut provide = |program: &str, folder: &dyn Fn() -> PathBuf, install: &dyn Fn() -> Result<()>| {
        if !folders.iter().chain([&folder()]).any(|folder| folder.join(program).is_file()) {
            install().with_context(|| {
                format!("cannot install `{program}`; or name its folder in ARTEL_SERVICES")
            })?;
            ensure!(folder().join(program).is_file(), "installing has not brought `{program}`");
        }
        folders.push(folder());
        anyhow::Ok(())
    };
    let newest_postgres = || {
        let versions =
            fs::read_dir(DEBIAN_POSTGRES).into_iter().flatten().flatten().map(|version| version.path());
        versions.max().unwrap_or(DEBIAN_POSTGRES.into()).join("bin")
    };
    provide("initdb", &newest_postgres, &|| apt_install("postgresql"))?;
    for (program, package) in FROM_CONDA {
        let prefix = cache.join(program);
        provide(program, &|| prefix.join("bin"), &|| conda_create(package, &prefix))?;
    }
    for (program, recipe) in FROM_CRATES {
        let install = || {
            let mut install = cargo(&format!("install --debug --locked {recipe} --root"));
            run(install.arg(&cache).env("CARGO_PROFILE_DEV_DEBUG", "false").env_remove("CARGO_TARGET_DIR"))
        };
        provide(program, &|| cache.join("bin"), &install)?;
    }
    Ok(env::join_paths(folders)?)
}

pub fn try_cluster() -> Result<()> {
    // The services are found through a variable, which only a new process can be given.
    if env::var_os("ARTEL_CLUSTER_BUILT").is_none() {
        install_protoc()?;
        let (program, services) = (env::current_exe()?, install()?);
        run(&mut cargo("build --locked --package artel --features cluster"))?;
        return run(Command::new(program)
            .arg("cluster")
            .env("ARTEL_SERVICES", services)
            .env("ARTEL_CLUSTER_BUILT", "1"));
    }
    let (binary, services) = (target().join("debug/artel"), Services::start(&[Kind::DynamoDb, Kind::Kafka])?);
    let mut cluster = Cluster::start(&binary, services, &Cluster::LAYOUT, &[])?;
    run(cluster.artel().arg("status"))?;
    // Each sign-in link ends the one before, so the node whose link is shown starts last.
    let front = cluster.nodes.first_mut().context("there is no node")?;
    front.process.terminate()?;
    front.process.restart()?;
    let link = front.process.log().lines().rfind(|line| line.starts_with("Sign in")).map(String::from);
    println!("\n{}\n\nFor commands:", link.unwrap_or_default());
    println!(
        "export ARTEL_ETCD={} ARTEL_SERVER={} ARTEL_KEY='{ADMIN_KEY}'",
        cluster.services.etcd.url(),
        front.url
    );
    println!("\nPress Enter to stop it and remove its data.");
    std::io::stdin().read_line(&mut String::new())?;
    Ok(())
}
