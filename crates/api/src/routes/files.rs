//! The file browser's routes.

use artel_document::Builder;
use artel_meta::{Caller, File, FileFilter, Home, Page, new_id};
use axum::{Json, extract::State};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, DONE, Done, Named, Reply, created, teams::editable_project};
use crate::{
    App,
    auth::{MANAGE, OnFile, SHARE, User, VIEW, require_account},
    detached,
    extract::{Input, PageQuery, Paged, Query},
    problem::Result,
    text::Name,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_files, create_file))
        .routes(routes!(get_file, rename_file, delete_file))
        .routes(routes!(duplicate_file))
        .routes(routes!(move_file))
        .routes(routes!(trash_file))
        .routes(routes!(restore_file))
}

/// A project in which the caller may put files, or else their drafts.
pub async fn home(app: &App, caller: &Caller, project: Option<&str>) -> Result<Home> {
    let Some(project) = project else { return Ok(Home::Drafts { owner: caller.person.id.clone() }) };
    let project = editable_project(app, caller, project).await?;
    Ok(Home::Project { team: project.team, project: project.id })
}

/// Stores a file's content under a new id, and only then its row, which makes it exist.
pub async fn establish<F, E>(
    app: App,
    name: Name,
    home: Home,
    store: impl FnOnce(App, String) -> F,
) -> Result<String>
where
    F: Future<Output = std::result::Result<(), E>> + Send + 'static,
    E: Into<crate::problem::Problem> + Send,
{
    let id = new_id();
    let storing = store(app.clone(), id.clone());
    detached(async move {
        if let Err(error) = storing.await {
            purge(&app, &id).await;
            return Err(error.into());
        }
        let result = app.meta.create_file(&id, &name.0, &home).await;
        // After any other error the row may exist all the same, and must not be left without content.
        if let Err(artel_meta::Error::Missing(_)) = result {
            purge(&app, &id).await;
        }
        result?;
        record_images(&app, &id).await;
        Ok(id)
    })
    .await
}

/// For images that came by another way than an upload. The file is whole without this: only a check
/// could not tell that one is lost, and other files could not take them without an upload.
pub async fn record_images(app: &App, file: &str) {
    if let Err(error) = app.files.record_images(file).await {
        tracing::warn!(file, %error, "cannot record a file's images");
    }
}

/// Removes the content of a file that has no row. Nothing reaches what a failure leaves behind.
pub async fn purge(app: &App, file: &str) {
    if let Err(error) = app.files.purge(file).await {
        tracing::warn!(file, %error, "cannot remove a file's content");
    }
    if let Err(error) = app.meta.forget_checkpoints(file).await {
        tracing::warn!(file, %error, "cannot remove a file's checkpoints");
    }
}

