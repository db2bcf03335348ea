// The softmax of each row, with one workgroup for a row. It calls ROCm's device libraries.

kernel void softmax(global const float *in, global float *out, local float *row) {
    size_t i = get_local_id(0), width = get_local_size(0);
    row[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float most = row[0], sum = 0;
    for (size_t j = 1; j < width; j++) most = fmax(most, row[j]);
    for (size_t j = 0; j < width; j++) sum += exp(row[j] - most);
    out[get_global_id(0)] = exp(row[i] - most) / sum;
}
