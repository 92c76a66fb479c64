//! Errors as RFC 9457 problem details.

use std::{fmt::Display, time::Duration};

use axum::{
    Json,
    extract::rejection::{JsonRejection, PathRejection, QueryRejection},
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::routes::history::Conflict;

pub type Result<T> = std::result::Result<T, Problem>;

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Messages may quote the request, which can be huge.
const DETAIL_CHARS: usize = 500;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`.
    r#type: &'static str,
    /// The status, in words.
    title: &'static str,
    status: u16,
    /// Names the cause for programs. It does not change between releases.
    code: &'static str,
    /// Names the cause for people.
    detail: String,
    /// With the code `conflicts`: up to 2,000 of those that are open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    conflicts: Vec<Conflict>,
    #[serde(skip)]
    retry_after: Option<Duration>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Display) -> Problem {
        Problem {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: detail.to_string().chars().take(DETAIL_CHARS).collect(),
            conflicts: Vec::new(),
            retry_after: None,
        }
    }

    pub fn malformed(detail: impl Display) -> Problem {
        Problem::new(StatusCode::BAD_REQUEST, "malformed", detail)
    }

    pub fn invalid(detail: impl Display) -> Problem {
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", detail)
    }

    pub fn forbidden(detail: impl Display) -> Problem {
        Problem::new(StatusCode::FORBIDDEN, "forbidden", detail)
    }

    pub fn missing(what: &str) -> Problem {
        Problem::new(StatusCode::NOT_FOUND, "not-found", format!("there is no such {what}"))
    }

    pub fn too_large(detail: impl Display) -> Problem {
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", detail)
    }

    pub fn unavailable(code: &'static str, detail: impl Display) -> Problem {
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, code, detail).retry_after(Duration::from_secs(1))
    }

    pub fn internal(cause: &dyn Display) -> Problem {
        tracing::error!(%cause, "a request failed");
        Problem::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "the server failed; its log has the cause",
        )
    }

    pub fn with_conflicts(self, conflicts: Vec<Conflict>) -> Problem {
        Problem { conflicts, ..self }
    }

    pub fn retry_after(self, wait: Duration) -> Problem {
        Problem { retry_after: Some(wait), ..self }
    }

    /// Whether the fault is the server's, and says nothing about the caller's access.
    pub fn is_ours(&self) -> bool {
        self.status >= 500
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(&self)).into_response();
        if let Some(wait) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, wait.as_secs().max(1).into());
        }
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<artel_meta::Error> for Problem {
    fn from(error: artel_meta::Error) -> Problem {
        match error {
            artel_meta::Error::Missing(what) => Problem::missing(what),
            artel_meta::Error::Conflict { code, message } => {
                Problem::new(StatusCode::CONFLICT, code, message)
            }
            error => {
                tracing::error!(%error, "a request failed");
                Problem::unavailable("storage", "the metadata database failed")
            }
        }
    }
}

impl From<artel_store::Error> for Problem {
    fn from(error: artel_store::Error) -> Problem {
        let cause = std::error::Error::source(&error).map(ToString::to_string);
        tracing::error!(%error, cause, "a request failed");
        Problem::unavailable("storage", error)
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(error: tokio::task::JoinError) -> Problem {
        Problem::internal(&error)
    }
}

impl From<JsonRejection> for Problem {
    fn from(rejection: JsonRejection) -> Problem {
        let cause = std::error::Error::source(&rejection).map(ToString::to_string).unwrap_or_default();
        match rejection {
            JsonRejection::JsonDataError(_) => Problem::invalid(cause),
            _ => Problem::malformed(format!("the body is not JSON: {cause}")),
        }
    }
}

impl From<PathRejection> for Problem {
    fn from(rejection: PathRejection) -> Problem {
        Problem::malformed(rejection.body_text())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Problem {
        Problem::malformed(rejection.body_text())
    }
}
