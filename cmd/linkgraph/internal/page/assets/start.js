// Ties the parts together. The selection lives in the address, so that Back and bookmarks work.

function start() {
  const model = readModel();
  const folders = foldTargets(model);
  const [root] = folders;
  const things = new Map([...folders, ...model.targets, ...model.edges, ...model.findings].map((thing) => [thing.key, thing]));
  const whole = fitsWhole(model) && wholeScene(model);
  const frame = startCamera();
  const panel = new Panel(model, choose);
  let shown = null;

  function choose(thing) {
    if (thing.kind === "arrow" && thing.edges.length === 1) [thing] = thing.edges;
    if (thing.key && location.hash !== "#" + thing.key) history.pushState(null, "", "#" + thing.key);
    select(thing);
  }

  function select(thing) {
    const next = whole || sceneFor(thing, shown, root);
    if (next !== shown) {
      shown = next;
      fill(byId("caption"), caption(shown, choose));
      frame(drawScene(shown, choose));
    }
    light(shown, thing, litBy(thing, shown, shown === whole));
    panel.show(thing);
  }

  const followAddress = () => select(things.get(location.hash.slice(1)) ?? model.findings.find((finding) => finding.severity !== "note") ?? root);
  addEventListener("popstate", followAddress);
  byId("overview").addEventListener("click", () => choose(root));
  byId("theme").addEventListener("click", switchTheme);
  fill(byId("totals"), `${count(model.targets.filter((target) => !target.raw).length, "target")} · ${count(model.edges.length, "link")}`);
  startSearch(model, choose);
  followAddress();
}

function sceneFor(thing, shown, root) {
  switch (thing.kind) {
    case "folder":
      return folderScene(thing);
    case "target":
      return targetScene(thing);
    case "finding":
      return thing.broken.length + thing.culprits.length + thing.blamed.length > 0 ? findingScene(thing) : folderScene(root);
    case "edge":
      return shown?.arrows.some((arrow) => arrow.edges.includes(thing)) ? shown : targetScene(thing.from, [thing]);
    default:
      return shown;
  }
}

// litBy dims nothing in a scene that was made for the thing.
function litBy(thing, shown, inWhole) {
  const withEnds = (edges) => [...edges, ...ends(edges)];
  switch (thing.kind) {
    case "target":
      return inWhole ? [thing, ...withEnds([...thing.in, ...thing.out])] : [];
    case "edge":
      return withEnds([thing]);
    case "arrow":
      return withEnds(thing.edges);
    case "finding":
      if (!inWhole) return [...shown.nodes.flatMap((node) => node.members), ...shown.arrows.flatMap((arrow) => arrow.edges)];
      return [...thing.broken, ...thing.culprits, ...withEnds(chainEdges(thing))];
    default:
      return [];
  }
}

function caption(shown, choose) {
  return [
    shown.caption,
    shown.path?.map((folder, i) => [i > 0 && " › ", button("link", () => choose(folder), folder.name)]),
    shown.nodes.length === 0 && "No targets to draw.",
    shown.nodes.some((node) => node.kind === "folder") && " · Click a stack to open it",
    shown.omitted > 0 && ` · ${count(shown.omitted, "arrow")} left out; a target lists all its links`,
  ];
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}
