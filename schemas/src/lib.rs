//! Protocol definitions, requirements and JSON Schemas, embedded so that the binary needs no files beside it.

use include_dir::{Dir, include_dir};

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

/// The file at `path` under `data/`.
pub fn file(path: &str) -> Option<&'static str> {
    DATA.get_file(path)?.contents_utf8()
}

/// The stem and text of each file in `folder`.
pub fn folder(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let files = DATA.get_dir(folder).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}
