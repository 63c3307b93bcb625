// Builds elements. Text only ever enters the page as text nodes, so a name cannot become markup.

const byId = (id) => document.getElementById(id);

// printable spells out the characters that would hide or reorder the text around them.
const printable = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

// fill replaces an element's children. It skips false ones, so that `condition && child` works.
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}

// html takes a tag with its classes, as in "p.quiet".
function html(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, children);
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS(byId("canvas").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

function button(className, action, ...children) {
  const element = html("button." + className, children);
  element.addEventListener("click", action);
  element.tabIndex = -1; // arrows lead to it; see keys.js
  return element;
}

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// paged renders a list a part at a time, since one can have many thousands of entries.
function paged(items, render, first = 12) {
  const list = html("div");
  const add = (from, to) => {
    list.append(...items.slice(from, to).map(render));
    if (to >= items.length) return;
    const more = button("link", () => { more.remove(); add(to, to + 500); }, `Show more (${items.length - to} left)`);
    list.append(more);
  };
  add(0, first);
  return list;
}
