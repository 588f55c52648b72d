// Turns fingers, the mouse and keys into moves of a map.

// A press that strays less than this is a tap.
const TAP_PX = 8, KEY_PX = 60;

/** Calls move(from, to, factor), which takes one pixel to another and zooms about it, and tap(pixel). */
export function listen(canvas, move, tap) {
  const pointers = new Map();
  let strayedPx = 0;
  const pixelOf = (event) => [event.offsetX, event.offsetY];
  const grip = () => {
    const [a, b = a] = pointers.values();
    return { middle: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], spread: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 };
  };
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    strayedPx = pointers.size > 1 ? Infinity : 0;
  };
  canvas.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, pixelOf(event));
    const after = grip();
    strayedPx += Math.hypot(after.middle[0] - before.middle[0], after.middle[1] - before.middle[1]);
    if (strayedPx > TAP_PX) move(before.middle, after.middle, after.spread / before.spread);
  };
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && strayedPx <= TAP_PX) tap(pixelOf(event));
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  // The wheel scrolls the page until the map has been clicked. A trackpad's pinch comes with the control key.
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && document.activeElement !== canvas) return;
    event.preventDefault();
    move(pixelOf(event), pixelOf(event), Math.exp(-Math.max(-100, Math.min(100, event.deltaY)) / 250));
  }, { passive: false });
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [1, 0, 1], ArrowRight: [-1, 0, 1], ArrowUp: [0, 1, 1], ArrowDown: [0, -1, 1], "+": [0, 0, 1.5], "=": [0, 0, 1.5], "-": [0, 0, 1 / 1.5] }[event.key];
    if (!step || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [x, y] = [canvas.clientWidth / 2, canvas.clientHeight / 2];
    move([x, y], [x + KEY_PX * step[0], y + KEY_PX * step[1]], step[2]);
  };
}
