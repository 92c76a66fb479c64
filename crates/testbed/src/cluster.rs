//! Nodes on a set of services.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use tempfile::TempDir;

use crate::{
    AWS_KEY, BUCKET, Kind, Process, Service,
    process::{Ready, free_port},
};

pub const ADMIN_KEY: &str = "a key for a local cluster";

pub struct Services {
    pub postgres: Service,
    pub etcd: Service,
    pub s3: Service,
    /// Without it, the journal is in PostgreSQL.
    pub dynamodb: Option<Service>,
    pub kafka: Option<Service>,
}

impl Services {
    /// PostgreSQL, etcd and S3, and those of the others that `with` names.
    pub fn start(with: &[Kind]) -> Result<Services> {
        let optional = |kind| with.contains(&kind).then(|| Service::start(kind)).transpose();
        Ok(Services {
            postgres: Service::start(Kind::Postgres)?,
            etcd: Service::start(Kind::Etcd)?,
            s3: Service::start(Kind::S3)?,
            dynamodb: optional(Kind::DynamoDb)?,
            kafka: optional(Kind::Kafka)?,
        })
    }

    /// The variables that point `artel` at the services.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let mut variables = vec![
            ("ARTEL_DATABASE", self.postgres.url()),
            ("ARTEL_BLOBS", format!("s3://{BUCKET}")),
            ("ARTEL_ETCD", self.etcd.url()),
            ("ARTEL_SECRET", "a secret for a local cluster".into()),
            ("ARTEL_ADMIN_KEY", ADMIN_KEY.into()),
            ("AWS_ENDPOINT_URL_S3", self.s3.url()),
            ("AWS_ACCESS_KEY_ID", AWS_KEY.into()),
            ("AWS_SECRET_ACCESS_KEY", AWS_KEY.into()),
            ("AWS_REGION", "us-east-1".into()),
            ("AWS_EC2_METADATA_DISABLED", "true".into()),
        ];
        if let Some(dynamodb) = &self.dynamodb {
            variables.push(("ARTEL_JOURNAL", "dynamodb://artel-journal".into()));
            variables.push(("AWS_ENDPOINT_URL_DYNAMODB", dynamodb.url()));
        }
        variables.extend(self.kafka.as_ref().map(|kafka| ("ARTEL_KAFKA", kafka.url())));
        variables
    }
}

pub struct Node {
    pub process: Process,
    pub url: String,
    /// Where other nodes reach it, and its name for `artel drain`.
    pub address: String,
    _folder: TempDir,
}

pub struct Cluster {
    /// Before the services, so that they end first.
    pub nodes: Vec<Node>,
    pub services: Services,
    binary: PathBuf,
}

impl Cluster {
    /// Two fronts, three owners and two relays.
    pub const LAYOUT: [&str; 7] =
        ["api,gateway,jobs", "api,gateway,jobs", "owner", "owner", "owner", "relay", "relay"];

    /// Starts a node for each list of roles, all at once.
    pub fn start(binary: &Path, services: Services, layout: &[&str], flags: &[&str]) -> Result<Cluster> {
        let mut cluster = Cluster { nodes: Vec::new(), services, binary: binary.into() };
        for roles in layout {
            let (folder, port) = (TempDir::with_prefix("artel-")?, free_port());
            let address = format!("127.0.0.1:{}", free_port());
            let mut command = cluster.artel();
            command.args(["serve", "--roles", roles, "--listen", &format!("127.0.0.1:{port}")]);
            command.args(["--internal-listen", &address]).args(flags).current_dir(folder.path());
            let (log, ready) = (folder.path().join("log"), Ready::Answers(port, "/readyz"));
            let mut process = Process::new(format!("{roles} at {address}"), command, log, ready, "KILL");
            process.spawn()?;
            cluster.nodes.push(Node {
                process,
                url: format!("http://127.0.0.1:{port}"),
                address,
                _folder: folder,
            });
        }
        cluster.nodes.iter_mut().try_for_each(|node| node.process.wait_until_ready())?;
        Ok(cluster)
    }

    /// The binary, pointed at this cluster's services and at no others.
    pub fn artel(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.env_clear().envs(env::var_os("ARTEL_LOG").map(|filter| ("ARTEL_LOG", filter)));
        command.envs(self.services.environment());
        command
    }
}
