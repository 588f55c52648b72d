// Everything that changes an orchard, and the downloads.

import { address, flightAddress, follower, formOf, send } from "./api.js";
import { $, badge, h, show, table } from "./dom.js";
import { pictureOf, shows, stateOf } from "./flights.js";
import { clock, day, moment, percent, sentence, several, span, whole } from "./format.js";
import { attempt, decimalField, field, fileField, form, numberIn, options, rowFields, wholeField } from "./forms.js";

const MOST_HAND_COUNTS = 300;

const FILES = [
  ["report.html", "Printable report", "Maps and tables on one page"],
  ["blocks.csv", "Blocks", "CSV"], ["cultivars.csv", "Cultivars", "CSV"], ["packout.csv", "Pack-out", "CSV"], ["sizes.csv", "Sizes", "CSV"],
  ["picking.csv", "Picking plan", "CSV"], ["rows.csv", "Rows", "CSV"], ["trees.csv", "Trees", "CSV"], ["stretches.csv", "Stretches", "CSV"], ["flights.csv", "Flights", "CSV"],
  ["yield.geojson", "Blocks", "GeoJSON"], ["rows.geojson", "Rows", "GeoJSON"], ["stretches.geojson", "Stretches", "GeoJSON"],
  ["thinning.geojson", "Thinning map", "GeoJSON"], ["thinning.shp.zip", "Thinning map", "Shapefile"],
  ["fruit.csv", "Every apple", "CSV; large"], ["fruit.geojson", "Every apple", "GeoJSON; very large"],
];

