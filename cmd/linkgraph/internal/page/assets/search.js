// Finds targets by name, and edges by the symbols that cross them.

const MOST_MATCHES = 30;

function findMatches(model, query) {
  const position = (name) => name.toLowerCase().indexOf(query);
  const named = model.targets.filter((target) => [target.name, ...(target.aliases ?? [])].some((name) => position(name) >= 0));
  named.sort((a, b) => (position(a.name) !== 0) - (position(b.name) !== 0) || a.name.length - b.name.length);
  const matches = named.map((target) => ({ thing: target, text: target.name, hint: typeName(target) }));
  for (const finding of model.findings) {
    const symbol = finding.symbols.find((name) => position(name) >= 0);
    if (symbol) matches.push({ thing: finding, text: symbol, hint: finding.rule });
  }
  const matching = model.words.map((word) => position(word) >= 0);
  for (const edge of model.edges) {
    const symbol = edge.symbols?.find((word) => matching[word]);
    if (symbol !== undefined) matches.push({ thing: edge, text: model.words[symbol].slice(0, 80), hint: `${edge.from.name} → ${edge.to.name}` });
  }
  return matches;
}

function startSearch(model, choose) {
  const [input, list] = [byId("search"), byId("matches")];
  let rows = [];
  let current = 0;
  const point = (index) => {
    current = (index + rows.length) % rows.length;
    rows.forEach((row, i) => row.classList.toggle("current", i === current));
    rows[current]?.scrollIntoView({ block: "nearest" });
  };
  const update = () => {
    const query = input.value.trim().toLowerCase();
    const matches = query ? findMatches(model, query) : [];
    rows = matches.slice(0, MOST_MATCHES).map(({ thing, text, hint }) =>
      button("row", () => { input.blur(); choose(thing); }, text, html("small", hint)));
    const rest = matches.length - rows.length;
    fill(list, rows, rest > 0 && html("p.quiet", `and ${rest} more`), rows.length === 0 && html("p.quiet", "Nothing matches."));
    list.hidden = !query;
    point(0);
  };
  input.addEventListener("input", update);
  input.addEventListener("focus", update);
  input.addEventListener("blur", () => { list.hidden = true; });
  // The field keeps the focus, or the list would close before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const action = {
      ArrowDown: () => point(current + 1), ArrowUp: () => point(current - 1),
      Enter: () => rows[current]?.click(), Escape: () => input.blur(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
