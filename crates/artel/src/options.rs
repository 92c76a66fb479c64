//! The server's flags. docs/configuration.md lists them, and a test keeps it complete.

use std::{fmt, net::SocketAddr, path::PathBuf, str::FromStr, time::Duration};

use artel_document::Limits;
use artel_formats::ImportLimits;
use artel_gateway::GatewayConfig;
use artel_host::{Broadcast, HostConfig, OwnerConfig};
use artel_jobs::Periods;
use clap::{Parser, ValueEnum, builder::RangedU64ValueParser};

use crate::stores::StoreOptions;

pub const DEFAULT_DATA: &str = "artel-data";

const DAY_SECS: u64 = 24 * 3600;

/// Keeps sums of times far from overflow.
const LONGEST_SECS: u64 = 10 * 365 * 24 * 3600;

#[derive(Parser)]
pub struct ServeOptions {
    /// The folder that holds all data
    #[arg(long, env = "ARTEL_DATA", value_name = "DIR", default_value = DEFAULT_DATA)]
    pub data: PathBuf,
    /// The address to listen on
    #[arg(long, env = "ARTEL_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7400", value_parser = address)]
    pub listen: SocketAddr,
    /// The origin at which people reach the server, such as https://design.example.com
    #[arg(long, env = "ARTEL_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub public_url: Option<String>,
    /// The origin of a CDN from which clients fetch chunks, images and fonts
    #[arg(long, env = "ARTEL_CDN_URL", value_name = "URL", value_parser = origin)]
    pub cdn_url: Option<String>,
    /// Serve HTTPS with this PEM certificate chain
    #[arg(long, env = "ARTEL_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, env = "ARTEL_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// The origins of applications that embed Artel, with commas between them, or *
    #[arg(long, env = "ARTEL_ALLOWED_ORIGINS", value_name = "URLS", value_delimiter = ',', value_parser = allowed)]
    pub allowed_origins: Vec<String>,
    /// Send mail through this server: host:port, or an smtp:// or smtps:// URL
    #[arg(long, env = "ARTEL_SMTP", value_name = "URL", hide_env_values = true)]
    pub smtp: Option<String>,
    /// The sender of mail
    #[arg(long, env = "ARTEL_MAIL_FROM", value_name = "ADDRESS", default_value = "Artel <artel@localhost>")]
    pub mail_from: String,
    /// When others hear of a change
    #[arg(long, env = "ARTEL_BROADCAST", value_enum, default_value = "saved")]
    broadcast: BroadcastMode,
    /// How long after a change a checkpoint is taken
    #[arg(long, env = "ARTEL_CHECKPOINT_SECS", value_name = "N", value_parser = secs(1),
        default_value_t = OwnerConfig::default().checkpoint_ms / 1000)]
    checkpoint_secs: u64,
    /// How long the journal keeps changes that a checkpoint covers
    #[arg(long, env = "ARTEL_JOURNAL_KEEP_SECS", value_name = "N", value_parser = secs(0),
        default_value_t = HostConfig::default().journal_keep.as_secs())]
    journal_keep_secs: u64,
    /// How long a file that nobody has open stays in memory
    #[arg(long, env = "ARTEL_IDLE_SECS", value_name = "N", value_parser = secs(0),
        default_value_t = OwnerConfig::default().idle_ms / 1000)]
    idle_secs: u64,
    /// How long a page that nobody edits stays in memory
    #[arg(long, env = "ARTEL_COLD_SECS", value_name = "N", value_parser = secs(0),
        default_value_t = OwnerConfig::default().cold_ms / 1000)]
    cold_secs: u64,
    /// With this much in decoded pages, those that are not being edited are dropped
    #[arg(long, env = "ARTEL_MEMORY_BYTES", value_name = "SIZE",
        default_value_t = Size(HostConfig::default().memory_bytes))]
    memory_bytes: Size,
    /// How long a socket's token and a signed URL last
    #[arg(long, env = "ARTEL_TOKEN_SECS", value_name = "N", value_parser = secs(1).range(1..=3600), default_value_t = 600)]
    pub token_secs: u64,
    /// How long after editing an automatic version is taken, and how often while it goes on
    #[arg(long, env = "ARTEL_VERSION_SECS", value_name = "N", value_parser = secs(1),
        default_value_t = Periods::default().version.as_secs())]
    version_secs: u64,
    /// How long a checkpoint is kept once there is a newer one
    #[arg(long, env = "ARTEL_CHECKPOINT_KEEP_DAYS", value_name = "N", value_parser = days(),
        default_value_t = Periods::default().checkpoints.as_secs() / DAY_SECS)]
    checkpoint_keep_days: u64,
    /// How long a chunk, upload or image is kept once nothing needs it
    #[arg(long, env = "ARTEL_UNUSED_KEEP_DAYS", value_name = "N", value_parser = days(),
        default_value_t = Periods::default().unused_blobs.as_secs() / DAY_SECS)]
    unused_keep_days: u64,
    /// How long a file stays in the trash
    #[arg(long, env = "ARTEL_TRASH_KEEP_DAYS", value_name = "N", value_parser = days(),
        default_value_t = Periods::default().trash.as_secs() / DAY_SECS)]
    trash_keep_days: u64,
    /// How the log is written
    #[arg(long, env = "ARTEL_LOG_FORMAT", value_enum, default_value = "text")]
    pub log_format: LogFormat,
    #[command(flatten)]
    pub stores: StoreOptions,
    #[command(flatten)]
    pub cluster: ClusterOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LogFormat {
    Text,
    /// One object a line
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Role {
    Api,
    Gateway,
    Owner,
    Relay,
    Jobs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterOptions {
    /// Join the cluster whose etcd is at these URLs, with commas between them
    #[arg(long, env = "ARTEL_ETCD", value_name = "URLS", value_delimiter = ',', value_parser = etcd_url,
        hide_env_values = true, requires_all = ["database", "blobs"])]
    pub etcd: Vec<url::Url>,
    /// What this node does, with commas between them
    #[arg(
        long,
        env = "ARTEL_ROLES",
        value_enum,
        value_delimiter = ',',
        default_value = "api,gateway,owner,relay,jobs"
    )]
    pub roles: Vec<Role>,
    /// Pass events through the Kafka brokers at these addresses, with commas between them
    #[arg(long, env = "ARTEL_KAFKA", value_name = "ADDRS", value_delimiter = ',', requires = "etcd")]
    pub kafka: Vec<String>,
    /// The address at which to take links from other nodes [default: a free port beside --listen]
    #[arg(long, env = "ARTEL_INTERNAL_LISTEN", value_name = "ADDR", value_parser = address, requires = "etcd")]
    pub internal_listen: Option<SocketAddr>,
    /// The name or IP address by which others reach this node, if it listens on every interface
    #[arg(long, env = "ARTEL_ADVERTISE", value_name = "HOST", value_parser = url::Host::parse, requires = "etcd")]
    pub advertise: Option<url::Host>,
}

