//! Expands the text tables in `table/` into static arrays. They hold indices, not pointers, so that a process pays
//! nothing to start. What a compile asks about lies apart from names and syntax, and by machine, so that it touches few
//! pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const MACHINES: &[&str] = include!("table/machines.rs");
type ByMachine = [usize; MACHINES.len()];
const NONE: usize = u16::MAX as usize;

#[derive(Clone, Copy)]
struct Encoding<'a> {
    mnemonic: &'a str,
    base: u128,
    dwords: usize,
    latency: &'a str,
    layout: usize,
}

struct Row<'a> {
    name: &'a str,
    operation: &'a str,
    form: &'a str,
    shape: &'a str,
    commuted: &'a str,
    encodings: ByMachine,
}

/// As Rust's text.
struct Shape {
    text: String,
    slots: String,
    operands: Vec<String>,
    defs: usize,
}

/// One string that holds every name, and the place of each in it.
#[derive(Default)]
struct Names<'a> {
    text: String,
    places: BTreeMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    fn place(&mut self, name: &'a str) -> String {
        let start = *self.places.entry(name).or_insert_with(|| {
            self.text += name;
            self.text.len() - name.len()
        });
        format!("Name({})", start << 8 | name.len())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=table");
    let read = |name: &str| std::fs::read_to_string(format!("table/{name}.txt"));
    let (opcodes, shapes, layouts) = (read("opcodes")?, read("shapes")?, read("layouts")?);
    let (rows, encodings) = parse_opcodes(&opcodes);
    let operations: Vec<&str> = rows.iter().map(|row| row.operation).collect::<BTreeSet<_>>().into_iter().collect();
    let (mut names, mut code) = (Names::default(), String::new());
    let choices = write_operations(&mut code, &rows, &operations, &mut names);

    writeln!(code, "#[allow(non_upper_case_globals)] impl Opcode {{")?;
    for (index, row) in rows.iter().enumerate() {
        writeln!(code, "pub const {}: Opcode = Opcode({index});", row.name)?;
    }
    writeln!(code, "}}\n/// What an instruction does, whatever its form and target.")?;
    writeln!(code, "#[allow(non_camel_case_types, clippy::upper_case_acronyms)]")?;
    writeln!(code, "#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]")?;
    writeln!(code, "pub enum Operation {{ {} }}", operations.join(","))?;

    let index_of = |name: &str| rows.binary_search_by_key(&name, |row| row.name).unwrap_or(NONE);
    let (shape_flags, shapes): (Vec<_>, Vec<_>) = entries(&shapes).map(|line| (flags(line), shape(line))).unzip();
    array(&mut code, "SHAPE_FLAGS", "u64", shape_flags.into_iter());
    let shape_of = |row: &Row| row.shape[1..].parse::<usize>().unwrap();
    let starts = write_operands(&mut code, rows.iter().map(|row| &shapes[shape_of(row)].operands[..]));
    let row_text = rows.iter().map(|row| {
        let commuted = index_of(if row.commuted == "=" { row.name } else { row.commuted });
        let (operation, form, shape) = (row.operation, row.form, shape_of(row));
        let Shape { operands, defs, .. } = &shapes[shape];
        let (start, count) = (starts[&operands[..]], operands.len());
        format!("Row::new(Operation::{operation}, Form::{form}, {shape}, ({start}, {count}, {defs}), {commuted})")
    });
    array(&mut code, "ROWS", "Row", padded(row_text).into_iter());
    array(&mut code, "SHAPE_OF", "u16", rows.iter().map(|row| shape_of(row).to_string()));
    array(&mut code, "OPCODE_NAMES", "Name", rows.iter().map(|row| names.place(row.name)));
    array(&mut code, "SHAPES", "Shape", shapes.iter().map(|shape| shape.text.clone()));
    array(&mut code, "SLOTS", "&[Slot]", shapes.iter().map(|shape| shape.slots.clone()));
    let layout_text = entries(&layouts).map(|line| layout(line, &mut names));
    array(&mut code, "LAYOUTS", "Layout", layout_text);
    let upper_halves: BTreeSet<u128> = encodings.iter().map(|encoding| encoding.base >> 64).collect();
    array(&mut code, "UPPER_HALVES", "u64", upper_halves.iter().map(u128::to_string));
    let encoding_text = encodings.iter().map(|Encoding { mnemonic, base, dwords, latency, layout }| {
        let (mnemonic, latency) = (names.place(mnemonic), latency.parse().unwrap_or(255u8));
        let size = upper_halves.range(..base >> 64).count() << 3 | dwords;
        format!("Encoding({}, {mnemonic}, {layout}, {size}, {latency})", *base as u64)
    });
    write_machines(&mut code, &rows, &choices, &encoding_text.collect::<Vec<_>>());
    array(&mut code, "DUALS", "[Opcode; 3]", duals(&rows).into_iter());
    let variable_bits: Vec<u128> = entries(&layouts).map(variable_bits).collect();
    let orders = (0..MACHINES.len()).map(|machine| decoding_order(machine, &rows, &encodings, &variable_bits));
    array(&mut code, "DECODING_ORDER", "&[u16]", orders.map(|order| format!("&{order:?}")));
    writeln!(code, "pub(crate) const MACHINE_NAMES: &[&str] = &{MACHINES:?};")?;
    std::fs::write(format!("{}/listed.rs", std::env::var("OUT_DIR")?), listed_processors(&read("processors")?))?;
    writeln!(code, "static NAMES: &str = {:?};", names.text)?;
    Ok(std::fs::write(format!("{}/table.rs", std::env::var("OUT_DIR")?), code)?)
}

