// Folds targets into a tree in which no folder has too many children to draw.
// Directories come first. A crowded one is split into layers, and a crowded layer by name.

const MOST_CHILDREN = 24;
const MOST_PARTS = 8;
const PART_SIZE = 12;

const byName = new Intl.Collator("en", { numeric: true }).compare;

// foldTargets returns every folder, the root first, and gives each folder and target its parent.
function foldTargets(model) {
  const outside = (target) => target.imported || target.raw;
  const heights = heightsOf(model.targets);
  const root = folder(model.title, [
    ...directory(model.targets.filter((target) => !outside(target)), 0, heights),
    ...wrap("outside the project", thin(model.targets.filter(outside), heights)),
  ]);
  const folders = [root];
  for (const parent of folders) {
    parent.address = { folder: ancestry(parent).slice(1).map(({ name }) => name).join(">") };
    for (const child of parent.children) {
      child.parent = parent;
      if (child.kind === "folder") folders.push(child);
    }
  }
  return folders;
}

function folder(name, children) {
  const members = children.flatMap((child) => child.members);
  return { kind: "folder", name, children, members, severity: worst(members) };
}

// wrap makes no folder for a single child.
const wrap = (name, children) => (children.length > 1 ? [folder(name, children)] : children);

function directory(targets, depth, heights) {
  const children = [];
  for (const [name, inside] of groupBy(targets, (target) => target.dir.split("/")[depth] ?? null)) {
    if (name === null || inside[0].dir === "") children.push(...inside);
    else children.push(...wrap(inside[0].dir.split("/", depth + 1).join("/") + "/", directory(inside, depth + 1, heights)));
  }
  return thin(children, heights);
}

// thin splits by layer where it can: links then run one way between the parts, and not everywhere.
function thin(children, heights) {
  if (children.length <= MOST_CHILDREN) return children;
  const layers = [...groupBy(children, (child) => child.members.reduce((most, t) => Math.max(most, heights.get(t)), 0))];
  if (layers.length > 1) {
    return split(layers.sort(([a], [b]) => a - b), MOST_PARTS).flatMap((part) => {
      const name = part.length > 1 ? `layers ${part[0][0]}–${part.at(-1)[0]}` : `layer ${part[0][0]}`;
      const inside = thin(part.flatMap(([, layer]) => layer), heights);
      return inside.length > 1 ? { ...folder(name, inside), layered: true } : inside;
    });
  }
  const sorted = [...children].sort((a, b) => byName(a.name, b.name));
  return split(sorted, Math.min(PART_SIZE, Math.ceil(sorted.length / PART_SIZE)))
    .flatMap((part) => wrap(`${part[0].name} … ${part.at(-1).name}`, thin(part, heights)));
}

const split = (items, parts) => [...groupBy(items.keys(), (i) => Math.floor((i * parts) / items.length)).values()]
  .map((indices) => indices.map((i) => items[i]));

// heightsOf gives each target the length of its longest chain of links. It keeps its own stack,
// because a chain can be deeper than the browser's. An edge that closes a cycle does not count.
function heightsOf(targets) {
  const heights = new Map();
  const entered = new Set();
  for (const stack = [...targets]; stack.length > 0; ) {
    const target = stack.at(-1);
    if (!entered.has(target)) {
      entered.add(target);
      for (const edge of target.out) if (!entered.has(edge.to)) stack.push(edge.to);
      continue;
    }
    stack.pop();
    if (!heights.has(target)) heights.set(target, target.out.reduce((most, edge) => Math.max(most, (heights.get(edge.to) ?? -1) + 1), 0));
  }
  return heights;
}

const ancestry = (thing) => (thing ? [...ancestry(thing.parent), thing] : []);
