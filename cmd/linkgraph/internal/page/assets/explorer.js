// Shows one graph. A place has a subject, which chooses the scene, and may pick out a part of that scene.

class Explorer {
  constructor(data, model, row, camera, go) {
    const folders = foldTargets(model);
    Object.assign(this, { data, model, row, camera, go, folders, root: folders[0], whole: fitsWhole(model) && wholeScene(model) });
    this.panel = new Panel(model, (thing, more) => this.choose(thing, more), row);
    listFindings(model.findings, data.analysed, row ? [] : data.caveats, (finding) => this.choose(finding));
    const size = count(present(model.targets).filter((target) => !target.raw).length, model.isClosure ? "file" : "target");
    fill(byId("totals"), row && `${row.name} · `, `${size} · ${count(present(model.edges).length, "link")}`);
  }

  choose(thing, more = {}) {
    if (thing.kind === "arrow" && thing.edges.length === 1) [thing] = thing.edges;
    const { subject, origin } = this;
    let within = {};
    if (thing.kind === "finding") {
      const from = subject.kind === "target" ? subject : origin;
      within = { from: from?.findings.includes(thing) && from.name };
    } else if (thing.kind === "edge" && !this.shown.arrows.some((arrow) => arrow.edges.includes(thing))) {
      within = thing.from.address;
    } else if (thing.kind !== "target" && thing.kind !== "folder") {
      within = { ...subject.address, from: origin?.name };
    }
    const parts = thing.kind === "finding" ? [thing.address, within] : [within, thing.address];
    this.go(Object.assign({ row: this.row?.name }, ...parts, more));
  }

  show(place) {
    const { model } = this;
    const named = addressed([...model.targets, ...model.findings, ...this.folders], place);
    const subject = named ?? model.findings.find((finding) => finding.severity !== "note") ?? this.root;
    const origin = subject.kind === "finding" ? model.targets.find((target) => target.name === place.from) : undefined;
    const edge = addressed(model.edges, place);
    const same = this.shown && (this.whole || (subject === this.subject && origin === this.origin && (!edge || this.shown.arrows.some((arrow) => arrow.edges.includes(edge)))));
    Object.assign(this, { subject, origin });
    if (!same) this.shown = this.whole || sceneFor(subject, origin, edge, this.root);
    const lost = !named && (place.target ?? place.finding ?? place.folder);
    fill(byId("caption"), lost && html("strong", `This page has no ${lost}. `), this.caption());
    if (!same) this.camera.frame(drawScene(this.shown, (thing) => this.choose(thing)));
    const thing = edge ?? addressed([...this.shown.nodes.filter((node) => node.kind === "crowd"), ...this.shown.arrows], place) ?? subject;
    light(this.shown, thing, this.litBy(thing), subject.kind === "target" ? indirectDependents(subject) : []);
    this.camera.settle(this.shown.elements.get(thing.kind === "finding" ? thing.blamed[0]?.from ?? origin ?? thing.broken[0] : thing.from ?? thing));
    this.panel.show(thing, { origin, symbol: place.symbol });
  }

  // litBy dims nothing in a scene that was made for the thing.
  litBy(thing) {
    const withEnds = (edges) => [...edges, ...ends(edges)];
    switch (thing.kind) {
      case "target":
        return this.whole ? [thing, ...withEnds([...thing.in, ...thing.out, ...dependentsOf(thing).values()])] : [];
      case "edge":
        return withEnds([thing]);
      case "arrow":
        return withEnds(thing.edges);
      case "finding": {
        if (!this.whole) return [...this.shown.nodes.flatMap((node) => node.members), ...this.shown.arrows.flatMap((arrow) => arrow.edges)];
        const starts = thing.broken.includes(this.origin) ? [this.origin] : thing.broken;
        return [...starts, ...thing.culprits, ...withEnds([...thing.blamed, ...starts.flatMap((start) => chainFrom(start, thing))])];
      }
      default:
        return [];
    }
  }

  caption() {
    const { shown, row } = this;
    const crumb = (text, action) => button("link", action, text);
    const path = shown.path ?? (row ? [this.root] : []);
    return [
      row && [crumb(ROW_NOUNS[this.data.kind] + "s", () => this.go({})), " › "],
      path.map((folder, i) => [i > 0 && " › ", crumb(folder.name, () => this.choose(folder))]),
      shown.caption && [path.length > 0 && " › ", shown.caption],
      shown.nodes.length === 0 && [path.length > 0 && " · ", "No targets to draw."],
      shown.nodes.some((node) => node.kind === "folder") && " · Click a stack to open it",
      shown.omitted > 0 && ` · ${count(shown.omitted, "arrow")} left out; a target lists all its links`,
    ];
  }

  matches(query) {
    return findInGraph(this.model, query).map(({ thing, symbol, text, hint }) => ({ text, hint, open: () => this.choose(thing, { symbol }) }));
  }
}