impl ClusterOptions {
    pub fn check(&self) -> anyhow::Result<()> {
        let has_all = Role::value_variants().iter().all(|role| self.roles.contains(role));
        anyhow::ensure!(
            has_all || !self.etcd.is_empty(),
            "a node with only some roles needs --etcd to find the others"
        );
        Ok(())
    }
}

pub fn etcd_url(text: &str) -> Result<url::Url, String> {
    let text = if text.contains("://") { text.trim().into() } else { format!("http://{}", text.trim()) };
    let url = url::Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "expected a URL such as http://127.0.0.1:2379".into())
}

#[derive(Clone, Copy, ValueEnum)]
enum BroadcastMode {
    /// Once the journal has it
    Saved,
    /// At once; the journal is written every 0.5 s
    Early,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits (a SIZE is in bytes, or like 16MB)")]
pub struct LimitOptions {
    /// One socket message from a client
    #[arg(long, env = "ARTEL_MAX_MESSAGE_BYTES", value_name = "SIZE", value_parser = message_size,
        default_value_t = Size(GatewayConfig::default().message_bytes as u64))]
    max_message_bytes: Size,
    /// One batch of operations, or its effects
    #[arg(long, env = "ARTEL_MAX_BATCH_BYTES", value_name = "SIZE", default_value_t = Size(Limits::default().batch_bytes))]
    max_batch_bytes: Size,
    /// The JSON of one request to the changes route
    #[arg(long, env = "ARTEL_MAX_CHANGES_BYTES", value_name = "SIZE", default_value_t = Size(32 << 20))]
    pub max_changes_bytes: Size,
    /// A property's name
    #[arg(long, env = "ARTEL_MAX_KEY_BYTES", value_name = "SIZE", default_value_t = Size(Limits::default().key_bytes as u64))]
    max_key_bytes: Size,
    /// A property's value
    #[arg(long, env = "ARTEL_MAX_VALUE_BYTES", value_name = "SIZE",
        default_value_t = Size(Limits::default().value_bytes as u64))]
    max_value_bytes: Size,
    /// Arrays and maps within one another, in one value
    #[arg(long, env = "ARTEL_MAX_VALUE_NESTING", value_name = "N", value_parser = count(Limits::MOST_NESTING as u32),
        default_value_t = Limits::default().value_nesting)]
    max_value_nesting: usize,
    /// Properties on one object
    #[arg(long, env = "ARTEL_MAX_PROPERTIES", value_name = "N", value_parser = count(u32::MAX),
        default_value_t = Limits::default().properties)]
    max_properties: usize,
    /// The depth of a file's tree
    #[arg(long, env = "ARTEL_MAX_TREE_DEPTH", value_name = "N", value_parser = count(u32::MAX),
        default_value_t = Limits::default().tree_depth)]
    max_tree_depth: usize,
    /// An object's position among its siblings
    #[arg(long, env = "ARTEL_MAX_POSITION_BYTES", value_name = "SIZE",
        default_value_t = Size(Limits::default().position_bytes as u64))]
    max_position_bytes: Size,
    /// A file's objects, before compression
    #[arg(long, env = "ARTEL_MAX_FILE_BYTES", value_name = "SIZE", default_value_t = Size(Limits::default().file_bytes))]
    max_file_bytes: Size,
    /// Batches a second from one session; more are slowed, not dropped
    #[arg(long, env = "ARTEL_MAX_BATCH_RATE", value_name = "N", value_parser = count(1_000_000),
        default_value_t = GatewayConfig::default().room.batches_per_second as usize)]
    max_batch_rate: usize,
    /// One person's presence
    #[arg(long, env = "ARTEL_MAX_PRESENCE_BYTES", value_name = "SIZE",
        default_value_t = Size(OwnerConfig::default().presence_bytes as u64))]
    max_presence_bytes: Size,
    /// People in one file
    #[arg(long, env = "ARTEL_MAX_PEOPLE", value_name = "N", value_parser = count(u32::MAX),
        default_value_t = OwnerConfig::default().people)]
    max_people: usize,
    /// One image or video
    #[arg(long, env = "ARTEL_MAX_IMAGE_BYTES", value_name = "SIZE", default_value_t = Size(ImportLimits::default().image_bytes))]
    max_image_bytes: Size,
    /// An image's width times its height
    #[arg(long, env = "ARTEL_MAX_IMAGE_PIXELS", value_name = "N", value_parser = count(u32::MAX),
        default_value_t = 100_000_000)]
    pub max_image_pixels: usize,
    /// An imported file
    #[arg(long, env = "ARTEL_MAX_IMPORT_BYTES", value_name = "SIZE", default_value_t = Size(ImportLimits::default().file_bytes))]
    max_import_bytes: Size,
    /// An imported file, unpacked
    #[arg(long, env = "ARTEL_MAX_UNPACKED_BYTES", value_name = "SIZE",
        default_value_t = Size(ImportLimits::default().unpacked_bytes))]
    max_unpacked_bytes: Size,
    /// Imports that run at once
    #[arg(long, env = "ARTEL_MAX_IMPORTS", value_name = "N", value_parser = count(1_000), default_value_t = 2)]
    pub max_imports: usize,
}

