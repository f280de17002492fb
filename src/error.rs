//! The one error type. Each message is a single line that names its cause.

use std::path::{Path, PathBuf};

/// What can go wrong, by who can mend it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or holds something it must not.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// Geometry or settings from the caller cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A view held more than the queues can. The renderer goes on, and can draw it with more error.
    #[error("{0}")]
    TooDetailed(String),
    /// There is no Vulkan device, layer or feature to do what was asked.
    #[error("{0}")]
    Unsupported(String),
    /// The validation layer objected, or a self-test failed.
    #[error("{0}")]
    Validation(String),
    /// The device stopped working.
    #[error("the device was lost{}", pass.as_ref().map(|pass| format!(" in pass `{pass}`")).unwrap_or_default())]
    DeviceLost {
        /// The pass that had begun and not ended, where that is known.
        pass: Option<String>,
    },
    /// Any other Vulkan call failed.
    #[error("Vulkan: {0}")]
    Vulkan(String),
}

/// A result that fails with [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Blames `path` for `cause`.
    pub fn file(path: impl AsRef<Path>, cause: impl ToString) -> Self {
        Self::File { path: path.as_ref().to_owned(), cause: cause.to_string() }
    }
}