/// LLVM's names for the features and errata that a processor's row takes from `table/processors.txt`.
const LISTED_FEATURES: &[(&str, &str)] = &[("xnack-support", "Xnack"), ("sramecc-support", "Sramecc")];
const LISTED_ERRATA: &[(&str, &str)] = &[
    ("cvt-fp8-vop1-bug", "PlainFp8Conversion"),
    ("flat-segment-offset-bug", "IgnoredFlatOffset"),
    ("inst-fwd-prefetch-bug", "PrefetchHangs"),
    ("lds-branch-vmem-war-hazard", "AccessesRoundBranch"),
    ("lds-misaligned-bug", "MisalignedLds"),
    ("mad-intra-fwd-bug", "MadReadsOwnResult"),
    ("mfma-inline-literal-bug", "ConstantAccumulator"),
    ("negative-scratch-offset-bug", "NegativeScratchOffset"),
    ("negative-unaligned-scratch-offset-bug", "OddNegativeScratchOffset"),
    ("offset-3f-bug", "BranchOf63"),
    ("priv-enabled-trap2-nop-bug", "IgnoredTrap"),
    ("smem-to-vector-write-hazard", "ScalarLoadThenWrite"),
    ("user-sgpr-init16-bug", "FewUserSgprs"),
    ("valu-trans-use-hazard", "TransThenValu"),
    ("vcmpx-exec-war-hazard", "ExecReadThenCmpx"),
    ("vcmpx-permlane-hazard", "CmpxThenPermlane"),
    ("vmem-to-scalar-write-hazard", "AccessThenScalarWrite"),
];

/// A constant for each processor, by its name in capitals.
fn listed_processors(table: &str) -> String {
    let constant = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        let own = |known: &[(&str, &str)]| {
            known.iter().filter(|it| words.contains(&it.0)).map(|it| it.1).collect::<Vec<_>>().join(", ")
        };
        let (name, number, is_large) = (words[0], words[1], words.contains(&"allocate1_5xvgprs"));
        let (constant, features, errata) =
            (name.to_uppercase().replace('-', "_"), own(LISTED_FEATURES), own(LISTED_ERRATA));
        format!(
            "const {constant}: Listed = Listed {{ name: {name:?}, elf_number: {number}, has_large_file: {is_large}, \
             features: &[{features}], errata: &[{errata}] }};\n"
        )
    };
    table.lines().filter(|line| !line.starts_with('#')).map(constant).collect()
}

fn array(code: &mut String, name: &str, element: &str, items: impl Iterator<Item = String>) {
    let items: Vec<String> = items.collect();
    *code += &format!("pub(crate) static {name}: [{element}; {}] = [\n{}];\n", items.len(), items.join(",\n"));
}

/// Repeats the last item up to a power of two, so that a mask can stand for the check of an index.
fn padded<T: Clone>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.resize(items.len().next_power_of_two(), items[items.len() - 1].clone());
    items
}