impl ServeOptions {
    pub fn import_limits(&self) -> ImportLimits {
        let limits = &self.limits;
        ImportLimits {
            file_bytes: limits.max_import_bytes.0,
            unpacked_bytes: limits.max_unpacked_bytes.0,
            image_bytes: limits.max_image_bytes.0,
            document: Limits {
                key_bytes: limits.max_key_bytes.in_memory(),
                value_bytes: limits.max_value_bytes.in_memory(),
                value_nesting: limits.max_value_nesting,
                properties: limits.max_properties,
                tree_depth: limits.max_tree_depth,
                position_bytes: limits.max_position_bytes.in_memory(),
                file_bytes: limits.max_file_bytes.0,
                batch_bytes: limits.max_batch_bytes.0,
            },
        }
    }

    pub fn host(&self) -> HostConfig {
        let (defaults, message_bytes) = (OwnerConfig::default(), self.limits.max_message_bytes.in_memory());
        let owner = OwnerConfig {
            limits: self.import_limits().document,
            broadcast: match self.broadcast {
                BroadcastMode::Saved => Broadcast::Saved,
                BroadcastMode::Early => Broadcast::Early,
            },
            // What clients are told that they may send must fit in a message, with room to spare.
            inline_bytes: defaults.inline_bytes.min(message_bytes / 4),
            presence_bytes: self.limits.max_presence_bytes.in_memory().min(message_bytes / 2),
            people: self.limits.max_people,
            checkpoint_ms: self.checkpoint_secs * 1000,
            idle_ms: self.idle_secs * 1000,
            cold_ms: self.cold_secs * 1000,
            ..defaults
        };
        HostConfig {
            owner,
            journal_keep: Duration::from_secs(self.journal_keep_secs),
            memory_bytes: self.memory_bytes.0,
        }
    }

