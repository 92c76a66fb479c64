//! Running and operating a cluster. A build without the feature has the flags, and says what it lacks.

#[cfg(feature = "cluster")]
mod commands;
#[cfg(feature = "cluster")]
mod node;

#[cfg(not(feature = "cluster"))]
pub use absent::{drain, serve, status};
#[cfg(feature = "cluster")]
pub use {
    commands::{drain, status},
    node::serve,
};

use clap::builder::FalseyValueParser;

use crate::options::etcd_url;

#[derive(clap::Args)]
struct EtcdOption {
    /// The URLs of the cluster's etcd, with commas between them
    #[arg(long, env = "ARTEL_ETCD", value_name = "URLS", value_delimiter = ',', value_parser = etcd_url,
        hide_env_values = true, required = true)]
    etcd: Vec<url::Url>,
}

#[derive(clap::Args)]
pub struct StatusOptions {
    /// Also name the owner of this file
    #[arg(long, env = "ARTEL_FILE", value_name = "ID")]
    file: Option<String>,
    /// Print one JSON object
    #[arg(long, env = "ARTEL_JSON", value_parser = FalseyValueParser::new())]
    json: bool,
    #[command(flatten)]
    cluster: EtcdOption,
}

#[derive(clap::Args)]
pub struct DrainOptions {
    /// The node's address or URL, as `artel status` shows them
    host: String,
    #[command(flatten)]
    cluster: EtcdOption,
}

#[cfg(not(feature = "cluster"))]
mod absent {
    use anyhow::{Result, bail};

    use crate::{data::DataFolder, options::ServeOptions, stores::NO_CLUSTER};

    pub async fn serve(_: &ServeOptions, _: &DataFolder, _: impl Future<Output = ()>) -> Result<()> {
        bail!(NO_CLUSTER)
    }

    pub async fn status(_: &super::StatusOptions) -> Result<()> {
        bail!(NO_CLUSTER)
    }

    pub async fn drain(_: &super::DrainOptions) -> Result<()> {
        bail!(NO_CLUSTER)
    }
}
