// Finds targets by name, and every symbol that the details can show.

const MOST_MATCHES = 30;

function findInGraph(model, query) {
  const position = (name) => name.toLowerCase().indexOf(query);
  const named = model.targets.filter((target) => [target.name, ...(target.aliases ?? [])].some((name) => position(name) >= 0));
  named.sort((a, b) => (position(a.name) !== 0) - (position(b.name) !== 0) || a.name.length - b.name.length);
  const symbols = [];
  const offer = (thing, names, hint) => symbols.push(...names.slice(0, MOST_MATCHES).map((symbol) => ({ thing, symbol, text: symbol.slice(0, 80), hint })));
  const matching = model.words.map((word) => position(word) >= 0);
  const among = (words = []) => words.filter((word) => matching[word]).map((word) => model.words[word]);
  for (const finding of model.findings) offer(finding, finding.symbols.filter((name) => position(name) >= 0), finding.rule);
  for (const edge of model.edges) offer(edge, among(edge.symbols), `${edge.from.name} → ${edge.to.name}`);
  for (const target of model.targets) {
    for (const provider of target.providers ?? []) offer(target, among(provider.symbols), `${target.name}, from ${provider.name || "no provider"}`);
  }
  const inexact = (match) => match.symbol.toLowerCase() !== query;
  return [...named.map((target) => ({ thing: target, text: target.name, hint: typeName(target) })), ...symbols.sort((a, b) => inexact(a) - inexact(b))];
}

function startSearch(find) {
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
    const matches = query ? find(query) : [];
    rows = matches.slice(0, MOST_MATCHES).map(({ text, hint, open }) =>
      button("row", () => { open(); byId("details").focus(); }, text, html("small", hint)));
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
}