fn write_machines(code: &mut String, rows: &[Row], choices: &[ByMachine], encodings: &[String]) {
    let mut users = vec![[false; MACHINES.len()]; encodings.len()];
    for (machine, &index) in rows.iter().flat_map(|row| row.encodings.iter().enumerate()).filter(|it| *it.1 != NONE) {
        users[index][machine] = true;
    }
    // Sorted by who uses them, one machine's encodings lie in few pages.
    let mut order: Vec<usize> = (0..encodings.len()).collect();
    order.sort_by_key(|&index| users[index]);
    assert!(order.len() < NONE, "an encoding's index has 16 bits");
    let places: BTreeMap<usize, usize> = order.iter().copied().zip(0..).collect();
    array(code, "ENCODINGS", "Encoding", order.iter().map(|&index| encodings[index].clone()));
    let machines = (0..MACHINES.len()).map(|machine| {
        let encoding_of = padded(rows.iter().map(|row| *places.get(&row.encodings[machine]).unwrap_or(&NONE)));
        let choices: Vec<usize> = choices.iter().map(|choice| choice[machine]).collect();
        format!("Machine {{ encoding_of: {encoding_of:?}, choices: {choices:?} }}")
    });
    array(code, "MACHINES", &format!("Machine<{}, {}>", rows.len().next_power_of_two(), choices.len()), machines);
}

/// The two halves of each VOPD opcode, and then the opcode itself, in order.
fn duals(rows: &[Row]) -> Vec<String> {
    let index_of = |name: &str| rows.binary_search_by_key(&name, |row| row.name).ok();
    let parts = |(index, row): (usize, &Row)| {
        let (x, y) = row.name.strip_prefix("V_DUAL_")?.rsplit_once("_gfx")?.0.split_once("_X_")?;
        // A long form's `bitop2` is `bitop3` with a third source of zero.
        let y = y.trim_end_matches("_e96").replace("BITOP2", "BITOP3");
        Some([index_of(&format!("V_{x}"))?, index_of(&format!("V_{y}"))?, index])
    };
    let sorted: BTreeSet<[usize; 3]> = rows.iter().enumerate().filter_map(parts).collect();
    sorted.iter().map(|[x, y, both]| format!("[Opcode({x}), Opcode({y}), Opcode({both})]")).collect()
}

/// The lines of a table of shapes or layouts, without their names, which only count upwards.
fn entries(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(' ').unwrap().1)
}

fn parse_opcodes(table: &str) -> (Vec<Row<'_>>, Vec<Encoding<'_>>) {
    let (mut rows, mut encodings) = (Vec::<Row>::new(), Vec::new());
    let mut known = BTreeMap::new();
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let words: [&str; 5] = line.split_whitespace().collect::<Vec<_>>().try_into().unwrap();
        if line.starts_with(' ') {
            let [machines, mnemonic, base, latency, layout] = words;
            let index = *known.entry([mnemonic, base, latency, layout]).or_insert_with(|| {
                let dwords = base.split('_').count();
                let base =
                    base.rsplit('_').fold(0, |high, dword| high << 32 | u128::from_str_radix(dword, 16).unwrap());
                encodings.push(Encoding { mnemonic, base, dwords, latency, layout: layout[1..].parse().unwrap() });
                encodings.len() - 1
            });
            for machine in machines.split(',') {
                rows.last_mut().unwrap().encodings[MACHINES.iter().position(|name| *name == machine).unwrap()] = index;
            }
        } else {
            let [name, operation, form, shape, commuted] = words;
            rows.push(Row { name, operation, form, shape, commuted, encodings: [NONE; _] });
        }
    }
    let opaque = rows.iter().find(|row| row.name == "INLINEASM").unwrap().shape;
    rows.push(Row {
        name: "OPAQUE",
        operation: "OPAQUE",
        form: "Plain",
        shape: opaque,
        commuted: "-",
        encodings: [NONE; _],
    });
    rows.sort_by_key(|row| row.name);
    (rows, encodings)
}