async fn describe(app: &App, caller: &Caller, file: &str) -> Result<File> {
    Ok(app.meta.file(&app.meta.access(caller, file).await?).await?)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FileQuery {
    /// Only this user's drafts.
    owner: Option<String>,
    team: Option<String>,
    project: Option<String>,
    /// Only those that the caller is a member of, or has opened a link to.
    shared: Option<bool>,
    /// The files in the trash that the caller may restore, in place of the others.
    trashed: Option<bool>,
}

/// Lists the files that the caller reaches, the most recently changed first.
#[utoipa::path(get, path = "/files", params(FileQuery, PageQuery), responses((status = OK, body = Page<File>)))]
async fn list_files(
    State(app): State<App>,
    User(caller): User,
    Query(FileQuery { owner, team, project, shared, trashed }): Query<FileQuery>,
    Paged(paging): Paged,
) -> Reply<Page<File>> {
    let filter = FileFilter {
        owner,
        team,
        project,
        shared: shared.unwrap_or_default(),
        trashed: trashed.unwrap_or_default(),
    };
    Ok(Json(app.meta.files(&caller, &filter, &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewFile {
    name: Name,
    /// Without it, the file is the caller's draft.
    project: Option<String>,
}

/// Makes a file with one empty page.
#[utoipa::path(post, path = "/files", request_body = NewFile, responses((status = CREATED, body = File)))]
async fn create_file(
    State(app): State<App>,
    User(caller): User,
    Input(input): Input<NewFile>,
) -> Created<File> {
    let home = home(&app, &caller, input.project.as_deref()).await?;
    let document = Builder::new(app.config.limits.document).finish();
    let id = establish(app.clone(), input.name, home, async |app, id| app.files.create(&id, document).await)
        .await?;
    created(describe(&app, &caller, &id).await?)
}

/// A file's name and place, and the caller's role in it.
#[utoipa::path(get, path = "/files/{id}", responses((status = OK, body = File)))]
async fn get_file(State(app): State<App>, on: OnFile<VIEW, true>) -> Reply<File> {
    Ok(Json(app.meta.file(&on.access).await?))
}

/// Renames a file.
#[utoipa::path(patch, path = "/files/{id}", request_body = Named, responses((status = OK, body = File)))]
async fn rename_file(State(app): State<App>, on: OnFile<SHARE>, Input(input): Input<Named>) -> Reply<File> {
    app.meta.rename_file(on.file(), &input.name.0).await?;
    Ok(Json(app.meta.file(&on.access).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Duplicate {
    name: Option<Name>,
    /// Without it, the copy is the caller's draft.
    project: Option<String>,
}

/// Copies a file's objects and images, without its members, comments or history.
#[utoipa::path(post, path = "/files/{id}/duplicate", request_body = Duplicate,
    responses((status = CREATED, body = File)))]
async fn duplicate_file(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Input(input): Input<Duplicate>,
) -> Created<File> {
    let OnFile { caller, access } = on;
    require_account(&caller)?;
    let home = home(&app, &caller, input.project.as_deref()).await?;
    let name = input.name.unwrap_or_else(|| Name::fitted(&format!("{} (copy)", access.name)));
    let turn = app.readings.take().await?;
    let copy = async move |app: App, id: String| {
        let _turn = turn;
        app.files.duplicate(&access.file, &id).await
    };
    let id = establish(app.clone(), name, home, copy).await?;
    created(describe(&app, &caller, &id).await?)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Destination {
    /// Null makes the file the caller's draft.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    project: Option<String>,
}

/// Moves a file. Its members and links stay; the roles that its team gave do not.
#[utoipa::path(post, path = "/files/{id}/move", request_body = Destination, responses((status = OK, body = File)))]
async fn move_file(
    State(app): State<App>,
    on: OnFile<MANAGE>,
    Input(input): Input<Destination>,
) -> Reply<File> {
    app.meta.move_file(on.file(), &home(&app, &on.caller, input.project.as_deref()).await?).await?;
    Ok(Json(app.meta.file(&on.access).await?))
}

/// Puts a file in the trash, where nobody can open it.
#[utoipa::path(post, path = "/files/{id}/trash", responses((status = OK, body = File)))]
async fn trash_file(State(app): State<App>, on: OnFile<MANAGE, true>) -> Reply<File> {
    app.meta.set_trashed(on.file(), true).await?;
    Ok(Json(app.meta.file(&on.access).await?))
}

/// Takes a file out of the trash, with its members, links and comments.
#[utoipa::path(post, path = "/files/{id}/restore", responses((status = OK, body = File)))]
async fn restore_file(State(app): State<App>, on: OnFile<MANAGE, true>) -> Reply<File> {
    app.meta.set_trashed(on.file(), false).await?;
    Ok(Json(app.meta.file(&on.access).await?))
}

/// Deletes a file that is in the trash, for good.
#[utoipa::path(delete, path = "/files/{id}", responses((status = NO_CONTENT)))]
async fn delete_file(State(app): State<App>, on: OnFile<MANAGE, true>) -> Done {
    detached(async move {
        app.meta.delete_file(on.file()).await?;
        purge(&app, on.file()).await;
        DONE
    })
    .await
}
