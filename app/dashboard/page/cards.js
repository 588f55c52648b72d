// The cards that show a forecast.

import { badge, h, heading, meter, table } from "./dom.js";
import { day, figure, length, percent, period, several, span, whole } from "./format.js";

// The most lines in the list of gaps. The map shows them all.
const MOST_GAPS = 60;

const MASS_SOURCES = { assumed: "assumed", set: "as set", diameter: "by its diameter", weighed: "weighed", mixed: "on average" };

/** A survey goes by its first day until someone names it. */
const isNamed = ({ name }) => !/^\d{4}-\d\d-\d\d$/.test(name);
const calibration = (crop) => (crop.calibrated ? badge("good", "calibrated") : badge("warn", "uncalibrated"));

export function welcomeCard({ flights, dialogs }) {
  const step = (title, text, ...rest) => h("li", h("h2", title), h("p", text), rest);
  return [
    h("h1", flights.length ? "Add blocks and rows to turn these counts into a forecast" : "From drone video to a harvest forecast"),
    h("ol",
      step("1. Map the orchard", "Draw its blocks and rows in QGIS or Google Earth, and save them as GeoJSON, KMZ, a GeoPackage or a shapefile.",
        h("button.primary", { id: "open-layout", onclick: () => dialogs.layout() }, "Add the orchard file")),
      step("2. Fly the rows", ["Film both sides of each row. Upload the videos with their .SRT files, or stream to ", h("code", "rtmp://HOST/live/NAME"), "."],
        h("button", { onclick: () => dialogs.upload() }, "Upload flights")),
      step("3. Count a few trees by hand", "Leaves hide fruit. A few hand-counted stretches turn what the cameras saw into tonnes, with an interval.")),
  ];
}

export function summaryCard({ name, survey: s, blocks }) {
  const flown = s.coverage > 0;
  const tile = (title, value, unit, ...rest) => h("div.card", h("h2", title), h("b", flown ? value : "–", flown && unit && h("small", " ", unit)), rest);
  const windfalls = s.windfalls > 0 ? `, and ${several(s.windfalls, "windfall")} left out` : "";
  const binsKG = new Set(blocks.map((block) => block.harvest.bin_kg));
  const about = [s.flights ? `${isNamed(s) ? `${s.name}, flown` : "Flown"} ${period(s)}` : "No flights yet", several(blocks.length, "block"), `${figure(s.area_ha)} ha`];
  return [
    h("div.heading", h("h1", name), h("p.soft", about.join(" · ")),
      s.flights > 0 && !s.current && badge("warn", "not the current survey"),
      s.borrowed > 0 && badge("warn", `${percent(s.borrowed / s.fruit)} % borrowed from like blocks`),
      flown && s.missing_ha > 0 && badge("warn", `${figure(s.missing_ha)} ha not flown, and in no figure here`),
      s.unplaced > 0 && badge("warn", `${several(s.unplaced, "apple")} unplaced, and in no figure here`)),
    h("div.figures",
      h("div.card.harvest", heading("Harvest forecast", flown && calibration(s)),
        h("b", { id: "tonnes" }, figure(s.tonnes), flown && h("small", " tonnes")),
        h("small", !flown ? "It appears once a row has been flown."
          : `95 % interval ${figure(s.tonnes_low)} to ${figure(s.tonnes_high)} t${s.calibrated ? "" : ", without the fruit that leaves hide"}`)),
      tile("Apples", whole(s.fruit), "", h("small", flown && `${whole(s.visible)} seen on camera${windfalls}`)),
      tile("Yield", figure(s.tonnes_per_ha), "t/ha", h("small", s.fruit_per_tree > 0 && `${figure(s.fruit_per_tree)} apples a tree`)),
      tile(binsKG.size === 1 ? `Bins of ${whole(...binsKG)} kg` : "Bins", figure(s.bins), "", h("small", `${whole(s.mass_g)} g an apple, ${MASS_SOURCES[s.mass_from] ?? "assumed"}`)),
      tile("Flown", percent(s.coverage), "%", meter(s.coverage), h("small", `of ${length(2 * s.length_m)} of row sides`))),
  ];
}

export const notesCard = ({ notes }) => notes?.length > 0 && [h("h2", "Worth knowing"), h("ul", notes.map((note) => h("li", note)))];

/** Lists a block's gaps as a pilot would want them: rows that are wholly unflown run together. */
function gapsOf(block) {
  const gaps = [];
  const all = (row, [fromM, toM]) => toM - fromM > row.length_m - 0.2;
  const whollyToFly = (row) => row && ["left", "right"].every((side) => row[side].gaps?.some((gap) => all(row, gap)));
  block.rows?.forEach((row, i) => {
    if (whollyToFly(row)) {
      if (whollyToFly(block.rows[i - 1])) gaps.at(-1).rows.push(row);
      else gaps.push({ block, rows: [row], where: "both sides" });
      return;
    }
    for (const side of ["left", "right"]) {
      const spans = (row[side].gaps ?? []).map((gap) => (all(row, gap) ? "all" : span(...gap)));
      if (spans.length) gaps.push({ block, rows: [row], where: `${side} side, ${spans.length > 2 ? `${spans.length} gaps` : spans.join(", ")}` });
    }
  });
  return gaps;
}

