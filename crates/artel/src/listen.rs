//! Accepts connections, with or without TLS.

use std::{io, net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use axum::Router;
use axum_server::{
    Handle,
    accept::NoDelayAcceptor,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use hyper_util::rt::TokioTimer;
use tokio::net::{TcpListener, TcpSocket};

use crate::options::ServeOptions;

/// Also how long an idle connection is kept. Clients give theirs up sooner.
const HEADER_TIME: Duration = Duration::from_secs(120);
/// Everyone comes back at once after a restart.
const BACKLOG: u32 = 4096;

pub struct Listener {
    socket: TcpListener,
    tls: Option<RustlsConfig>,
    pub url: String,
}

impl Listener {
    pub async fn bind(options: &ServeOptions) -> Result<Listener> {
        let mut tls = None;
        if let (Some(cert), Some(key)) = (&options.tls_cert, &options.tls_key) {
            let cannot =
                || format!("cannot use the certificate {} with the key {}", cert.display(), key.display());
            tls = Some(RustlsConfig::from_pem_file(cert, key).await.with_context(cannot)?);
        }
        let socket = bind(options.listen).with_context(|| format!("cannot listen on {}", options.listen))?;
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, socket.local_addr()?);
        Ok(Listener { socket, tls, url })
    }

    pub async fn serve(self, router: Router, handle: Handle<SocketAddr>) -> io::Result<()> {
        let mut server = axum_server::Server::from_listener(self.socket).handle(handle);
        server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(HEADER_TIME);
        let service = router.into_make_service_with_connect_info::<SocketAddr>();
        match self.tls {
            Some(tls) => {
                server.acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor)).serve(service).await
            }
            None => server.acceptor(NoDelayAcceptor).serve(service).await,
        }
    }
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let a second process take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
