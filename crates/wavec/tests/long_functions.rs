//! Functions with too many blocks to write out, where the lives of scalars are bounded and not traced.

use wavec::emulator::{self, Argument, Launch};
use wavec::{Options, Target};

const DEPTH: u32 = 70;

fn rounds(level: u32) -> u32 {
    if level.is_multiple_of(16) { 2 } else { 1 }
}

/// Each loop reads a key at its top only, so nothing but the way round keeps the key alive through the inner loops.
fn nest() -> String {
    let mut text = "define amdgpu_kernel void @nest(ptr addrspace(1) %to, i32 %rounds1) {
        %rounds2 = add i32 %rounds1, 1
        %in0 = add i32 %rounds1, 4
        br label %before0\n"
        .to_owned();
    for (level, inner) in (0..DEPTH).zip(1..) {
        let rounds = rounds(level);
        text += &format!(
            "before{level}:
                %key{level} = mul i32 %in{level}, %in{level}
                br label %top{level}
            top{level}:
                %count{level} = phi i32 [0, %before{level}], [%next{level}, %after{inner}]
                %sum{level} = phi i32 [%in{level}, %before{level}], [%out{level}, %after{inner}]
                %in{inner} = add i32 %sum{level}, %key{level}
                br label %before{inner}
            after{inner}:
                %out{level} = add i32 %out{inner}, {level}
                %next{level} = add i32 %count{level}, 1
                %again{level} = icmp ult i32 %next{level}, %rounds{rounds}
                br i1 %again{level}, label %top{level}, label %after{level}\n"
        );
    }
    text + &format!(
        "before{DEPTH}:
            %out{DEPTH} = lshr i32 %in{DEPTH}, 1
            br label %after{DEPTH}
        after0:
            store i32 %out0, ptr addrspace(1) %to
            ret void
        }}"
    )
}

fn on_host(level: u32, first: u32) -> u32 {
    if level == DEPTH {
        return first >> 1;
    }
    let key = first.wrapping_mul(first);
    (0..rounds(level)).fold(first, |sum, _| on_host(level + 1, sum.wrapping_add(key)).wrapping_add(level))
}

#[test]
fn a_scalar_read_at_the_top_of_a_loop_outlives_the_nest_inside() {
    for processor in Target::processors() {
        let mut options = Options::new(processor.parse().unwrap());
        (options.verify, options.optimise) = (true, false);
        let code = wavec::compile(nest().as_bytes(), &options).unwrap().bytes;
        let mut result = [0; 4];
        let arguments = &mut [Argument::Buffer(&mut result), Argument::Value(&[1, 0, 0, 0])];
        emulator::run(&code, &Launch::new([1; 3], [1; 3]), arguments).unwrap();
        assert_eq!(u32::from_le_bytes(result), on_host(0, 5), "{processor}");
    }
}
