//! Runs every role in one process, on the stores of a data folder.

use std::{io::Write, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use artel_gateway::Gateway;
use artel_host::{Files, Host, Relays};
use artel_jobs::{History, Jobs, Mailer};
use artel_meta::{Gate, Meta};
use artel_store::{Blobs, SqliteJournal};
use axum_server::Handle;
use prometheus_client::registry::Registry;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{
    data::{self, DataFolder},
    editor,
    listen::Listener,
    options::ServeOptions,
};

/// How long requests that are under way may take to finish, once the server is told to stop.
const REQUEST_GRACE: Duration = Duration::from_secs(3);

pub struct Server {
    pub listen_url: String,
    pub admin_key: String,
    meta: Meta,
    files: Files,
    host: Host,
    gateway: Gateway,
    stopping: CancellationToken,
    http: Handle<SocketAddr>,
    serving: JoinHandle<std::io::Result<()>>,
    gate: Gate,
}

impl Server {
    pub async fn start(options: &ServeOptions, folder: &DataFolder) -> Result<Server> {
        let listener = Listener::bind(options).await?;
        let admin_key = folder.secret("ARTEL_ADMIN_KEY", data::ADMIN_KEY)?;
        let secret = folder.secret("ARTEL_SECRET", data::SECRET)?;
        let cannot_open = |name| format!("cannot open {}", folder.join(name).display());
        // Its message has the cause already.
        let meta =
            Meta::open(&folder.database("meta.sqlite")?).await.map_err(|error| anyhow::anyhow!("{error}"));
        let meta = meta.with_context(|| cannot_open("meta.sqlite"))?;
        let journal = SqliteJournal::open(&folder.database("journal.sqlite")?).await;
        let journal = journal.with_context(|| cannot_open("journal.sqlite"))?;
        let blobs = Blobs::folder(&folder.join("blobs")).with_context(|| cannot_open("blobs"))?;
        meta.install_admin_key(&admin_key).await?;
        let gate = Gate::start(&meta, &secret).await?;

        let mut registry = Registry::with_prefix("artel");
        registry.register_collector(Box::new(crate::usage::Usage(blobs.clone())));
        let (host_config, gateway_config) = (options.host(), options.gateway());
        let files = Files::new(meta.clone(), Arc::new(journal), blobs);
        let host = Host::start(files.clone(), host_config, &mut registry);
        let relays = Relays::start(host_config.owner.presence_bytes);
        let (to_owners, to_relays) = (Arc::new(host.clone()), Arc::new(relays.clone()));
        let gateway = Gateway::start(gate.clone(), to_owners, to_relays, gateway_config, &mut registry);
        host.attach(gateway_config.number, Arc::new(gateway.clone()));
        relays.attach(gateway_config.number, Arc::new(gateway.clone()));

        let (listen_url, stopping, http) = (listener.url.clone(), CancellationToken::new(), Handle::new());
        let config = artel_api::Config {
            listen_url: listen_url.clone(),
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
        let sockets = gateway.clone();
        let services = artel_api::Services {
            meta: meta.clone(),
            gate: gate.clone(),
            files: files.clone(),
            host: host.clone(),
            upgrade: Box::new(move |request| sockets.upgrade(request)),
            editor: editor::serve,
            stopping: stopping.clone(),
        };
        let serving =
            tokio::spawn(listener.serve(artel_api::router(config, services, registry), http.clone()));
        Ok(Server { listen_url, admin_key, meta, files, host, gateway, stopping, http, serving, gate })
    }

    /// Requests end first, since they may need an owner. Sockets end last, so that they hear what was saved.
    pub async fn stop(self) -> Result<()> {
        self.stopping.cancel();
        self.http.graceful_shutdown(Some(REQUEST_GRACE));
        let served = self.serving.await;
        self.host.shutdown().await;
        self.gateway.shutdown().await;
        served?.context("the server stopped accepting connections")
    }
}

pub async fn serve(options: &ServeOptions) -> Result<()> {
    let told_to_stop = stop_signal()?;
    let mailer = options.smtp.as_ref().map(|server| Mailer::new(server, &options.mail_from)).transpose();
    let mailer =
        mailer.map_err(|error| anyhow::anyhow!("cannot send mail with --smtp and --mail-from: {error}"))?;
    let folder = DataFolder::try_lock(&options.data)?.with_context(|| {
        format!("another server is already using the data folder {}", options.data.display())
    })?;
    let server = Server::start(options, &folder).await?;
    // No browser opens the address that stands for every interface.
    let local_url = server.listen_url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");
    let own_url = options.public_url.clone().unwrap_or_else(|| local_url.clone());
    // A certificate names the public address, not the local one.
    folder.write(data::ADDRESS, if options.tls_cert.is_some() { &own_url } else { &local_url })?;

    let mut greeting = format!("Artel is listening on {}\n", server.listen_url);
    if let Some(code) = server.meta.first_run().await? {
        greeting += &format!("Sign in: {own_url}/sign-in?code={}\n", code.secret);
    }
    let jobs = Jobs::start(&server.meta, &server.gate, mailer, own_url);
    let (meta, files) = (server.meta.clone(), server.files.clone());
    jobs.draw_thumbnails(&server.gate, meta.clone(), files.clone());
    jobs.keep_history(&server.gate, History { meta, files, periods: options.periods() });
    // Nobody may be reading, which is no reason not to serve.
    let _ = std::io::stdout().write_all(greeting.as_bytes());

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
