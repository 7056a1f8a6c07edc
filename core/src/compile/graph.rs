//! Orders things after what they depend on, without recursion.

/// That a node depends on `on`, for the reason `why`.
#[derive(Clone)]
pub(super) struct Edge<W> {
    pub on: usize,
    pub why: W,
}

pub(super) struct Sorted<'g, W> {
    /// Every node, after all that it depends on unless they form a cycle.
    pub order: Vec<usize>,
    /// The edges of cycles that share no node. The last edge of each leads back to its first node.
    pub cycles: Vec<Vec<&'g Edge<W>>>,
}

#[derive(Clone, Copy)]
enum Mark {
    Unseen,
    OnPath(usize),
    Done,
}

pub(super) fn sort<W>(edges: &[Vec<Edge<W>>]) -> Sorted<'_, W> {
    let mut sorted = Sorted { order: Vec::with_capacity(edges.len()), cycles: Vec::new() };
    let mut marks = vec![Mark::Unseen; edges.len()];
    // Each node on the way down, with how many of its edges have been followed.
    let mut path: Vec<(usize, usize)> = Vec::new();
    // How much of the path leads to or lies on a cycle that has been reported.
    let mut reported = 0;
    for root in 0..edges.len() {
        if let Mark::Unseen = marks[root] {
            marks[root] = Mark::OnPath(0);
            path.push((root, 0));
        }
        while let Some((node, followed)) = path.last_mut() {
            let Some(edge) = edges[*node].get(*followed) else {
                marks[*node] = Mark::Done;
                sorted.order.push(*node);
                path.pop();
                reported = reported.min(path.len());
                continue;
            };
            *followed += 1;
            match marks[edge.on] {
                Mark::Unseen => {
                    marks[edge.on] = Mark::OnPath(path.len());
                    path.push((edge.on, 0));
                }
                Mark::OnPath(start) if start >= reported => {
                    let taken = |&(node, followed): &(usize, usize)| &edges[node][followed - 1];
                    sorted.cycles.push(path[start..].iter().map(taken).collect());
                    reported = path.len();
                }
                Mark::OnPath(_) | Mark::Done => {}
            }
        }
    }
    sorted
}

/// Spells out a cycle as `A -> B -> A`, leaving out the middle of a long one.
pub(super) fn spell(names: &[&str]) -> String {
    const SHOWN: usize = 8;
    let mut parts: Vec<&str> = names.iter().copied().take(SHOWN).collect();
    if names.len() > SHOWN {
        parts.push("…");
    }
    parts.extend(names.first());
    parts.join(" -> ")
}

/// The nodes of a cycle, starting with the one that its first edge leaves.
pub(super) fn nodes<W>(cycle: &[&Edge<W>]) -> Vec<usize> {
    let mut nodes: Vec<usize> = cycle.iter().map(|edge| edge.on).collect();
    nodes.rotate_right(1);
    nodes
}
