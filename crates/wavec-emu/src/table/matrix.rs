//! The types and sizes of the matrix products.

use wavec_isa::Operation;

use super::DataType::{self, *};
use super::grid;

#[derive(Clone, Copy)]
pub struct MatrixProduct {
    pub result: DataType,
    /// Of A and B.
    pub factors: [DataType; 2],
    pub is_sparse: bool,
    /// The rows and columns of a block.
    pub size: usize,
    /// The values along k, with those that a sparse A leaves out.
    pub depth: usize,
}

impl MatrixProduct {
    pub fn of(operation: Operation) -> Option<MatrixProduct> {
        let ((result, factors, is_sparse), (size, depth)) = types_and_sizes(operation)?;
        Some(MatrixProduct { result, factors, is_sparse, size, depth })
    }
}

type Types = (DataType, [DataType; 2], bool);

fn types_and_sizes(operation: Operation) -> Option<(Types, (usize, usize))> {
    let dense = |result: DataType, factors: [DataType; 2]| (result, factors, false);
    let sparse = |result: DataType, factors: [DataType; 2]| (result, factors, true);
    grid! { operation;
        dense(BF16, [BF16, BF16]) => { V_WMMA_BF16_16X16X16_BF16 | V_WMMA_BF16_16X16X16_BF16_TIED => (16, 16) }
        dense(BF16, [BF16, BF16]) => { V_WMMA_BF16_16X16X32_BF16 => (16, 32) }
        dense(F16, [F16, F16]) => { V_WMMA_F16_16X16X16_F16 | V_WMMA_F16_16X16X16_F16_TIED => (16, 16) }
        dense(F16, [F16, F16]) => { V_WMMA_F16_16X16X32_F16 => (16, 32) }
        dense(F16, [BF8, BF8]) => { V_WMMA_F16_16X16X64_BF8_BF8 => (16, 64), V_WMMA_F16_16X16X128_BF8_BF8 => (16, 128) }
        dense(F16, [BF8, FP8]) => { V_WMMA_F16_16X16X64_BF8_FP8 => (16, 64), V_WMMA_F16_16X16X128_BF8_FP8 => (16, 128) }
        dense(F16, [FP8, BF8]) => { V_WMMA_F16_16X16X64_FP8_BF8 => (16, 64), V_WMMA_F16_16X16X128_FP8_BF8 => (16, 128) }
        dense(F16, [FP8, FP8]) => { V_WMMA_F16_16X16X64_FP8_FP8 => (16, 64), V_WMMA_F16_16X16X128_FP8_FP8 => (16, 128) }
        dense(F32, [BF16, BF16]) => {
            V_WMMA_F32_16X16X32_BF16 => (16, 32),
            V_MFMA_F32_4X4X2BF16 => (4, 2), V_MFMA_F32_4X4X4BF16_1K => (4, 4), V_MFMA_F32_16X16X2BF16 => (16, 2),
            V_MFMA_F32_16X16X4BF16_1K => (16, 4), V_MFMA_F32_16X16X8BF16 => (16, 8),
            V_MFMA_F32_16X16X16BF16_1K | V_WMMA_F32_16X16X16_BF16 => (16, 16), V_MFMA_F32_16X16X32_BF16 => (16, 32),
            V_MFMA_F32_32X32X2BF16 => (32, 2), V_MFMA_F32_32X32X4BF16 | V_MFMA_F32_32X32X4BF16_1K => (32, 4),
            V_MFMA_F32_32X32X8BF16_1K => (32, 8), V_MFMA_F32_32X32X16_BF16 => (32, 16),
        }
        dense(F32, [BF8, BF8]) => {
            V_WMMA_F32_16X16X64_BF8_BF8 => (16, 64), V_WMMA_F32_16X16X128_BF8_BF8 => (16, 128),
            V_WMMA_F32_16X16X16_BF8_BF8 => (16, 16), V_MFMA_F32_16X16X32_BF8_BF8 => (16, 32),
            V_MFMA_F32_32X32X16_BF8_BF8 => (32, 16),
        }
        dense(F32, [BF8, FP8]) => {
            V_WMMA_F32_16X16X64_BF8_FP8 => (16, 64), V_WMMA_F32_16X16X128_BF8_FP8 => (16, 128),
            V_WMMA_F32_16X16X16_BF8_FP8 => (16, 16), V_MFMA_F32_16X16X32_BF8_FP8 => (16, 32),
            V_MFMA_F32_32X32X16_BF8_FP8 => (32, 16),
        }
        dense(F32, [F16, F16]) => {
            V_WMMA_F32_16X16X32_F16 => (16, 32),
            V_MFMA_F32_4X4X4F16 => (4, 4), V_MFMA_F32_16X16X4F16 => (16, 4),
            V_MFMA_F32_16X16X16F16 | V_WMMA_F32_16X16X16_F16 => (16, 16), V_MFMA_F32_16X16X32_F16 => (16, 32),
            V_MFMA_F32_32X32X4F16 => (32, 4), V_MFMA_F32_32X32X8F16 => (32, 8), V_MFMA_F32_32X32X16_F16 => (32, 16),
        }
        dense(F32, [F32, F32]) => {
            V_WMMA_F32_16X16X4_F32 => (16, 4),
            V_MFMA_F32_4X4X1F32 => (4, 1), V_MFMA_F32_16X16X1F32 => (16, 1), V_MFMA_F32_16X16X4F32 => (16, 4),
            V_MFMA_F32_32X32X1F32 => (32, 1), V_MFMA_F32_32X32X2F32 => (32, 2),
        }
        dense(F32, [F8F6F4, F8F6F4]) => {
            V_WMMA_F32_16X16X128_F8F6F4 | V_WMMA_SCALE_F32_16X16X128_F8F6F4
            | V_WMMA_SCALE16_F32_16X16X128_F8F6F4 => (16, 128),
            V_MFMA_F32_16X16X128_F8F6F4 | V_MFMA_SCALE_F32_16X16X128_F8F6F4 => (16, 128),
            V_MFMA_F32_32X32X64_F8F6F4 | V_MFMA_SCALE_F32_32X32X64_F8F6F4 => (32, 64),
        }
        dense(F32, [FP4, FP4]) => {
            V_WMMA_F32_32X16X128_F4 | V_WMMA_SCALE_F32_32X16X128_F4 | V_WMMA_SCALE16_F32_32X16X128_F4 => (16, 128),
        }
        dense(F32, [FP8, BF8]) => {
            V_WMMA_F32_16X16X64_FP8_BF8 => (16, 64), V_WMMA_F32_16X16X128_FP8_BF8 => (16, 128),
            V_WMMA_F32_16X16X16_FP8_BF8 => (16, 16), V_MFMA_F32_16X16X32_FP8_BF8 => (16, 32),
            V_MFMA_F32_32X32X16_FP8_BF8 => (32, 16),
        }
        dense(F32, [FP8, FP8]) => {
            V_WMMA_F32_16X16X64_FP8_FP8 => (16, 64), V_WMMA_F32_16X16X128_FP8_FP8 => (16, 128),
            V_WMMA_F32_16X16X16_FP8_FP8 => (16, 16), V_MFMA_F32_16X16X32_FP8_FP8 => (16, 32),
            V_MFMA_F32_32X32X16_FP8_FP8 => (32, 16),
        }
        dense(F32, [XF32, XF32]) => { V_MFMA_F32_16X16X8XF32 => (16, 8), V_MFMA_F32_32X32X4XF32 => (32, 4) }
        dense(F64, [F64, F64]) => { V_MFMA_F64_4X4X4F64 => (4, 4), V_MFMA_F64_16X16X4F64 => (16, 4) }
        dense(I32, [I8, I8]) => {
            V_MFMA_I32_4X4X4I8 => (4, 4), V_MFMA_I32_16X16X4I8 => (16, 4), V_MFMA_I32_16X16X16I8 => (16, 16),
            V_MFMA_I32_16X16X32I8 => (16, 32), V_MFMA_I32_16X16X64_I8 => (16, 64), V_MFMA_I32_32X32X4I8 => (32, 4),
            V_MFMA_I32_32X32X8I8 => (32, 8), V_MFMA_I32_32X32X16I8 => (32, 16), V_MFMA_I32_32X32X32_I8 => (32, 32),
        }
        dense(I32, [IU4, IU4]) => { V_WMMA_I32_16X16X16_IU4 => (16, 16), V_WMMA_I32_16X16X32_IU4 => (16, 32) }
        dense(I32, [IU8, IU8]) => { V_WMMA_I32_16X16X16_IU8 => (16, 16), V_WMMA_I32_16X16X64_IU8 => (16, 64) }
        sparse(BF16, [BF16, BF16]) => { V_SWMMAC_BF16_16X16X32_BF16 => (16, 32) }
        sparse(F16, [F16, F16]) => { V_SWMMAC_F16_16X16X32_F16 => (16, 32) }
        sparse(F32, [BF16, BF16]) => {
            V_SMFMAC_F32_16X16X32_BF16 | V_SWMMAC_F32_16X16X32_BF16 => (16, 32), V_SMFMAC_F32_16X16X64_BF16 => (16, 64),
            V_SMFMAC_F32_32X32X16_BF16 => (32, 16), V_SMFMAC_F32_32X32X32_BF16 => (32, 32),
        }
        sparse(F32, [BF8, BF8]) => {
            V_SWMMAC_F32_16X16X32_BF8_BF8 => (16, 32), V_SMFMAC_F32_16X16X64_BF8_BF8 => (16, 64),
            V_SMFMAC_F32_16X16X128_BF8_BF8 => (16, 128), V_SMFMAC_F32_32X32X32_BF8_BF8 => (32, 32),
            V_SMFMAC_F32_32X32X64_BF8_BF8 => (32, 64),
        }
        sparse(F32, [BF8, FP8]) => {
            V_SWMMAC_F32_16X16X32_BF8_FP8 => (16, 32), V_SMFMAC_F32_16X16X64_BF8_FP8 => (16, 64),
            V_SMFMAC_F32_16X16X128_BF8_FP8 => (16, 128), V_SMFMAC_F32_32X32X32_BF8_FP8 => (32, 32),
            V_SMFMAC_F32_32X32X64_BF8_FP8 => (32, 64),
        }
        sparse(F32, [F16, F16]) => {
            V_SMFMAC_F32_16X16X32_F16 | V_SWMMAC_F32_16X16X32_F16 => (16, 32), V_SMFMAC_F32_16X16X64_F16 => (16, 64),
            V_SMFMAC_F32_32X32X16_F16 => (32, 16), V_SMFMAC_F32_32X32X32_F16 => (32, 32),
        }
        sparse(F32, [FP8, BF8]) => {
            V_SWMMAC_F32_16X16X32_FP8_BF8 => (16, 32), V_SMFMAC_F32_16X16X64_FP8_BF8 => (16, 64),
            V_SMFMAC_F32_16X16X128_FP8_BF8 => (16, 128), V_SMFMAC_F32_32X32X32_FP8_BF8 => (32, 32),
            V_SMFMAC_F32_32X32X64_FP8_BF8 => (32, 64),
        }
        sparse(F32, [FP8, FP8]) => {
            V_SWMMAC_F32_16X16X32_FP8_FP8 => (16, 32), V_SMFMAC_F32_16X16X64_FP8_FP8 => (16, 64),
            V_SMFMAC_F32_16X16X128_FP8_FP8 => (16, 128), V_SMFMAC_F32_32X32X32_FP8_FP8 => (32, 32),
            V_SMFMAC_F32_32X32X64_FP8_FP8 => (32, 64),
        }
        sparse(I32, [I8, I8]) => {
            V_SMFMAC_I32_16X16X64_I8 => (16, 64), V_SMFMAC_I32_16X16X128_I8 => (16, 128),
            V_SMFMAC_I32_32X32X32_I8 => (32, 32), V_SMFMAC_I32_32X32X64_I8 => (32, 64),
        }
        sparse(I32, [IU4, IU4]) => { V_SWMMAC_I32_16X16X32_IU4 => (16, 32), V_SWMMAC_I32_16X16X64_IU4 => (16, 64) }
        sparse(I32, [IU8, IU8]) => { V_SWMMAC_I32_16X16X32_IU8 => (16, 32) }
    }
}
