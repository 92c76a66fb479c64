//! Accounts, invitations and keys.

use artel_meta::{Account, AccountChange, Caller, Key, Letter, Page, PersonKind, Time};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, DONE, Done, Named, Reply, created};
use crate::{
    App,
    auth::{Admin, Anyone, User, require_admin},
    extract::{Input, PageQuery, Paged, Path, Query, Site},
    problem::{Problem, Result},
    text::{Email, Name},
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_me))
        .routes(routes!(list_users, create_user))
        .routes(routes!(update_user))
        .routes(routes!(invite_user))
        .routes(routes!(reset_user))
        .routes(routes!(list_keys, create_key))
        .routes(routes!(delete_key))
}

fn require_self_or_admin(caller: &Caller, id: &str) -> Result<()> {
    if caller.person.id == id { Ok(()) } else { require_admin(caller) }
}

fn conflict(code: &'static str, detail: &str) -> Problem {
    Problem::new(StatusCode::CONFLICT, code, detail)
}

/// The caller.
#[utoipa::path(get, path = "/me", responses((status = OK, body = Account)))]
async fn get_me(State(app): State<App>, Anyone(caller): Anyone) -> Reply<Account> {
    Ok(Json(app.meta.account(&caller.person.id).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct UserQuery {
    /// Finds the account with exactly this address, teammate or not.
    #[param(inline)]
    email: Option<Email>,
}

/// Lists every account to an administrator, and their teammates to anyone else.
#[utoipa::path(get, path = "/users", params(UserQuery, PageQuery), responses((status = OK, body = Page<Account>)))]
async fn list_users(
    State(app): State<App>,
    User(caller): User,
    Query(query): Query<UserQuery>,
    Paged(paging): Paged,
) -> Reply<Page<Account>> {
    Ok(Json(app.meta.accounts(&caller, query.email.as_ref().map(|email| email.0.as_str()), &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewUser {
    name: Name,
    email: Email,
}

/// Makes an account, in no team and with no password. For administrators.
#[utoipa::path(post, path = "/users", request_body = NewUser, responses((status = CREATED, body = Account)))]
async fn create_user(State(app): State<App>, _: Admin, Input(input): Input<NewUser>) -> Created<Account> {
    created(app.meta.create_account(&input.name.0, &input.email.0).await?)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UserChange {
    name: Option<Name>,
    email: Option<Email>,
    admin: Option<bool>,
    /// False ends the user's sign-ins, and suspends their keys and grants.
    active: Option<bool>,
}

/// Changes a user. People change their own name; all else is for administrators.
#[utoipa::path(patch, path = "/users/{id}", request_body = UserChange, responses((status = OK, body = Account)))]
async fn update_user(
    State(app): State<App>,
    Anyone(caller): Anyone,
    Path(id): Path<String>,
    Input(UserChange { name, email, admin, active }): Input<UserChange>,
) -> Reply<Account> {
    require_self_or_admin(&caller, &id)?;
    if email.is_some() || admin.is_some() || active.is_some() {
        require_admin(&caller)?;
    }
    if caller.person.id == id && (admin == Some(false) || active == Some(false)) {
        return Err(conflict("own-account", "administrators cannot shut themselves out"));
    }
    let target = app.meta.account(&id).await?;
    match target.kind {
        PersonKind::Account if email.is_some() && target.email.is_none() => {
            return Err(conflict("set-up-first", "the first account gets its address when it is set up"));
        }
        PersonKind::Account => {}
        PersonKind::Guest if email.is_none() && admin.is_none() => {}
        _ => return Err(conflict("no-account", "this user has no account to change")),
    }
    let change =
        AccountChange { name: name.map(|name| name.0), email: email.map(|email| email.0), admin, active };
    Ok(Json(app.meta.change_account(&id, &change).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Invitation {
    /// `/invitation#CODE` on this server. It works once.
    url: String,
    #[schema(required)]
    expires_at: Option<Time>,
    /// Whether it is also being sent to the user's address.
    mailed: bool,
}

async fn invite(app: &App, site: &str, account: &Account, subject: &str) -> Created<Invitation> {
    if account.email.is_none() || !account.active {
        return Err(conflict("no-account", "this needs an active account that has an address"));
    }
    let mailed = app.config.sends_mail;
    let letter = |code: &str| {
        let url = app.config.own_url();
        let body = format!(
            "Choose your password at this link. It works once, for 7 days.\n\n{url}/invitation#{code}\n"
        );
        mailed.then(|| Letter { subject: subject.into(), body })
    };
    let code = app.meta.invite(&account.id, letter).await?;
    created(Invitation {
        url: format!("{site}/invitation#{}", code.secret),
        expires_at: code.expires_at,
        mailed,
    })
}

/// Invites an account that has no password, in place of any earlier invitation. For administrators.
#[utoipa::path(post, path = "/users/{id}/invitation", responses((status = CREATED, body = Invitation)))]
async fn invite_user(
    State(app): State<App>,
    _: Admin,
    Site(site): Site,
    Path(id): Path<String>,
) -> Created<Invitation> {
    let account = app.meta.account(&id).await?;
    if account.kind == PersonKind::Account && !account.pending {
        return Err(conflict("has-password", "this account has a password; reset it instead"));
    }
    invite(&app, &site, &account, "You are invited to Artel").await
}

/// Takes away an account's password and sign-ins, and invites it again. For administrators.
#[utoipa::path(post, path = "/users/{id}/reset", responses((status = CREATED, body = Invitation)))]
async fn reset_user(
    State(app): State<App>,
    _: Admin,
    Site(site): Site,
    Path(id): Path<String>,
) -> Created<Invitation> {
    invite(&app, &site, &app.meta.account(&id).await?, "Your Artel password was reset").await
}

/// Lists a user's keys, to that user or an administrator.
#[utoipa::path(get, path = "/users/{id}/keys", params(PageQuery), responses((status = OK, body = Page<Key>)))]
async fn list_keys(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Paged(paging): Paged,
) -> Reply<Page<Key>> {
    require_self_or_admin(&caller, &id)?;
    app.meta.account(&id).await?;
    Ok(Json(app.meta.keys(&id, &paging).await?))
}

#[derive(Serialize, ToSchema)]
struct NewKey {
    id: String,
    /// It is shown only this once.
    key: String,
}

/// Makes a key that acts as the user. For that user or an administrator.
#[utoipa::path(post, path = "/users/{id}/keys", request_body = Named, responses((status = CREATED, body = NewKey)))]
async fn create_key(
    State(app): State<App>,
    User(caller): User,
    Path(id): Path<String>,
    Input(input): Input<Named>,
) -> Created<NewKey> {
    require_self_or_admin(&caller, &id)?;
    let key = app.meta.create_key(&id, &input.name.0).await?;
    created(NewKey { id: key.id, key: key.secret })
}

/// Ends a key, with its grants, sockets and live queries.
#[utoipa::path(delete, path = "/users/{id}/keys/{key}", responses((status = NO_CONTENT)))]
async fn delete_key(
    State(app): State<App>,
    User(caller): User,
    Path((id, key)): Path<(String, String)>,
) -> Done {
    require_self_or_admin(&caller, &id)?;
    app.meta.delete_key(&id, &key).await?;
    DONE
}
