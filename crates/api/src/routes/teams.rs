//! Teams, their members and their projects.

use artel_meta::{Caller, Page, Project, Team, TeamMember, TeamRole};
use axum::{Json, extract::State};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, DONE, Done, Named, Reply, created};
use crate::{
    App,
    auth::User,
    extract::{Input, PageQuery, Paged, Path},
    problem::{Problem, Result},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_teams, create_team))
        .routes(routes!(rename_team, delete_team))
        .routes(routes!(list_team_members))
        .routes(routes!(set_team_member, remove_team_member))
        .routes(routes!(list_projects, create_project))
        .routes(routes!(rename_project, delete_project))
}

fn require(role: TeamRole, needed: TeamRole) -> Result<()> {
    match needed {
        _ if role >= needed => Ok(()),
        TeamRole::Admin => Err(Problem::forbidden("this needs the admin role in the team")),
        _ => Err(Problem::forbidden("this needs the edit role in the team")),
    }
}

pub async fn team(app: &App, caller: &Caller, id: &str, needed: TeamRole) -> Result<Team> {
    let team = app.meta.team(caller, id).await?;
    require(team.role, needed).map(|()| team)
}

pub async fn editable_project(app: &App, caller: &Caller, id: &str) -> Result<Project> {
    let (project, role) = app.meta.project(caller, id).await?;
    require(role, TeamRole::Edit).map(|()| project)
}

/// Lists the caller's teams.
#[utoipa::path(get, path = "/teams", params(PageQuery), responses((status = OK, body = Page<Team>)))]
async fn list_teams(State(app): State<App>, User(caller): User, Paged(paging): Paged) -> Reply<Page<Team>> {
    Ok(Json(app.meta.teams(&caller, &paging).await?))
}

/// Makes a team, with the caller as its admin.
#[utoipa::path(post, path = "/teams", request_body = Named, responses((status = CREATED, body = Team)))]
async fn create_team(
    State(app): State<App>,
    User(caller): User,
    Input(input): Input<Named>,
) -> Created<Team> {
    created(app.meta.create_team(&caller.person.id, &input.name.0).await?)
}

/// Renames a team.
#[utoipa::path(patch, path = "/teams/{id}", request_body = Named, responses((status = OK, body = Team)))]
async fn rename_team(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Input(Named { name }): Input<Named>,
) -> Reply<Team> {
    let team = team(&app, &caller, &id, TeamRole::Admin).await?;
    app.meta.rename_team(&id, &name.0).await?;
    Ok(Json(Team { name: name.0, ..team }))
}

/// Deletes a team that has no files.
#[utoipa::path(delete, path = "/teams/{id}", responses((status = NO_CONTENT)))]
async fn delete_team(State(app): State<App>, User(caller): User, Path(id): Path<String>) -> Done {
    team(&app, &caller, &id, TeamRole::Admin).await?;
    app.meta.delete_team(&id).await?;
    if let Err(error) = app.files.blobs().remove_file(&super::fonts::folder(&id)).await {
        tracing::warn!(team = id, %error, "cannot remove a team's fonts");
    }
    DONE
}

/// Lists a team's members.
#[utoipa::path(get, path = "/teams/{id}/members", params(PageQuery),
    responses((status = OK, body = Page<TeamMember>)))]
async fn list_team_members(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Paged(paging): Paged,
) -> Reply<Page<TeamMember>> {
    team(&app, &caller, &id, TeamRole::View).await?;
    Ok(Json(app.meta.team_members(&id, &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TeamMembership {
    role: TeamRole,
}

/// Adds a member to a team, or changes their role.
#[utoipa::path(put, path = "/teams/{id}/members/{user}", request_body = TeamMembership,
    responses((status = NO_CONTENT)))]
async fn set_team_member(
    State(app): State<App>,
    User(caller): User,
    Path((id, user)): Path<(String, String)>,
    Input(input): Input<TeamMembership>,
) -> Done {
    team(&app, &caller, &id, TeamRole::Admin).await?;
    app.meta.set_team_member(&id, &user, Some(input.role)).await?;
    DONE
}

/// Removes a member from a team. Anyone may remove themselves.
#[utoipa::path(delete, path = "/teams/{id}/members/{user}", responses((status = NO_CONTENT)))]
async fn remove_team_member(
    State(app): State<App>,
    User(caller): User,
    Path((id, user)): Path<(String, String)>,
) -> Done {
    team(&app, &caller, &id, if user == caller.person.id { TeamRole::View } else { TeamRole::Admin }).await?;
    app.meta.set_team_member(&id, &user, None).await?;
    DONE
}

/// Lists a team's projects.
#[utoipa::path(get, path = "/teams/{id}/projects", params(PageQuery), responses((status = OK, body = Page<Project>)))]
async fn list_projects(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Paged(paging): Paged,
) -> Reply<Page<Project>> {
    team(&app, &caller, &id, TeamRole::View).await?;
    Ok(Json(app.meta.projects(&id, &paging).await?))
}

/// Makes a project in a team.
#[utoipa::path(post, path = "/teams/{id}/projects", request_body = Named,
    responses((status = CREATED, body = Project)))]
async fn create_project(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Input(input): Input<Named>,
) -> Created<Project> {
    team(&app, &caller, &id, TeamRole::Edit).await?;
    created(app.meta.create_project(&id, &input.name.0).await?)
}

/// Renames a project.
#[utoipa::path(patch, path = "/projects/{id}", request_body = Named, responses((status = OK, body = Project)))]
async fn rename_project(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Input(Named { name }): Input<Named>,
) -> Reply<Project> {
    let project = editable_project(&app, &caller, &id).await?;
    app.meta.rename_project(&project, &name.0).await?;
    Ok(Json(Project { name: name.0, ..project }))
}

/// Deletes a project that has no files.
#[utoipa::path(delete, path = "/projects/{id}", responses((status = NO_CONTENT)))]
async fn delete_project(State(app): State<App>, User(caller): User, Path(id): Path<String>) -> Done {
    app.meta.delete_project(&editable_project(&app, &caller, &id).await?).await?;
    DONE
}
