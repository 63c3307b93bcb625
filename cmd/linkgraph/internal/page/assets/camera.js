// Pans and zooms the drawing.

// Below this scale a label cannot be read, so only the reader zooms out further.
const LEAST_SCALE = 0.85;

function startCamera() {
  const canvas = byId("canvas");
  let [x, y, scale] = [0, 0, 1];
  let bounds = { x: 0, y: 0, width: 0, height: 0 };
  let size = null;
  let saving = 0;
  const apply = () => byId("scene").setAttribute("transform", `translate(${x},${y}) scale(${scale})`);
  const save = () => remember("camera", { x: x - size.width / 2, y: y - size.height / 2, scale });

  function fit(least) {
    const { width, height } = (size = canvas.getBoundingClientRect());
    scale = Math.max(least, Math.min(1.25, (width - 32) / (bounds.width || 1), (height - 24) / (bounds.height || 1)));
    x = width / 2 - (bounds.x + bounds.width / 2) * scale;
    y = height / 2 - (bounds.y + bounds.height / 2) * scale;
    apply();
  }

  // reveal pans as little as brings an element into sight.
  function reveal(element) {
    const [box, room] = [element.getBoundingClientRect(), canvas.getBoundingClientRect()];
    const beyond = (low, high) => Math.max(0, room[low] + 12 - box[low]) + Math.min(0, room[high] - 12 - box[high]);
    [x, y] = [x + beyond("left", "right"), y + beyond("top", "bottom")];
    apply();
  }

  // zoom keeps one point still: the pointer, or else the middle.
  function zoom(factor, event) {
    const box = canvas.getBoundingClientRect();
    const [px, py] = event ? [event.clientX - box.left, event.clientY - box.top] : [box.width / 2, box.height / 2];
    const next = Math.max(0.1, Math.min(4, scale * factor));
    [x, y, scale] = [px - ((px - x) * next) / scale, py - ((py - y) * next) / scale, next];
    apply();
  }

  let grip = null;
  canvas.addEventListener("pointerdown", (event) => { grip = { x: event.clientX - x, y: event.clientY - y, moving: false }; });
  canvas.addEventListener("pointermove", (event) => {
    if (!grip || event.buttons === 0) return;
    const [toX, toY] = [event.clientX - grip.x, event.clientY - grip.y];
    if (!grip.moving && Math.hypot(toX - x, toY - y) < 4) return;
    // Capturing only now leaves a click to its node, and keeps a drag from ending as one.
    canvas.setPointerCapture(event.pointerId);
    [x, y, grip.moving] = [toX, toY, true];
    apply();
  });
  addEventListener("pointerup", () => {
    if (grip?.moving) save();
    grip = null;
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.002 : 0.05)), event);
    clearTimeout(saving);
    saving = setTimeout(save, 300); // browsers limit how often the history may change
  }, { passive: false });
  canvas.addEventListener("focusin", (event) => event.target.matches(".node:focus-visible") && reveal(event.target));
  for (const [id, action] of Object.entries({ "zoom-in": () => zoom(1.3), "zoom-out": () => zoom(1 / 1.3), fit: () => fit(0.1) })) {
    byId(id).addEventListener("click", () => { action(); save(); });
  }
  addEventListener("resize", () => {
    const now = canvas.getBoundingClientRect();
    if (!size || now.width === 0) return;
    [x, y, size] = [x + (now.width - size.width) / 2, y + (now.height - size.height) / 2, now];
    apply();
  });

  return {
    // frame takes the bounds of a new drawing.
    frame(drawn) {
      bounds = drawn;
      fit(LEAST_SCALE);
    },
    // settle goes back to where the reader left this place, or else shows its element.
    settle(element) {
      clearTimeout(saving);
      const left = recall("camera");
      if (left) [x, y, scale] = [left.x + size.width / 2, left.y + size.height / 2, left.scale];
      else if (element) reveal(element);
      apply();
      save();
    },
  };
}
