// The map's card: its camera, its legend and the stretch that was tapped.

import { $, h, show } from "./dom.js";
import { figure, span, whole } from "./format.js";
import { listen } from "./gestures.js";
import { bounds, Ground } from "./ground.js";
import { COLOURS, paint, SHADES, UNPLANNED } from "./paint.js";

// The margins keep a fitted orchard clear of the buttons and the scale.
const MARGIN_PX = [66, 26], CLOSEST_PX_PER_M = 80, REACH_PX = 12, PANEL_M = 5;
// A map that takes longer to draw is moved as a picture, and drawn again once it has rested.
const SLOW_MS = 25, REST_MS = 150;

const apply = (matrix, [x, y]) => (({ x, y }) => [x, y])(matrix.transformPoint({ x, y }));

export class OrchardMap {
  #canvas = $("canvas");
  #mode = "yield";
  #northUp = false;
  #moved = false; // by the user, since the whole orchard was last fitted
  #ground; #orchard; #matrix; #leastScale; #picked; #drawn; #frame; #rest; #countHere;

  constructor(countHere) {
    this.#countHere = countHere;
    listen(this.#canvas, (...move) => this.#move(...move), (pixel) => this.#pick(pixel));
    const middle = () => [this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2];
    $("#zoom-in").onclick = () => this.#move(middle(), middle(), 2);
    $("#zoom-out").onclick = () => this.#move(middle(), middle(), 0.5);
    $("#zoom-fit").onclick = () => this.#fit();
    $("#north").onclick = () => {
      this.#northUp = !this.#northUp;
      this.#fit();
    };
    for (const mode of Object.keys(COLOURS)) {
      $(`#show-${mode}`).onclick = () => {
        this.#mode = mode;
        this.#showAll();
      };
    }
    new ResizeObserver(() => this.#ground && (this.#moved ? this.#draw() : this.#fit())).observe(this.#canvas);
  }

  show(forecast, orchard) {
    $("#map").hidden = !forecast;
    const before = String(this.#ground?.points);
    this.#ground = forecast && new Ground(forecast);
    if (!forecast) return;
    if (orchard !== this.#orchard || before !== String(this.#ground.points)) this.#picked = this.#moved = null;
    if (this.#picked && !this.#ground.find(this.#picked.block, this.#picked.row)) this.#picked = null;
    this.#orchard = orchard;
    if (!this.#moved) this.#fit();
    this.#showAll();
  }

  /** Zooms to some of the forecast's rows. */
  visit(rows) {
    if (!rows) return;
    const wanted = new Set(rows);
    this.#frameAround(this.#ground.rows.filter(({ row }) => wanted.has(row)).flatMap(({ course, spacingM }) =>
      [-spacingM, spacingM].flatMap((rightM) => course.beside(0, course.lengthM, rightM))), [this.#degrees]);
    this.#moved = true;
    $("#map").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  get #scale() { return Math.hypot(this.#matrix.a, this.#matrix.b); }
  get #degrees() { return (Math.atan2(this.#matrix.b, this.#matrix.a) * 180) / Math.PI; }

  /** Shows the whole orchard with its first row across, or down or north up if that is clearly larger. */
  #fit() {
    const { dx, dy } = this.#ground.rows[0]?.course.legs[0] ?? { dx: 1, dy: 0 }, across = (-Math.atan2(dy, dx) * 180) / Math.PI;
    this.#frameAround(this.#ground.points, this.#northUp ? [0] : [across, across - 90, 0]);
    this.#leastScale = this.#scale / 2;
    this.#moved = false;
  }

  #frameAround(points, turns) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const { turn, box, scale } = turns.map((degrees) => {
      const turn = new DOMMatrix().rotate(degrees), { a, b, c, d } = turn, box = bounds(points.map(([x, y]) => [a * x + c * y, b * x + d * y]));
      return { turn, box, scale: Math.min((width - 2 * MARGIN_PX[0]) / (box.right - box.left), (height - 2 * MARGIN_PX[1]) / (box.bottom - box.top), CLOSEST_PX_PER_M) };
    }).reduce((best, next) => (next.scale > 1.25 * best.scale ? next : best));
    this.#matrix = new DOMMatrix().translate(width / 2, height / 2).scale(Math.max(scale, 1e-4))
      .translate(-(box.left + box.right) / 2, -(box.top + box.bottom) / 2).multiply(turn);
    $("#north svg").style.rotate = `${this.#degrees}deg`;
    this.#draw();
  }

  #move(from, to, factor) {
    factor = Math.min(Math.max(factor, this.#leastScale / this.#scale), CLOSEST_PX_PER_M / this.#scale);
    this.#matrix = new DOMMatrix().translate(...to).scale(factor).translate(-from[0], -from[1]).multiply(this.#matrix);
    this.#moved = true;
    if (!(this.#drawn?.tookMS > SLOW_MS)) return this.#draw();
    const { picture, matrix } = this.#drawn, context = this.#canvas.getContext("2d");
    context.resetTransform();
    context.clearRect(0, 0, picture.width, picture.height);
    context.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(this.#matrix).multiply(matrix.inverse()).scale(1 / devicePixelRatio));
    context.drawImage(picture, 0, 0);
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => this.#draw(), REST_MS);
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      const { clientWidth: width, clientHeight: height } = this.#canvas, start = performance.now();
      if (!this.#ground || !width || !height) return;
      const picture = this.#drawn?.picture ?? h("canvas");
      for (const canvas of [picture, this.#canvas]) Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      const context = picture.getContext("2d");
      context.scale(devicePixelRatio, devicePixelRatio);
      paint(context, { width, height, matrix: this.#matrix, scale: this.#scale }, this.#ground, this.#mode, this.#picked);
      this.#canvas.getContext("2d").drawImage(picture, 0, 0);
      if (!this.#drawn) performance.mark("map drawn");
      this.#drawn = { picture, matrix: this.#matrix, tookMS: performance.now() - start };
    });
  }

  #pick(pixel) {
    this.#picked = pixel && this.#ground.stretchAt(apply(this.#matrix.inverse(), pixel), REACH_PX / this.#scale);
    $("#spot").classList.toggle("low", pixel?.[1] < this.#canvas.clientHeight / 2);
    this.#showAll();
  }

  #showAll() {
    const { shades, panels, plan } = this.#ground.forecast, colours = COLOURS[this.#mode];
    const swatch = (colour) => h("i", { style: `background: ${colour}` });
    for (const mode of Object.keys(COLOURS)) $(`#show-${mode}`).setAttribute("aria-pressed", mode === this.#mode);
    show($("#legend"),
      colours.flown ? h("span", swatch(colours.flown), "Flown")
        : shades && h("span", "Apples seen per metre", SHADES.map((shade, i) => [swatch(shade), shades[i]])),
      h("span", swatch(colours.gap), "Still to fly"),
      plan && h("span", swatch(UNPLANNED), "Not in the plan"),
      panels?.length > 0 && h("span", h("i.panel"), "Hand count"));
    show($("#spot"), this.#picked && this.#spot(this.#picked));
    this.#draw();
  }

  #spot({ block, row: name, side, index, fromM, toM }) {
    const { row } = this.#ground.find(block, name), perMetre = row[side].per_metre[index];
    const startM = Math.max(0, Math.min(Math.round(fromM), Math.floor(row.length_m - PANEL_M)));
    const panel = { block, row: name, fromM: startM, toM: Math.min(startM + PANEL_M, Math.round(row.length_m)) };
    return [
      h("div.heading", h("h3", `${block}, row ${name}`), h("button", { "aria-label": "Close", onclick: () => this.#pick(null) }, "×")),
      h("p", `${side === "left" ? "Left" : "Right"} side, ${span(fromM, toM)}: `, h("b", perMetre < 0 ? "not flown" : `${perMetre} apples a metre`)),
      row.fruit > 0 && h("p.soft", `The whole row: ${whole(row.fruit)} apples (${whole(row.fruit_low)} to ${whole(row.fruit_high)}), ${figure(row.tonnes)} t${row.calibrated ? "" : ", uncalibrated"}`),
      h("button", { onclick: () => this.#countHere(panel) }, "Enter a hand count here"),
    ];
  }
}
