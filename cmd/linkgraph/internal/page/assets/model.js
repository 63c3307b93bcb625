// Reads one graph of the embedded data, and turns its indices into references.
// Every thing that can be selected has a kind, and an address that names it.

const RAW_TYPES = { NAME: "library name", PATH: "file", FLAG: "flag" };
const FILE_TYPES = { ROOT: "", FILE: "library", MISSING: "not found" };

// readGraph takes the built tree's graph too, if the view is another configuration.
function readGraph(data, view, title, built) {
  const targets = new Map((view.targets ?? []).map((index, i) => [index, newTarget(data.targets[index], data.verdicts[view.verdicts[i]])]));
  const edges = new Map((view.edges ?? []).map((index) => {
    const edge = data.edges[index];
    return [index, newEdge(edge, targets.get(edge.from), targets.get(edge.to))];
  }));
  const pick = (things, indices = []) => unique(indices).map((index) => things.get(index));
  const findings = (view.faults ?? []).map((fault) => ({
    ...data.findings[fault.finding], kind: "finding", index: fault.finding, blamed: pick(edges, fault.blamed),
    broken: pick(targets, fault.broken), culprits: pick(targets, fault.culprits), involved: pick(targets, fault.involved),
  }));
  addressFindings(findings);
  for (const finding of findings) {
    for (const thing of unique([...finding.broken, ...finding.culprits, ...finding.involved, ...finding.blamed])) thing.findings.push(finding);
    for (const thing of [...finding.broken, ...finding.blamed]) thing.severity = worst([thing, finding]);
  }
  const model = { title, words: data.words, isClosure: isClosure(data), targets: [...targets.values()], edges: [...edges.values()], findings };
  if (built && model.targets.length > 0) markChanges(model, built);
  return model;
}

const isClosure = (data) => data.kind === "package" || data.kind === "audit";

function newTarget(record, verdict) {
  const target = { stack: [], ...record, kind: "target", verdict, out: [], in: [], findings: [], raw: record.type in RAW_TYPES };
  target.address = { target: target.name, nth: target.namesakes && target.namesakes + 1 };
  target.members = [target];
  return target;
}

function newEdge(record, from, to) {
  const edge = { stack: [], ...record, kind: "edge", from, to, findings: [] };
  const twins = from.out.filter((other) => other.to.name === to.name).length;
  edge.address = { link: from.name, to: to.name, again: twins > 0 && twins + 1 };
  from.out.push(edge);
  to.in.push(edge);
  return edge;
}

// addressFindings names each by its rule and what it is about, which outlast a line number.
function addressFindings(findings) {
  const about = (finding) => finding.libraries?.[0]?.split("/").at(-1) ?? finding.symbols[0] ?? finding.targets?.[0];
  for (const [name, alike] of groupBy(findings, (finding) => [finding.rule, about(finding)?.slice(0, 60)].filter(Boolean).join(":") || "first")) {
    alike.forEach((finding, i) => { finding.address = { finding: name, nth: i > 0 && i + 1 }; });
  }
}

function typeName(target) {
  if (target.type in FILE_TYPES) return FILE_TYPES[target.type];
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
