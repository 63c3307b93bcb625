// Makes each part of the page one stop for Tab and one key away. Arrows move within a part.

const PARTS = { findings: "button", details: "button, summary", canvas: ".node" };

function startKeys() {
  const jumps = { "/": "search", f: "findings", d: "details" };
  addEventListener("keydown", (event) => {
    if (event.target === byId("search") || event.ctrlKey || event.metaKey || event.altKey) return;
    const id = event.key === "g" ? (byId("grid").hidden ? "canvas" : "grid") : jumps[event.key];
    if (!id) return;
    event.preventDefault();
    byId(id).focus();
    byId(id).select?.();
  });
  for (const [id, selector] of Object.entries(PARTS)) {
    byId(id).addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
      const stops = [...byId(id).querySelectorAll(selector)].filter((element) => element.checkVisibility());
      const at = stops.indexOf(event.target);
      const next = step && (at < 0 ? stops.find((element) => element.matches(".current, .selected")) ?? stops[0] : stops[at + step]);
      if (!next) return;
      event.preventDefault();
      next.focus();
    });
  }
}
