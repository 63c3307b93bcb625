// Shows rows by columns: configurations by targets, or users by libraries. Only the cells in sight exist.

const ROW_NOUNS = { matrix: "configuration", package: "consumer", audit: "file" };
const ROW_HEIGHT = 28;

class Grid {
  constructor(data, go, graphOf) {
    Object.assign(this, { data, go, graphOf, all: readRows(data), cursor: { row: 0, column: -1 } });
    this.causes = (data.causes ?? []).map((index) => ({ ...data.findings[index], kind: "finding", index, broken: [] }));
    addressFindings(this.causes);
    this.panel = new Panel({ words: data.words });
    byId("grid").addEventListener("scroll", () => this.draw());
    byId("grid").addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(byId("grid"));
  }

  show(place) {
    const { data, all } = this;
    this.cause = addressed(this.causes, place);
    this.rows = all.filter((row) => (!this.cause || hasCause(row, this.cause)) && (!place.column || row.cells.has(place.column)));
    this.columns = place.column ? [place.column] : columnsOf(this.rows);
    this.cursor = { row: Math.min(this.cursor.row, this.rows.length - 1), column: Math.min(this.cursor.column, this.columns.length - 1) };
    const [noun, column] = [ROW_NOUNS[data.kind], isClosure(data) ? "library" : "target"];
    fill(byId("totals"), count(all.length, noun));
    fill(byId("caption"), all.length === 0 ? `There is no ${noun}.` : `Click a cell for that ${noun}'s graph. What fails comes first.`,
      (this.cause || place.column) && [` · ${this.rows.length} of ${all.length} are shown · `, button("link", () => this.go({}), "Show all")]);
    listFindings(this.causes, true, data.caveats, (cause) => this.go(cause.address));
    const rowsOf = (rows) => paged(rows, (row) => button("row", () => this.open(row), badge(row.state), html("span", row.name), html("small", row.about)));
    this.panel.fill(this.cause, this.cause ? this.panel.finding(this.cause, {}, [html("h3", `Shows in ${count(this.rows.length, noun)}`), rowsOf(this.rows)]) : [
      html("h2", data.title), html("p.quiet", `Each row is a ${noun}, and each column a ${column}.`),
      [...groupBy(all.toSorted(byState), (row) => row.state)].map(([state, rows]) => [html("h3", `${STATES[state].row} (${rows.length})`), rowsOf(rows)]),
    ]);
    this.drawn = null;
    this.size();
    byId("grid").scrollTo(...(recall("scroll") ?? [0, 0]));
    this.draw();
  }

  size() {
    const { clientWidth } = byId("grid");
    const longest = (names) => names.reduce((most, name) => Math.max(most, name.length), 0);
    const side = Math.min(clientWidth * 0.45, 110 + 7.5 * longest(this.rows.map((row) => row.name)));
    const label = Math.min(170, 16 + 7.5 * longest(this.columns));
    const upright = label * this.columns.length > clientWidth - side;
    Object.assign(this, { side, upright, top: upright ? label : ROW_HEIGHT, cell: upright ? ROW_HEIGHT : label });
    Object.assign(byId("sheet").style, {
      width: Math.max(clientWidth, side + (this.columns.length + 1) * this.cell) + "px", height: this.top + (this.rows.length + 1) * ROW_HEIGHT + "px",
    });
  }

