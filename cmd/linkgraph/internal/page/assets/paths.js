// Finds the ways through the graph.

// pathBetween prefers, as the command does, the fewest edges that stop propagation, and then the fewest edges.
function pathBetween(from, to) {
  const [via, cost] = [new Map(), new Map([[from, 0]])];
  const queue = [from];
  for (const target of queue) {
    for (const edge of present(target.out)) {
      const carries = target === from ? edge.visibility !== "INTERFACE" : edge.propagates;
      const total = cost.get(target) + (carries ? 1 : 1e6);
      if (total >= (cost.get(edge.to) ?? Infinity)) continue;
      via.set(edge.to, edge);
      cost.set(edge.to, total);
      queue.push(edge.to);
    }
  }
  const path = [];
  for (let edge = via.get(to); edge; edge = via.get(edge.from)) path.unshift(edge);
  return path;
}

// dependentsOf maps each target that leads to this one, nearest first, to the first edge of its shortest way there.
function dependentsOf(target) {
  const toward = new Map([[target, null]]);
  for (const reached of toward.keys()) {
    for (const edge of present(reached.in)) if (!toward.has(edge.from)) toward.set(edge.from, edge);
  }
  toward.delete(target);
  return toward;
}

const indirectDependents = (target, toward = dependentsOf(target)) => [...toward.keys()].filter((user) => toward.get(user).to !== target);

function wayFrom(user, toward) {
  const path = [];
  for (let edge = toward.get(user); edge; edge = toward.get(edge.to)) path.push(edge);
  return path;
}

// chainFrom returns the edges from a target to a finding's cause, and on to what is involved.
function chainFrom(start, finding) {
  const chain = [...finding.culprits.slice(0, MOST_NEIGHBOURS).flatMap((culprit) => pathBetween(start, culprit)), ...finding.blamed];
  for (const involved of finding.involved.slice(0, MOST_NEIGHBOURS)) {
    if (!chain.some((edge) => edge.to === involved)) chain.push(...pathBetween(start, involved));
  }
  return unique(chain);
}

// spell writes edges as the command does, with a break wherever one does not go on from the last.
const spell = (edges) =>
  edges.map((edge, i) => (edge.from === edges[i - 1]?.to ? "" : (i > 0 ? "; " : "") + edge.from.name) + ` -${edge.visibility}-> ${edge.to.name}`).join("");
