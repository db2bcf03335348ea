//! Front ends repeat themselves. What a stretch of text meant the last time is cheaper to recall than to read again.

const SLOTS: usize = 16;

pub(super) struct Memo<'a, T>([Option<(&'a [u8], T)>; SLOTS]);

impl<T: Copy> Default for Memo<'_, T> {
    fn default() -> Self {
        Self([None; SLOTS])
    }
}

/// Eight bytes, with one more to tell `noundef %1` from `noundef readonly`.
#[inline(always)]
fn slot(input: &[u8]) -> usize {
    let Some((&head, &[ninth, ..])) = input.split_first_chunk() else { return 0 };
    ((u64::from_le_bytes(head) ^ u64::from(ninth)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as usize % SLOTS
}

impl<'a, T: Copy> Memo<'a, T> {
    /// The length and meaning of a remembered text with which `input` starts. The caller judges what follows it.
    #[inline(always)]
    pub fn recall(&self, input: &[u8]) -> Option<(usize, T)> {
        let (text, meaning) = self.0[slot(input)]?;
        input.starts_with(text).then_some((text.len(), meaning))
    }

    pub fn remember(&mut self, input: &'a [u8], length: usize, meaning: T) {
        self.0[slot(input)] = Some((&input[..length], meaning));
    }
}
