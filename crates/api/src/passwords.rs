//! Argon2id, away from the threads that serve requests.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};

use crate::{
    problem::{Problem, Result},
    text::Password,
    turns::Turns,
};

/// Each hash takes 19 MB and a core.
pub struct Passwords(Turns);

impl Default for Passwords {
    fn default() -> Passwords {
        Passwords(Turns::new("password checks", 2, 254))
    }
}

impl Passwords {
    async fn run<T: Send + 'static>(&self, work: impl FnOnce(Argon2<'_>) -> T + Send + 'static) -> Result<T> {
        let turn = self.0.take().await?;
        let (result, _turn) = tokio::task::spawn_blocking(move || (work(Argon2::default()), turn)).await?;
        Ok(result)
    }

    pub async fn hash(&self, Password(password): Password) -> Result<String> {
        let hash =
            self.run(move |argon2| argon2.hash_password(password.as_bytes()).map(|hash| hash.to_string()));
        hash.await?.map_err(|error| Problem::internal(&error))
    }

    /// With no hash it takes as long as with one, so that the time does not tell who has an account.
    pub async fn matches(&self, password: String, hash: Option<String>) -> Result<bool> {
        self.run(move |argon2| match hash {
            Some(hash) => argon2.verify_password(password.as_bytes(), hash.as_str()).is_ok(),
            None => {
                std::hint::black_box(argon2.hash_password(password.as_bytes()).is_ok());
                false
            }
        })
        .await
    }
}