    pub fn periods(&self) -> Periods {
        let days = |days: u64| Duration::from_secs(days * DAY_SECS);
        Periods {
            version: Duration::from_secs(self.version_secs),
            checkpoints: days(self.checkpoint_keep_days),
            unused_blobs: days(self.unused_keep_days),
            trash: days(self.trash_keep_days),
        }
    }

    pub fn gateway(&self) -> GatewayConfig {
        let mut config =
            GatewayConfig { message_bytes: self.limits.max_message_bytes.in_memory(), ..Default::default() };
        config.room.batches_per_second = self.limits.max_batch_rate as u32;
        config
    }
}

fn secs(least: u64) -> RangedU64ValueParser<u64> {
    RangedU64ValueParser::new().range(least..=LONGEST_SECS)
}

fn days() -> RangedU64ValueParser<u64> {
    RangedU64ValueParser::new().range(1..=36_500)
}

fn count(most: u32) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u64::from(most))
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(|mut found| found.next());
    found.ok_or_else(|| "expected a host and port, such as 127.0.0.1:7400".into())
}

/// In the form in which browsers send it.
pub fn origin(text: &str) -> Result<String, String> {
    let url = url::Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let origin = url.as_ref().map(|url| url.origin().ascii_serialization());
    let bare = |origin: &String| url.as_ref().is_some_and(|url| url.as_str() == format!("{origin}/"));
    origin
        .filter(bare)
        .ok_or_else(|| "expected an origin with no path, such as https://design.example.com".into())
}

fn allowed(text: &str) -> Result<String, String> {
    if matches!(text, "*" | "") { Ok(text.into()) } else { origin(text) }
}

fn message_size(text: &str) -> Result<Size, String> {
    let size: Size = text.parse()?;
    if size.0 >= 4 << 10 { Ok(size) } else { Err("a hello needs at least 4KB".into()) }
}

/// A number of bytes. KB, MB and GB are powers of 1,024.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size(pub u64);

impl Size {
    const UNITS: [(&str, u64); 4] = [("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10), ("B", 1)];

    fn in_memory(self) -> usize {
        self.0.try_into().unwrap_or(usize::MAX)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Size, String> {
        let text = text.to_ascii_uppercase().replace("IB", "B");
        let with_unit = Size::UNITS.iter().find_map(|&(name, unit)| Some((text.strip_suffix(name)?, unit)));
        let (number, unit) = with_unit.unwrap_or((&text, 1));
        let bytes = number.trim().parse::<u64>().ok().and_then(|number| number.checked_mul(unit));
        bytes
            .filter(|&bytes| bytes > 0)
            .map(Size)
            .ok_or_else(|| "expected a size above 0, such as 4096 or 16MB".into())
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, unit) =
            Size::UNITS.into_iter().find(|(_, unit)| self.0.is_multiple_of(*unit)).unwrap_or(("B", 1));
        write!(f, "{}{name}", self.0 / unit)
    }
}
