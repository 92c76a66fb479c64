//! Comment threads.

use artel_document::Id;
use artel_meta::{Anchor, Comment, Level, NewComment, Page, Thread};
use axum::{Json, extract::State};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, DONE, Done, Reply, created};
use crate::{
    App,
    auth::{COMMENT, OnFile, VIEW},
    extract::{Input, PageQuery, Paged, Path},
    problem::{Problem, Result},
    text::CommentText,
};

const MENTIONS: usize = 50;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_threads, create_thread))
        .routes(routes!(update_thread, delete_thread))
        .routes(routes!(create_comment))
        .routes(routes!(update_comment, delete_comment))
}

/// The objects need not exist: a pin may be put on one that is not saved yet.
pub fn checked(anchor: Anchor) -> Result<Anchor> {
    let id = |text: &str| text.parse::<Id>().map(|id| id.to_string()).map_err(Problem::invalid);
    Ok(Anchor { page: id(&anchor.page)?, object: anchor.object.as_deref().map(id).transpose()?, ..anchor })
}

fn new_comment(on: &OnFile<COMMENT>, body: CommentText, mut mentions: Vec<String>) -> Result<NewComment> {
    mentions.sort_unstable();
    mentions.dedup();
    if mentions.len() > MENTIONS {
        return Err(Problem::invalid(format!("a comment mentions at most {MENTIONS} people")));
    }
    Ok(NewComment { author: on.caller.person.id.clone(), body: body.0, mentions })
}

/// Those who may share a file may also tidy its comments.
fn require_moderator_of<'a>(
    on: &OnFile<COMMENT>,
    comments: impl IntoIterator<Item = &'a Comment>,
) -> Result<()> {
    if on.access.level >= Level::Share
        || comments.into_iter().all(|comment| comment.author.id == on.caller.person.id)
    {
        return Ok(());
    }
    Err(Problem::forbidden("only those who may share the file can do this to other people's comments"))
}

/// Lists a file's threads with their comments, oldest first.
#[utoipa::path(get, path = "/files/{id}/threads", params(PageQuery), responses((status = OK, body = Page<Thread>)))]
async fn list_threads(State(app): State<App>, on: OnFile<VIEW>, Paged(paging): Paged) -> Reply<Page<Thread>> {
    Ok(Json(app.meta.threads(on.file(), &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewThread {
    body: CommentText,
    anchor: Anchor,
    /// The ids of users who can see the file. Each is notified.
    #[serde(default)]
    #[schema(max_items = 50)]
    mentions: Vec<String>,
}

/// Starts a thread.
#[utoipa::path(post, path = "/files/{id}/threads", request_body = NewThread,
    responses((status = CREATED, body = Thread)))]
async fn create_thread(
    State(app): State<App>,
    on: OnFile<COMMENT>,
    Input(input): Input<NewThread>,
) -> Created<Thread> {
    let first = new_comment(&on, input.body, input.mentions)?;
    created(app.meta.create_thread(on.file(), &checked(input.anchor)?, &first).await?)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ThreadChange {
    resolved: Option<bool>,
    anchor: Option<Anchor>,
}

/// Resolves or reopens a thread, or moves its pin.
#[utoipa::path(patch, path = "/files/{id}/threads/{thread}", request_body = ThreadChange,
    responses((status = OK, body = Thread)))]
async fn update_thread(
    State(app): State<App>,
    on: OnFile<COMMENT>,
    Path((_, thread)): Path<(String, String)>,
    Input(input): Input<ThreadChange>,
) -> Reply<Thread> {
    let anchor = input.anchor.map(checked).transpose()?;
    if anchor.is_some() {
        require_moderator_of(&on, app.meta.thread(on.file(), &thread).await?.comments.first())?;
    }
    Ok(Json(app.meta.change_thread(on.file(), &thread, input.resolved, anchor.as_ref()).await?))
}

/// Deletes a thread with all its comments.
#[utoipa::path(delete, path = "/files/{id}/threads/{thread}", responses((status = NO_CONTENT)))]
async fn delete_thread(
    State(app): State<App>,
    on: OnFile<COMMENT>,
    Path((_, thread)): Path<(String, String)>,
) -> Done {
    require_moderator_of(&on, &app.meta.thread(on.file(), &thread).await?.comments)?;
    app.meta.delete_thread(on.file(), &thread).await?;
    DONE
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CommentInput {
    body: CommentText,
    /// The ids of users who can see the file. Each is notified once.
    #[serde(default)]
    #[schema(max_items = 50)]
    mentions: Vec<String>,
}

/// Replies in a thread, which notifies those who have written in it.
#[utoipa::path(post, path = "/files/{id}/threads/{thread}/comments", request_body = CommentInput,
    responses((status = CREATED, body = Comment)))]
async fn create_comment(
    State(app): State<App>,
    on: OnFile<COMMENT>,
    Path((_, thread)): Path<(String, String)>,
    Input(input): Input<CommentInput>,
) -> Created<Comment> {
    created(app.meta.reply(on.file(), &thread, &new_comment(&on, input.body, input.mentions)?).await?)
}

/// Replaces the text and mentions of the caller's own comment.
#[utoipa::path(put, path = "/files/{id}/threads/{thread}/comments/{comment}", request_body = CommentInput,
    responses((status = OK, body = Comment)))]
async fn update_comment(
    State(app): State<App>,
    on: OnFile<COMMENT>,
    Path((_, thread, comment)): Path<(String, String, String)>,
    Input(input): Input<CommentInput>,
) -> Reply<Comment> {
    let old = app.meta.comment(on.file(), &thread, &comment).await?;
    if old.author.id != on.caller.person.id {
        return Err(Problem::forbidden("only its author can edit a comment"));
    }
    Ok(Json(
        app.meta
            .edit_comment(on.file(), &thread, &old, &new_comment(&on, input.body, input.mentions)?)
            .await?,
    ))
}

/// Deletes a comment. A thread goes with its last one.
#[utoipa::path(delete, path = "/files/{id}/threads/{thread}/comments/{comment}", responses((status = NO_CONTENT)))]
async fn delete_comment(
    State(app): State<App>,
    on: OnFile<COMMENT>,
    Path((_, thread, comment)): Path<(String, String, String)>,
) -> Done {
    require_moderator_of(&on, [&app.meta.comment(on.file(), &thread, &comment).await?])?;
    app.meta.delete_comment(on.file(), &thread, &comment).await?;
    DONE
}
