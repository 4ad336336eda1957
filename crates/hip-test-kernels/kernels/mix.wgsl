// A thread for each element.
struct Scalars { key: u32, n: u32 }

@group(0) @binding(0) var<storage, read_write> dst: array<u32>;
@group(0) @binding(1) var<storage, read> src: array<u32>;
var<immediate> scalars: Scalars;

@compute @workgroup_size(64)
fn mix(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < scalars.n {
        dst[id.x] = dst[id.x] * 3u + (src[id.x] ^ scalars.key);
    }
}
