//! `wavec targets`

pub fn run() -> anyhow::Result<()> {
    let lines: String = wavec::Target::processors().flat_map(|name| [name, "\n"]).collect();
    crate::files::write("-".as_ref(), lines.as_bytes())
}
