// Describes the selected thing in the side panel.

const OUTCOMES = { ok: "yes", fails: "no", "may-fail": "may fail", unknown: "not known" };
const PROVIDER_NOTES = { indirect: "through DT_NEEDED", "not-found": "not found", missing: "undefined", optional: "weak" };

class Panel {
  constructor(model, choose) {
    Object.assign(this, { model, choose });
    const { analysed, findings } = model;
    fill(byId("findings"), html("h3", analysed ? count(findings.length, "finding") : "Not analysed"),
      paged(findings, (finding) => this.findingRow(finding), 50), model.caveats.map((caveat) => html("p.quiet", caveat)));
  }

  show(thing) {
    fill(byId("details"), this[thing.kind](thing)).scrollTop = 0;
    for (const row of byId("findings").querySelectorAll(".row")) row.classList.toggle("current", row.dataset.key === thing.key);
  }

  folder(folder) {
    const unknown = folder.members.filter((target) => target.verdict?.link === "unknown").length;
    return [
      html("h2", folder.name),
      html("p.quiet", "Click a target, a link or a finding. Drag to pan, and scroll to zoom."),
      unknown > 0 && html("p", `No verdict for ${count(unknown, "target")}.`),
      folder.children.some((child) => child.layered) &&
        html("p", "There are too many targets here to draw, so they are stacked in layers. Layer 0 links nothing, and each layer links those below it."),
      this.section("Targets and link items, busiest first", busiest(folder.members), (target) => this.targetRow(target), 30),
    ];
  }

  crowd(crowd) {
    return [html("h2", `${crowd.name} ${crowd.role}`), paged(crowd.members, (target) => this.targetRow(target), 100)];
  }

  arrow(arrow) {
    return [html("h2", `${arrow.from.name} → ${arrow.to.name}`),
      this.section("Links", arrow.edges, (edge) => this.edgeRow(edge, `${edge.from.name} → ${edge.to.name}`), 50)];
  }

  target(target) {
    const { verdict } = target;
    const quoted = (word) => (/^[^\s"'\\]+$/.test(word) ? word : JSON.stringify(word));
    return [
      html("h2", target.name),
      html("p.quiet", [typeName(target), ...(target.aliases ?? []).map((alias) => "alias " + alias)].join(" · ")),
      target.imported && target.file && html("p.place", target.file),
      verdict && html("p", `Links: ${OUTCOMES[verdict.link]}. `, verdict.load in OUTCOMES && `Starts: ${OUTCOMES[verdict.load]}. `,
        html("span.quiet", `Evidence: ${verdict.stage}.`, verdict.reason && ` Not judged: ${verdict.reason}.`)),
      this.stack(target.stack.slice(0, 1)),
      target.stack.length > 1 && html("details", html("summary.quiet", "Calls that led there"), html("div", this.stack(target.stack).slice(1))),
      this.section("Findings", target.findings, (finding) => this.findingRow(finding)),
      this.section("Links", target.out, (edge) => this.edgeRow(edge, edge.to.name)),
      this.section("Linked by", target.in, (edge) => this.edgeRow(edge, edge.from.name), 6),
      this.section(target.fromSources ? "Providers, judged from sources" : "Providers", target.providers ?? [], (provider) => this.provider(provider)),
      target.line && [html("h3", "Link line"), html("pre", target.line.map((word) => quoted(this.model.words[word])).join("\n  ").replace("\n  -o\n  ", "\n  -o "))],
      target.unreadable && [html("h3", "Link line"), html("p.quiet", target.unreadable)],
    ];
  }

  provider({ name, status, symbols }) {
    const hint = [count(symbols.length, "symbol"), PROVIDER_NOTES[status]].filter(Boolean).join(", ");
    return html("details", html("summary", name || "no provider", " ", html("small", hint)), paged(symbols, (word) => this.symbol(word), 30));
  }

  edge(edge) {
    const link = (target) => button("link", () => this.choose(target), target.name);
    const traits = [edge.visibility, edge.linkOnly && "link only", edge.conditional && "conditional", edge.inferred && "visibility inferred"];
    return [
      html("h2", link(edge.from), " → ", link(edge.to)),
      html("p.quiet", traits.filter(Boolean).join(" · ")),
      html("p", `Whatever links ${edge.from.name} ${edge.propagates ? "also gets" : "does not get"} ${edge.to.name} this way.`),
      edge.stack.length > 0 ? this.stack(edge.stack) : html("p.quiet", "Its CMake line is not known."),
      this.section("Findings", edge.findings, (finding) => this.findingRow(finding)),
      edge.symbols?.length ? this.section("Symbols that cross it", edge.symbols, (word) => this.symbol(word), 40) : [
        html("h3", "Symbols that cross it"),
        html("p.quiet", edge.symbols ? "None." : "Not known: one side has no objects, is not compiled yet, or was not found."),
      ],
    ];
  }

  finding(finding) {
    const place = ({ file, line }) => html("div.place", `${file}:${line}`);
    return [
      html("h2", finding.message),
      html("p.quiet", `${finding.severity} · ${finding.rule}`),
      finding.location && place(finding.location),
      finding.excerpt && this.excerpt(finding.excerpt, finding.severity),
      finding.notes.map((note) => html("p", note)),
      finding.fixes.map((fix, i) => [html("h3", i === 0 ? "Fix" : "Or"), html("p", fix.title), this.patch(fix.lines ?? [])]),
      finding.related.length > 0 && html("h3", "Related"),
      finding.related.map((related) => [html("p", related.message), place(related.location)]),
      this.section("Affects", finding.broken, (target) => this.targetRow(target), 6),
      this.section("Symbols", finding.symbols, (name) => html("div.symbol", name)),
      this.section("Searched", finding.searched, (path) => html("div.symbol", path), 3),
    ];
  }

  excerpt({ text, start, end, label }, severity) {
    // The offsets count bytes.
    const part = (from, to) => new TextDecoder().decode(new TextEncoder().encode(text).slice(from, to));
    return html("pre", part(0, start).trimStart(), html("mark." + severity, part(start, end)), part(end), label && html("div.quiet", `${part(start, end)}: ${label}`));
  }

  patch(lines) {
    return [...groupBy(lines, (line) => line.file)].map(([file, changed]) => [
      html("div.place", `${file}:${changed[0].line}`),
      html("pre.patch", changed.map(({ added, text }) => html(added ? "ins" : "del", added ? "+ " : "- ", text.trimStart()))),
    ]);
  }

  stack(commands) {
    const { words } = this.model;
    return commands.map(({ file, line, text }, i) => [
      html("div.place", i > 0 && "called from ", `${words[file]}:${line}`), words[text] && html("pre", words[text]),
    ]);
  }

  section(title, items, render, first) {
    return items.length > 0 && [html("h3", `${title} (${items.length})`), paged(items, render, first)];
  }

  symbol(word) {
    return html("div.symbol", this.model.words[word]);
  }

  row(thing, text, hint) {
    const row = button("row", () => this.choose(thing), thing.severity && html("span.badge." + thing.severity, thing.severity), html("span", text), hint && html("small", hint));
    row.dataset.key = thing.key;
    return row;
  }

  findingRow(finding) {
    return this.row(finding, finding.message);
  }

  targetRow(target) {
    return this.row(target, target.name, typeName(target));
  }

  edgeRow(edge, text) {
    return this.row(edge, text, edge.visibility + (edge.symbols ? " · " + count(edge.symbols.length, "symbol") : ""));
  }
}
