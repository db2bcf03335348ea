//! The header is committed, so that a C project needs no generator. `BLESS=1` writes it again.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    builder.generate().unwrap().write(&mut generated);
    let path = root.join("include/wavec.h");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == generated, "run `BLESS=1 cargo test -p wavec-capi`");
}
