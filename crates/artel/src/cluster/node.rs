//! Runs some of the roles as one node of a cluster.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use artel_gateway::Gateway;
use artel_host::{Courier, Host, Relays};
use artel_jobs::Jobs;
use artel_links::{Claims, Downlinks, Tls, Uplinks, hand_over_files};
use artel_router::{Directory, Node, Phase, Role, Router};
use futures_util::future::OptionFuture;
use prometheus_client::metrics::gauge::Gauge;
use tokio::{
    net::TcpListener,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    data::{self, DataFolder},
    options::{self, ServeOptions},
    server::Base,
};

const REPORT_EVERY: Duration = Duration::from_secs(2);
const ELECTION_EVERY: Duration = Duration::from_secs(1);
/// On SIGTERM, files that have not been handed over by then move as after a crash.
const LAST_DRAIN_TIME: Duration = Duration::from_secs(20);

pub async fn serve(
    options: &ServeOptions,
    folder: &DataFolder,
    told_to_stop: impl Future<Output = ()>,
) -> Result<()> {
    let secret =
        data::from_environment("ARTEL_SECRET")?.context("the nodes of a cluster must share ARTEL_SECRET")?;
    let admin_key = data::from_environment("ARTEL_ADMIN_KEY")?;
    let tls = Tls::new(&secret).map_err(|error| anyhow!("cannot make the key for links: {error}"))?;
    let internal = options.cluster.internal_listen.unwrap_or(SocketAddr::new(options.listen.ip(), 0));
    let links = TcpListener::bind(internal).await.with_context(|| format!("cannot listen on {internal}"))?;
    let mut base = Base::open(options, folder, &secret, admin_key.as_deref()).await?;
    let node = describe(options, links.local_addr()?, &base.listener.url)?;
    let has = |role| node.roles.contains(&role);
    let router = Router::join(Directory::connect(&options.cluster.etcd).await?, node.clone()).await?;

    let (config, registry) = (options.host(), &mut base.registry);
    let claims = Arc::new(Claims(router.clone()));
    let host = has(Role::Owner).then(|| Host::start(base.files.clone(), config, Some(claims), registry));
    let relays = has(Role::Relay).then(|| Relays::start(config.owner.presence_bytes, registry));
    let connected = Gauge::default();
    registry.register("links", "Links that gateways and API nodes hold to this node", connected.clone());
    tokio::spawn(Downlinks { tls: tls.clone(), host: host.clone(), relays, connected }.serve(links));
    let gateway = has(Role::Gateway).then(|| {
        let links = Arc::new(Uplinks::new(router.clone(), tls.clone()));
        let gateway =
            Gateway::start(base.gate.clone(), links.clone(), links.clone(), options.gateway(), registry);
        links.connect(&[Role::Owner, Role::Relay], Arc::new(gateway.clone()));
        gateway
    });
    let links = Arc::new(Uplinks::new(router.clone(), tls.clone()));
    let courier = Courier::new(base.files.clone(), config.owner, links.clone());
    if has(Role::Api) {
        links.connect(&[Role::Owner], courier.clone());
    }
    let draining = CancellationToken::new();
    let jobs = has(Role::Jobs).then(|| {
        tokio::spawn(run_jobs_when_elected(
            router.clone(),
            base.jobs.clone(),
            options.cluster.kafka.clone(),
            draining.clone(),
        ))
    });
    tokio::spawn(report_load(router.clone(), host.clone(), gateway.clone()));
    let http = base.serve(options, courier, gateway.clone(), Some(Arc::new(Neighbours(router.clone()))));
    http.greet(options, folder).await?;

    let stopping = CancellationToken::new();
    let drain = async {
        stopping.run_until_cancelled(router.asked_to_drain()).await;
        tracing::info!("draining");
        router.describe(|node| node.phase = Phase::Draining);
        draining.cancel();
        tokio::join!(
            OptionFuture::from(host.as_ref().map(|host| hand_over_files(host, &router, &tls))),
            OptionFuture::from(gateway.as_ref().map(Gateway::drain)),
            OptionFuture::from(jobs),
        );
        router.describe(|node| (node.phase, node.files, node.sockets) = (Phase::Drained, 0, 0));
        stopping.cancelled().await;
    };
    let deadline = async {
        told_to_stop.await;
        tracing::info!("shutting down");
        stopping.cancel();
        sleep(LAST_DRAIN_TIME).await;
        tracing::error!("gave up draining; clients keep unsaved edits");
    };
    tokio::select! {
        () = drain => {}
        () = deadline => {}
    }
    router.leave().await;
    http.stop().await
}

