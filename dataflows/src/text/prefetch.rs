//! Most stages are bound by the latency of memory, so lookups are announced before they are made.

/// Starts to load the cache line of a value, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither faults nor changes memory.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// Starts to load the first kilobyte of `values`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(values: &[T]) {
    values.iter().step_by((64 / size_of::<T>()).max(1)).take(16).for_each(prefetch);
}
