//! A workgroup's LDS, with the history of its bytes, and its named barriers.

use crate::check::History;
use crate::load::Dispatch;
use crate::state::barriers::Barrier;
use crate::state::segment::Segment;

pub struct Lds {
    pub segment: Segment,
    pub history: History,
    pub barriers: Vec<Barrier>,
}

impl Lds {
    pub fn new(dispatch: &Dispatch, workgroup: [u32; 3]) -> Lds {
        // The padding is for a wide load that starts in the last bytes.
        let (bytes, waves) = (dispatch.setup.lds_bytes.next_multiple_of(16) as usize, dispatch.waves_in_workgroup());
        let history = History::new(workgroup, bytes, waves, dispatch.launch.checks);
        let barriers = vec![Barrier::default(); 4 * usize::from(dispatch.kernel.descriptor.named_barrier_count)];
        Lds { barriers, segment: Segment::new(bytes, dispatch.races.is_replay()), history }
    }
}