fn flags(shape: &str) -> String {
    let sections: Vec<&str> = shape.split('|').collect();
    let reads = sections[2].split_whitespace().map(|name| format!("READS_{name}"));
    let writes = sections[3].split_whitespace().map(|name| format!("WRITES_{name}"));
    // LLVM files a tensor copy under the vector ALU, which it does not use. It and an asynchronous arrival at a barrier
    // reach memory that no operand names.
    let is_tensor = sections[3].contains("TENSORcnt");
    let effects =
        is_tensor || sections[3].contains("ASYNCcnt") && sections[0].split_whitespace().any(|flag| flag == "DS");
    let given = sections[0].split_whitespace().filter(|&flag| !(is_tensor && flag == "VALU"));
    let all = given.chain(effects.then_some("SIDE_EFFECTS")).map(str::to_owned).chain(reads).chain(writes);
    let flags = all.filter(|flag| !flag.ends_with("FLAT_SCR") && !flag.ends_with("cnt") && flag != "WRITES_MODE");
    flags.fold("0".to_owned(), |text, flag| format!("{text} | OpFlags::{flag}.bits()"))
}

/// Writes each list once, and returns where they start. Those of most opcodes come first, and so share a few pages.
fn write_operands<'a>(code: &mut String, lists: impl Iterator<Item = &'a [String]>) -> BTreeMap<&'a [String], usize> {
    let mut users = BTreeMap::<_, usize>::new();
    lists.for_each(|list| *users.entry(list).or_default() += 1);
    let mut order = Vec::from_iter(users);
    order.sort_by_key(|&(_, users)| Reverse(users));
    let (mut all, mut starts) = (Vec::new(), BTreeMap::new());
    for (list, _) in order {
        starts.insert(list, all.len());
        all.extend_from_slice(list);
    }
    array(code, "OPERANDS", "OperandInfo", all.into_iter());
    starts
}

fn shape(line: &str) -> Shape {
    let sections: Vec<&str> = line.split('|').collect();
    let (mut operands, mut slots, mut defs) = (Vec::new(), Vec::new(), 0);
    for operand in sections[1].split_whitespace() {
        if let Some(source) = operand.strip_prefix("#Mods") {
            slots.push(format!("Slot::SourceModifiers({source})"));
        } else if let Some(field) = operand.strip_prefix('#') {
            slots.push(format!("Slot::Field(Field::{field})"));
        } else {
            let [role, banks, dwords, value_type, marks] = operand.split(':').collect::<Vec<_>>().try_into().unwrap();
            let (mut tied, mut traits) = ("None".to_owned(), "0".to_owned());
            let banks = banks.chars().map(|bank| format!("{bank}gpr"));
            let late = sections[0].contains("VOP3").then(|| "no_literal_on_gfx9".to_owned());
            for mark in marks.split_terminator('+').map(str::to_owned).chain(banks).chain(late) {
                defs += usize::from(mark == "def");
                match mark.strip_prefix("tied") {
                    Some(index) => tied = format!("Some({index})"),
                    None => traits += &format!(" | traits::{}", mark.to_uppercase()),
                }
            }
            slots.push(format!("Slot::Value({})", operands.len()));
            operands
                .push(format!("OperandInfo::new(Role::{role}, ValueType::{value_type}, {dwords}, {tied}, {traits})"));
        }
    }
    let [uses, writes] = [sections[2], sections[3]].map(|list| {
        let register = |name| match name {
            "FLAT_SCR" => "Reg::FLAT_SCRATCH_LO".to_owned(),
            "ASYNCcnt" => "Reg::ASYNC_COUNT".to_owned(),
            "TENSORcnt" => "Reg::TENSOR_COUNT".to_owned(),
            "VCC" | "EXEC" => format!("Reg::{name}_LO"),
            _ => format!("Reg::{name}"),
        };
        list.split_whitespace().map(register).collect::<Vec<_>>().join(",")
    });
    let slots = format!("&[{}]", slots.join(","));
    Shape { text: format!("Shape::new({slots}, &[&[{uses}], &[{writes}]])"), slots, operands, defs }
}

/// Each `source.first+width@position` of a layout.
fn pieces(layout: &str) -> impl Iterator<Item = (&str, [u32; 3])> {
    layout.split('|').next().unwrap().split_whitespace().map(|piece| {
        let (source, numbers) = piece.split_once('.').unwrap();
        let numbers: Vec<u32> = numbers.split(['+', '@']).map(|number| number.parse().unwrap()).collect();
        (source, numbers.try_into().unwrap())
    })
}

fn variable_bits(layout: &str) -> u128 {
    pieces(layout).fold(0, |bits, (_, [_, width, position])| bits | ((1 << width) - 1) << position)
}

