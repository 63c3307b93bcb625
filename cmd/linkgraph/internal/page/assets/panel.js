// Describes the selected thing in the side panel.

const OUTCOMES = { ok: "yes", fails: "no", "may-fail": "may fail", unknown: "not known" };
const CHANGES = { new: "not in the built tree", gone: "only in the built tree" };
const PROVIDER_NOTES = { indirect: "through DT_NEEDED", "not-found": "not found", missing: "undefined", optional: "weak" };

function listFindings(findings, analysed, caveats, choose) {
  const render = (finding) => {
    const row = thingRow(finding, finding.message, "", () => choose(finding));
    row.dataset.index = finding.index;
    return row;
  };
  fill(byId("findings"), html("h3", analysed ? count(findings.length, "finding") : "Not analysed"),
    paged(findings, render, 50), caveats.map((caveat) => html("p.quiet", caveat)));
}

const thingRow = (thing, text, hint, action) =>
  button("row", action, [thing.severity, thing.change].map((mark) => mark && html("span.badge." + mark, mark)), html("span", text), hint && html("small", hint));

class Panel {
  constructor(model, choose, gridRow) {
    Object.assign(this, { model, choose, gridRow });
  }

  // show takes the target that the reader came from, and the symbol that was searched for.
  show(thing, context) {
    this.sought = context.symbol;
    this.fill(thing, this[thing.kind](thing, context));
    byId("details").querySelector(".sought")?.scrollIntoView({ block: "center" });
  }

  fill(thing, content) {
    fill(byId("details"), content).scrollTop = 0;
    for (const row of byId("findings").querySelectorAll(".row")) row.classList.toggle("current", row.dataset.index === String(thing?.index));
  }

  folder(folder) {
    const unknown = folder.members.filter((target) => target.verdict?.link === "unknown").length;
    return [
      html("h2", folder.name),
      !folder.parent && this.gridRow?.about && html("p", this.gridRow.about),
      !folder.parent && this.changes(),
      html("p.quiet", "Click a target, a link or a finding. Drag to pan, and scroll to zoom."),
      unknown > 0 && html("p", `No verdict for ${count(unknown, "target")}.`),
      folder.children.some((child) => child.layered) &&
        html("p", "There are too many targets here to draw, so they are stacked in layers. Layer 0 links nothing, and each layer links those below it."),
      this.section(this.model.isClosure ? "Files, busiest first" : "Targets and link items, busiest first", busiest(folder.members), (target) => this.targetRow(target), 30),
    ];
  }

  changes() {
    const [targets, edges] = [changed(this.model.targets), changed(this.model.edges)];
    return this.model.compared && [
      targets.length + edges.length === 0 && html("p", "It has the targets and links of the built tree."),
      this.section("Links that differ from the built tree", edges, (edge) => this.edgeRow(edge, `${edge.from.name} → ${edge.to.name}`)),
      this.section("Targets that differ", targets, (target) => this.targetRow(target), 6),
    ];
  }

  crowd({ name, role, members, toward }) {
    return [html("h2", `${name} ${role}`), paged(members, (target) => (toward?.has(target) ? this.dependentRow(target, toward) : this.targetRow(target)), 100)];
  }

  arrow(arrow) {
    return [html("h2", `${arrow.from.name} → ${arrow.to.name}`),
      this.section("Links", arrow.edges, (edge) => this.edgeRow(edge, `${edge.from.name} → ${edge.to.name}`), 50)];
  }

