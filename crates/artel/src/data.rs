//! The data folder: its lock, and the small files beside the databases.

use std::{
    fs::{self, File, TryLockError},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

pub const META: &str = "meta.sqlite";
pub const JOURNAL: &str = "journal.sqlite";
pub const BLOBS: &str = "blobs";
pub const ADMIN_KEY: &str = "admin-key";
pub const SECRET: &str = "secret";
/// Where the server that holds the lock is reached, for commands run beside the folder.
pub const ADDRESS: &str = "address";
/// It is there if the folder's server was given `--database`.
pub const ELSEWHERE: &str = "stores-elsewhere";

/// Of a key or a secret that is given. A shorter one could be guessed.
const SHORTEST_SECRET: usize = 16;

/// A folder that this process has to itself. The system releases the lock however the process ends.
pub struct DataFolder {
    path: PathBuf,
    _lock: File,
}

impl DataFolder {
    /// Makes the folder if need be. `None` if another process has it.
    pub fn try_lock(path: &Path) -> Result<Option<DataFolder>> {
        let cannot = || format!("cannot use {} as the data folder", path.display());
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path).with_context(cannot)?;
        let lock = private().create(true).open(path.join("lock")).with_context(cannot)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(DataFolder { path: path.into(), _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot),
        }
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The path of a database that only this user can read, whatever the folder's own mode is.
    pub fn database(&self, name: &str) -> Result<PathBuf> {
        let path = self.join(name);
        private().create(true).open(&path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(path)
    }

    /// The environment variable if it is set. Otherwise the file, which is made the first time.
    pub fn secret(&self, variable: &str, name: &str) -> Result<String> {
        if let Some(secret) = from_environment(variable)? {
            return Ok(secret);
        }
        if let Some(secret) = read(&self.path, name)? {
            return Ok(secret);
        }
        let secret = artel_meta::new_secret();
        self.write(name, &secret).map(|()| secret)
    }

    /// A crash leaves the old file or the new one, never half of one.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let (draft, path) = (self.join(&format!("{name}.new")), self.join(name));
        let write = || {
            let mut file = private().create(true).truncate(true).open(&draft)?;
            writeln!(file, "{text}")?;
            file.sync_all()?;
            fs::rename(&draft, &path)?;
            if cfg!(unix) { File::open(&self.path)?.sync_all() } else { Ok(()) }
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn private() -> fs::OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Reads a secret. An empty variable counts as not set.
pub fn from_environment(variable: &str) -> Result<Option<String>> {
    let Some(value) = std::env::var_os(variable) else { return Ok(None) };
    match value.to_str().map(str::trim) {
        Some("") => Ok(None),
        Some(text) if text.len() < SHORTEST_SECRET => {
            bail!("{variable} needs at least {SHORTEST_SECRET} characters")
        }
        Some(text) if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) => Ok(Some(text.into())),
        _ => bail!("{variable} must be one line of ASCII"),
    }
}

pub fn read(folder: &Path, name: &str) -> Result<Option<String>> {
    let path = folder.join(name);
    match fs::read_to_string(&path) {
        Ok(text) => {
            ensure!(
                !text.trim().is_empty(),
                "{} is empty; delete it, and the server makes a new one",
                path.display()
            );
            Ok(Some(text.trim().into()))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}
