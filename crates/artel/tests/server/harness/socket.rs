//! The WebSocket, one message at a time.

use artel_document::{Id, Value};
use artel_protocol::{
    ClientMessage, Entry, Goodbye, Hello, Operation, Operations, ServerMessage, SetOperation, Submit,
    WIRE_VERSION, Welcome, client_message, operation, server_message::Kind, submit::Body,
};
use futures_util::{SinkExt, StreamExt};
use prost::Message as _;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{Error, Message, client::IntoClientRequest},
};

use super::{Client, soon, text};

pub struct Socket(pub WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// With no hello yet. The error is the status that refused the upgrade.
    pub async fn connect(server: &Client, origin: Option<&str>) -> Result<Socket, u16> {
        let url = format!("{}/api/v1/socket", server.url().replacen("http", "ws", 1));
        let mut request = url.into_client_request().unwrap();
        if let Some(origin) = origin {
            request.headers_mut().insert("origin", origin.parse().unwrap());
        }
        match soon("a socket", tokio_tungstenite::connect_async_with_config(request, None, true)).await {
            Ok((stream, _)) => Ok(Socket(stream)),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    /// Says hello as a new session with no copy of the file. `opened` is what the open route answered.
    pub async fn join(server: &Client, opened: &serde_json::Value) -> Result<(Socket, Welcome), Goodbye> {
        let mut socket = Socket::connect(server, None).await.unwrap();
        socket.send(Socket::hello(&text(&opened["token"]))).await;
        let answer = socket.until(|message| match message {
            Kind::Welcome(welcome) => Some(welcome),
            _ => None,
        });
        answer.await.map(|welcome| (socket, welcome))
    }

    pub fn hello(token: &str) -> client_message::Kind {
        client_message::Kind::Hello(Hello {
            version: WIRE_VERSION,
            token: token.into(),
            mark: None,
            oldest_unsaved: 1,
        })
    }

    /// A batch that gives the page `0:1` this name.
    pub fn naming(batch: u64, name: &str) -> client_message::Kind {
        let set = SetOperation { key: "name".into(), value: Value::text(name).into(), ..Default::default() };
        let list = vec![Operation::new(Id::new(0, 1), operation::Kind::Set(set))];
        client_message::Kind::Submit(Submit {
            batch,
            confirmed: 0,
            body: Some(Body::Operations(Operations { list })),
        })
    }

    /// If the server has closed the socket, the next read says so.
    pub async fn send(&mut self, kind: client_message::Kind) {
        let _ = self.0.send(Message::binary(ClientMessage { kind: Some(kind) }.encode_to_vec())).await;
    }

    /// `None` once the socket has closed.
    pub async fn next(&mut self) -> Option<Kind> {
        let reading = async {
            loop {
                if let Message::Binary(bytes) = self.0.next().await?.ok()? {
                    return ServerMessage::decode(bytes).unwrap().kind;
                }
            }
        };
        soon("a socket's message", reading).await
    }

    /// Skips messages until `pick` takes one, or the server says goodbye.
    pub async fn until<T>(&mut self, mut pick: impl FnMut(Kind) -> Option<T>) -> Result<T, Goodbye> {
        loop {
            match self.next().await.expect("the socket closed with no goodbye") {
                Kind::Goodbye(goodbye) => return Err(goodbye),
                message => match pick(message) {
                    Some(picked) => return Ok(picked),
                    None => continue,
                },
            }
        }
    }

    /// The next entry of the session that `opened` names.
    pub async fn own_entry(&mut self, opened: &serde_json::Value) -> Result<Entry, Goodbye> {
        let own = |message| match message {
            Kind::Frame(frame) => frame.entries.into_iter().find(|entry| opened["session"] == entry.session),
            _ => None,
        };
        self.until(own).await
    }

    pub async fn goodbye(&mut self) -> Goodbye {
        self.until(|_| None::<()>).await.unwrap_err()
    }
}
