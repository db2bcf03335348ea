//! Makes a failing case small.
//!
//! It turns off the generator's choices, and never edits the text, so every program that it tries is well defined.

use crate::{Case, Compiler, Failure};

/// The smallest case that was found to fail in the same way.
pub fn reduce(case: Case, failure: Failure, compiler: &Compiler) -> (Case, Failure) {
    let (kind, mut best) = (failure.kind(), (case, failure));
    let attempt = |best: &mut (Case, Failure), change: &dyn Fn(&mut Case)| {
        let mut case = best.0.clone();
        change(&mut case);
        let failure = case.check(compiler).err().filter(|failure| failure.kind() == kind);
        failure.map(|failure| *best = (case, failure)).is_some()
    };
    loop {
        let before = best.0.disabled.len();
        attempt(&mut best, &|case| case.grid = 1);
        for block in [1, 2, 3, 5, 8, 16, 32] {
            if block < best.0.block {
                attempt(&mut best, &|case| case.block = block);
            }
        }
        attempt(&mut best, &|case| case.wave64 = false);
        attempt(&mut best, &|case| case.promises = false);
        attempt(&mut best, &|case| case.flushes = false);
        attempt(&mut best, &|case| case.dynamic_mode = false);
        attempt(&mut best, &|case| case.implied_wave_size = false);
        attempt(&mut best, &|case| case.optimise = false);
        attempt(&mut best, &|case| case.max_vgprs = None);
        attempt(&mut best, &|case| case.low_vgprs = None);
        attempt(&mut best, &|case| case.max_sgprs = None);
        attempt(&mut best, &|case| case.branch_range = None);
        let mut choices = best.0.program().0.choices;
        let mut run = choices.len().div_ceil(2);
        while run > 0 {
            let mut start = 0;
            while start < choices.len() {
                let chosen = &choices[start..choices.len().min(start + run)];
                if attempt(&mut best, &|case| case.disabled.extend(chosen)) {
                    choices = best.0.program().0.choices;
                } else {
                    start += run;
                }
            }
            run /= 4.min(run.max(2));
        }
        if best.0.disabled.len() == before {
            return best;
        }
    }
}
