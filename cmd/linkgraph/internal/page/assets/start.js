// Ties the parts together. Whatever is shown follows from the address.

function start() {
  const data = JSON.parse(byId("data").textContent);
  const camera = startCamera();
  const built = readGraph(data, data.graph, data.title);
  const grid = data.kind !== "graph" && new Grid(data, go, graphOf);
  let view = null;
  document.body.classList.add(data.kind, isClosure(data) ? "files" : "targets");

  function graphOf(row) {
    return readGraph(data, row, row.name, data.kind === "matrix" && built);
  }

  function go(place) {
    writeAddress(place);
    follow();
  }

  function follow() {
    const place = readAddress();
    const row = data.rows?.find((candidate) => candidate.name === place.row);
    const focused = document.activeElement.closest("#findings, #details, #canvas, #grid");
    if (grid && !row) view = grid;
    else if (!view || view === grid || view.row !== row) view = new Explorer(data, row ? graphOf(row) : built, row, camera, go);
    document.body.classList.toggle("on-grid", view === grid);
    byId("grid").hidden = view !== grid;
    view.show(place);
    // What had the focus may have been drawn anew.
    if (focused && !focused.contains(document.activeElement) || focused && !focused.checkVisibility()) byId("details").focus();
  }

  addEventListener("popstate", follow);
  byId("overview").addEventListener("click", () => go(grid ? {} : { folder: "" }));
  startTheme();
  startKeys();
  startSearch((query) => view.matches(query));
  follow();
}
