//! Live queries. The stream carries only the names of queries that have gone stale. Their data comes
//! from the ordinary routes, so it is never more than the person may see.

use std::{
    collections::{HashSet, VecDeque},
    convert::Infallible,
    sync::Arc,
    time::Duration,
};

use artel_meta::{Caller, Denied, Standing, Topic};
use axum::{
    extract::State,
    http::HeaderMap,
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::stream;
use serde::Deserialize;
use tokio::{sync::broadcast, time::timeout};
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    App,
    auth::{COMMENT, Presented, VIEW, reach, require_account, require_admin},
    extract::Query,
    problem::{Problem, Result},
    turns::Turn,
};

const QUERIES: usize = 32;
/// Access can also end by time passing, of which there is no news.
const CHECK_EVERY: Duration = Duration::from_secs(1);
const PING_EVERY: Duration = Duration::from_secs(10);

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(watch_queries))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LiveQuery {
    /// Up to 32, with commas between them: `me`, `users`, `teams`, `files`, `inbox`, `file:ID`,
    /// `members:ID`, `threads:ID` and `history:ID`.
    queries: String,
}

struct Watch {
    query: String,
    topics: Vec<String>,
    standing: Standing,
}

impl Watch {
    async fn new(app: &App, caller: &Caller, query: &str) -> Result<Watch> {
        let (me, mut standing) = (caller.person.id.as_str(), caller.standing.clone());
        let names = |topics: &[Topic<'_>]| topics.iter().map(Topic::to_string).collect::<Vec<_>>();
        let topics = match query.split_once(':') {
            Some((kind, file)) => {
                let needed = if kind == "members" { COMMENT } else { VIEW };
                let access = reach(app, caller, file, needed, kind == "file").await?;
                standing = access.standing;
                let main = artel_protocol::main_of(file);
                match (kind, &access.team) {
                    ("file", _) => names(&[Topic::File(file)]),
                    ("threads", _) => names(&[Topic::Threads(file)]),
                    ("history", _) => names(&[Topic::History(main)]),
                    (_, Some(team)) => names(&[Topic::Members(main), Topic::People, Topic::Team(team)]),
                    (_, None) => names(&[Topic::Members(main), Topic::People]),
                }
            }
            None if query == "me" => Vec::new(),
            None if query == "inbox" => names(&[Topic::Inbox(me)]),
            None if query == "users" => require_admin(caller).map(|()| names(&[Topic::People]))?,
            None => {
                require_account(caller)?;
                let teams = app.meta.memberships(me).await?;
                let teams = teams.iter().map(String::as_str);
                names(&match (query, caller.admin) {
                    ("files", true) => vec![Topic::AnyFile],
                    ("files", false) => teams.chain([me]).map(Topic::FilesOf).collect(),
                    (_, true) => vec![Topic::AnyTeam],
                    (_, false) => teams.map(Topic::Team).collect(),
                })
            }
        };
        Ok(Watch { query: query.into(), topics, standing })
    }
}

fn parse(queries: &str) -> Result<Vec<String>> {
    let queries: Vec<String> = queries.split(',').map(String::from).collect();
    let is_known = |query: &&String| match query.split_once(':') {
        Some(("file" | "members" | "threads" | "history", file)) => {
            file.bytes().all(|byte| byte.is_ascii_graphic())
        }
        _ => matches!(query.as_str(), "me" | "users" | "teams" | "files" | "inbox"),
    };
    match queries.iter().find(|query| !is_known(query)) {
        Some(query) => Err(Problem::malformed(format!("{query:?} is not a live query"))),
        None if queries.len() > QUERIES => {
            Err(Problem::malformed(format!("a stream has at most {QUERIES} queries")))
        }
        None => Ok(queries),
    }
}

struct Live {
    app: App,
    presented: Presented,
    news: broadcast::Receiver<Arc<HashSet<String>>>,
    /// The topic that says that the caller's own account or teams have changed.
    own_topic: String,
    watches: Vec<Watch>,
    /// At most one for each query.
    events: VecDeque<Event>,
    _turn: Turn,
}

impl Live {
    /// Reads the caller's access to each query afresh. Those that remain are stale, and the others
    /// are denied. Returns why the last of those was.
    async fn resolve(&mut self, caller: &Caller, queries: Vec<String>) -> Result<Option<Problem>> {
        let mut refusal = None;
        for query in queries {
            match Watch::new(&self.app, caller, &query).await {
                Ok(watch) => {
                    self.events.push_back(Event::default().event("stale").data(query));
                    self.watches.push(watch);
                }
                Err(problem) if problem.is_ours() => return Err(problem),
                Err(problem) => {
                    self.events.push_back(Event::default().event("denied").data(query));
                    refusal = Some(problem);
                }
            }
        }
        Ok(refusal)
    }

    /// `None` ends the stream. The client connects again, and learns why from the status.
    async fn next(&mut self) -> Option<Event> {
        while self.events.is_empty() && !self.watches.is_empty() {
            let news = self.app.stopping.run_until_cancelled(timeout(CHECK_EVERY, self.news.recv())).await?;
            let (topics, missed) = match news {
                Ok(Ok(topics)) => (topics, false),
                Ok(Err(_)) => (Arc::default(), true),
                Err(_) => (Arc::default(), false),
            };
            let denied = self.watches.iter().find_map(|watch| self.app.gate.holds(&watch.standing).err());
            if denied == Some(Denied::Stale) {
                return None;
            }
            if missed || denied.is_some() || topics.contains(&self.own_topic) {
                let queries = self.watches.drain(..).map(|watch| watch.query).collect();
                let caller = self.presented.caller(&self.app).await.ok()?;
                self.resolve(&caller, queries).await.ok()?;
            } else {
                let stale = self
                    .watches
                    .iter()
                    .filter(|watch| watch.topics.iter().any(|topic| topics.contains(topic)));
                self.events.extend(stale.map(|watch| Event::default().event("stale").data(&watch.query)));
            }
        }
        self.events.pop_front()
    }
}

/// Says when lists should be fetched again, as server-sent events whose data is a query's name.
///
/// `stale` comes for each query at the start, and after each change. `denied` ends one query. The
/// stream ends with its last query or with the caller's credential. `ping` comes after 10 quiet seconds.
#[utoipa::path(get, path = "/live", params(LiveQuery),
    responses((status = OK, body = String, content_type = "text/event-stream")))]
async fn watch_queries(
    State(app): State<App>,
    headers: HeaderMap,
    query: Result<Query<LiveQuery>>,
) -> Result<impl IntoResponse> {
    // Listening starts before anything is read, so that no change falls in between.
    let (news, presented) = (app.gate.news(), Presented::find(&headers)?);
    let caller = presented.caller(&app).await?;
    let queries = parse(&query?.0.queries)?;
    let (own_topic, turn) = (Topic::Person(&caller.person.id).to_string(), app.live_streams.take().await?);
    let mut live =
        Live { app, presented, news, own_topic, watches: Vec::new(), events: VecDeque::new(), _turn: turn };
    if let Some(refusal) = live.resolve(&caller, queries).await?.filter(|_| live.watches.is_empty()) {
        return Err(refusal);
    }
    let events = stream::unfold(live, async |mut live| Some((Ok::<_, Infallible>(live.next().await?), live)));
    let ping = KeepAlive::new().interval(PING_EVERY).event(Event::default().event("ping").data("ping"));
    // Without the header, nginx would hold events back until its buffer is full.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(ping)))
}
