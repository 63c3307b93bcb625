// Works out the state of each row and cell of a grid.

// STATES is worst first.
const STATES = {
  error: { mark: "✕", cell: "fails", row: "Fails", badge: "fails" },
  warning: { mark: "!", cell: "may fail", row: "May fail", badge: "may fail" },
  unknown: { mark: "?", cell: "not judged", row: "Not judged in full", badge: "unknown" },
  refused: { row: "Does not configure", badge: "refused" },
  absent: { mark: "–", cell: "not found, which no finding counts as a fault" },
  links: { mark: "✓?", cell: "links; its start was not judged", row: "Links; not every start was judged", badge: "links" },
  ok: { mark: "✓", cell: "ok", row: "No fault", badge: "ok" },
  none: { mark: "", cell: "not part of it" },
};
const RANKS = Object.keys(STATES);
const OF_STATUS = { fails: "error", "does-not-compile": "error", unknown: "unknown", "not-judged": "unknown", "does-not-configure": "refused" };

const worse = (a, b) => (RANKS.includes(b) && (!a || RANKS.indexOf(b) < RANKS.indexOf(a)) ? b : a);
const byState = (a, b) => RANKS.indexOf(a.state) - RANKS.indexOf(b.state);
const badge = (state) => html("span.badge." + state, STATES[state].badge);

function stateOf({ link, load }) {
  if (link === "fails" || load === "fails") return "error";
  if (link === "may-fail" || load === "may-fail") return "warning";
  if (link === "unknown") return "unknown";
  return load === "unknown" ? "links" : "ok";
}

function readRows(data) {
  return (data.rows ?? []).map((view) => {
    const cells = new Map();
    let state = OF_STATUS[view.status] ?? "ok";
    const mark = (index, found) => {
      const { name, type } = data.targets[index];
      if (type !== "ROOT" && RANKS.includes(found)) cells.set(name, worse(cells.get(name), found));
    };
    view.targets?.forEach((index, i) => {
      const verdict = data.verdicts[view.verdicts[i]];
      if (verdict) state = worse(state, stateOf(verdict));
      mark(index, verdict ? stateOf(verdict) : { FILE: "ok", MISSING: "absent" }[data.targets[index].type]);
    });
    for (const { finding, broken = [], blamed = [] } of view.faults ?? []) {
      const severity = data.findings[finding].rule === "not-audited" ? "unknown" : data.findings[finding].severity;
      state = worse(state, severity);
      for (const index of isClosure(data) ? [...broken, ...blamed.map((edge) => data.edges[edge].to)] : broken) mark(index, severity);
    }
    return { view, name: view.name, about: view.about, state, cells };
  }).sort(byState);
}

function columnsOf(rows) {
  const states = new Map();
  for (const row of rows) for (const [name, state] of row.cells) states.set(name, worse(states.get(name), state));
  return [...states].map(([name, state]) => ({ name, state })).sort((a, b) => byState(a, b) || byName(a.name, b.name)).map(({ name }) => name);
}

const hasCause = (row, cause) => cause.configurations?.includes(row.name) ?? row.view.faults?.some((fault) => fault.finding === cause.index);

// isCause matches a row's own finding to the one that stands for all rows.
const isCause = (finding, cause) =>
  finding.index === cause.index || (cause.configurations && finding.rule === cause.rule && JSON.stringify(finding.location) === JSON.stringify(cause.location));
