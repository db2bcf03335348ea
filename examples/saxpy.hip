// out[i] = a * x[i] + y[i]. It uses clang's builtins, so it needs none of ROCm's headers.

extern "C" __attribute__((global)) void saxpy(int n, float a, const float *x, const float *y, float *out) {
    int i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
    if (i < n) out[i] = a * x[i] + y[i];
}