export function gapsCard({ blocks, plan }, { map }) {
  const bearing = blocks.filter((block) => !block.non_bearing), gaps = bearing.flatMap(gapsOf);
  const leftM = bearing.flatMap((b) => b.rows ?? []).flatMap((row) => [...row.left.gaps ?? [], ...row.right.gaps ?? []]).reduce((sum, [fromM, toM]) => sum + toM - fromM, 0);
  const line = ({ block, rows, where }) => h("li", h("button", { onclick: () => map.visit(rows) },
    h("span", block.name, rows.length > 1 ? `, rows ${rows[0].name} to ${rows.at(-1).name}` : `, row ${rows[0].name}`), h("small", where)));
  return [
    heading("Still to fly", gaps.length ? badge("busy", length(leftM)) : badge("good", "nothing")),
    gaps.length === 0 ? h("p.soft", plan ? "All of the plan has been flown." : "Both sides of every row have been flown.")
      : h("ul", gaps.slice(0, MOST_GAPS).map(line), gaps.length > MOST_GAPS && h("li.soft", `The map shows ${whole(gaps.length - MOST_GAPS)} more.`)),
  ];
}

export function blocksCard({ blocks, survey }, { map }) {
  const most = blocks.reduce((most, block) => Math.max(most, block.tonnes_high), 0);
  const share = (tonnes) => `${(100 * tonnes) / most}%`;
  const range = (b) => b.tonnes > 0 && h("span.meter",
    h("i", { style: `width: ${share(b.tonnes)}` }), h("u", { style: `left: ${share(b.tonnes_low)}; width: ${share(b.tonnes_high - b.tonnes_low)}` }));
  const standing = (b) => (b.borrowed > 0 ? `borrowed from ${b.borrowed_from.length > 2 ? several(b.borrowed_from.length, "block") : b.borrowed_from.join(" and ")}`
    : b.non_bearing ? "non-bearing" : "not flown");
  const remark = (b) => survey.coverage > 0 && [b.coverage === 0 && [" ", badge("busy", standing(b))], b.fruit > 0 && !b.calibrated && [" ", calibration(b)]];
  return [heading("Blocks"), table([
    ["Block", (b) => [h("button.link", { onclick: () => map.visit(b.rows) }, b.name), " ", h("small", b.cultivar), remark(b)]],
    ["Surveyed", (b) => day(b.date)],
    ["Tonnes", (b) => h("b", figure(b.tonnes))],
    ["95 % interval", (b) => (b.tonnes > 0 ? `${figure(b.tonnes_low)}–${figure(b.tonnes_high)}` : "–")],
    ["", range, "range"],
    ["Bins", (b) => figure(b.bins)],
    ["t/ha", (b) => figure(b.tonnes_per_ha)],
    ["ha", (b) => figure(b.area_ha), "wide"],
    ["Apples", (b) => whole(b.fruit)],
    ["Per tree", (b) => figure(b.fruit_per_tree), "wide"],
    ["Seen", (b) => whole(b.visible), "wide"],
    ...(survey.windfalls > 0 ? [["Windfalls", (b) => whole(b.windfalls), "wide"]] : []),
    ["Flown", (b) => [`${percent(b.coverage)} %`, meter(b.coverage)], "flown"],
  ], blocks)];
}

export function surveysCard({ surveys, survey: shown }, app) {
  if (surveys.length < 2) return null;
  const most = Math.max(...surveys.map((s) => s.tonnes_high)) || 1;
  const share = (tonnes) => `${(100 * tonnes) / most}%`;
  const column = (s) => h("button.column", { "aria-pressed": String(s.name === shown.name), onclick: () => app.chooseSurvey(s) },
    h("span", `${figure(s.tonnes)} t`),
    h("small", `${figure(s.tonnes_low)} to ${figure(s.tonnes_high)}`),
    h("span.plot", h("i", { style: `height: ${share(s.tonnes)}` }), h("u", { style: `bottom: ${share(s.tonnes_low)}; height: ${share(s.tonnes_high - s.tonnes_low)}` })),
    isNamed(s) ? [h("span", s.name), h("small", period(s))] : h("span", period(s)), h("small", `${percent(s.coverage)} % flown`), calibration(s));
  return [heading("Surveys over time", h("small", "Tonnes, with 95 % intervals")), h("div.columns", surveys.map(column))];
}
