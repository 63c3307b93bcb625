// Marks where a configuration's graph differs from the built tree's. What it lacks is put back in, as "gone".

function markChanges(model, built) {
  const targetKey = (target) => `${target.namesakes ?? 0} ${target.name}`;
  const edgeKey = (edge) => JSON.stringify([edge.from.name, edge.to.name, edge.visibility]);
  const [before, now] = [built, model].map(({ targets }) => new Map(targets.map((target) => [targetKey(target), target])));
  const [had, has] = [built, model].map(({ edges }) => new Set(edges.map(edgeKey)));
  for (const [key, target] of now) {
    if (!before.has(key)) target.change = "new";
    else if (before.get(key).type !== target.type) target.was = typeName(before.get(key));
  }
  for (const edge of model.edges) if (!had.has(edgeKey(edge))) edge.change = "new";
  for (const [key, target] of before) {
    if (now.has(key)) continue;
    now.set(key, Object.assign(newTarget(target), { change: "gone" }));
    model.targets.push(now.get(key));
  }
  for (const edge of built.edges.filter((candidate) => !has.has(edgeKey(candidate)))) {
    model.edges.push(Object.assign(newEdge(edge, now.get(targetKey(edge.from)), now.get(targetKey(edge.to))), { change: "gone" }));
  }
  model.compared = true;
}

const present = (things) => things.filter((thing) => thing.change !== "gone");

const changed = (things) => things.filter((thing) => thing.change || thing.was);
