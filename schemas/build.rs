//! Turns each protocol's YAML into JSON, which every start of the binary then reads much faster.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use netconform_syntax::Scope;

fn main() -> Result<(), Box<dyn Error>> {
    // `include_dir!` does not notice new files by itself.
    println!("cargo::rerun-if-changed=data");
    let definitions = PathBuf::from(std::env::var("OUT_DIR")?).join("definitions");
    for protocol in fs::read_dir("data")? {
        let protocol = protocol?;
        for name in ["protocol", "requirements"] {
            let source = protocol.path().join(name).with_extension("yaml");
            if source.exists() {
                let folder = definitions.join(protocol.file_name());
                fs::create_dir_all(&folder)?;
                fs::write(
                    folder.join(name).with_extension("json"),
                    Scope::default().expand(&netconform_syntax::read(&source)?)?.to_json()?.to_string(),
                )?;
            }
        }
    }
    Ok(())
}
