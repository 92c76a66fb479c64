//! What a transaction tells every node: whose tokens are void, and which live queries are stale.

use std::fmt;

use crate::{
    Meta, Time,
    db::{Result, Tx},
};

/// Something that access rests on. A token names all of its scopes, and dies with any of them.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope<'a> {
    Person(&'a str),
    Credential(&'a str),
    File(&'a str),
    FileMember { file: &'a str, person: &'a str },
    TeamMember { team: &'a str, person: &'a str },
}

impl fmt::Display for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scope::Person(person) => write!(f, "p{person}"),
            Scope::Credential(credential) => write!(f, "c{credential}"),
            Scope::File(file) => write!(f, "f{file}"),
            Scope::FileMember { file, person } => write!(f, "f{file}/{person}"),
            Scope::TeamMember { team, person } => write!(f, "t{team}/{person}"),
        }
    }
}

/// Rows that live queries watch.
#[derive(Debug, Clone, Copy)]
pub enum Topic<'a> {
    /// Any account.
    People,
    /// Someone's own account and keys, and which teams and files they reach.
    Person(&'a str),
    Inbox(&'a str),
    /// A team's name, members and projects.
    Team(&'a str),
    AnyTeam,
    File(&'a str),
    /// The files of a team, or those that a person reaches in another way.
    FilesOf(&'a str),
    AnyFile,
    /// A file's members and links.
    Members(&'a str),
    Threads(&'a str),
    /// The versions and branches of a main file, and its branches' versions.
    History(&'a str),
}

impl fmt::Display for Topic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Topic::People => write!(f, "people"),
            Topic::Person(person) => write!(f, "person/{person}"),
            Topic::Inbox(person) => write!(f, "inbox/{person}"),
            Topic::Team(team) => write!(f, "team/{team}"),
            Topic::AnyTeam => write!(f, "teams"),
            Topic::File(file) => write!(f, "file/{file}"),
            Topic::FilesOf(holder) => write!(f, "files/{holder}"),
            Topic::AnyFile => write!(f, "files"),
            Topic::Members(file) => write!(f, "members/{file}"),
            Topic::Threads(file) => write!(f, "threads/{file}"),
            Topic::History(file) => write!(f, "history/{file}"),
        }
    }
}

impl Tx {
    pub async fn revoke(&mut self, scope: Scope<'_>) -> Result<()> {
        let counter = self.counter().await?;
        sql!(
            "INSERT INTO revocations VALUES ($1, $2, $3)
             ON CONFLICT (scope) DO UPDATE SET counter = $2, created_at = $3",
            scope.to_string(),
            counter,
            Time::now().0,
        )
        .execute(self.db())
        .await?;
        Ok(())
    }

    pub async fn stale(&mut self, topics: &[Topic<'_>]) -> Result<()> {
        let counter = self.counter().await?;
        for topic in topics {
            sql!(
                "INSERT INTO stale_topics VALUES ($1, $2, $3)
                 ON CONFLICT (topic) DO UPDATE SET counter = $2, created_at = $3",
                topic.to_string(),
                counter,
                Time::now().0,
            )
            .execute(self.db())
            .await?;
        }
        Ok(())
    }

    /// Makes the file stale, and every list that shows it now.
    pub async fn stale_file(&mut self, file: &str) -> Result<()> {
        let holders: Vec<(String,)> = rows!(
            "SELECT coalesce(team, owner) FROM files WHERE id = $1 AND main IS NULL
             UNION SELECT person FROM file_members WHERE file = $1
             UNION SELECT person FROM link_holders WHERE file = $1",
            file,
        )
        .fetch_all(self.db())
        .await?;
        let lists = holders.iter().map(|(holder,)| Topic::FilesOf(holder));
        let main = artel_protocol::main_of(file);
        let list = if main == file { Topic::AnyFile } else { Topic::History(main) };
        self.stale(&lists.chain([Topic::File(file), list]).collect::<Vec<_>>()).await
    }
}

pub(crate) struct News {
    pub counter: i64,
    /// Scope, counter and time.
    pub revocations: Vec<(String, i64, i64)>,
    pub topics: Vec<String>,
}

impl Meta {
    /// What has happened since the counter was at `after`.
    pub(crate) async fn news(&self, after: i64) -> Result<News> {
        let (counter,) = rows!("SELECT counter FROM instance").fetch_one(&self.feed).await?;
        let mut news = News { counter, revocations: Vec::new(), topics: Vec::new() };
        if counter != after {
            news.revocations =
                rows!("SELECT scope, counter, created_at FROM revocations WHERE counter > $1", after)
                    .fetch_all(&self.feed)
                    .await?;
            let topics: Vec<(String,)> = rows!("SELECT topic FROM stale_topics WHERE counter > $1", after)
                .fetch_all(&self.feed)
                .await?;
            news.topics = topics.into_iter().map(|(topic,)| topic).collect();
        }
        Ok(news)
    }
}
