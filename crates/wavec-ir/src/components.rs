//! Strongly connected components, for call graphs. Tarjan's algorithm, without recursion.

/// Visits each component of the graph on `0..count`, after all that it reaches.
pub fn for_each_component<'a>(
    count: usize,
    successors: impl Fn(usize) -> &'a [usize],
    mut visit: impl FnMut(&[usize]),
) {
    const UNSEEN: usize = usize::MAX - 1;
    const FINISHED: usize = usize::MAX;
    // The lowest place in `open` that each node is known to reach.
    let mut lowest = vec![UNSEEN; count];
    let (mut open, mut path) = (Vec::new(), Vec::new());
    for root in 0..count {
        let mut entered = Some(root).filter(|&root| lowest[root] == UNSEEN);
        loop {
            if let Some(node) = entered.take() {
                lowest[node] = open.len();
                path.push((node, open.len(), successors(node)));
                open.push(node);
            }
            let Some((node, place, rest)) = path.last_mut() else { break };
            match rest.first() {
                Some(&next) if lowest[next] == UNSEEN => entered = Some(next),
                Some(&next) => (lowest[*node], *rest) = (lowest[*node].min(lowest[next]), &rest[1..]),
                None => {
                    if lowest[*node] == *place {
                        visit(&open[*place..]);
                        open.drain(*place..).for_each(|member| lowest[member] = FINISHED);
                    }
                    path.pop();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn cycles_are_whole_and_come_after_what_they_reach() {
        let graph: [&[usize]; 6] = [&[1], &[2, 4], &[1, 3], &[3], &[2, 5], &[]];
        let mut found = Vec::new();
        super::for_each_component(graph.len(), |node| graph[node], |members| found.push(members.to_vec()));
        assert_eq!(found, [vec![3], vec![5], vec![1, 2, 4], vec![0]]);
    }
}
