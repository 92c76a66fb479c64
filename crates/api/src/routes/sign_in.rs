//! The ways to get a cookie, and to give one up.

use std::{net::IpAddr, time::Instant};

use artel_meta::{Account, Caller, Proof};
use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{DONE, Done, Reply};
use crate::{
    App,
    auth::{Admin, Anyone, SetCookie, User, set_cookie},
    extract::{Client, Input},
    problem::{Problem, Result},
    text::{Email, Name, Password},
    throttle::Subject,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(set_up))
        .routes(routes!(read_invitation))
        .routes(routes!(accept_invitation))
        .routes(routes!(change_password))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Code {
    code: String,
}

/// The link that the server prints. Without a good code, this path is the editor's sign-in page.
pub async fn first_run(State(app): State<App>, request: Request) -> Result<Response> {
    if let Ok(query) = axum::extract::Query::<Code>::try_from_uri(request.uri())
        && let Some(founder) = app.meta.authenticate(&query.code, &[Proof::FirstRun]).await?
        && let Some(cookie) = app.meta.sign_in(&founder.person.id, None).await?
    {
        return Ok((set_cookie(&app, Some(cookie)), Redirect::to("/")).into_response());
    }
    Ok((app.editor)(&request))
}

/// The account's id and password hash, if the password is right.
async fn check_password(
    app: &App,
    client: IpAddr,
    email: &str,
    password: String,
) -> Result<Option<(String, String)>> {
    let subjects = [Subject::Client(client), Subject::Account(email.into())];
    for subject in &subjects {
        app.throttle.attempt(subject, Instant::now())?;
    }
    let account = app.meta.password_of(email).await?;
    if !app.passwords.matches(password, account.as_ref().map(|(_, hash)| hash.clone())).await? {
        return Ok(None);
    }
    subjects.iter().for_each(|subject| app.throttle.forgive(subject));
    Ok(account)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SignIn {
    email: Email,
    password: String,
}

/// Signs in, and sets the cookie.
#[utoipa::path(post, path = "/auth/sign-in", security(()), request_body = SignIn,
    responses((status = OK, body = Account)))]
async fn sign_in(
    State(app): State<App>,
    Client(client): Client,
    Input(input): Input<SignIn>,
) -> Result<(SetCookie, Json<Account>)> {
    let wrong =
        || Problem::new(StatusCode::UNAUTHORIZED, "wrong-password", "the address or the password is wrong");
    let (id, hash) = check_password(&app, client, &input.email.0, input.password).await?.ok_or_else(wrong)?;
    let cookie = app.meta.sign_in(&id, Some(&hash)).await?.ok_or_else(wrong)?;
    Ok((set_cookie(&app, Some(cookie)), Json(app.meta.account(&id).await?)))
}

/// Ends this sign-in, with its sockets and live queries.
#[utoipa::path(post, path = "/auth/sign-out", responses((status = NO_CONTENT)))]
async fn sign_out(State(app): State<App>, Anyone(caller): Anyone) -> Result<(SetCookie, Done)> {
    app.meta.sign_out(&caller).await?;
    Ok((set_cookie(&app, None), DONE))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SetUp {
    name: Name,
    email: Email,
    password: Password,
}

/// Gives the first account its name, address and password. The printed sign-in link then stops working.
#[utoipa::path(post, path = "/auth/set-up", request_body = SetUp, responses((status = OK, body = Account)))]
async fn set_up(
    State(app): State<App>,
    _: Admin,
    User(caller): User,
    Input(input): Input<SetUp>,
) -> Reply<Account> {
    let hash = app.passwords.hash(input.password).await?;
    Ok(Json(app.meta.set_up(&caller, input.name.0, input.email.0, &hash).await?))
}

async fn invited(app: &App, code: &str) -> Result<Caller> {
    app.meta.authenticate(code, &[Proof::Invitation]).await?.ok_or_else(|| {
        Problem::new(StatusCode::NOT_FOUND, "not-found", "the invitation is wrong, used or expired")
    })
}

/// Shows whose invitation a code is, without using it up.
#[utoipa::path(post, path = "/auth/invitation", security(()), request_body = Code,
    responses((status = OK, body = Account)))]
async fn read_invitation(State(app): State<App>, Input(input): Input<Code>) -> Reply<Account> {
    Ok(Json(app.meta.account(&invited(&app, &input.code).await?.person.id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    code: String,
    password: Password,
    name: Option<Name>,
}

/// Uses up an invitation: sets the password, and signs in.
#[utoipa::path(post, path = "/auth/accept", security(()), request_body = Acceptance,
    responses((status = OK, body = Account)))]
async fn accept_invitation(
    State(app): State<App>,
    Input(input): Input<Acceptance>,
) -> Result<(SetCookie, Json<Account>)> {
    let caller = invited(&app, &input.code).await?;
    let hash = app.passwords.hash(input.password).await?;
    let (account, cookie) = app.meta.accept(&caller, input.name.map(|name| name.0), &hash).await?;
    Ok((set_cookie(&app, Some(cookie)), Json(account)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    current: String,
    password: Password,
}

/// Changes the caller's password, and ends their other sign-ins.
#[utoipa::path(put, path = "/me/password", request_body = PasswordChange, responses((status = NO_CONTENT)))]
async fn change_password(
    State(app): State<App>,
    User(caller): User,
    Client(client): Client,
    Input(input): Input<PasswordChange>,
) -> Done {
    let email = app.meta.account(&caller.person.id).await?.email.unwrap_or_default();
    if check_password(&app, client, &email, input.current).await?.is_none() {
        return Err(Problem::new(
            StatusCode::UNPROCESSABLE_ENTITY,
            "wrong-password",
            "the current password is wrong",
        ));
    }
    app.meta.change_password(&caller, &app.passwords.hash(input.password).await?).await?;
    DONE
}
