// Draws the map. A camera has a size in pixels, and a matrix from metres to pixels with its scale.

import { figure, length } from "./format.js";
import { bounds, SIDES } from "./ground.js";

// The report's shades, which also differ in lightness alone.
export const SHADES = ["#fbe6a2", "#f8c267", "#ef9243", "#d95f35", "#ad302b", "#6e1423"];
export const COLOURS = { yield: { gap: "#b5cde6" }, gaps: { gap: "#0f5fb3", flown: "#d5dac8", leastGapPx: 2 } };
// With a plan, most of what was not flown is not to be flown.
export const UNPLANNED = "#eceee6";
const INK = "#17210f", FONT = getComputedStyle(document.body).fontFamily;
// A side's middle and width, in row spacings. Below DENSE_PX a row, sides widen to meet, or they would shimmer.
const BESIDE = 0.19, WIDTH = 0.34, DENSE_PX = 7;
// Each band runs SEAM_PX under the next, which hides the seam. Rows are named once they are LABEL_PX apart.
const SEAM_PX = 0.7, LABEL_PX = 15;

export const onScreen = ({ matrix: m }, [x, y]) => [m.a * x + m.c * y + m.e, m.b * x + m.d * y + m.f];

function trace(path, points) {
  points.forEach(([x, y], i) => (i ? path.lineTo(x, y) : path.moveTo(x, y)));
}

function isInView(camera, points, marginPx) {
  const box = bounds(points.map((point) => onScreen(camera, point)));
  return box.right > -marginPx && box.left < camera.width + marginPx && box.bottom > -marginPx && box.top < camera.height + marginPx;
}

export function paint(context, camera, ground, mode, picked) {
  const rows = ground.rows.filter(({ course, spacingM }) => isInView(camera, course.points, spacingM * camera.scale));
  context.save();
  const { a, b, c, d, e, f } = camera.matrix;
  context.transform(a, b, c, d, e, f);
  context.lineJoin = "round";
  for (const { rings } of ground.blocks) {
    context.beginPath();
    for (const ring of rings) trace(context, ring);
    Object.assign(context, { fillStyle: "#fbfcf6", strokeStyle: "#77836c", lineWidth: 1.5 / camera.scale });
    context.fill("evenodd");
    context.stroke();
  }
  for (const row of rows) paintStretches(context, camera, row, ground.forecast.shades ?? [], { ...COLOURS[mode], ...ground.forecast.plan && { gap: UNPLANNED } });
  for (const row of rows) paintGaps(context, camera, row, COLOURS[mode]);
  const frame = (row, fromM, toM, left, right, widthPx) => {
    context.beginPath();
    trace(context, [...row.course.beside(fromM, toM, left * row.spacingM), ...row.course.beside(fromM, toM, right * row.spacingM).reverse()]);
    context.closePath();
    for (const [strokeStyle, px] of [["#fff", widthPx + 2], [INK, widthPx]]) Object.assign(context, { strokeStyle, lineWidth: px / camera.scale }).stroke();
  };
  const edge = BESIDE + WIDTH / 2;
  for (const panel of ground.forecast.panels ?? []) {
    const row = ground.find(panel.block, panel.row);
    if (row) frame(row, panel.from_m, panel.to_m, -edge, edge, 2);
  }
  if (picked) frame(ground.find(picked.block, picked.row), picked.fromM, picked.toM, 0, picked.side === "left" ? -edge : edge, 4);
  context.restore();
  paintLabels(context, camera, ground, rows);
  paintScale(context, camera);
}

/** Gives the function that paints a part of a row side. */
function brush(context, camera, { course, spacingM }, sign, leastPx = 0) {
  const dense = spacingM * camera.scale < DENSE_PX;
  context.lineWidth = Math.max(dense ? spacingM / 2 + SEAM_PX / camera.scale : spacingM * WIDTH, leastPx / camera.scale);
  return (colour, fromM, toM) => {
    context.strokeStyle = colour;
    context.beginPath();
    trace(context, course.beside(fromM, Math.max(toM, fromM + leastPx / camera.scale), sign * spacingM * (dense ? 0.25 : BESIDE)));
    context.stroke();
  };
}

