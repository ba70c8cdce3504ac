//! Most stages are bound by the latency of memory, so lookups are announced before they are made.

/// Starts to load the cache line of a value, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    load(std::ptr::from_ref(value).cast());
}

#[inline(always)]
fn load(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither faults nor changes memory.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts to load the first two kilobytes of `values`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(values: &[T]) {
    values.iter().step_by((64 / size_of::<T>()).max(1)).take(32).for_each(prefetch);
}

/// Starts to load every cache line of a value.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(value: &T) {
    let first = std::ptr::from_ref(value).cast::<u8>();
    (0..size_of::<T>()).step_by(64).chain([size_of::<T>() - 1]).for_each(|offset| load(first.wrapping_add(offset)));
}

/// For a pass over items that each take several loads to reach. `later` gives the item so many places on. The first of
/// the `steps` is taken for the furthest, and each next one for an item that is `gap` places nearer.
#[inline(always)]
pub(crate) fn stagger<T, const STEPS: usize>(gap: usize, later: impl Fn(usize) -> Option<T>, steps: [fn(T); STEPS]) {
    for (taken, step) in steps.into_iter().enumerate() {
        later(gap * (STEPS - taken)).into_iter().for_each(step);
    }
}