fn describe(options: &ServeOptions, internal: SocketAddr, url: &str) -> Result<Node> {
    let role = |role: &options::Role| match role {
        options::Role::Api => Role::Api,
        options::Role::Gateway => Role::Gateway,
        options::Role::Owner => Role::Owner,
        options::Role::Relay => Role::Relay,
        options::Role::Jobs => Role::Jobs,
    };
    let (mut address, mut url) = (internal.to_string(), url::Url::parse(url)?);
    if let Some(host) = &options.cluster.advertise {
        address = format!("{host}:{}", internal.port());
        url.set_host(Some(&host.to_string()))?;
    } else if options.listen.ip().is_unspecified() || internal.ip().is_unspecified() {
        ensure!(
            !internal.ip().is_unspecified(),
            "say with --advertise by what name other nodes reach this one"
        );
        url.set_ip_host(internal.ip()).map_err(|()| anyhow!("{url} has no host"))?;
    }
    Ok(Node {
        address,
        url: url.origin().ascii_serialization(),
        version: env!("CARGO_PKG_VERSION").into(),
        roles: options.cluster.roles.iter().map(role).collect(),
        headroom_bytes: options.host().memory_bytes,
        ..Node::default()
    })
}

async fn report_load(router: Router, host: Option<Host>, gateway: Option<Gateway>) {
    loop {
        router.describe(|node| {
            node.headroom_bytes = host.as_ref().map_or(0, Host::headroom_bytes) >> 20 << 20;
            node.files = host.as_ref().map_or(0, |host| host.open_files().len() as u64);
            node.sockets = gateway.as_ref().map_or(0, Gateway::open_sockets);
        });
        sleep(REPORT_EVERY).await;
    }
}

async fn run_jobs_when_elected(
    router: Router,
    setup: artel_jobs::Setup,
    kafka: Vec<String>,
    draining: CancellationToken,
) {
    while !draining.is_cancelled() {
        if let Ok(Some(claim)) = router.claim_jobs().await {
            tracing::info!("running the jobs");
            let jobs = match kafka.is_empty() {
                true => Jobs::start(setup.clone()),
                false => Jobs::start_on_kafka(setup.clone(), kafka.clone()),
            };
            draining.run_until_cancelled(router.lost(claim.lease)).await;
            jobs.shutdown().await;
            // Otherwise it ends with the lease.
            let _ = router.release(claim, None).await;
        }
        let _ = timeout(ELECTION_EVERY, draining.cancelled()).await;
    }
}

struct Neighbours(Router);

impl artel_api::Cluster for Neighbours {
    // A silent etcd is no cause: open files go on, and every node would be taken out at once.
    fn unready(&self) -> Option<&'static str> {
        (self.0.own().phase != Phase::Serving).then_some("the node is draining")
    }

    fn gateway_for(&self, file: &str) -> Option<String> {
        self.0.nodes().borrow().choose(Role::Gateway, file, |_| true).map(|node| node.url.clone())
    }

    fn has_api_at(&self, origin: &str) -> bool {
        self.0
            .nodes()
            .borrow()
            .live
            .values()
            .any(|node| node.url == origin && node.roles.contains(&Role::Api))
    }
}
