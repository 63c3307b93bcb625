// Chooses what to draw. A scene is bounded however large the project, so it stays legible and its
// layout never holds up the tab. Its nodes are targets or folders, and each arrow stands for edges.

const MOST_NODES = 40;
const MOST_ARROWS = 70;
const MOST_NEIGHBOURS = 10;
const MOST_CHAINS = 5;

const fitsWhole = (model) => model.targets.length <= MOST_NODES && model.edges.length <= MOST_ARROWS;

const wholeScene = (model) => scene(model.targets, model.edges, model.edges);

function sceneFor(subject, origin, edge, root) {
  if (subject.kind === "target") return targetScene(subject, edge);
  if (subject.kind === "folder") return folderScene(subject);
  return subject.broken.length + subject.culprits.length + subject.blamed.length > 0 ? findingScene(subject, origin) : folderScene(root);
}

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

// targetScene shows all that depends on a target, and what it links for as many steps as fit.
function targetScene(target, wanted) {
  const first = (edge) => Boolean(edge.severity ?? edge.change) + 2 * (edge === wanted);
  const neighbours = (edges, far) => unique([...edges].sort((a, b) => first(b) - first(a)).map(far));
  const linked = neighbours(target.out, (edge) => edge.to).filter((other) => other !== target);
  const users = neighbours(target.in, (edge) => edge.from).filter((other) => other !== target && !linked.includes(other));
  const toward = dependentsOf(target);
  const indirect = indirectDependents(target, toward).filter((other) => !linked.includes(other) && !users.includes(other));
  const nodes = [target, ...abridge(users, "that link it"), ...abridge(indirect, "that need it indirectly", MOST_NEIGHBOURS / 2), ...abridge(linked, "that it links")];
  const edges = unique([...target.in, ...target.out, ...indirect.map((user) => toward.get(user))]);
  for (const node of nodes) if (node.kind === "crowd" && toward.has(node.members[0])) node.toward = toward;
  const shown = new Set(nodes.flatMap((node) => node.members));
  for (let step = linked; step.length > 0 && linked.length <= MOST_NEIGHBOURS; ) {
    const onward = step.flatMap((from) => from.out);
    step = unique(onward.map((edge) => edge.to)).filter((to) => !shown.has(to));
    if (nodes.length + step.length > MOST_CHILDREN) break;
    step.forEach((to) => shown.add(to));
    nodes.push(...step);
    edges.push(...onward.filter((edge) => edge.to !== target));
  }
  return { ...scene(nodes, unique(edges), [...target.in, ...target.out]), caption: `Around ${target.name}` };
}

// findingScene shows the chains to the cause: from the target that the reader came from, or else the first broken ones.
function findingScene(finding, origin) {
  const starts = finding.broken.includes(origin) ? [origin] : finding.broken.slice(0, MOST_CHAINS);
  const chains = starts.map((start) => chainFrom(start, finding));
  const nodes = new Set([...ends(finding.blamed), ...finding.culprits, ...finding.involved].slice(0, MOST_NEIGHBOURS));
  for (const [i, chain] of chains.entries()) {
    const fresh = unique([starts[i], ...ends(chain)]).filter((target) => !nodes.has(target));
    if (i > 0 && nodes.size + fresh.length > MOST_CHILDREN) break;
    const middle = fresh.length > MOST_CHILDREN ? fresh.splice(MOST_NEIGHBOURS / 2, fresh.length - MOST_NEIGHBOURS, null) : [];
    fresh.forEach((target) => nodes.add(target ?? crowd(middle, "on the way")));
  }
  const edges = unique([...finding.blamed, ...chains.flat()]);
  // An edge that this configuration gains or loses on the way is often the cause.
  const differing = changed([...nodes].flatMap((node) => node.out ?? [])).slice(0, MOST_NEIGHBOURS / 2);
  const placed = new Set([...nodes].flatMap((node) => node.members));
  for (const { to } of differing) if (!placed.has(to)) nodes.add(to) && placed.add(to);
  const others = finding.broken.filter((target) => !placed.has(target));
  if (others.length > 0) nodes.add(others.length > 1 ? crowd(others, "that it affects") : others[0]);
  const onChain = new Set(edges.map((edge) => edge.from));
  const joining = others.flatMap((target) => present(target.out)).filter((edge) => onChain.has(edge.to));
  return { ...scene([...nodes], unique([...edges, ...differing, ...joining]), edges), caption: "The links behind this finding" };
}

const abridge = (targets, role, most = MOST_NEIGHBOURS) =>
  targets.length <= most ? targets : [...targets.slice(0, most - 1), crowd(targets.slice(most - 1), role)];

// crowd stands for the targets that a scene has no room for.
const crowd = (members, role) => ({ kind: "crowd", name: `${members.length} more`, role, members, severity: worst(members), address: { group: role } });

function scene(nodes, edges, needed) {
  const place = new Map(nodes.flatMap((node, i) => node.members.map((target) => [target, i])));
  const between = edges.filter(({ from, to }) => place.has(from) && place.has(to) && (place.get(from) !== place.get(to) || nodes[place.get(from)] === from));
  const keyOf = (edge) => {
    const [from, to] = [place.get(edge.from), place.get(edge.to)];
    return `${from} ${to} ${nodes[from] === edge.from && nodes[to] === edge.to ? edge.visibility + edge.change : ""}`;
  };
  const arrows = [...groupBy(between, keyOf).values()].map((members) => ({
    kind: "arrow", edges: members, severity: worst(members),
    from: nodes[place.get(members[0].from)], to: nodes[place.get(members[0].to)],
  }));
  for (const arrow of arrows) arrow.address = { arrow: arrow.from.role ?? arrow.from.name, to: arrow.to.role ?? arrow.to.name };
  const kept = prune(arrows, new Set(needed), Math.ceil(nodes.length * 1.6));
  return { nodes, arrows: kept, omitted: arrows.length - kept.length };
}

// prune drops the least telling arrows: first those that a longer way implies, then the lightest.
function prune(arrows, needed, most) {
  if (arrows.length <= most) return arrows;
  const rank = (arrow) => (arrow.severity ? 2 : Number(arrow.edges.some((edge) => needed.has(edge) || edge.change)));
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
