//! The built-in suites, embedded so that the binary needs no files beside it.

use include_dir::{Dir, include_dir};

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

/// The file at `path` under `data/`.
pub fn file(path: &str) -> Option<&'static str> {
    DATA.get_file(path)?.contents_utf8()
}

/// The name and text of each file in `folder`, sorted by name.
pub fn folder(folder: &str) -> Vec<(&'static str, &'static str)> {
    let files = DATA.get_dir(folder).into_iter().flat_map(Dir::files);
    let mut files: Vec<_> =
        files.filter_map(|file| file.path().file_name()?.to_str().zip(file.contents_utf8())).collect();
    files.sort_unstable();
    files
}
