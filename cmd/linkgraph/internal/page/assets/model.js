// Reads the embedded data and turns its indices into references.
// Every thing that can be selected has a kind, and a key that names it in the address.

const RAW_TYPES = { NAME: "library name", PATH: "file", FLAG: "flag" };

function readModel() {
  const model = JSON.parse(byId("data").textContent);
  const { targets, edges, findings } = model;
  targets.forEach((target, i) => {
    Object.assign(target, { kind: "target", key: "t" + i, out: [], in: [], findings: [], raw: target.type in RAW_TYPES });
    target.members = [target];
  });
  edges.forEach((edge, i) => {
    Object.assign(edge, { kind: "edge", key: "e" + i, from: targets[edge.from], to: targets[edge.to], findings: [] });
    edge.from.out.push(edge);
    edge.to.in.push(edge);
  });
  findings.forEach((finding, i) => {
    Object.assign(finding, {
      kind: "finding",
      key: "f" + i,
      broken: finding.broken.map((t) => targets[t]),
      culprits: finding.culprits.map((t) => targets[t]),
      blamed: finding.blamed.map((e) => edges[e]),
      chains: finding.chains.map((chain) => chain.map((e) => edges[e])),
    });
    for (const thing of new Set([...finding.broken, ...finding.culprits, ...finding.blamed])) thing.findings.push(finding);
  });
  return model;
}

function typeName(target) {
  if (target.raw) return RAW_TYPES[target.type];
  const name = target.type.toLowerCase().replace("unknown_", "").replace("_", " ");
  return target.imported ? "imported " + name : name;
}

const worst = (things) => ["error", "warning"].find((severity) => things.some((thing) => thing.severity === severity));

const busiest = (targets) => [...targets].sort((a, b) => b.in.length + b.out.length - a.in.length - a.out.length);

const ends = (edges) => edges.flatMap((edge) => [edge.from, edge.to]);

const unique = (items) => [...new Set(items)];

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