/** Gives the functions that open each dialog, and update, which keeps the open one in step with the page. */
export function dialogs(app) {
  const dialog = $("dialog");
  let update = () => {};
  let uploading = null; // the upload's form, which outlives its dialog while files are on their way
  addEventListener("beforeunload", (event) => uploading && event.preventDefault());

  function open(title, body, follow = () => {}) {
    dialog.replaceChildren(
      h("div.heading", h("h2", { id: "dialog-title" }, title), h("button", { id: "close", onclick: () => dialog.close() }, "Close")), h("div.body", body));
    (update = follow)();
    if (!dialog.open) dialog.showModal();
  }

  const change = (...request) => send(...request).finally(() => app.refresh().then(() => update()));
  const at = (path) => address(app.orchard, path, { survey: app.survey });

  const fileForm = (id, label, hint, method, path) =>
    form(id, [fileField(label), h("p.soft", hint)], "Send", async ({ files }) => {
      const answer = await change(method, at(path), formOf(files.files));
      files.value = "";
      return [answer?.summary ?? "Saved.", ...(answer?.notes ?? []), answer?.unused?.length > 0 && `Not used: ${answer.unused.join(", ")}.`, "The figures follow in a moment."].filter(Boolean).join("\n");
    });

  const layoutForm = () => fileForm("layout", "Blocks and rows",
    "GeoJSON, KML, KMZ, a GeoPackage, or a shapefile zipped or with all its parts; several files if blocks and rows are separate layers. It replaces the map, and no flight needs counting again.", "PUT", "layout");

  function upload() {
    const sendFlights = async ({ files }, say) => {
      const chosen = [...files.files].filter(({ name }) => !/\.(lrf|thm)$/i.test(name)); // proxies and thumbnails
      const progress = (share) => say(share < 1 ? `Sending ${several(chosen.length, "file")}: ${percent(share)} %` : "Storing the video…");
      const lines = ({ flights = [], left_out: leftOut = [] }) => flights.filter((f) => !f.error).map((f) =>
        `${f.file} ${f.known ? "was already stored" : "is stored"} as flight ${f.id}${f.warning ? `; ${f.warning}` : ""}.`)
        .concat(leftOut.map(({ file, reason }) => `${file} is left out: ${reason}.`));
      uploading = files.form;
      try {
        // A browser that is refused while it sends shows no reason.
        await send("GET", `api/room?bytes=${chosen.reduce((sum, file) => sum + file.size, 0)}`);
        const answer = await change("POST", address(app.orchard, "flights"), formOf(chosen), progress);
        files.value = "";
        return lines(answer).join("\n");
      } catch (error) {
        if (!dialog.open) upload(); // a failure must not pass unseen
        throw new Error([error.message, ...lines(error.answer ?? {})].join("\n"));
      } finally {
        uploading = null;
      }
    };
    open("Upload flights", uploading ?? form("upload", [
      fileField("Videos and their telemetry"),
      h("p.soft", "Choose each video together with its .SRT file, which says where the drone was, and all parts of a split recording at once. Sending a video again never counts it twice."),
    ], "Upload", sendFlights));
  }

  function handCounts(place = {}) {
    const list = h("div"), outcome = h("output", { role: "status" });
    const add = async ({ block, row, from, to, fruit, date }) => {
      const ends = [numberIn(from), numberIn(to)];
      await change("POST", at("hand-counts"), [{ block: block.value, row: row.value, from_m: Math.min(...ends), to_m: Math.max(...ends), fruit: numberIn(fruit), date: date.value }]);
      fruit.value = "";
      return "Saved.";
    };
    const stretch = ({ block, row, from_m, to_m }) => `${block}, row ${row}, ${span(from_m, to_m)}`;
    const remove = (count) => () => confirm(`Remove the hand count of ${stretch(count)}?`) && attempt(outcome, () => change("DELETE", at(`hand-counts/${count.id}`)));
    const follow = follower();
    const showList = async () => {
      const counts = await follow(at("hand-counts")).catch(() => null); // the page's banner reports the trouble
      if (!counts) return;
      const uses = new Map((app.forecast?.panels ?? []).map((use) => [use.id, use]));
      const seen = (use) => (!use ? "–" : use.unused ? h("small", `Not used: ${use.unused}`) : whole(use.visible));
      show(list, counts.length > 0 && table([
        ["Stretch", (c) => [stretch(c), h("div.soft", c.survey ? `For survey ${c.survey}` : c.date ? `Counted ${day(c.date)}` : `Entered ${moment(c.entered)}`)]],
        ["By hand", (c) => whole(c.fruit)],
        ["Seen", (c) => seen(uses.get(c.id)), "text"],
        ["", (c) => h("button.link", { onclick: remove(c) }, "Remove")],
      ], counts.slice(-MOST_HAND_COUNTS).reverse()), counts.length > MOST_HAND_COUNTS && h("p.soft", `These are the latest of ${whole(counts.length)}.`));
    };
    open("Hand counts", [
      form("hand-count", [
        h("p.soft", "Count every apple on about five whole trees, and measure from the row's start. Entering a stretch again, for the same days, corrects it."),
        h("div.fields", rowFields(app.forecast.blocks, place),
          decimalField("From (m)", "from", place.fromM), decimalField("To (m)", "to", place.toM), wholeField("Apples", "fruit"),
          field("Counted on", "date", { type: "date", required: false })),
      ], "Add the count", add),
      list, outcome,
      fileForm("hand-count-file", "Or send a sheet", "CSV or XLSX, with the columns block, row, from_m, to_m (or tree), fruit and date.", "POST", "hand-counts"),
    ], showList);
  }

  function settings() {
    const { mass_g, mass_set, bin_kg, drop } = app.forecast.harvest, short = (n) => Number(n.toFixed(2));
    // Only what was changed is sent, so that a default does not become the grower's own setting. An empty mass is 0, which unsets it.
    let saved = { mass_g: mass_set ? short(mass_g) : 0, bin_kg: short(bin_kg), drop: short(100 * drop) / 100 };
    open("Settings", [
      form("harvest", [
        h("div.fields", decimalField("Apple at picking (g)", "mass", saved.mass_g || "", { required: false, placeholder: "From its size" }),
          decimalField("Full bin (kg)", "bin", saved.bin_kg), decimalField("Expected drop (%)", "drop", short(100 * drop))),
        h("p.soft", "These hold for blocks without their own. A weighed sample goes before a set mass, and a set mass before measured sizes."),
      ], "Save", async ({ mass, bin, drop }) => {
        if (numberIn(drop) >= 100) throw new Error("The drop must be below 100 %.");
        const given = { mass_g: numberIn(mass), bin_kg: numberIn(bin), drop: numberIn(drop) / 100 };
        await change("PUT", at("harvest"), Object.fromEntries(Object.entries(given).filter(([key, value]) => value !== saved[key])));
        saved = given;
        return "Saved.";
      }),
      fileForm("weights", "Weighed samples", "CSV or XLSX, with the columns block, date, fruit, and mass_kg, mass_g or mass_lb.", "POST", "weights"),
      layoutForm(),
    ]);
  }

  function report() {
    const link = ([name, title, kind]) => h("a.button", { href: at(`files/${name}`), target: "_blank" }, title, h("small", kind));
    open("Report and exports", [link(FILES[0]), h("div.files", FILES.slice(1).map(link))]);
  }

  function newOrchard() {
    const id = field("A short name, of letters, digits, - and _", "id", { pattern: String.raw`[\p{L}\p{M}\p{Nd}_\-]{1,64}`, placeholder: "north-farm" });
    open("Add an orchard", form("new-orchard", id, "Continue", ({ id }) => {
      app.choose(id.value);
      dialog.close();
    }));
  }

  function flight(id) {
    const key = { orchard: app.orchard, id }, facts = h("div.body"), outcome = h("output", { role: "status" });
    const useOf = () => app.forecast?.flights?.find((use) => use.id === id);
    const action = (name, text, method = "POST") => h("button", { id: name, onclick: () => attempt(outcome, async () => void await change(method, flightAddress(key, name))) }, text);
    const pass = useOf()?.passes?.[0];
    const nameRow = async ({ block, row, side }) => {
      await change("PUT", flightAddress(key, "row"), { block: block.value, row: row.value, side: side.value });
      return "Saved.";
    };
    open(`Flight ${id}`, [facts, outcome, app.forecast && (useOf()?.passes?.length ?? 0) < 2 && form("name-row", [
      h("p.soft", "If telemetry cannot place this flight, name the row side that it shows. The side is where the drone is, looking along the row from its start."),
      h("div.fields", rowFields(app.forecast.blocks, pass), h("label", "Side", h("select", { name: "side" }, options(["left", "right"], pass?.side)))),
    ], "Name the row", nameRow)], () => {
      const f = app.flights.find((one) => one.id === id), use = useOf();
      show(facts, f && [
        h("div", pictureOf(f)),
        h("p", h("b", several(f.count, "apple")), f.windfalls > 0 && ` and ${several(f.windfalls, "windfall")}`,
          ` in ${clock(f.seconds)} of ${f.name} `, stateOf(f)),
        h("div", remarks(f, use).map((remark) => h("p.soft", remark))),
        f.runs.length > 1 && table([
          ["Run", (run) => [`Run ${run.run} `, run.run === f.run && badge("good", "current"), run.trial && badge("plain", "trial")]],
          ["Started", (run) => moment(run.created)],
          ["Apples", (run) => (run.state === "done" ? whole(run.count) : f.runs.some((other) => other.restarts === run.run) ? "restarted" : run.state)],
          ["Windfalls", (run) => (run.state === "done" ? whole(run.windfalls) : "–")],
        ], f.runs),
        h("div.buttons", action("replay", "Replay"), f.state === "withdrawn" ? action("restore", "Put back in the totals") : action("withdraw", "Withdraw from the totals"),
          use?.passes?.some((p) => p.named) && action("row", "Forget the named row", "DELETE")),
      ]);
    });
  }

  return { upload, handCounts, settings, report, newOrchard, flight, layout: () => open("Add the orchard file", layoutForm()), update: () => dialog.open && update() };
}

function remarks(flight, use) {
  return [
    use && `${whole(use.used)} used${use.used_again ? ` (and ${whole(use.used_again)} more, on other row sides or from further rows)` : ""}, ${whole(use.repeated)} on stretches that another pass counts, ${whole(use.transit)} in transit and ${whole(use.unplaced)} unplaced.`,
    shows(use), use?.why, flight.error, ...(flight.warnings ?? []),
    ...(flight.gaps ?? []).map((gap) => `no video from ${clock(gap.start_seconds)} to ${clock(gap.end_seconds)}: ${gap.cause}`),
  ].filter(Boolean).map(sentence);
}
