//! Files that are replaced whole or not at all.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Refuses a path that `save` could not write, and leaves what is there as it is.
pub fn check_savable(path: &Path) -> Result<()> {
    attempt(path, |place| match place {
        Place::Beside { draft, .. } => fs::write(&draft, "").and_then(|()| fs::remove_file(draft)),
        Place::Through => OpenOptions::new().append(true).open(path).map(drop),
    })
}

pub fn save(path: &Path, text: &str) -> Result<()> {
    attempt(path, |place| match place {
        Place::Beside { draft, file } => {
            let permissions = fs::metadata(&file).map(|existing| existing.permissions());
            let saved = fs::write(&draft, text)
                .and_then(|()| permissions.map_or(Ok(()), |kept| fs::set_permissions(&draft, kept)))
                .and_then(|()| fs::rename(&draft, file));
            saved.inspect_err(|_| _ = fs::remove_file(draft))
        }
        Place::Through => fs::write(path, text),
    })
}

enum Place {
    /// `file` is where any link leads.
    Beside { draft: PathBuf, file: PathBuf },
    /// A device or a pipe, which must not be replaced.
    Through,
}

fn attempt(path: &Path, write: impl FnOnce(Place) -> io::Result<()>) -> Result<()> {
    let place = || {
        // `/dev/stdout` is a link to whatever file the output is redirected to.
        if ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream))
            || fs::metadata(path).is_ok_and(|existing| !existing.is_file())
        {
            return Place::Through;
        }
        let file = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Place::Beside { draft: file.with_added_extension(format!("{}.tmp", std::process::id())), file }
    };
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| write(place()));
    written.map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}
