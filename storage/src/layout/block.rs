//! An entity's own block of memory, for what its fragments have no room for.

/// The lists that can outgrow their fragments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overflow {
    Tags,
    Heads,
    Bodies,
    Modified,
    Grants,
    Groups,
    /// The rest of each long context.
    Contexts,
    /// The tree over many instances.
    Index,
    /// How much of each effect there is among them.
    Census,
    /// Keyed segments of words, none of which are in a fragment.
    Spill,
}

const LISTS: usize = Overflow::Spill as usize + 1;

/// Each list reads as endless zeroes until it is written. Most entities never allocate one.
#[derive(Default)]
pub(crate) struct Block(Option<Box<[Vec<u64>; LISTS]>>);

impl Block {
    /// The words that a list has so far.
    #[inline]
    pub fn words(&self, list: Overflow) -> &[u64] {
        self.0.as_ref().map_or(&[], |lists| &lists[list as usize])
    }

    /// The words of a list that hold these bytes.
    pub fn words_mut(&mut self, list: Overflow, offset: usize, bytes: usize) -> &mut [u64] {
        let (words, end) =
            (&mut self.0.get_or_insert_default()[list as usize], (offset + bytes).div_ceil(8));
        if words.len() < end {
            words.resize(end, 0);
        }
        &mut words[offset / 8..end]
    }

    pub fn write(&mut self, list: Overflow, offset: usize, bytes: &[u8]) {
        let words = self.words_mut(list, offset, bytes.len());
        bytemuck::cast_slice_mut(words)[offset % 8..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Appends its contents. Blocks that read alike give the same words, and an empty one gives none.
    pub fn save(&self, saved: &mut Vec<u64>) {
        for (words, list) in self.0.iter().flat_map(|lists| lists.iter()).zip(0..) {
            if let Some(last) = words.iter().rposition(|word| *word != 0) {
                saved.push(list << 32 | last as u64);
                saved.extend_from_slice(&words[..=last]);
            }
        }
    }

    /// Replaces its contents with what [`save`](Self::save) gave.
    pub fn load(&mut self, mut saved: &[u64]) {
        self.0.iter_mut().flat_map(|lists| lists.iter_mut()).for_each(Vec::clear);
        while let [header, rest @ ..] = saved {
            let words;
            (words, saved) = rest.split_at(*header as u32 as usize + 1);
            self.0.get_or_insert_default()[(header >> 32) as usize].extend_from_slice(words);
        }
    }
}
