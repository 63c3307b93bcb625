// Shows a fix, edit by edit, and copies it.

function showFix(fix, diff) {
  return [
    html("p", fix.title),
    hunksOf(fix.lines ?? []).map(({ file, line, lines }) => {
      const added = lines.filter((each) => each.added).map((each) => each.text);
      // The signs are drawn by the style sheet, so that a selection leaves them out.
      return [
        html("div.place.bar", `${file}:${line}`, added.length > 0 && copyButton("Copy", added.join("\n") + "\n")),
        html("pre.patch", lines.map((each) => html(each.added ? "ins" : "del", each.text))),
      ];
    }),
    diff && html("div.bar", html("small", "For git apply, in the source folder"), copyButton("Copy diff", diff)),
  ];
}

// hunksOf gives each run of lines its place in the file as it is now. Added lines come numbered as after the fix.
function hunksOf(lines) {
  const hunks = [];
  let shift = 0;
  for (const each of lines) {
    const last = hunks.at(-1);
    if (last?.file !== each.file) shift = 0;
    const line = each.added ? each.line - shift : each.line;
    if (last?.file !== each.file || line !== last.end) hunks.push({ file: each.file, line, end: line, lines: [] });
    hunks.at(-1).lines.push(each);
    if (!each.added) hunks.at(-1).end++;
    shift += each.added ? 1 : -1;
  }
  return hunks;
}

function copyButton(label, text) {
  const element = button("copy", async () => {
    const done = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    fill(element, done ? "Copied" : "The browser refused");
    setTimeout(() => fill(element, label), 2000);
  }, label);
  return element;
}