fn layout<'a>(line: &'a str, names: &mut Names<'a>) -> String {
    let (mut operands, mut fields) = (String::new(), String::new());
    for (source, [first, width, position]) in pieces(line) {
        match source.strip_prefix('$') {
            Some(index) => operands += &format!("Piece::of_operand({index}, {first}, {width}, {position}),"),
            None => fields += &format!("Piece::of_field(Field::{source}, {first}, {width}, {position}),"),
        }
    }
    let syntax = names.place(line.split('|').nth(1).unwrap().trim());
    format!("Layout::new(&[{operands}], &[{fields}], {syntax}, {})", variable_bits(line))
}

/// gfx1201's true16 opcodes are there for other compilers' code and for assembly. As in llc, selection takes the others.
fn is_only_read(name: &str, machine: &str) -> bool {
    name.contains("_t16") && machine.starts_with("12")
}

/// Among pseudo opcodes with one encoding, the lowest rank is the one that compiled code uses.
fn rank(name: &str, machine: &str) -> i32 {
    let has = |part: &str| i32::from(name.contains(part));
    let unusual =
        ["SI_", "_exact", "_agpr", "_term", "_ec", "_const", "_side", "_return", "_mode", "_indirect", "_soft"];
    let wanted = |part: &str, prefix: &str| has(part) * if machine.starts_with(prefix) { -1 } else { 1 };
    unusual.into_iter().map(has).sum::<i32>() + has("_pseudo") + has("_mac") + 2 * has("threeaddr")
        - has("_gfx9")
        - has("_opsel")
        - has("_f8_f8")
        - has("_gfx1250")
        + i32::from(is_only_read(name, machine))
        + wanted("VBUFFER", "12")
        + wanted("_gfx11", "11")
}

/// For each operation, its forms as a bit set and its first choice. Returns the choices: each form's opcode, by machine.
fn write_operations<'a>(
    code: &mut String,
    rows: &[Row],
    operations: &[&'a str],
    names: &mut Names<'a>,
) -> Vec<ByMachine> {
    let mut best: BTreeMap<&str, BTreeMap<&str, ByMachine>> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        // An opcode with no suffix has no other form to be told from.
        let forms = [row.form].into_iter().chain((row.name == row.operation).then_some("Plain"));
        for form in forms {
            let offers =
                |&machine: &usize| row.encodings[machine] != NONE && !is_only_read(row.name, MACHINES[machine]);
            for machine in (0..MACHINES.len()).filter(offers) {
                let held = &mut best.entry(row.operation).or_default().entry(form).or_insert([NONE; _])[machine];
                if *held == NONE || rank(row.name, MACHINES[machine]) < rank(rows[*held].name, MACHINES[machine]) {
                    *held = index;
                }
            }
        }
    }
    let (mut choices, mut entries) = (Vec::new(), Vec::new());
    for operation in operations {
        let forms = best.remove(operation).unwrap_or_default();
        let bits = forms.keys().fold("0".to_owned(), |text, form| format!("{text} | 1 << Form::{form} as u32"));
        let has = |machine: &usize| forms.values().any(|choice| choice[*machine] != NONE);
        let mut machines = [0u8; MACHINES.len().div_ceil(8)];
        (0..MACHINES.len()).filter(has).for_each(|machine| machines[machine / 8] |= 1 << (machine % 8));
        let name = names.place(operation);
        entries.push(format!("OperationRow({name}, Operation::{operation}, {bits}, {}, {machines:?})", choices.len()));
        choices.extend(forms.into_values());
    }
    array(code, "OPERATIONS", "OperationRow", entries.into_iter());
    choices
}

/// A machine's opcodes, grouped by their top six bits, the most specific first.
fn decoding_order(machine: usize, rows: &[Row], encodings: &[Encoding], variable_bits: &[u128]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..rows.len()).filter(|&row| rows[row].encodings[machine] != NONE).collect();
    order.sort_by_key(|&row| {
        let encoding = &encodings[rows[row].encodings[machine]];
        let fixed = encoding.dwords as u32 * 32 - variable_bits[encoding.layout].count_ones();
        (encoding.base as u32 >> 26, Reverse(fixed), rank(rows[row].name, MACHINES[machine]))
    });
    order
}
