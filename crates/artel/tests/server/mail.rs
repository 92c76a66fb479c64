//! Mail, against a small SMTP server.

use std::sync::{
    Arc,
    atomic::{AtomicU16, Ordering},
};

use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc,
};

use crate::harness::{PASSWORD, Server, code_of, soon};

/// One attempt to deliver.
#[derive(Debug, Default)]
struct Letter {
    recipients: Vec<String>,
    headers: Vec<String>,
    body: String,
    accepted: bool,
}

impl Letter {
    fn header(&self, name: &str) -> &str {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap()
    }
}

struct Smtp {
    address: String,
    letters: mpsc::UnboundedReceiver<Letter>,
    /// The answer to a letter's text.
    status: Arc<AtomicU16>,
}

impl Smtp {
    async fn start() -> Smtp {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let ((sender, letters), status) = (mpsc::unbounded_channel(), Arc::new(AtomicU16::new(250)));
        let smtp =
            Smtp { address: listener.local_addr().unwrap().to_string(), letters, status: status.clone() };
        tokio::spawn(async move {
            while let Ok((connection, _)) = listener.accept().await {
                converse(connection, &sender, &status).await;
            }
        });
        smtp
    }

    async fn next(&mut self) -> Letter {
        soon("a letter", self.letters.recv()).await.unwrap()
    }
}

async fn converse(
    connection: TcpStream,
    letters: &mpsc::UnboundedSender<Letter>,
    status: &AtomicU16,
) -> Option<()> {
    let (reader, mut writer) = connection.into_split();
    let (mut lines, mut letter, mut answer) = (BufReader::new(reader).lines(), Letter::default(), 220);
    loop {
        writer.write_all(format!("{answer} so be it\r\n").as_bytes()).await.ok()?;
        let command = lines.next_line().await.ok()??;
        letter.recipients.extend(command.strip_prefix("RCPT TO:").map(String::from));
        answer = if command == "QUIT" { 221 } else { 250 };
        if command == "DATA" {
            writer.write_all(b"354 go on\r\n").await.ok()?;
            let mut text = String::new();
            while let Some(line) = lines.next_line().await.ok()?.filter(|line| line != ".") {
                text += &format!("{}\n", line.strip_prefix('.').unwrap_or(&line));
            }
            let (headers, body) = text.split_once("\n\n")?;
            letter.headers = headers.replace("\n ", " ").lines().map(String::from).collect();
            // Enough of quoted-printable for the ASCII of these tests.
            letter.body = body.replace("=\n", "").replace("=3D", "=").replace("=20", " ");
            answer = status.load(Ordering::SeqCst);
            letter.accepted = answer == 250;
            letters.send(std::mem::take(&mut letter)).ok()?;
        }
    }
}

#[tokio::test]
async fn names_and_comments_stay_text_in_mail() {
    let mut smtp = Smtp::start().await;
    let server =
        Server::start(&["--smtp", &smtp.address, "--mail-from", "Design <design@example.com>"]).await;
    let ada = server.user("Ada\r\nBcc: spy@example.com").await;
    let bo = server.user("\"Bo\" <spy@example.com>,\nCc: spy@example.com").await;
    let file = ada.post("/files", json!({"name": "<b>Plan</b>\n\nContent-Type: text/html"})).await.id();
    ada.give(&format!("files/{file}"), &bo.id, "view").await;
    let thread = ada.comment(&file, "<script>\r\n.\r\nRCPT TO:<spy@example.com>\rQUIT", &[&bo.id]).await.id();

    let letter = smtp.next().await;
    assert_eq!(letter.recipients, [format!("<{}>", bo.email)]);
    let mut names: Vec<_> = letter.headers.iter().map(|line| line.split_once(':').unwrap().0).collect();
    names.sort_unstable();
    assert_eq!(
        names,
        ["Content-Transfer-Encoding", "Content-Type", "Date", "From", "Message-ID", "Subject", "To"]
    );
    assert_eq!(
        (letter.header("To"), letter.header("Content-Type")),
        (bo.email.as_str(), "text/plain; charset=utf-8")
    );
    let subject = "Ada  Bcc: spy@example.com mentioned you in <b>Plan</b>  Content-Type: text/html";
    assert_eq!(letter.header("Subject"), subject);
    let link = format!("{}/files/{file}?thread={thread}", server.url());
    assert_eq!(
        letter.body.trim(),
        format!("{subject}:\n\n> <script>\n> .\n> RCPT TO:<spy@example.com> QUIT\n\n{link}")
    );
}

#[tokio::test]
async fn a_letter_waits_out_a_failing_mail_server_and_goes_once() {
    let mut smtp = Smtp::start().await;
    let mut server = Server::start(&["--smtp", &format!("smtp://{}", smtp.address)]).await;
    let (ada, bo, cy) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
    let file = ada.new_file().await;
    for user in [&bo, &cy] {
        ada.give(&format!("files/{file}"), &user.id, "view").await;
    }
    smtp.status.store(451, Ordering::SeqCst);
    ada.comment(&file, "First", &[&bo.id, &cy.id]).await.ok();
    let first_try = smtp.next().await;
    ada.delete(&format!("/files/{file}/members/{}", cy.id)).await.ok();
    server.terminate().await;
    while smtp.letters.try_recv().is_ok() {}

    smtp.status.store(250, Ordering::SeqCst);
    server.restart().await;
    let delivered = smtp.next().await;
    assert!(delivered.accepted && !first_try.accepted);
    assert_eq!(
        (delivered.header("To"), delivered.header("Message-ID")),
        (bo.email.as_str(), first_try.header("Message-ID"))
    );

    // Neither a second copy nor the letter to someone who has lost access comes before the next one.
    server.terminate().await;
    server.restart().await;
    ada.comment(&file, "Second", &[&bo.id]).await.ok();
    assert!(smtp.next().await.body.contains("> Second"));
}

#[tokio::test]
async fn an_invitation_is_mailed_with_the_servers_own_address() {
    let mut smtp = Smtp::start().await;
    let server = Server::start(&["--smtp", &smtp.address]).await;
    let user = server.user("Ada").await;
    let admin = server.admin.with_header("host", "other.example");
    let invitation = admin.post(&format!("/users/{}/invitation", user.id), json!({})).await.ok();
    assert_eq!(invitation["mailed"], true);
    let code = code_of(&invitation);
    assert!(smtp.next().await.body.contains(&format!("{}/invitation#{code}", server.url())));
    server.nobody().post("/auth/accept", json!({"code": code, "password": PASSWORD})).await.ok();
}