  draw() {
    const { scrollTop, scrollLeft, clientWidth, clientHeight, hidden } = byId("grid");
    if (hidden || !this.rows) return;
    // A cell that is replaced between press and release loses the click.
    const sight = [scrollTop, scrollLeft, clientWidth, clientHeight, this.cursor.row, this.cursor.column].join();
    if (sight === this.drawn) return;
    this.drawn = sight;
    this.size();
    const inSight = (items, offset, room, step) => [...items.entries()].slice(Math.round(offset / step)).slice(0, Math.max(1, Math.floor(room / step)));
    const columns = inSight(this.columns, scrollLeft, clientWidth - this.side, this.cell);
    const sized = (element, width, height) => {
      Object.assign(element.style, { width: width + "px", height: height + "px" });
      return element;
    };
    const cell = (spec, title, row, i, j, ...children) => {
      const element = Object.assign(html(spec, children), { title: printable(title), ariaLabel: printable(title), role: j < 0 ? "rowheader" : "gridcell" });
      element.addEventListener("click", () => { this.cursor = { row: i, column: j }; this.open(row, this.columns[j]); });
      if (i === this.cursor.row && j === this.cursor.column) element.id = "cursor";
      return sized(element, j < 0 ? this.side : this.cell, ROW_HEIGHT);
    };
    const line = (...children) => Object.assign(html("div.line", children), { role: "row" });
    const heading = (name) => Object.assign(html(this.upright ? "div.heading.upright" : "div.heading", name), { title: printable(name), role: "columnheader" });
    fill(byId("cells"),
      line(sized(html("div"), this.side, this.top), columns.map(([, name]) => sized(heading(name), this.cell, this.top))),
      inSight(this.rows, scrollTop, clientHeight - this.top, ROW_HEIGHT).map(([i, row]) => line(
        cell("div.name", `${row.name}: ${STATES[row.state].row}`, row, i, -1, badge(row.state), html("span", row.name)),
        columns.map(([j, name]) => {
          const state = row.cells.get(name) ?? "none";
          return cell("div.cell." + state, `${row.name}, ${name}: ${STATES[state].cell}`, row, i, j, STATES[state].mark);
        }))));
  }

  press(event) {
    const page = Math.floor((byId("grid").clientHeight - this.top) / ROW_HEIGHT);
    const [down, across] = { ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1], PageDown: [page, 0], PageUp: [-page, 0] }[event.key] ?? [];
    if (this.rows.length === 0) return;
    if (event.key === "Enter") return this.open(this.rows[this.cursor.row], this.columns[this.cursor.column]);
    if (down === undefined) return;
    event.preventDefault();
    const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
    const [row, column] = [clamp(this.cursor.row + down, 0, this.rows.length - 1), clamp(this.cursor.column + across, -1, this.columns.length - 1)];
    const wide = Math.floor((byId("grid").clientWidth - this.side) / this.cell);
    const { scrollLeft, scrollTop } = byId("grid");
    this.cursor = { row, column };
    byId("grid").scrollTo(clamp(scrollLeft, (column - wide + 1) * this.cell, column * this.cell), clamp(scrollTop, (row - page + 1) * ROW_HEIGHT, row * ROW_HEIGHT));
    this.draw();
  }

  // open leads to the finding behind a cell, or else to its target.
  open(row, column) {
    const model = this.graphOf(row.view);
    const target = present(model.targets).find((candidate) => candidate.name === column);
    const behind = model.findings.filter((finding) => !target || finding.broken.includes(target) || (model.isClosure && finding.blamed.some((edge) => edge.to === target)));
    const finding = behind.find((candidate) => this.cause && isCause(candidate, this.cause)) ?? behind.find((candidate) => candidate.severity !== "note");
    remember("scroll", [byId("grid").scrollLeft, byId("grid").scrollTop]);
    this.go({ row: row.name, ...(finding ?? target)?.address, from: finding?.broken.includes(target) && target.name });
  }

  matches(query) {
    const has = (name) => name.toLowerCase().includes(query);
    return [
      ...this.all.filter((row) => has(row.name)).map((row) => ({ text: row.name, hint: ROW_NOUNS[this.data.kind], open: () => this.open(row) })),
      ...columnsOf(this.all).filter(has).map((column) => ({ text: column, hint: "column", open: () => this.go({ column }) })),
      ...this.causes.flatMap((cause) => cause.symbols.filter(has).slice(0, 1).map((text) => ({ text, hint: cause.rule, open: () => this.go(cause.address) }))),
    ];
  }
}
