//! A file's members, links and grants.

use std::time::Instant;

use artel_meta::{Link, Member, NewGrant, Page, Proof, Redeemer, Role, Time};
use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode, header},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Created, DONE, Done, Reply, created};
use crate::{
    App,
    auth::{COMMENT, OnFile, Presented, SHARE, SetCookie, VIEW, reach, set_cookie},
    extract::{Client, Input, PageQuery, Paged, Path, Site},
    problem::{Problem, Result},
    text::{ExternalId, Name},
    throttle::Subject,
};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_members))
        .routes(routes!(set_member, remove_member))
        .routes(routes!(list_links, create_link))
        .routes(routes!(withdraw_link))
        .routes(routes!(redeem_link))
        .routes(routes!(create_grant))
        .routes(routes!(withdraw_grants))
}

/// Lists everyone who reaches a file, other than by being an administrator.
#[utoipa::path(get, path = "/files/{id}/members", params(PageQuery), responses((status = OK, body = Page<Member>)))]
async fn list_members(
    State(app): State<App>,
    on: OnFile<COMMENT>,
    Paged(paging): Paged,
) -> Reply<Page<Member>> {
    Ok(Json(app.meta.members(&on.access, &paging).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Membership {
    role: Role,
}

/// Gives an account a role in a file.
#[utoipa::path(put, path = "/files/{id}/members/{user}", request_body = Membership, responses((status = NO_CONTENT)))]
async fn set_member(
    State(app): State<App>,
    on: OnFile<SHARE>,
    Path((_, user)): Path<(String, String)>,
    Input(input): Input<Membership>,
) -> Done {
    app.meta.set_member(on.file(), &user, input.role).await?;
    DONE
}

/// Takes away what the file and its links gave someone. Anyone may remove themselves.
#[utoipa::path(delete, path = "/files/{id}/members/{user}", responses((status = NO_CONTENT)))]
async fn remove_member(
    State(app): State<App>,
    on: OnFile<VIEW>,
    Path((_, user)): Path<(String, String)>,
) -> Done {
    if user != on.caller.person.id {
        reach(&app, &on.caller, on.file(), SHARE, false).await?;
    }
    app.meta.remove_member(artel_protocol::main_of(on.file()), &user).await?;
    DONE
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Link)]
struct ShareLink {
    id: String,
    /// `/link#CODE` on this server.
    url: String,
    role: Role,
    created_at: Time,
    #[schema(required)]
    expires_at: Option<Time>,
}

impl ShareLink {
    fn new(site: &str, Link { id, code, role, created_at, expires_at, .. }: Link) -> ShareLink {
        ShareLink { id, url: format!("{site}/link#{code}"), role, created_at, expires_at }
    }
}

/// Lists a file's links, expired ones too.
#[utoipa::path(get, path = "/files/{id}/links", params(PageQuery), responses((status = OK, body = Page<ShareLink>)))]
async fn list_links(
    State(app): State<App>,
    on: OnFile<SHARE>,
    Site(site): Site,
    Paged(paging): Paged,
) -> Reply<Page<ShareLink>> {
    Ok(Json(app.meta.links(on.file(), &paging).await?.map(|link| ShareLink::new(&site, link))))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct NewLink {
    role: Role,
    expires_at: Option<Time>,
}

/// Makes a link that gives a role to whoever opens it.
#[utoipa::path(post, path = "/files/{id}/links", request_body = NewLink,
    responses((status = CREATED, body = ShareLink)))]
async fn create_link(
    State(app): State<App>,
    on: OnFile<SHARE>,
    Site(site): Site,
    Input(input): Input<NewLink>,
) -> Created<ShareLink> {
    if input.expires_at.is_some_and(|time| time <= Time::now()) {
        return Err(Problem::invalid("expiresAt has passed already"));
    }
    created(ShareLink::new(&site, app.meta.create_link(on.file(), input.role, input.expires_at).await?))
}

/// Ends a link, also for those who have opened it.
#[utoipa::path(delete, path = "/files/{id}/links/{link}", responses((status = NO_CONTENT)))]
async fn withdraw_link(
    State(app): State<App>,
    on: OnFile<SHARE>,
    Path((_, link)): Path<(String, String)>,
) -> Done {
    app.meta.withdraw_link(on.file(), &link).await?;
    DONE
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Redemption {
    code: String,
    /// Lets in a caller who is not signed in, as a guest.
    name: Option<Name>,
}

#[derive(Serialize, ToSchema)]
struct Redeemed {
    /// The id of the link's file.
    file: String,
}

/// Opens a link. A guest gets a cookie. With neither a sign-in nor a name, the error's code is `name-required`.
#[utoipa::path(post, path = "/auth/link", security((), ("key" = []), ("cookie" = [])), request_body = Redemption,
    responses((status = OK, body = Redeemed)))]
async fn redeem_link(
    State(app): State<App>,
    Client(client): Client,
    headers: HeaderMap,
    Input(input): Input<Redemption>,
) -> Result<(Option<SetCookie>, Json<Redeemed>)> {
    let caller = match async { Presented::find(&headers)?.caller(&app).await }.await {
        Ok(caller) => Some(caller),
        Err(problem) if problem.is_ours() || headers.contains_key(header::AUTHORIZATION) => {
            return Err(problem);
        }
        // A cookie that has ended is no reason to turn a guest away.
        Err(_) => None,
    };
    let link = app.meta.find_link(&input.code).await?;
    let redeemer = match (&caller, &input.name) {
        (Some(caller), _) if caller.proof == Proof::Grant => {
            return Err(Problem::forbidden("a grant reaches only its own file"));
        }
        (Some(caller), _) => Redeemer::Known(caller),
        (None, Some(name)) => {
            app.throttle.attempt(&Subject::Guests(client), Instant::now())?;
            Redeemer::Guest { name: &name.0 }
        }
        (None, None) => {
            return Err(Problem::new(StatusCode::UNAUTHORIZED, "name-required", "sign in, or give a name"));
        }
    };
    let cookie = app.meta.redeem(&link, redeemer).await?;
    Ok((cookie.map(|cookie| set_cookie(&app, Some(cookie))), Json(Redeemed { file: link.file })))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GrantRequest {
    user: EmbeddedUser,
    role: Role,
}

#[derive(Deserialize, ToSchema)]
struct EmbeddedUser {
    id: ExternalId,
    name: Name,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Grant {
    /// For the SDK's `auth`, or an `Authorization: Bearer` header.
    grant: String,
    #[schema(required)]
    expires_at: Option<Time>,
}

/// Lets one of an embedding application's own users into one file, for an hour.
#[utoipa::path(post, path = "/files/{id}/grants", request_body = GrantRequest,
    responses((status = CREATED, body = Grant)))]
async fn create_grant(
    State(app): State<App>,
    on: OnFile<SHARE>,
    Input(input): Input<GrantRequest>,
) -> Created<Grant> {
    let GrantRequest { user, role } = &input;
    let grant = NewGrant { file: on.file(), external_id: &user.id.0, name: &user.name.0, role: *role };
    let issued = app.meta.create_grant(&on.caller, grant).await?;
    created(Grant { grant: issued.secret, expires_at: issued.expires_at })
}

/// Ends the grants that the caller has given to one of its users for this file.
#[utoipa::path(delete, path = "/files/{id}/grants/{user}", responses((status = NO_CONTENT)))]
async fn withdraw_grants(
    State(app): State<App>,
    on: OnFile<SHARE>,
    Path((_, user)): Path<(String, String)>,
) -> Done {
    app.meta.withdraw_grants(&on.caller, on.file(), &user).await?;
    DONE
}
