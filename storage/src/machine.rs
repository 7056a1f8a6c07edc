//! What is done differently for a processor or an operating system.

/// Starts loading every line of a value.
#[inline(always)]
pub fn prefetch_whole<T>(value: &T) {
    let start = std::ptr::from_ref(value);
    (0..size_of::<T>()).step_by(64).for_each(|offset| prefetch(start.wrapping_byte_add(offset)));
}

/// Starts loading the line at an address.
#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above. The intrinsic for this is not stable yet.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{address}]",
            address = in(reg) _address,
            options(nostack, readonly, preserves_flags),
        );
    }
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn bits(mask: impl Into<u64>) -> impl Iterator<Item = u32> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros());
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// One bit for each of up to 64 numbers, set if it is below `limit`. No difference may overflow.
#[inline(always)]
pub(crate) fn below(numbers: &[i64], limit: i64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Ok(numbers) = numbers.try_into() {
        // SAFETY: every x86-64 processor has SSE2.
        return unsafe { below_with_sse2(numbers, limit) };
    }
    below_one_by_one(numbers, limit)
}

/// One bit for each of up to 64 words, set if it has any of the `wanted` bits.
#[inline(always)]
pub(crate) fn with_any(words: &[u32], wanted: u32) -> u64 {
    // As bytes first, which the compiler does many at a time. A multiplication then packs eight.
    let mut hits = [0u8; 64];
    hits.iter_mut().zip(words).for_each(|(hit, word)| *hit = u8::from(word & wanted != 0));
    let packed =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    hits.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | packed(eight))
}

fn below_one_by_one(numbers: &[i64], limit: i64) -> u64 {
    numbers
        .iter()
        .zip(0..u64::BITS)
        .fold(0, |bits, (number, bit)| bits | u64::from(*number < limit) << bit)
}

/// SSE2 cannot compare 64-bit numbers, so this subtracts and packs the signs together.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "sse2")]
#[inline]
fn below_with_sse2(numbers: &[i64; 64], limit: i64) -> u64 {
    use std::arch::x86_64::*;

    let two = |at: usize| {
        _mm_castsi128_ps(_mm_sub_epi64(
            _mm_set_epi64x(numbers[at + 1], numbers[at]),
            _mm_set1_epi64x(limit),
        ))
    };
    let four = |at: usize| _mm_castps_si128(_mm_shuffle_ps::<0b11_01_11_01>(two(at), two(at + 2)));
    let eight = |at: usize| _mm_packs_epi32(four(at), four(at + 4));
    let sixteen =
        |at: usize| (_mm_movemask_epi8(_mm_packs_epi16(eight(at), eight(at + 8))) as u64) << at;
    sixteen(0) | sixteen(16) | sixteen(32) | sixteen(48)
}

/// While it lives, this thread rounds to nearest and keeps subnormal numbers. Engines often have
/// some threads flush those to zero, and results would then depend on which thread did the work.
pub(crate) struct DefaultFloats {
    /// The thread's own setting, if it differs.
    replaced: Option<u64>,
    on_this_thread: std::marker::PhantomData<*mut ()>,
}

impl DefaultFloats {
    #[inline]
    pub fn set() -> Self {
        let replaced = Some(float_control::read()).filter(|bits| bits & float_control::MODES != 0);
        replaced.inspect(|bits| float_control::write(bits & !float_control::MODES));
        Self { replaced, on_this_thread: std::marker::PhantomData }
    }
}

impl Drop for DefaultFloats {
    #[inline]
    fn drop(&mut self) {
        self.replaced.into_iter().for_each(float_control::write);
    }
}

#[cfg(target_arch = "x86_64")]
mod float_control {
    /// Flush to zero, the rounding mode, and denormals are zero.
    pub const MODES: u64 = 1 << 15 | 3 << 13 | 1 << 6;

    #[inline]
    pub fn read() -> u64 {
        let mut bits = 0u32;
        // SAFETY: it writes four bytes to `bits`.
        unsafe { std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack)) };
        bits.into()
    }

    #[cold]
    pub fn write(bits: u64) {
        // SAFETY: these are the default modes, or those that the thread had.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &(bits as u32), options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod float_control {
    /// Flush to zero, and the rounding mode.
    pub const MODES: u64 = 1 << 24 | 3 << 22;

    #[inline]
    pub fn read() -> u64 {
        let bits;
        // SAFETY: it only reads a register.
        unsafe { std::arch::asm!("mrs {}, fpcr", out(reg) bits, options(nostack)) };
        bits
    }

    #[cold]
    pub fn write(bits: u64) {
        // SAFETY: these are the default modes, or those that the thread had.
        unsafe { std::arch::asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod float_control {
    pub const MODES: u64 = 0;

    pub fn read() -> u64 {
        0
    }

    pub fn write(_: u64) {}
}

/// Asks for huge pages behind memory that has not been touched yet. With small ones, nearly every
/// access to a crowd's fragments also misses the processor's table of pages.
pub(crate) fn prefer_huge_pages(_start: *const u8, _bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;

        let skipped = _start.align_offset(HUGE_PAGE);
        let whole = _bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            // SAFETY: this advice changes how memory is backed, never what it holds. It may be ignored.
            unsafe {
                libc::madvise(
                    _start.wrapping_add(skipped).cast_mut().cast(),
                    whole,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_keeps_subnormals_on_every_thread_and_leaves_the_callers_modes_alone() {
        let own = float_control::read();
        float_control::write(own | float_control::MODES);
        let mut halves = [0.0; 64];
        let halve = |from: &mut f64, to: &mut f64| *to = std::hint::black_box(*from) / 2.0;
        crate::Threads::Ambient.for_each(&mut [f64::MIN_POSITIVE; 64], &mut halves, halve);
        let modes = float_control::read() & float_control::MODES;
        float_control::write(own);
        assert_eq!((halves.map(f64::to_bits), modes), ([1 << 51; 64], float_control::MODES));
    }

    #[test]
    fn a_whole_block_gives_the_same_bits_as_one_by_one() {
        let limit = 5_000_000_000;
        let values =
            [-32, 0, limit - (1 << 32), limit - 1, limit, limit + 1, limit + (1 << 31), i64::MAX];
        for shift in 0..values.len() {
            let numbers: Vec<i64> =
                (0..64).map(|at| values[(at * at / 3 + shift) % values.len()]).collect();
            assert_eq!(below(&numbers, limit), below_one_by_one(&numbers, limit));
        }
    }
}
