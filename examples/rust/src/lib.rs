//! out[i] = a * x[i] + y[i], with one work-item for each i below n.

#![no_std]
#![feature(abi_gpu_kernel, stdarch_amdgpu)]

/// # Safety
/// Each pointer must have room for `n` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn saxpy(n: u32, a: f32, x: *const f32, y: *const f32, out: *mut f32) {
    let i = core::arch::amdgpu::workitem_id_x() as usize;
    if i < n as usize {
        unsafe { *out.add(i) = a * *x.add(i) + *y.add(i) }
    }
}
