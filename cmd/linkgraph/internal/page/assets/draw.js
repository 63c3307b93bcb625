// Lays a scene out with dagre and draws it.

const NODE_HEIGHT = 40;
const LONGEST_LABEL = 34;

// drawScene returns the drawing's size, and gives each node and arrow an element.
function drawScene(shown, choose) {
  const { width, height } = byId("canvas").getBoundingClientRect();
  const scale = (layout) => Math.min(1, width / layout.graph().width, height / layout.graph().height);
  const [down, across] = ["TB", "LR"].map((direction) => layOut(shown, direction));
  const layout = scale(across) > scale(down) ? across : down;
  shown.elements = new Map([
    ...shown.arrows.map((arrow, i) => [arrow, drawArrow(arrow, layout.edge(layoutEdge(shown, arrow, i)))]),
    ...shown.nodes.map((node, i) => [node, drawNode(node, layout.node("n" + i))]),
  ]);
  for (const [thing, element] of shown.elements) {
    element.addEventListener("click", () => choose(thing));
    element.addEventListener("keydown", (event) => event.key === "Enter" && choose(thing));
  }
  fill(byId("scene"), [...shown.elements.values()]);
  return byId("scene").getBBox();
}

const layoutEdge = (shown, arrow, i) => ({ v: "n" + shown.nodes.indexOf(arrow.from), w: "n" + shown.nodes.indexOf(arrow.to), name: "a" + i });

function layOut(shown, rankdir) {
  const layout = new dagre.graphlib.Graph({ multigraph: true });
  layout.setGraph({ rankdir, nodesep: 14, edgesep: 10, ranksep: 48 });
  const ruler = document.createElement("canvas").getContext("2d");
  const measure = (text, font) => Object.assign(ruler, { font: font + " system-ui, sans-serif" }).measureText(text).width;
  shown.nodes.forEach((node, i) => {
    const text = Math.max(measure(nodeLabel(node), "600 13px"), measure(nodeKind(node), "11px"));
    layout.setNode("n" + i, { width: Math.ceil(text) + (node.imported ? 36 : 24), height: NODE_HEIGHT + (node.kind === "target" ? 0 : 8) });
  });
  shown.arrows.forEach((arrow, i) => {
    const room = arrowLabel(arrow) ? { width: measure(arrowLabel(arrow), "700 11px") + 14, height: 18, labelpos: "c" } : {};
    layout.setEdge(layoutEdge(shown, arrow, i), room);
  });
  if (shown.nodes.length > 0) dagre.layout(layout);
  return layout;
}

// nodeLabel cuts from the middle, since paths differ at their ends.
function nodeLabel(node) {
  const name = [...printable(node.name)];
  return (name.length > LONGEST_LABEL ? [...name.slice(0, 13), "…", ...name.slice(14 - LONGEST_LABEL)] : name).join("");
}

function nodeKind(node) {
  if (node.kind === "crowd") return node.role;
  const verdict = { error: "fail", warning: "may fail" }[node.severity];
  if (node.kind === "target") return [typeName(node), node.change, node.was && "was " + node.was.split(" ")[0], node.severity === "error" ? "fails" : verdict].filter(Boolean).join(" · ");
  const failing = node.members.filter((target) => target.severity === node.severity).length;
  const size = count(node.members.length, node.members.some((target) => target.raw) ? "item" : "target");
  if (verdict) return `${size} · ${failing} ${verdict}`;
  return node.layered ? `${size}: ${busiest(node.members).slice(0, 2).map(nodeLabel).join(", ")}, …` : size;
}

function arrowLabel({ edges, severity }) {
  const differing = changed(edges);
  const change = edges.length === 1 ? edges[0].change : differing.length > 0 && `${differing.length} changed`;
  const visibility = (edges.find((edge) => edge.severity) ?? edges[0]).visibility;
  return [severity && visibility !== "NEEDED" && visibility, change, severity && "at fault"].filter(Boolean).join(" · ");
}

function drawNode(node, { x, y, width, height }) {
  const [w, h] = [width / 2, height / 2];
  const sheet = (left, top) => svg("rect", { class: "shape", x: left - w, y: top - h, width: width - 4, height: height - 4, rx: 4 });
  let shape = svg("rect", { class: "shape", x: -w, y: -h, width, height, rx: node.type === "EXECUTABLE" ? 1 : 10 });
  if (node.kind !== "target") shape = [sheet(4, 0), sheet(0, 4)];
  if (node.imported) shape = svg("path", { class: "shape", d: `M${-w},0 l12,${-h} H${w - 12} L${w},0 l-12,${h} H${12 - w} Z` });
  const drop = node.kind === "target" ? 0 : 2;
  const classes = ["node", node.kind !== "target" && "folder", node.raw && "raw", node.imported && "imported", node.change, node.type === "MISSING" && "gone", node.severity];
  return svg("g", { class: classes.filter(Boolean).join(" "), transform: `translate(${x},${y})`, tabindex: -1, role: "button" },
    svg("title", {}, node.name), shape, svg("text", { y: drop - 2 }, nodeLabel(node)), svg("text", { class: "kind", y: drop + 12 }, nodeKind(node)));
}

function drawArrow(arrow, { points, x, y, width }) {
  const visibilities = unique(arrow.edges.map((edge) => edge.visibility));
  const [before, tip] = points.slice(-2);
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const classes = ["edge", visibilities.length === 1 && visibilities[0], changed(arrow.edges).length > 0 && "changed", present(arrow.edges).length === 0 && "gone", arrow.severity];
  const d = curve(points);
  return svg("g", { class: classes.filter(Boolean).join(" ") },
    svg("title", {}, `${arrow.from.name} → ${arrow.to.name}: ${count(arrow.edges.length, "link")}, ${visibilities.join(", ")}`),
    svg("path", { class: "grip", d }), svg("path", { class: "stroke", d }),
    svg("path", { class: "head", d: "M1,0 l-10,-4.5 v9 Z", transform: `translate(${tip.x},${tip.y}) rotate(${angle})` }),
    arrowLabel(arrow) && [svg("rect", { x: x - width / 2, y: y - 9, width, height: 18, rx: 9 }), svg("text", { x, y: y + 4 }, arrowLabel(arrow))]);
}

// curve rounds the corners of a line through points.
function curve(points) {
  const at = (p) => `${p.x},${p.y}`;
  const midway = (p, q) => at({ x: (p.x + q.x) / 2, y: (p.y + q.y) / 2 });
  const bends = points.slice(1, -1).map((p, i) => `Q${at(p)} ${midway(p, points[i + 2])}`);
  return `M${at(points[0])} L${midway(points[0], points[1])} ${bends.join(" ")} L${at(points.at(-1))}`;
}

// light dims all but some targets and edges. Without any, it dims nothing.
function light(shown, selected, things, indirect) {
  const [lit, far] = [new Set(things), new Set(indirect)];
  byId("scene").classList.toggle("spotlight", lit.size > 0);
  for (const [thing, element] of shown.elements) {
    const parts = thing.edges ?? thing.members;
    element.classList.toggle("lit", parts.some((part) => lit.has(part)));
    element.classList.toggle("indirect", parts.every((part) => far.has(part)));
    element.classList.toggle("selected", thing === selected || parts.includes(selected));
  }
}
