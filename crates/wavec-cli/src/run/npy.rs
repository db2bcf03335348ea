//! NumPy's `.npy` files. A kernel sees the elements in row-major order and little-endian, however they were saved.

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};

pub struct Layout {
    header: Vec<u8>,
    shape: Vec<usize>,
    element_bytes: usize,
    is_column_major: bool,
    /// Runs of this many bytes are reversed in the file.
    swapped_bytes: usize,
}

impl Layout {
    pub fn of(file: &[u8]) -> Result<Layout> {
        check_header(file)?;
        let mut data = file;
        let header = NpyHeader::from_reader(&mut data).context("it is not a .npy file")?;
        let DType::Plain(element) = header.dtype() else { bail!("the array holds records, not numbers") };
        let element_bytes = element.num_bytes().context("the array's elements have no fixed size")?;
        let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
        let size = shape.iter().fold(element_bytes, |size, &length| size.saturating_mul(length));
        ensure!(size == data.len(), "the array has {} bytes of data, and its shape needs {size}", data.len());
        let swapped_bytes = match (element.endianness(), element.type_char()) {
            (Endianness::Big, TypeChar::Complex) => element_bytes / 2,
            (Endianness::Big, _) => element_bytes,
            _ => 1,
        };
        let is_column_major = header.order() == Order::Fortran;
        Ok(Layout { header: file[..file.len() - size].into(), shape, element_bytes, is_column_major, swapped_bytes })
    }

    pub fn elements(&self, file: &[u8]) -> Vec<u8> {
        self.converted(&file[self.header.len()..], self.shape.iter().copied())
    }

    /// A file like the one that this layout is of, with other elements.
    pub fn file(&self, elements: &[u8]) -> Vec<u8> {
        [&self.header[..], &self.converted(elements, self.shape.iter().rev().copied())].concat()
    }

    /// `lengths` are those of the axes of `data`, from the one that varies fastest.
    fn converted(&self, data: &[u8], lengths: impl Iterator<Item = usize> + Clone) -> Vec<u8> {
        let mut result = data.to_vec();
        if self.is_column_major {
            for (index, element) in data.chunks(self.element_bytes.max(1)).enumerate() {
                let (_, place) = lengths
                    .clone()
                    .fold((index, 0), |(rest, place), length| (rest / length, place * length + rest % length));
                result[place * element.len()..][..element.len()].copy_from_slice(element);
            }
        }
        result.chunks_mut(self.swapped_bytes.max(1)).for_each(<[u8]>::reverse);
        result
    }
}

/// The header is a Python literal, whose parser takes time that is exponential in its depth, and multiplies its lengths
/// unchecked. That of an array of numbers is a short dictionary with one tuple.
fn check_header(file: &[u8]) -> Result<()> {
    /// NumPy's own limit.
    const LONGEST: usize = 10_000;
    let (length, rest) = match *file.strip_prefix(b"\x93NUMPY").context("it is not a .npy file")? {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [_, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => bail!("the file ends in its header"),
    };
    let header = rest.get(..length as usize).context("the file ends in its header")?;
    ensure!(header.len() <= LONGEST, "the header has {length} bytes, and the limit is {LONGEST}");
    ensure!(header.trim_ascii_start().starts_with(b"{"), "the header is not a dictionary");
    ensure!(header.iter().filter(|byte| b"{[(".contains(byte)).count() <= 2, "the array holds records, not numbers");
    let shape = header.iter().position(|byte| b"[(".contains(byte)).map_or(&[][..], |start| &header[start..]);
    let lengths = String::from_utf8_lossy(shape.split(|byte| b"])".contains(byte)).next().unwrap_or_default());
    let mut lengths = lengths.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let count = lengths.try_fold(1u64, |count, digits| count.checked_mul(digits.parse::<u64>().ok()?.max(1)));
    count.map(drop).context("the array's shape has 2^64 elements or more")
}

/// A file that holds an array of `uint8`.
pub fn of_bytes(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&[bytes.len() as u64]).writer(&mut file).begin_nd()?;
    writer.extend(bytes.iter().copied())?;
    writer.finish()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transposed_big_endian_array_reads_as_a_plain_one() {
        let header = "{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3), }\n";
        let data = [0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6];
        let file = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &data].concat();
        let layout = Layout::of(&file).unwrap();
        let elements = layout.elements(&file);
        assert_eq!(elements, [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0]);
        assert_eq!(layout.file(&elements), file);
        assert!(Layout::of(&file[..file.len() - 1]).is_err());
    }

    #[test]
    fn a_header_that_would_hang_or_overflow_its_parser_is_refused() {
        let start = "{'descr': '<u2', 'fortran_order': False, 'shape': ";
        let cases = [
            ("[".repeat(60), "not a dictionary"),
            (format!("{start}{}", "(".repeat(60)), "holds records"),
            (format!("{start}(4294967296, 4294967296, 2)}}"), "2^64 elements"),
        ];
        for (header, cause) in cases {
            let file = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
            assert!(Layout::of(&file).err().unwrap().to_string().contains(cause), "{header}");
        }
    }

    #[test]
    fn raw_bytes_become_an_array() {
        let file = of_bytes(&[7, 8, 9]).unwrap();
        assert_eq!(Layout::of(&file).unwrap().elements(&file), [7, 8, 9]);
    }
}
