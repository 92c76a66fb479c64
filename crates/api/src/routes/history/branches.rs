//! Making, listing, archiving and deleting branches.

use artel_host::without_history;
use artel_meta::{Branch, MergeBase, Page, new_id};
use artel_protocol::{BRANCH_SEPARATOR, main_of};
use axum::{Json, extract::State, http::StatusCode};
use prost::Message;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::capture;
use crate::{
    App,
    auth::{EDIT, OnFile, SHARE, VIEW},
    detached,
    extract::{Input, PageQuery, Paged, Path},
    problem::{Problem, Result},
    routes::{Created, DONE, Done, Named, Reply, created, files::purge},
    text::Name,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_branches, create_branch)).routes(routes!(
        get_branch,
        change_branch,
        delete_branch
    ))
}

type Ids = Path<(String, String)>;

async fn find(app: &App, (main, branch): &(String, String)) -> Result<Branch> {
    match main_of(branch) == main {
        true => Ok(app.meta.branch(branch).await?),
        false => Err(Problem::missing("branch")),
    }
}

/// Lists a file's branches, newest first, archived ones too.
#[utoipa::path(get, path = "/files/{id}/branches", params(PageQuery), responses((status = OK, body = Page<Branch>)))]
async fn list_branches(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Paged(paging): Paged,
) -> Reply<Page<Branch>> {
    Ok(Json(app.meta.branches(on.file(), &paging).await?))
}

/// Makes a branch of all that is saved. It is a file, which shares this one's images and access.
#[utoipa::path(post, path = "/files/{id}/branches", request_body = Named,
    responses((status = CREATED, body = Branch)))]
async fn create_branch(
    State(app): State<App>,
    on: OnFile<EDIT>,
    Input(input): Input<Named>,
) -> Created<Branch> {
    if main_of(on.file()) != on.file() {
        return Err(Problem::new(StatusCode::CONFLICT, "is-a-branch", "a branch cannot have branches"));
    }
    let turn = app.changes.history.take().await?;
    detached(async move {
        let (_turn, id) = (turn, format!("{}{BRANCH_SEPARATOR}{}", on.file(), new_id()));
        let main = capture(&app, on.file(), None).await?;
        let (main_seq, base) = (main.seq(), without_history(main));
        // If the row does not follow, retention removes this.
        app.files.start_branch(&id, &base).await?;
        let base = MergeBase { manifest: base.encode_to_vec(), main_seq, branch_seq: 0 };
        app.meta.create_branch(&id, &input.name.0, &on.caller.person.id, &base).await?;
        created(app.meta.branch(&id).await?)
    })
    .await
}

/// One branch's name and state.
#[utoipa::path(get, path = "/files/{id}/branches/{branch}", responses((status = OK, body = Branch)))]
async fn get_branch(State(app): State<App>, _: OnFile<VIEW>, Path(ids): Ids) -> Reply<Branch> {
    find(&app, &ids).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BranchChange {
    name: Option<Name>,
    archived: Option<bool>,
}

/// Renames a branch, archives it, or opens it again.
#[utoipa::path(patch, path = "/files/{id}/branches/{branch}", request_body = BranchChange,
    responses((status = OK, body = Branch)))]
async fn change_branch(
    State(app): State<App>,
    _: OnFile<EDIT>,
    Path(ids): Ids,
    Input(input): Input<BranchChange>,
) -> Reply<Branch> {
    let branch = find(&app, &ids).await?;
    if let Some(name) = input.name {
        app.meta.rename_file(&branch.id, &name.0).await?;
    }
    if let Some(archived) = input.archived.filter(|&archived| archived != branch.archived_at.is_some()) {
        app.meta.set_archived(&branch.id, archived).await?;
    }
    find(&app, &ids).await.map(Json)
}

/// Deletes an archived branch for good, with its versions and comments.
#[utoipa::path(delete, path = "/files/{id}/branches/{branch}", responses((status = NO_CONTENT)))]
async fn delete_branch(State(app): State<App>, _: OnFile<SHARE>, Path(ids): Ids) -> Done {
    detached(async move {
        let branch = find(&app, &ids).await?;
        app.meta.delete_branch(&branch.id).await?;
        purge(&app, &branch.id).await;
        DONE
    })
    .await
}
