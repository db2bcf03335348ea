//! Runs loops over lanes with the host's vector instructions.

/// Calls `work`, compiled for AVX2 and FMA where the host has them. Mark the closure `#[inline(always)]`.
///
/// Without FMA every lane of a `v_fma_f32` is a library call, several times slower than all the rest of the instruction.
#[inline(always)]
pub fn vectorised(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the host has both features.
        #[allow(unsafe_code)]
        return unsafe { with_avx2(work) };
    }
    work();
}