  target(target) {
    const { verdict } = target;
    const toward = dependentsOf(target);
    const quoted = (word) => (/^[^\s"'\\]+$/.test(word) ? word : JSON.stringify(word));
    return [
      html("h2", target.name),
      html("p.quiet", [typeName(target), CHANGES[target.change], target.was && "the built tree has a " + target.was, ...(target.aliases ?? []).map((alias) => "alias " + alias)].filter(Boolean).join(" · ")),
      target.file && html("p.place", target.file),
      verdict && html("p", `Links: ${OUTCOMES[verdict.link]}. `, verdict.load in OUTCOMES && `Starts: ${OUTCOMES[verdict.load]}. `,
        html("span.quiet", `Evidence: ${verdict.stage}.`, verdict.reason && ` Not judged: ${verdict.reason}.`)),
      this.stack(target.stack.slice(0, 1)),
      target.stack.length > 1 && html("details", html("summary.quiet", "Calls that led there"), html("div", this.stack(target.stack).slice(1))),
      this.section("Findings", target.findings, (finding) => this.findingRow(finding)),
      this.section(this.model.isClosure ? "Needs" : "Links", target.out, (edge) => this.edgeRow(edge, edge.to.name)),
      this.section("Depend on it directly", target.in, (edge) => this.edgeRow(edge, edge.from.name), 6),
      this.section("Depend on it indirectly", indirectDependents(target, toward), (user) => this.dependentRow(user, toward), 6),
      this.section(target.fromSources ? "Providers, judged from sources" : "Providers", target.providers ?? [], (provider) => this.provider(provider)),
      target.line && [html("h3", "Link line"), html("pre", target.line.map((word) => quoted(this.model.words[word])).join("\n  ").replace("\n  -o\n  ", "\n  -o "))],
      target.unreadable && [html("h3", "Link line"), html("p.quiet", target.unreadable)],
    ];
  }

  provider({ name, status, symbols }) {
    const hint = [count(symbols.length, "symbol"), PROVIDER_NOTES[status]].filter(Boolean).join(", ");
    const names = this.spelled(symbols);
    return Object.assign(html("details", html("summary", name || "no provider", " ", html("small", hint)), this.symbols(names, 30)), { open: names.includes(this.sought) });
  }

  edge(edge) {
    const link = (target) => button("link", () => this.choose(target), target.name);
    const traits = [edge.visibility, edge.linkOnly && "link only", edge.conditional && "conditional", edge.inferred && "visibility inferred", CHANGES[edge.change]];
    const heading = html("h2", link(edge.from), " → ", link(edge.to));
    const findings = this.section("Findings", edge.findings, (finding) => this.findingRow(finding));
    if (this.model.isClosure) {
      return [heading, html("p", edge.visibility === "DLOPEN" && "Opened at run time: ", edge.reason), html("p.place", edge.to.file), findings];
    }
    return [
      heading,
      html("p.quiet", traits.filter(Boolean).join(" · ")),
      html("p", `Whatever links ${edge.from.name} ${edge.propagates ? "also gets" : "does not get"} ${edge.to.name} this way.`),
      edge.stack.length > 0 ? this.stack(edge.stack) : html("p.quiet", "Its CMake line is not known."),
      findings,
      edge.symbols?.length ? [html("h3", `Symbols that cross it (${edge.symbols.length})`), this.symbols(this.spelled(edge.symbols), 40)] : !this.gridRow && [
        html("h3", "Symbols that cross it"),
        html("p.quiet", edge.symbols ? "None." : "Not known: one side has no objects, is not compiled yet, or was not found."),
      ],
    ];
  }

  finding(finding, { origin }, rows) {
    const chain = origin ? chainFrom(origin, finding) : [];
    const place = ({ file, line }) => html("div.place", `${file}:${line}`);
    return [
      html("h2", finding.message),
      html("p.quiet", `${finding.severity} · ${finding.rule}`),
      finding.location && place(finding.location),
      finding.excerpt && this.excerpt(finding.excerpt, finding.severity),
      chain.length > 0 && [html("h3", "From " + origin.name), html("p.path", spell(chain)), html("h3", "Why")],
      finding.notes.map((note) => html("p", note)),
      finding.fixes.map((fix, i) => [html("h3", i === 0 ? "Fix" : "Or"), showFix(fix, finding.diffs[i])]),
      rows,
      finding.related.length > 0 && html("h3", "Related"),
      finding.related.map((related) => [html("p", related.message), place(related.location)]),
      this.section("Affects", finding.broken, (target) => this.targetRow(target), 6),
      finding.symbols.length > 0 && [html("h3", `Symbols (${finding.symbols.length})`), this.symbols(finding.symbols)],
      this.section("Searched", finding.searched, (path) => html("div.symbol", path), 3),
    ];
  }

  excerpt({ text, start, end, label }, severity) {
    // The offsets count bytes.
    const part = (from, to) => new TextDecoder().decode(new TextEncoder().encode(text).slice(from, to));
    return html("pre", part(0, start).trimStart(), html("mark." + severity, part(start, end)), part(end), label && html("div.quiet", `${part(start, end)}: ${label}`));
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

  // symbols puts the one that was searched for first.
  symbols(names, first) {
    const sorted = names.toSorted((a, b) => (b === this.sought) - (a === this.sought));
    return paged(sorted, (name) => html(name === this.sought ? "div.symbol.sought" : "div.symbol", name), first);
  }

  spelled(words) {
    return words.map((word) => this.model.words[word]);
  }

  row(thing, text, hint) {
    return thingRow(thing, text, hint, () => this.choose(thing));
  }

  dependentRow(user, toward) {
    return this.row(user, [user.name, html("div.path", spell(wayFrom(user, toward)))]);
  }

  findingRow(finding) {
    return this.row(finding, finding.message);
  }

  targetRow(target) {
    return this.row(target, target.name, typeName(target) + (target.was ? ", was " + target.was : ""));
  }

  edgeRow(edge, text) {
    return this.row(edge, text, (edge.reason ?? edge.visibility) + (edge.symbols ? " · " + count(edge.symbols.length, "symbol") : ""));
  }
}
