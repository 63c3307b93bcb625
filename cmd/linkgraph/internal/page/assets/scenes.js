// Chooses what to draw. A scene is bounded however large the project, so it stays legible and its
// layout never holds up the tab. Its nodes are targets or folders, and each arrow stands for edges.

const MOST_NODES = 40;
const MOST_ARROWS = 70;
const MOST_NEIGHBOURS = 10;

const fitsWhole = (model) => model.targets.length <= MOST_NODES && model.edges.length <= MOST_ARROWS;

const wholeScene = (model) => scene(model.targets, model.edges, model.edges);

// folderScene shows a folder's children, and what they link outside it.
function folderScene(open) {
  const nodes = unfolded(open);
  const path = ancestry(open);
  const edges = open.members.flatMap((target) => target.out);
  const outside = groupBy(edges, (edge) => ancestry(edge.to).find((thing) => !path.includes(thing)));
  const linked = [...outside].filter(([node]) => node.parent !== open).sort(([, a], [, b]) => b.length - a.length);
  const context = linked.slice(0, MOST_NEIGHBOURS / 2).map(([node, into]) => {
    const reached = unique(into.map((edge) => edge.to));
    return reached.length === 1 ? reached[0] : node;
  });
  return { ...scene([...nodes, ...context], edges, []), path };
}

// unfolded opens a child that holds nearly everything, such as src/, and small ones while there is room.
function unfolded(open) {
  let nodes = open.children;
  const unfold = (child, room) => {
    if (nodes.length + child.children.length <= room) nodes = nodes.flatMap((node) => (node === child ? child.children : node));
  };
  const folders = () => nodes.filter((node) => node.kind === "folder").sort((a, b) => a.members.length - b.members.length);
  for (const child of folders()) if (child.members.length > open.members.length * 0.8) unfold(child, MOST_CHILDREN + MOST_PARTS);
  for (const child of folders()) if (child.members.length <= 4) unfold(child, MOST_PARTS * 2);
  return nodes;
}

// targetScene shows what links a target, and what it links for as many steps as fit.
function targetScene(target, wanted = []) {
  const first = (edge) => Boolean(edge.severity) + 2 * wanted.includes(edge);
  const neighbours = (edges, far) => unique([...edges].sort((a, b) => first(b) - first(a)).map(far));
  const linked = neighbours(target.out, (edge) => edge.to).filter((other) => other !== target);
  const users = neighbours(target.in, (edge) => edge.from).filter((other) => other !== target && !linked.includes(other));
  const nodes = [target, ...abridge(users, "that link it"), ...abridge(linked, "that it links")];
  const edges = unique([...target.in, ...target.out]);
  const shown = new Set(nodes.flatMap((node) => node.members));
  for (let step = linked; step.length > 0 && linked.length <= MOST_NEIGHBOURS; ) {
    const onward = step.flatMap((from) => from.out);
    step = unique(onward.map((edge) => edge.to)).filter((to) => !shown.has(to));
    if (nodes.length + step.length > MOST_CHILDREN) break;
    step.forEach((to) => shown.add(to));
    nodes.push(...step);
    edges.push(...onward.filter((edge) => edge.to !== target));
  }
  return { ...scene(nodes, edges, [...target.in, ...target.out]), caption: `Around ${target.name}` };
}

// findingScene shows the chains from the broken targets to the cause.
function findingScene(finding) {
  const edges = unique([...finding.blamed, ...finding.chains.flat()]);
  const nodes = new Set([...ends(finding.blamed), ...finding.culprits].slice(0, MOST_NEIGHBOURS));
  for (const [i, chain] of finding.chains.entries()) {
    const fresh = unique([finding.broken[i], ...ends(chain)]).filter((target) => !nodes.has(target));
    if (i > 0 && nodes.size + fresh.length > MOST_CHILDREN) break;
    const middle = fresh.length > MOST_CHILDREN ? fresh.splice(MOST_NEIGHBOURS / 2, fresh.length - MOST_NEIGHBOURS, null) : [];
    fresh.forEach((target) => nodes.add(target ?? crowd(middle, "on the way")));
  }
  const shown = new Set([...nodes].flatMap((node) => node.members));
  const others = finding.broken.filter((target) => !shown.has(target));
  if (others.length > 0) nodes.add(others.length > 1 ? crowd(others, "that it affects") : others[0]);
  return { ...scene([...nodes], chainEdges(finding), edges), caption: "The links behind this finding" };
}

// chainEdges adds to a finding's chains the edges by which its other broken targets join them.
function chainEdges(finding) {
  const edges = [...finding.blamed, ...finding.chains.flat()];
  const onChain = new Set(edges.map((edge) => edge.from));
  const joining = finding.broken.slice(finding.chains.length).flatMap((target) => target.out).filter((edge) => onChain.has(edge.to));
  return unique([...edges, ...joining]);
}

const abridge = (targets, role) =>
  targets.length <= MOST_NEIGHBOURS ? targets : [...targets.slice(0, MOST_NEIGHBOURS - 1), crowd(targets.slice(MOST_NEIGHBOURS - 1), role)];

// crowd stands for the targets that a scene has no room for.
const crowd = (members, role) => ({ kind: "crowd", name: `${members.length} more`, role, members, severity: worst(members) });

function scene(nodes, edges, needed) {
  const place = new Map(nodes.flatMap((node, i) => node.members.map((target) => [target, i])));
  const between = edges.filter(({ from, to }) => place.has(from) && place.has(to) && (place.get(from) !== place.get(to) || nodes[place.get(from)] === from));
  const keyOf = (edge) => {
    const [from, to] = [place.get(edge.from), place.get(edge.to)];
    return `${from} ${to} ${nodes[from] === edge.from && nodes[to] === edge.to ? edge.visibility : ""}`;
  };
  const arrows = [...groupBy(between, keyOf).values()].map((members) => ({
    kind: "arrow", edges: members, severity: worst(members),
    from: nodes[place.get(members[0].from)], to: nodes[place.get(members[0].to)],
  }));
  const kept = prune(arrows, new Set(needed), Math.ceil(nodes.length * 1.6));
  return { nodes, arrows: kept, omitted: arrows.length - kept.length };
}

// prune drops the least telling arrows: first those that a longer way implies, then the lightest.
function prune(arrows, needed, most) {
  if (arrows.length <= most) return arrows;
  const rank = (arrow) => (arrow.severity ? 2 : Number(arrow.edges.some((edge) => needed.has(edge))));
  const lightestFirst = [...arrows].sort((a, b) => rank(a) - rank(b) || a.edges.length - b.edges.length);
  const kept = new Set(arrows);
  const leaving = groupBy(arrows, (arrow) => arrow.from);
  const implied = ({ from, to }) => {
    const reached = new Set([from]);
    for (const node of reached) for (const arrow of leaving.get(node) ?? []) if (kept.has(arrow)) reached.add(arrow.to);
    return reached.has(to);
  };
  for (const arrow of lightestFirst.filter((candidate) => rank(candidate) === 0)) {
    kept.delete(arrow);
    if (!implied(arrow)) kept.add(arrow);
  }
  for (const arrow of lightestFirst) if (kept.size > MOST_ARROWS) kept.delete(arrow);
  return arrows.filter((arrow) => kept.has(arrow));
}
