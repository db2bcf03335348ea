//! Intrinsics' names without their type mangling, which front ends often get wrong or leave out.

pub(crate) const PREFIX: &str = "llvm.";

/// Families whose own names end in scalar types. Their mangling, if any, starts with a vector type.
const TYPED_FAMILIES: &[&str] = &[
    "cvt.", "mfma.", "smfmac.", "wmma.", "swmmac.", "fdot2.", "fdot2c.", "interp.", "add.max.", "add.min.", "ashr.pk.",
    "pk.add.", "sat.pk4.",
];

/// Names that end in a scalar type and are then mangled with one.
const TYPED_NAMES: &[&str] = &["llvm.amdgcn.mul.i24", "llvm.amdgcn.mulhi.i24"];

/// `name` up to its mangling, if it is an intrinsic's.
pub(crate) fn base_name(name: &str) -> Option<&str> {
    let rest = name.strip_prefix(PREFIX)?;
    if let Some(typed) = TYPED_NAMES.iter().find(|typed| name.starts_with(**typed)) {
        return Some(&name[..typed.len()]);
    }
    if rest.strip_prefix("amdgcn.").is_some_and(|rest| TYPED_FAMILIES.iter().any(|family| rest.starts_with(family))) {
        let vector = name.match_indices(".v").find(|(dot, _)| is_counted(&name[dot + 1..], "v"));
        return Some(vector.map_or(name, |(dot, _)| &name[..dot]));
    }
    // These end in `.ptr` by name, and have no mangling.
    if rest.starts_with("amdgcn.")
        && ["dispatch", "queue", "implicitarg", "segment"]
            .iter()
            .any(|what| rest.strip_suffix(".ptr").is_some_and(|stem| stem.ends_with(what)))
    {
        return Some(name);
    }
    // A struct's mangling may itself hold dots.
    let bytes = name.as_bytes();
    let is_struct = |&at: &usize| matches!(bytes[at..], [b'.', b's', b'_', ..] | [b'.', b's', b'l', b'_', ..]);
    let mut base =
        &name[..memchr::memchr(b'_', bytes).and_then(|_| (0..bytes.len()).find(is_struct)).unwrap_or(name.len())];
    while let Some(dot) = base.bytes().rposition(|byte| byte == b'.')
        && dot > PREFIX.len()
        && is_type(&base[dot + 1..])
    {
        base = &base[..dot];
    }
    Some(base)
}

fn is_type(part: &str) -> bool {
    matches!(part, "half" | "bfloat" | "float" | "double" | "bf16" | "ptr" | "isVoid")
        || ["i", "f", "p", "v", "a"].iter().any(|letter| is_counted(part, letter))
}

fn is_counted(part: &str, letter: &str) -> bool {
    part.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        && !part.starts_with("f8f6f4")
}

#[cfg(test)]
mod tests {
    use super::base_name;

    #[test]
    fn mangling_is_cut_and_types_in_names_stay() {
        for (base, mangling) in [
            ("llvm.exp2", ".float"),
            ("llvm.memcpy", ".p1i8.p3i8.i64"),
            ("llvm.amdgcn.workitem.id.x", ""),
            ("llvm.amdgcn.implicitarg.ptr", ""),
            ("llvm.amdgcn.readlane", ".sl_i32f32s"),
            ("llvm.amdgcn.mul.i24", ".i32"),
            ("llvm.amdgcn.cvt.pk.fp8.f32", ""),
            ("llvm.amdgcn.mfma.f32.16x16x32.f16", ""),
            ("llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4", ".v8i32.v8i32"),
            ("llvm.amdgcn.swmmac.f32.16x16x32.f16", ".v8f32.v8f16.v16f16.i16"),
            ("llvm.amdgcn.ds.read.tr16.b64", ".v4bf16"),
        ] {
            assert_eq!(base_name(&format!("{base}{mangling}")), Some(base));
        }
        assert_eq!(base_name("memcpy"), None);
    }
}