function paintStretches(context, camera, drawn, steps, colours) {
  const colourOf = (value) => (value < 0 ? colours.gap : colours.flown ?? SHADES[steps.filter((step) => step <= value).length]);
  for (const [side, sign] of SIDES) {
    const band = brush(context, camera, drawn, sign), stretches = drawn.row[side].per_metre.map(colourOf), stepM = drawn.course.lengthM / stretches.length;
    for (let from = 0, to = 1; to <= stretches.length; to++) {
      if (stretches[to] === stretches[from]) continue;
      band(stretches[from], from * stepM, to * stepM + SEAM_PX / camera.scale);
      from = to;
    }
  }
}

/** Gaps go on top, so that one missed side still shows when the whole orchard is in view. */
function paintGaps(context, camera, drawn, colours) {
  for (const [side, sign] of SIDES) {
    for (const gap of drawn.row[side].gaps ?? []) brush(context, camera, drawn, sign, colours.leastGapPx)(colours.gap, ...gap);
  }
}

function paintLabels(context, camera, ground, rows) {
  const taken = [];
  const label = (text, [x, y], sizePx) => {
    context.font = `700 ${sizePx}px ${FONT}`;
    const half = context.measureText(text).width / 2 + 7, box = { left: x - half, right: x + half, top: y - 0.8 * sizePx, bottom: y + 0.8 * sizePx };
    if (taken.some((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom)) return;
    taken.push(box);
    context.beginPath();
    context.roundRect(box.left, box.top, 2 * half, box.bottom - box.top, sizePx);
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#aab29f", lineWidth: 1 }).fill();
    context.stroke();
    Object.assign(context, { fillStyle: INK, textAlign: "center", textBaseline: "middle" }).fillText(text, x, y + 1);
  };
  // A block's name stands on its uppermost edge, where it hides no fruit.
  for (const { block, points, rings } of ground.blocks) {
    const middles = rings.flatMap((ring) => ring.slice(1).map(([x, y], i) => onScreen(camera, [(x + ring[i][0]) / 2, (y + ring[i][1]) / 2])));
    const top = middles.reduce((a, b) => (b[1] < a[1] ? b : a), middles[0] ?? onScreen(camera, points[0]));
    const box = bounds(points.map((point) => onScreen(camera, point)));
    const name = block.name.length > 28 ? `${block.name.slice(0, 27)}…` : block.name, roomy = box.right - box.left > 150 && block.coverage > 0;
    label(roomy ? `${name} · ${figure(block.tonnes_per_ha)} t/ha` : name, [top[0], top[1] - (box.bottom - box.top < 100 ? 12 : 0)], roomy ? 14 : 12);
  }
  // A row's name stands at its start, from which sides and metres are reckoned.
  for (const { row, course, spacingM } of rows) {
    const { x, y, dx, dy } = course.legs[0], backM = 20 / camera.scale;
    if (spacingM * camera.scale >= LABEL_PX) label(row.name, onScreen(camera, [x - dx * backM, y - dy * backM]), 12);
  }
}

function paintScale(context, { scale, height }) {
  const unitM = 10 ** Math.floor(Math.log10(90 / scale)), barM = [5, 2, 1].map((n) => n * unitM).find((m) => m * scale <= 90) ?? unitM;
  context.beginPath();
  trace(context, [[14, height - 20], [14, height - 14], [14 + barM * scale, height - 14], [14 + barM * scale, height - 20]]);
  Object.assign(context, { font: `700 12px ${FONT}`, textAlign: "left", textBaseline: "alphabetic", strokeStyle: "#fff", lineWidth: 4, lineJoin: "round" }).stroke();
  context.strokeText(length(barM), 20, height - 20);
  Object.assign(context, { strokeStyle: INK, fillStyle: INK, lineWidth: 1.5 }).stroke();
  context.fillText(length(barM), 20, height - 20);
}
