//! Protocol definitions, requirements and JSON Schemas, embedded so that the binary needs no files beside it.

use include_dir::{Dir, include_dir};

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");
static DEFINITIONS: Dir<'_> = include_dir!("$OUT_DIR/definitions");

/// A protocol's `NAME.yaml` as JSON.
pub fn definition(protocol: &str, name: &str) -> Option<&'static str> {
    DEFINITIONS.get_file(format!("{protocol}/{name}.json"))?.contents_utf8()
}

/// The file at `path` under `data/`.
pub fn file(path: &str) -> Option<&'static str> {
    DATA.get_file(path)?.contents_utf8()
}

/// The stem and text of each file in `folder`.
pub fn folder(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let files = DATA.get_dir(folder).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}
