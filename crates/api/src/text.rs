//! Text that people type, checked as it is read. It is stored as it came, and is never markup.

use serde::Deserialize;
use utoipa::ToSchema;

fn bounded(what: &str, text: &str, least: usize, most: usize) -> Result<String, String> {
    if !(least..=most).contains(&text.chars().count()) {
        Err(format!("{what} must have {least} to {most} characters"))
    } else if text.contains('\0') {
        // PostgreSQL cannot store it.
        Err(format!("{what} cannot hold the character U+0000"))
    } else {
        Ok(text.to_owned())
    }
}

/// Spaces around it are dropped.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(min_length = 1, max_length = 200)]
pub struct Name(pub String);

impl Name {
    const CHARS: usize = 200;

    /// For a name that the caller did not type, and so cannot be asked to mend.
    pub fn fitted(text: &str) -> Name {
        let cut: String = text.trim().chars().filter(|&c| c != '\0').take(Name::CHARS).collect();
        Name::try_from(cut).unwrap_or_else(|_| Name("Untitled".into()))
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Name, String> {
        bounded("a name", text.trim(), 1, Name::CHARS).map(Name)
    }
}

/// Letter case and spaces around it make no difference.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(format = Email, max_length = 254)]
pub struct Email(pub String);

impl TryFrom<String> for Email {
    type Error = String;

    fn try_from(text: String) -> Result<Email, String> {
        let address = bounded("an email address", &text.trim().to_lowercase(), 3, 254)?;
        let plain = |c: char| !c.is_whitespace() && !c.is_control() && !"@<>()[],;:\\\"".contains(c);
        let sound = |part: &str| !part.is_empty() && part.chars().all(plain);
        match address.split_once('@') {
            Some((local, domain)) if sound(local) && sound(domain) => Ok(Email(address)),
            _ => Err("an email address has the form name@example.com".into()),
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(format = Password, min_length = 8, max_length = 1024)]
pub struct Password(pub String);

impl TryFrom<String> for Password {
    type Error = String;

    fn try_from(text: String) -> Result<Password, String> {
        bounded("a password", &text, 8, 1024).map(Password)
    }
}

/// Plain text. Spaces around it are dropped.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(min_length = 1, max_length = 10_000)]
pub struct CommentText(pub String);

impl TryFrom<String> for CommentText {
    type Error = String;

    fn try_from(text: String) -> Result<CommentText, String> {
        bounded("a comment", text.trim(), 1, 10_000).map(CommentText)
    }
}

/// An embedding application's own id for one of its users.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(min_length = 1, max_length = 200)]
pub struct ExternalId(pub String);

impl TryFrom<String> for ExternalId {
    type Error = String;

    fn try_from(text: String) -> Result<ExternalId, String> {
        bounded("a user's id", &text, 1, 200).map(ExternalId)
    }
}
