//! The materials that an OBJ file's `mtllib` statements bring.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{
    mtl::{self, Definition},
    udim,
};
use crate::import::{files, name::Name, text::Words};

#[derive(Default)]
pub struct Library {
    /// Of two with one name, the later.
    definitions: HashMap<Name, Definition>,
    /// The whole names that each reading may stand for.
    meanings: HashMap<Vec<u8>, Vec<Name>>,
}

impl Library {
    /// `lines` are those of the `mtllib` statements. A file that cannot be read is a notice.
    pub fn read(obj: &Path, lines: &[Name], notices: &mut Vec<String>) -> Self {
        let mut library = Self::default();
        for name in lines.iter().flat_map(|line| file_names(obj, line)) {
            match name.locate(obj).and_then(|file| mtl::read(&file)) {
                Ok(definitions) => library.definitions.extend(definitions.into_iter().map(|it| (it.name.clone(), it))),
                Err(cause) => notices.push(format!("material library `{name}` is left out: {cause}")),
            }
        }
        for name in library.definitions.keys() {
            let mut readings: Vec<_> = name.readings().collect();
            readings.dedup();
            for reading in readings {
                library.meanings.entry(reading.into()).or_default().push(name.clone());
            }
        }
        library
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty()
    }

    /// The definition, if there is just one.
    pub fn only(&self) -> Option<&Definition> {
        self.definitions.values().next().filter(|_| self.definitions.len() == 1)
    }

    /// The definition that `usemtl` means by `name`. Either may end in a comment.
    pub fn find(&self, name: &Name) -> Option<&Definition> {
        name.readings().find_map(|reading| {
            let alone = || match &self.meanings.get(reading)?[..] {
                [only] => self.definitions.get(only),
                _ => None,
            };
            self.definitions.get(&Name(reading.into())).or_else(alone)
        })
    }
}

/// The libraries of one `mtllib` statement, and every image that they name.
pub fn named_files(obj: &Path, line: &Name) -> Vec<PathBuf> {
    let mut named = Vec::new();
    for library in file_names(obj, line).iter().flat_map(|name| name.locate(obj)) {
        named.push(library.clone());
        for name in mtl::read(&library).unwrap_or_default().into_iter().flat_map(|definition| definition.files) {
            if udim::is_tiled(&name) {
                let tiles = udim::likely_names(&name, &library);
                named.extend(tiles.iter().flat_map(|tile| tile.locate(&library)).filter(|file| file.exists()));
            } else {
                named.extend(name.locate(&library));
            }
        }
    }
    named
}

/// `mtllib` takes several names, but exporters also write one name with spaces in it.
fn file_names(obj: &Path, line: &Name) -> Vec<Name> {
    let words = || Words(line.shortest());
    let exists = |word: &[u8]| files::locate_bytes(obj, word).is_ok_and(|file| file.is_file());
    let is_list = words().all(|word| word.to_ascii_lowercase().ends_with(b".mtl") || exists(word));
    if is_list && !line.readings().any(exists) {
        words().map(|word| Name(word.into())).collect()
    } else {
        vec![line.clone()]
    }
}
