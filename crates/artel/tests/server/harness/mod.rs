//! Starts the binary on a temporary folder, and talks to it as users do.

mod client;
mod socket;
mod writer;

use std::{
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    time::Duration,
};

pub use client::{Client, Reply, code_of, text};
use serde_json::{Value, json};
pub use socket::Socket;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};
pub use writer::{Writer, applied, up_to};
#[cfg(feature = "cluster")]
pub use writer::{applied_in, counted_batch};

pub const CARD_FIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../formats/tests/fixtures/card.fig");
pub const PASSWORD: &str = "correct horse";

/// How long a test waits for what should come at once. It only keeps a failure from hanging.
const PATIENCE: Duration = Duration::from_secs(60);

pub async fn soon<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Asks again and again until there is an answer.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let asking = async {
        loop {
            match ask().await {
                Some(answer) => return answer,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    soon(what, asking).await
}

/// The binary, run in `folder`, with none of this process's `ARTEL_*` variables.
pub fn artel(folder: &Path) -> Command {
    isolated(Command::new(env!("CARGO_BIN_EXE_artel")), folder)
}

fn isolated(mut command: Command, folder: &Path) -> Command {
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("ARTEL_")) {
        command.env_remove(name);
    }
    command.current_dir(folder).env("ARTEL_LOG", "warn,sqlx=error").stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// Dropping it kills the process and removes the folder. With `ARTEL_TEST_POSTGRES` set, it has a PostgreSQL
/// of its own.
pub struct Server {
    pub process: Child,
    /// The process's working folder. The data is in `artel-data` inside it.
    pub folder: TempDir,
    /// For the next start.
    pub flags: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Has the administrator's key. Like every client of this server, it follows it across restarts.
    pub admin: Client,
    /// What the server printed after "Sign in:", if the first account is not set up.
    pub sign_in: Option<String>,
    _postgres: Option<artel_testbed::Service>,
}

/// An account, with a client that has one of its keys.
pub struct User {
    pub id: String,
    pub email: String,
    pub key_id: String,
    pub client: Client,
}

impl std::ops::Deref for User {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Server {
    pub async fn start(flags: &[&str]) -> Server {
        Server::start_after("", flags).await
    }

    /// `prelude` is a shell command that prepares the process, such as `ulimit`. A restart does without it.
    pub async fn start_after(prelude: &str, flags: &[&str]) -> Server {
        let (folder, mut flags) =
            (TempDir::new().unwrap(), flags.iter().map(|&flag| flag.into()).collect::<Vec<_>>());
        let postgres = std::env::var_os("ARTEL_TEST_POSTGRES")
            .map(|_| artel_testbed::Service::start(artel_testbed::Kind::Postgres).unwrap());
        flags.extend(postgres.as_ref().map(|postgres| format!("--database={}", postgres.url())));
        let (process, url, sign_in) = launch(folder.path(), prelude, &flags, &[]).await;
        let key = std::fs::read_to_string(folder.path().join("artel-data/admin-key")).unwrap();
        let admin = Client::new(url).with_bearer(key.trim());
        Server { process, folder, flags, env: Vec::new(), admin, sign_in, _postgres: postgres }
    }

    pub fn url(&self) -> String {
        self.admin.url()
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("artel-data")
    }

    /// The administrator's way in for the light client of `artel bench`, until the next restart.
    pub fn light(&self) -> artel_bench::Server {
        let key = std::fs::read_to_string(self.data().join("admin-key")).unwrap();
        artel_bench::Server::new(&self.url(), key.trim()).unwrap()
    }

    pub async fn metric(&self, name: &str) -> f64 {
        soon("the metrics", self.light().metrics()).await.unwrap().get(name).unwrap()
    }

    /// SIGKILL.
    pub async fn kill(&mut self) {
        self.process.kill().await.unwrap();
    }

    /// SIGTERM.
    pub async fn terminate(&mut self) -> ExitStatus {
        let signal = format!("kill -TERM {}", self.process.id().unwrap());
        assert!(Command::new("sh").args(["-c", &signal]).status().await.unwrap().success());
        soon("the server to stop", self.process.wait()).await.unwrap()
    }

    /// Kills the server if it still runs, and starts it on the same folder and another port.
    pub async fn restart(&mut self) {
        if self.process.try_wait().unwrap().is_none() {
            self.kill().await;
        }
        let (process, url, sign_in) = launch(self.folder.path(), "", &self.flags, &self.env).await;
        self.admin.point_at(url);
        (self.process, self.sign_in) = (process, sign_in);
    }

    pub fn nobody(&self) -> Client {
        self.admin.signed_out()
    }

    pub async fn user(&self, name: &str) -> User {
        let email = format!("{}@example.com", artel_meta::new_id());
        let id = self.admin.post("/users", json!({"name": name, "email": email})).await.id();
        let key = self.admin.post(&format!("/users/{id}/keys"), json!({"name": "test"})).await.ok();
        User { id, email, key_id: text(&key["id"]), client: self.admin.with_bearer(&text(&key["key"])) }
    }

    /// Takes the user through an invitation, to the password `PASSWORD` and a cookie.
    pub async fn browser_of(&self, user: &User) -> Client {
        let invitation = self.admin.post(&format!("/users/{}/invitation", user.id), json!({})).await.ok();
        let acceptance = json!({"code": code_of(&invitation), "password": PASSWORD});
        self.admin.with_cookie_of(&self.nobody().post("/auth/accept", acceptance).await)
    }

    /// `link` is what the links route answered.
    pub async fn guest(&self, link: &Value, name: &str) -> Client {
        self.admin.with_cookie_of(
            &self.nobody().post("/auth/link", json!({"code": code_of(link), "name": name})).await,
        )
    }
}

async fn launch(
    folder: &Path,
    prelude: &str,
    flags: &[String],
    env: &[(&str, String)],
) -> (Child, String, Option<String>) {
    let mut command = artel(folder);
    if !prelude.is_empty() {
        command = isolated(Command::new("sh"), folder);
        command.args(["-ec", &format!(r#"{prelude}; exec "$0" "$@""#), env!("CARGO_BIN_EXE_artel")]);
    }
    command.args(["serve", "--listen", "127.0.0.1:0"]).args(flags).envs(env.iter().cloned());
    let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
    // The greeting is one write, so its lines come together.
    let mut output = BufReader::new(process.stdout.take().unwrap());
    let greeting =
        String::from_utf8(soon("the server to start", output.fill_buf()).await.unwrap().into()).unwrap();
    let after = |start: &str| greeting.lines().find_map(|line| line.strip_prefix(start)).map(String::from);
    (process, after("Artel is listening on ").expect("the server did not start"), after("Sign in: "))
}
