//! Starts a server: what every node needs, and all the roles in one process.

use std::{io::Write, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use artel_gateway::Gateway;
use artel_host::{Courier, Files, Host, Relays};
use artel_jobs::{History, Jobs, Mailer};
use artel_meta::{Gate, Meta};
use axum_server::Handle;
use prometheus_client::registry::Registry;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{
    data::{self, DataFolder},
    editor,
    listen::Listener,
    options::{Role, ServeOptions},
    stores::Stores,
};

/// How long requests that are under way may take to finish, once the server is told to stop.
const REQUEST_GRACE: Duration = Duration::from_secs(3);

/// What the roles are started on.
pub struct Base {
    pub listener: Listener,
    pub meta: Meta,
    pub gate: Gate,
    pub files: Files,
    pub registry: Registry,
    pub jobs: artel_jobs::Setup,
}

pub struct Http {
    pub url: String,
    /// Where a browser reaches the server, and where a command on this machine does.
    own_url: String,
    local_url: String,
    meta: Meta,
    stopping: CancellationToken,
    handle: Handle<SocketAddr>,
    serving: JoinHandle<std::io::Result<()>>,
}

/// No browser opens the address that stands for every interface.
fn local_url(url: &str) -> String {
    url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
}

impl Base {
    pub async fn open(
        options: &ServeOptions,
        folder: &DataFolder,
        secret: &str,
        admin_key: Option<&str>,
    ) -> Result<Base> {
        let mailer = options.smtp.as_ref().map(|server| Mailer::new(server, &options.mail_from)).transpose();
        let mailer = mailer
            .map_err(|error| anyhow::anyhow!("cannot send mail with --smtp and --mail-from: {error}"))?;
        let listener = Listener::bind(options).await?;
        let Stores { meta, journal, blobs } = options.stores.open(folder).await?;
        if options.stores.database.is_some() {
            folder.write(data::ELSEWHERE, "The server of this folder was started with --database.")?;
        }
        if let Some(key) = admin_key {
            meta.install_admin_key(key).await?;
        }
        let gate = Gate::start(&meta, secret).await?;
        let mut registry = Registry::with_prefix("artel");
        registry.register_collector(Box::new(crate::usage::Usage(blobs.clone())));
        let files = Files::new(meta.clone(), journal, blobs);
        let jobs = artel_jobs::Setup {
            history: History { meta: meta.clone(), files: files.clone(), periods: options.periods() },
            gate: gate.clone(),
            mailer,
            public_url: options.public_url.clone().unwrap_or_else(|| local_url(&listener.url)),
            metrics: artel_jobs::Metrics::new(&mut registry),
        };
        Ok(Base { listener, meta, gate, files, registry, jobs })
    }

    pub fn serve(
        self,
        options: &ServeOptions,
        courier: Arc<Courier>,
        gateway: Option<Gateway>,
        cluster: Option<Arc<dyn artel_api::Cluster>>,
    ) -> Http {
        let Base { listener, meta, gate, files, registry, jobs } = self;
        let (url, stopping, handle) = (listener.url.clone(), CancellationToken::new(), Handle::new());
        let config = artel_api::Config {
            serves_api: options.cluster.roles.contains(&Role::Api),
            listen_url: url.clone(),
            public_url: options.public_url.clone(),
            cdn_url: options.cdn_url.clone(),
            behind_proxy: options.public_url.is_some() && options.tls_cert.is_none(),
            allowed_origins: options.allowed_origins.clone(),
            sends_mail: options.smtp.is_some(),
            token_lifetime: Duration::from_secs(options.token_secs),
            limits: options.import_limits(),
            image_pixels: options.limits.max_image_pixels as u64,
            imports: options.limits.max_imports,
            changes_bytes: options.limits.max_changes_bytes.0,
        };
        let services = artel_api::Services {
            meta: meta.clone(),
            gate,
            files,
            courier,
            upgrade: gateway.map(|gateway| Box::new(move |request| gateway.upgrade(request)) as _),
            cluster,
            editor: editor::serve,
            stopping: stopping.clone(),
        };
        let serving =
            tokio::spawn(listener.serve(artel_api::router(config, services, registry), handle.clone()));
        // A certificate names the public address, not the local one.
        let local_url = if options.tls_cert.is_some() { jobs.public_url.clone() } else { local_url(&url) };
        Http { url, own_url: jobs.public_url, local_url, meta, stopping, handle, serving }
    }
}

impl Http {
    pub async fn greet(&self, options: &ServeOptions, folder: &DataFolder) -> Result<()> {
        folder.write(data::ADDRESS, &self.local_url)?;
        let mut greeting = format!("Artel is listening on {}\n", self.url);
        if options.cluster.roles.contains(&Role::Api)
            && let Some(code) = self.meta.first_run().await?
        {
            greeting += &format!("Sign in: {}/sign-in?code={}\n", self.own_url, code.secret);
        }
        // Nobody may be reading, which is no reason not to serve.
        let _ = std::io::stdout().write_all(greeting.as_bytes());
        Ok(())
    }

    pub async fn stop(self) -> Result<()> {
        self.stopping.cancel();
        self.handle.graceful_shutdown(Some(REQUEST_GRACE));
        self.serving.await?.context("the server stopped accepting connections")
    }
}

/// Every role in one process.
pub struct Server {
    pub http: Http,
    pub admin_key: String,
    host: Host,
    gateway: Gateway,
    jobs: artel_jobs::Setup,
}

impl Server {
    pub async fn start(options: &ServeOptions, folder: &DataFolder) -> Result<Server> {
        let admin_key = folder.secret("ARTEL_ADMIN_KEY", data::ADMIN_KEY)?;
        let secret = folder.secret("ARTEL_SECRET", data::SECRET)?;
        let mut base = Base::open(options, folder, &secret, Some(&admin_key)).await?;
        let (host_config, gateway_config) = (options.host(), options.gateway());
        let host = Host::start(base.files.clone(), host_config, None, &mut base.registry);
        let relays = Relays::start(host_config.owner.presence_bytes, &mut base.registry);
        let (to_owners, to_relays) = (Arc::new(host.clone()), Arc::new(relays.clone()));
        let gateway =
            Gateway::start(base.gate.clone(), to_owners, to_relays, gateway_config, &mut base.registry);
        host.attach(gateway_config.number, Arc::new(gateway.clone()));
        relays.attach(gateway_config.number, Arc::new(gateway.clone()));
        let jobs = base.jobs.clone();
        let http = base.serve(options, Courier::of(&host), Some(gateway.clone()), None);
        Ok(Server { http, admin_key, host, gateway, jobs })
    }

    /// Requests end first, since they may need an owner. Sockets end last, so that they hear what was saved.
    pub async fn stop(self) -> Result<()> {
        let served = self.http.stop().await;
        self.host.shutdown().await;
        self.gateway.shutdown().await;
        served
    }
}

pub async fn serve(options: &ServeOptions) -> Result<()> {
    let told_to_stop = stop_signal()?;
    options.cluster.check()?;
    // Each socket is an open file, and many systems start a process with room for only 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    let folder = DataFolder::try_lock(&options.data)?.with_context(|| {
        format!("another server is already using the data folder {}", options.data.display())
    })?;
    if !options.cluster.etcd.is_empty() {
        return crate::cluster::serve(options, &folder, told_to_stop).await;
    }
    let server = Server::start(options, &folder).await?;
    server.http.greet(options, &folder).await?;
    let jobs = Jobs::start(server.jobs.clone());
    told_to_stop.await;
    tracing::info!("shutting down");
    tokio::join!(server.stop(), jobs.shutdown()).0
}

/// Listens from the call on, so that a signal during start-up is not fatal.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
