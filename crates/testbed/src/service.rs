//! The services that a cluster stands on.

use std::{
    env, fs,
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::Path,
    process::Command,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::process::{Process, Ready, free_port};

/// Both the id and the secret. With none, AWS's clients would ask a metadata address.
pub const AWS_KEY: &str = "artel-local";
pub const BUCKET: &str = "artel";

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Postgres,
    Etcd,
    /// MinIO.
    S3,
    /// Dynoxide.
    DynamoDb,
    /// Tansu, which keeps its records in memory.
    Kafka,
}

pub struct Service {
    pub process: Process,
    kind: Kind,
    port: u16,
    _folder: TempDir,
}

fn program(name: &str, arguments: &str, folder: &Path) -> Result<Command> {
    let folders = env::var_os("ARTEL_SERVICES").unwrap_or_default();
    let path = env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file());
    let missing = || format!("`{name}` is not in ARTEL_SERVICES; `cargo xtask test --cluster` installs it");
    let mut command = Command::new(path.with_context(missing)?);
    command.args(arguments.split_whitespace()).current_dir(folder).env_clear().env("HOME", folder);
    Ok(command)
}

fn postgres(port: u16, folder: &Path) -> Result<(Command, Ready)> {
    let is_root = [0, NOBODY].contains(&folder.metadata()?.uid());
    let unprivileged = |mut command: Command| {
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    if is_root {
        chown(folder, Some(NOBODY), Some(NOBODY))?;
    }
    let initdb = program("initdb", "-D data -A trust -U artel -E UTF8 --locale C.UTF-8 --no-sync", folder)?;
    let made = unprivileged(initdb).output()?;
    ensure!(made.status.success(), "initdb failed: {}", String::from_utf8_lossy(&made.stderr));
    let serve = format!("-D data -h 127.0.0.1 -p {port} -c unix_socket_directories= -c max_connections=200");
    let ready = program("pg_isready", &format!("-h 127.0.0.1 -p {port} -U artel -d postgres"), folder)?;
    Ok((unprivileged(program("postgres", &serve, folder)?), Ready::Succeeds(ready)))
}

impl Service {
    pub fn start(kind: Kind) -> Result<Service> {
        let (temporary, port) = (TempDir::with_prefix("artel-")?, free_port());
        let (folder, address) = (temporary.path(), format!("127.0.0.1:{port}"));
        let (command, ready) = match kind {
            Kind::Postgres => postgres(port, folder)?,
            Kind::Etcd => {
                let peers = format!("http://127.0.0.1:{}", free_port());
                let arguments = format!(
                    "--data-dir data --listen-client-urls http://{address} --advertise-client-urls http://{address}
                     --listen-peer-urls {peers} --initial-advertise-peer-urls {peers} --initial-cluster default={peers}"
                );
                (program("etcd", &arguments, folder)?, Ready::Answers(port, "/health"))
            }
            Kind::S3 => {
                fs::create_dir_all(folder.join("data").join(BUCKET))?;
                let mut minio = program("minio", &format!("server data --address {address}"), folder)?;
                minio.envs(
                    ["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"].map(|name| (name, "off")),
                );
                minio.envs(["MINIO_ROOT_USER", "MINIO_ROOT_PASSWORD"].map(|name| (name, AWS_KEY)));
                (minio, Ready::Answers(port, "/minio/health/cluster"))
            }
            Kind::DynamoDb => {
                let arguments = format!("--host 127.0.0.1 --port {port} --db-path data.sqlite");
                (program("dynoxide", &arguments, folder)?, Ready::Listens(port))
            }
            Kind::Kafka => {
                let arguments = format!(
                    "broker --listener-url tcp://{address} --advertised-listener-url tcp://{address}
                     --storage-engine memory://tansu/"
                );
                (program("tansu", &arguments, folder)?, Ready::Listens(port))
            }
        };
        let fatal = if kind == Kind::Postgres { "QUIT" } else { "KILL" };
        let mut process = Process::new(format!("{kind:?}"), command, folder.join("log"), ready, fatal);
        process.restart()?;
        Ok(Service { process, kind, port, _folder: temporary })
    }

    /// In the form that Artel's flags and AWS's variables take.
    pub fn url(&self) -> String {
        let port = self.port;
        match self.kind {
            Kind::Postgres => format!("postgres://artel@127.0.0.1:{port}/postgres"),
            Kind::Kafka => format!("127.0.0.1:{port}"),
            Kind::Etcd | Kind::S3 | Kind::DynamoDb => format!("http://127.0.0.1:{port}"),
        }
    }
}
