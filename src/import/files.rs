//! Finds and opens the files that a model names. Only regular files are ever opened.

use std::{
    fs::{self, File},
    path::{Component, Path, PathBuf},
};

use super::{Parsed, refuse};

/// Returns the file and its length.
pub fn open(path: &Path) -> Parsed<(File, u64)> {
    let len = check(&fs::metadata(path)?)?;
    Ok((File::open(path)?, len))
}

/// Whether something is there that [`open`] will not touch.
pub fn is_refused(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| check(&metadata).is_err())
}

/// Opening alone blocks on a pipe and wakes a device. A kernel's endless files pass for regular, but have no length.
fn check(metadata: &fs::Metadata) -> Parsed<u64> {
    match metadata.len() {
        _ if !metadata.is_file() => refuse!("not a regular file"),
        0 => refuse!("the file is empty"),
        len => Ok(len),
    }
}

/// The file that `model` means by `name`, or where it should have been.
///
/// Models made on Windows use backslashes, ignore case, and often keep their author's folders.
pub fn locate(model: &Path, name: &str) -> Parsed<PathBuf> {
    let name = name.replace('\\', "/");
    if is_remote(&name) {
        refuse!("only local files are read, not URLs");
    }
    let folder = model.parent().unwrap_or(Path::new(""));
    let name = Path::new(name.trim_start_matches("./"));
    let as_written = folder.join(name);
    if as_written.exists() {
        return Ok(as_written);
    }
    let beside_model = || find_in_any_case(folder, name.file_name()?.as_ref());
    Ok(find_in_any_case(folder, name).or_else(beside_model).unwrap_or(as_written))
}

/// A URL, or a network share. A drive letter is not a scheme.
fn is_remote(name: &str) -> bool {
    let is_scheme = |word: &str| word.len() > 1 && word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    name.starts_with("//") || name.starts_with("/??/") || name.split_once(":/").is_some_and(|it| is_scheme(it.0))
}

fn find_in_any_case(folder: &Path, name: &Path) -> Option<PathBuf> {
    name.components().try_fold(folder.to_owned(), |folder, part| match part {
        Component::Normal(part) if !folder.join(part).exists() => {
            let entries = fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
            Some(folder.join(entries.filter(|entry| entry.eq_ignore_ascii_case(part)).min()?))
        }
        _ => Some(folder.join(part)),
    })
}
