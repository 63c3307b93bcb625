// Pans and zooms the drawing.

// startCamera returns a function that fits a new drawing's bounds into view.
function startCamera() {
  const canvas = byId("canvas");
  let [x, y, scale] = [0, 0, 1];
  let bounds = { x: 0, y: 0, width: 0, height: 0 };
  const apply = () => byId("scene").setAttribute("transform", `translate(${x},${y}) scale(${scale})`);

  function fit() {
    const { width, height } = canvas.getBoundingClientRect();
    scale = Math.max(0.1, Math.min(1.25, (width - 32) / (bounds.width || 1), (height - 24) / (bounds.height || 1)));
    x = width / 2 - (bounds.x + bounds.width / 2) * scale;
    y = height / 2 - (bounds.y + bounds.height / 2) * scale;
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
  addEventListener("pointerup", () => { grip = null; });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.002 : 0.05)), event);
  }, { passive: false });
  byId("zoom-in").addEventListener("click", () => zoom(1.3));
  byId("zoom-out").addEventListener("click", () => zoom(1 / 1.3));
  byId("fit").addEventListener("click", fit);
  addEventListener("resize", fit);
  return (drawn) => { bounds = drawn; fit(); };
}
