//! HTTP as one caller. Paths are below `/api/v1`.

use std::sync::{Arc, RwLock};

use reqwest::{
    ClientBuilder, Method, RequestBuilder,
    header::{HeaderMap, HeaderName},
    redirect::Policy,
};
use serde_json::{Value, json};

use super::soon;

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).into()
}

/// The code in the URL of a link or an invitation.
pub fn code_of(reply: &Value) -> String {
    text(&reply["url"]).split_once('#').unwrap().1.into()
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: Arc<RwLock<String>>,
    headers: HeaderMap,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// A string if it is not JSON.
    pub body: Value,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Reply {
        Reply::read(soon("a reply", request.send()).await.unwrap()).await
    }

    async fn read(response: reqwest::Response) -> Reply {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = soon("a reply's body", response.bytes()).await.unwrap();
        let body = serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        Reply { status, headers, body }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status < 300, "{} {}", self.status, self.body);
        self.body
    }

    #[track_caller]
    pub fn id(self) -> String {
        text(&self.ok()["id"])
    }

    #[track_caller]
    pub fn items(self) -> Vec<Value> {
        self.ok()["items"].as_array().unwrap().clone()
    }

    /// Checks that it is this problem, and returns its detail.
    #[track_caller]
    pub fn fails(self, status: u16, code: &str) -> String {
        assert_eq!((self.status, self.body["code"].as_str()), (status, Some(code)), "{}", self.body);
        assert_eq!(self.header("content-type"), "application/problem+json");
        text(&self.body["detail"])
    }

    /// Empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Client {
    pub fn new(url: String) -> Client {
        let url = Arc::new(RwLock::new(url));
        Client { http: Client::builder().tls_certs_only([]).build().unwrap(), url, headers: HeaderMap::new() }
    }

    pub fn builder() -> ClientBuilder {
        #[allow(deprecated, reason = "it is the provider that the server uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        reqwest::Client::builder().no_proxy().redirect(Policy::none())
    }

    pub fn url(&self) -> String {
        self.url.read().unwrap().clone()
    }

    pub fn point_at(&self, url: String) {
        *self.url.write().unwrap() = url;
    }

    pub fn signed_out(&self) -> Client {
        Client { headers: HeaderMap::new(), ..self.clone() }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.insert(HeaderName::from_static(name), value.parse().unwrap());
        client
    }

    pub fn with_bearer(&self, secret: &str) -> Client {
        self.signed_out().with_header("authorization", &format!("Bearer {secret}"))
    }

    #[track_caller]
    pub fn with_cookie_of(&self, reply: &Reply) -> Client {
        let cookie =
            reply.header("set-cookie").split_once(';').unwrap_or_else(|| panic!("no cookie in {reply:?}"));
        self.signed_out().with_header("cookie", cookie.0)
    }

    /// For a path that starts at the server's root.
    pub fn at_root(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url())).headers(self.headers.clone())
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.at_root(method, &format!("/api/v1{path}"))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    pub async fn upload(&self, path: &str, body: impl Into<reqwest::Body>) -> Reply {
        Reply::to(self.request(Method::POST, path).body(body)).await
    }

    /// A new draft's id. Its one page is `0:1`.
    pub async fn new_file(&self) -> String {
        self.post("/files", json!({"name": "Test"})).await.id()
    }

    /// The ids of a new team and of a project in it.
    pub async fn new_project(&self) -> (String, String) {
        let team = self.post("/teams", json!({"name": "Team"})).await.id();
        let project = self.post(&format!("/teams/{team}/projects"), json!({"name": "Project"})).await.id();
        (team, project)
    }

    /// `place` is `files/ID` or `teams/ID`.
    pub async fn give(&self, place: &str, user: &str, role: &str) {
        self.put(&format!("/{place}/members/{user}"), json!({"role": role})).await.ok();
    }

    pub async fn link(&self, file: &str, role: &str) -> Value {
        self.post(&format!("/files/{file}/links"), json!({"role": role})).await.ok()
    }

    /// A client for an embedded user whose own id is `app-user`.
    pub async fn grant(&self, file: &str, role: &str) -> Client {
        let request = json!({"user": {"id": "app-user", "name": "Embedded"}, "role": role});
        self.with_bearer(&text(&self.post(&format!("/files/{file}/grants"), request).await.ok()["grant"]))
    }

    /// Starts a thread.
    pub async fn comment(&self, file: &str, body: &str, mentions: &[&str]) -> Reply {
        let anchor = json!({"page": "0:1", "point": {"x": 1.5, "y": 2}});
        self.post(
            &format!("/files/{file}/threads"),
            json!({"body": body, "anchor": anchor, "mentions": mentions}),
        )
        .await
    }

    pub async fn open(&self, file: &str) -> Reply {
        self.post(&format!("/files/{file}/open"), json!({})).await
    }

    pub async fn change(&self, file: &str, operations: Value) -> Reply {
        self.post(&format!("/files/{file}/changes"), json!({"operations": operations})).await
    }

    pub async fn objects(&self, file: &str) -> Vec<Value> {
        self.get(&format!("/files/{file}/document")).await.ok()["objects"].as_array().unwrap().clone()
    }

    /// `opened` is what the open route answered, and `blob` is like `data/HASH`.
    pub async fn blob(&self, opened: &Value, blob: &str) -> Reply {
        let path = format!("{}/{blob}?signature={}", text(&opened["blobs"]), text(&opened["signature"]));
        Reply::to(self.at_root(Method::GET, &path)).await
    }

    /// The stream, once its first event for each query has been read.
    pub async fn live(&self, queries: &str) -> Live {
        let response = self.request(Method::GET, &format!("/live?queries={queries}")).send().await.unwrap();
        if response.status() != 200 {
            panic!("{:?}", Reply::read(response).await);
        }
        let mut live = Live { response, unread: String::new() };
        for query in queries.split(',') {
            assert_eq!(live.next().await, Some(format!("stale {query}")));
        }
        live
    }
}

pub struct Live {
    response: reqwest::Response,
    unread: String,
}

impl Live {
    /// The next event other than a ping, like `stale files`. `None` once the stream has ended.
    pub async fn next(&mut self) -> Option<String> {
        let reading = async {
            loop {
                while let Some(end) = self.unread.find("\n\n") {
                    let event: String = self.unread.drain(..end + 2).collect();
                    let event = event.trim().replace("event: ", "").replace("\ndata: ", " ");
                    if event != "ping ping" {
                        return Some(event);
                    }
                }
                self.unread += str::from_utf8(&self.response.chunk().await.ok()??).unwrap();
            }
        };
        soon("a live query's event", reading).await
    }

    /// Skips other events until this one comes.
    pub async fn until(&mut self, event: &str) {
        while self.next().await.unwrap_or_else(|| panic!("the stream ended before {event}")) != event {}
    }
}
