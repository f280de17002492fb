//! Writes any file whole or not at all.

use std::{
    fs::{self, File},
    io,
    path::{self, Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Starts the name of a file that is still being written.
pub(crate) const UNFINISHED_PREFIX: &str = ".vkgrit-unfinished-";

/// The files that this process is writing. It is held while one is made, so that none can be missed.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Lets `write` fill a new file, which takes the place of `path` once it is whole and on the disk.
///
/// A link is followed. A file that is replaced hands on its permissions, and a read-only one is refused.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let blame = |cause: io::Error| Error::file(path, cause);
    let target = resolve(path).map_err(blame)?;
    let (mut unfinished, _listed) = begin(&target).map_err(blame)?;
    if let Ok(old) = fs::metadata(&target) {
        // Some file systems have no permissions to set.
        _ = unfinished.as_file().set_permissions(old.permissions());
    }
    write(unfinished.as_file_mut())?;
    unfinished.as_file().sync_all().map_err(blame)?;
    let _held = unfinished_files();
    unfinished.persist(&target).map(drop).map_err(|failure| blame(failure.error))
}

/// Fails if [`write_atomically`] could not begin, and changes nothing. Returns the file that it would write, by a name
/// that is the same however `path` is spelled.
pub fn check_writable(path: &Path) -> Result<PathBuf> {
    let probe = |target: PathBuf| {
        let (unfinished, _listed) = begin(&target)?;
        unfinished.close().map(|()| target)
    };
    resolve(path).and_then(probe).map_err(|cause| Error::file(path, cause))
}

/// For a program that was told to stop: removes the files that [`write_atomically`] has not finished, then calls
/// `exit`. No write begins or ends until that returns.
pub fn abandon_writes(exit: impl FnOnce()) {
    let files = unfinished_files();
    for file in files.iter() {
        _ = fs::remove_file(file);
    }
    exit();
}

/// Renaming over a link or a device would replace that itself.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let refuse = |cause: &str| Err(io::Error::other(cause));
    let names_a_folder = path.to_string_lossy().ends_with(path::is_separator);
    match (fs::metadata(path), path.file_name()) {
        (Ok(old), _) if !old.is_file() => refuse("is not a regular file"),
        (Ok(old), _) if old.permissions().readonly() => refuse("is read-only"),
        (Ok(_), _) => fs::canonicalize(path),
        (Err(cause), _) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ if path.is_symlink() => refuse("is a link that leads nowhere"),
        (_, Some(name)) if !names_a_folder => match fs::canonicalize(path.with_file_name(".")) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => refuse("its folder does not exist"),
            folder => Ok(folder?.join(name)),
        },
        _ => refuse("is not the name of a file"),
    }
}

/// Makes an empty file beside `target`.
fn begin(target: &Path) -> io::Result<(NamedTempFile, Listed)> {
    let folder = target.parent().expect("a resolved file is in a folder");
    let mut files = unfinished_files();
    // Created like any other file, where a temporary one would be for its owner alone.
    let unfinished = tempfile::Builder::new().prefix(UNFINISHED_PREFIX).make_in(folder, |new| File::create_new(new))?;
    let path = unfinished.path().to_owned();
    files.push(path.clone());
    Ok((unfinished, Listed(path)))
}

/// A place in [`UNFINISHED`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished_files().retain(|file| *file != self.0);
    }
}

fn unfinished_files() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}
