//! Every link is TLS, and both ends show a certificate whose key comes from the cluster's secret. So there
//! is nothing to issue or renew, and only a node that has the secret gets in.

use std::{error::Error, io, sync::Arc, time::Duration};

use rcgen::{CertificateParams, KeyPair, PKCS_ED25519};
use rustls::{
    ClientConfig, RootCertStore, ServerConfig,
    crypto::CryptoProvider,
    pki_types::{PrivatePkcs8KeyDer, ServerName},
    server::WebPkiClientVerifier,
    version::TLS13,
};
use sha2::{Digest, Sha256};
use tokio::{net::TcpStream, time::timeout};
use tokio_rustls::{TlsAcceptor, TlsConnector, TlsStream};

const NAME: &str = "artel";
/// Nodes that share no version refuse each other.
const PROTOCOL: &[u8] = b"artel-link/1";
const HANDSHAKE_TIME: Duration = Duration::from_secs(3);

/// What comes before an Ed25519 seed in PKCS #8, by RFC 8410.
const PKCS8_PREFIX: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

pub(crate) type Stream = TlsStream<TcpStream>;

#[derive(Clone)]
pub struct Tls {
    connector: TlsConnector,
    acceptor: TlsAcceptor,
}

#[allow(deprecated, reason = "it is the provider that the rest of the server uses")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

impl Tls {
    pub fn new(secret: &str) -> Result<Tls, Box<dyn Error + Send + Sync>> {
        let key = PrivatePkcs8KeyDer::from(
            [&PKCS8_PREFIX[..], &Sha256::digest(format!("link\n{secret}"))].concat(),
        );
        let pair = KeyPair::from_pkcs8_der_and_sign_algo(&key, &PKCS_ED25519)?;
        let chain = vec![CertificateParams::new([NAME.into()])?.self_signed(&pair)?.der().clone()];
        let mut roots = RootCertStore::empty();
        roots.add(chain[0].clone())?;
        let (roots, provider) = (Arc::new(roots), provider());
        let mut client = ClientConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&[&TLS13])?
            .with_root_certificates(roots.clone())
            .with_client_auth_cert(chain.clone(), key.clone_key().into())?;
        let mut server = ServerConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&[&TLS13])?
            .with_client_cert_verifier(WebPkiClientVerifier::builder_with_provider(roots, provider).build()?)
            .with_single_cert(chain, key.into())?;
        (client.alpn_protocols, server.alpn_protocols) = (vec![PROTOCOL.into()], vec![PROTOCOL.into()]);
        Ok(Tls { connector: Arc::new(client).into(), acceptor: Arc::new(server).into() })
    }

    pub(crate) async fn connect(&self, address: &str) -> io::Result<Stream> {
        let handshake = async {
            let socket = TcpStream::connect(address).await?;
            socket.set_nodelay(true)?;
            self.connector.connect(ServerName::try_from(NAME).map_err(io::Error::other)?, socket).await
        };
        Ok(timeout(HANDSHAKE_TIME, handshake).await??.into())
    }

    pub(crate) async fn accept(&self, socket: TcpStream) -> io::Result<Stream> {
        socket.set_nodelay(true)?;
        Ok(timeout(HANDSHAKE_TIME, self.acceptor.accept(socket)).await??.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_nodes_with_the_same_secret_connect() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, host) = (listener.local_addr().unwrap().to_string(), Tls::new("one").unwrap());
        let accept = async || host.accept(listener.accept().await.unwrap().0).await.is_ok();
        for (secret, is_let_in) in [("one", true), ("two", false)] {
            let gateway = Tls::new(secret).unwrap();
            let (connected, accepted) = tokio::join!(gateway.connect(&address), accept());
            assert_eq!((connected.is_ok(), accepted), (is_let_in, is_let_in));
        }

        // This one trusts the host, and has no certificate to show.
        let mut anonymous = ClientConfig::clone(host.connector.config());
        let plain = ClientConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&TLS13])
            .unwrap()
            .with_root_certificates(RootCertStore::empty())
            .with_no_client_auth();
        anonymous.client_auth_cert_resolver = plain.client_auth_cert_resolver;
        let stranger = Tls { connector: Arc::new(anonymous).into(), ..host.clone() };
        assert!(!tokio::join!(stranger.connect(&address), accept()).1);
    }
}
