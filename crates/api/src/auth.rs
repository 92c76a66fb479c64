//! Who is calling. A handler states what it demands by the extractor that it takes.

use std::collections::HashMap;

use artel_meta::{Access, Caller, Issued, Level, PersonKind, Proof};
use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, HeaderName, StatusCode, header, request::Parts},
};
use cookie::{Cookie, SameSite};

use crate::{
    App,
    extract::Path,
    footing::Footing,
    problem::{Problem, Result},
};

pub const COOKIE: &str = "artel_session";

/// The secret that came with a request.
pub struct Presented {
    secret: String,
    accepted: &'static [Proof],
}

impl Presented {
    /// An `Authorization` header shuts out the cookie, even if it is wrong: the check of the
    /// origin relies on that.
    pub fn find(headers: &HeaderMap) -> Result<Presented> {
        if let Some(value) = headers.get(header::AUTHORIZATION) {
            return match value.to_str().ok().and_then(|value| value.split_once(' ')) {
                Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Presented {
                    secret: secret.trim().into(),
                    accepted: &[Proof::Key, Proof::AdminKey, Proof::Grant],
                }),
                _ => Err(unauthenticated("the Authorization header must be `Bearer` and a key")),
            };
        }
        // Another application on the same host may have set a cookie that is not ASCII.
        let lines =
            headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == COOKIE);
        let cookie = cookie.ok_or_else(|| unauthenticated("sign in, or send a key"))?;
        Ok(Presented { secret: cookie.value().into(), accepted: &[Proof::Cookie] })
    }

    pub async fn caller(&self, app: &App) -> Result<Caller> {
        let caller = app.meta.authenticate(&self.secret, self.accepted).await?;
        caller.ok_or_else(|| unauthenticated("the key or sign-in is wrong, or has ended"))
    }
}

fn unauthenticated(detail: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail)
}

pub type SetCookie = [(HeaderName, String); 1];

/// `None` clears the cookie.
pub fn set_cookie(app: &App, issued: Option<Issued>) -> SetCookie {
    let (secret, ends) = issued.map_or((String::new(), None), |issued| (issued.secret, issued.expires_at));
    let seconds = ends.map_or(0, |ends| ends.remaining().as_secs());
    let cookie = Cookie::build((COOKIE, secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(app.config.own_url().starts_with("https:"))
        .max_age(cookie::time::Duration::seconds(seconds as i64));
    [(header::SET_COOKIE, cookie.to_string())]
}

/// Anyone with a credential, guests and embedded users too.
pub struct Anyone(pub Caller);

impl FromRequestParts<App> for Anyone {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Anyone> {
        let caller = Presented::find(&parts.headers)?.caller(app).await?;
        parts.extensions.insert(Footing::new(app, &caller.standing));
        Ok(Anyone(caller))
    }
}

pub fn require_account(caller: &Caller) -> Result<()> {
    match caller.person.kind {
        PersonKind::Account | PersonKind::System => Ok(()),
        PersonKind::Guest | PersonKind::Embedded => Err(Problem::forbidden("this needs an account")),
    }
}

pub fn require_admin(caller: &Caller) -> Result<()> {
    if caller.admin { Ok(()) } else { Err(Problem::forbidden("only an administrator may do this")) }
}

/// Someone with an account.
pub struct User(pub Caller);

impl FromRequestParts<App> for User {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<User> {
        let Anyone(caller) = Anyone::from_request_parts(parts, app).await?;
        require_account(&caller).map(|()| User(caller))
    }
}

pub struct Admin;

impl FromRequestParts<App> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Admin> {
        require_admin(&Anyone::from_request_parts(parts, app).await?.0).map(|()| Admin)
    }
}

/// The caller's access to a file, which must reach `needed`.
pub async fn reach(app: &App, caller: &Caller, file: &str, needed: u8, in_trash_too: bool) -> Result<Access> {
    let access = app.meta.access(caller, file).await?;
    if access.trashed && !in_trash_too {
        return Err(Problem::new(StatusCode::NOT_FOUND, "trashed", "the file is in the trash"));
    }
    if access.level as u8 >= needed {
        return Ok(access);
    }
    Err(Problem::forbidden(match needed {
        COMMENT => "this needs the comment role in the file",
        EDIT => "this needs the edit role in the file",
        SHARE => "this needs the edit role as a member of the file or its team",
        _ => "only the file's owner, an editor in its team or an administrator may do this",
    }))
}

pub const VIEW: u8 = Level::View as u8;
pub const COMMENT: u8 = Level::Comment as u8;
pub const EDIT: u8 = Level::Edit as u8;
pub const SHARE: u8 = Level::Share as u8;
pub const MANAGE: u8 = Level::Manage as u8;

/// A caller who reaches the file `{id}` of the path with at least that level.
pub struct OnFile<const NEEDED: u8, const IN_TRASH_TOO: bool = false> {
    pub caller: Caller,
    pub access: Access,
}

impl<const NEEDED: u8, const IN_TRASH_TOO: bool> OnFile<NEEDED, IN_TRASH_TOO> {
    pub fn file(&self) -> &str {
        &self.access.file
    }
}

impl<const NEEDED: u8, const IN_TRASH_TOO: bool> FromRequestParts<App> for OnFile<NEEDED, IN_TRASH_TOO> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Anyone(caller) = Anyone::from_request_parts(parts, app).await?;
        let Path(ids) = Path::<HashMap<String, String>>::from_request_parts(parts, app).await?;
        let file = ids.get("id").ok_or_else(|| Problem::missing("file"))?;
        let access = reach(app, &caller, file, NEEDED, IN_TRASH_TOO).await?;
        parts.extensions.insert(Footing::new(app, &access.standing));
        Ok(OnFile { access, caller })
    }
}
