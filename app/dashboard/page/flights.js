// The cards that show flights.

import { flightAddress } from "./api.js";
import { badge, h, heading, table } from "./dom.js";
import { clock, moment, several, whole } from "./format.js";

// The most pictures that are kept fresh, and the lines of the table until it is opened out.
const MOST_PICTURES = 12, FEW_FLIGHTS = 8;
// A backlog of a segment or two is video on its way. Beyond this, the detectors are not keeping up.
const BEHIND_SECONDS = 10;

const TONES = { live: "bad", counting: "busy", done: "good", failed: "bad", withdrawn: "plain" };
const isActive = ({ state }) => state === "live" || state === "counting";

export function stateOf(flight) {
  const replaying = !isActive(flight) && flight.runs.at(-1).state === "counting" && flight.runs.length > 1;
  return [replaying ? badge("busy", "replaying") : badge(TONES[flight.state], flight.state), flight.partial && [" ", badge("warn", "partial")]];
}

export const pictureOf = (flight) => flight.frames > 0 && flight.archived_seconds > 0 &&
  h("img", { src: flightAddress(flight, "frame.jpg", { version: flight.version }), alt: "" });

export function shows(use) {
  const passes = use?.passes ?? [];
  if (passes.length > 1) return `${passes.length} passes in ${[...new Set(passes.map((p) => p.block))].join(", ")}`;
  return passes.map((p) => `${p.block}, row ${p.row} ${p.side}`).join("");
}

const usesOf = (forecast) => new Map((forecast?.flights ?? []).map((use) => [use.id, use]));

export function liveCard({ flights, forecast, dialogs }) {
  if (!flights.length) {
    return forecast && [heading("Flights"), h("p.soft", "None yet. Upload videos with their .SRT files, or have a drone stream to ", h("code", "rtmp://HOST/live/NAME"), ".")];
  }
  const uses = usesOf(forecast), live = flights.filter((f) => f.state === "live");
  const active = [...live, ...flights.filter((f) => f.state === "counting")];
  const backlog = (f) => (isActive(f) && f.seconds === 0 && !f.runs[0].settings ? badge("warn", "waiting for a detector")
    : f.backlog_seconds > BEHIND_SECONDS && f.state === "live" ? badge("warn", `${clock(f.backlog_seconds)} behind`)
    : h("small", `${clock(f.seconds)} counted`, isActive(f) && `, backlog ${clock(f.backlog_seconds)}`));
  const drone = (f) => h("button.drone", { onclick: () => dialogs.flight(f.id) },
    h("span.picture", h("small", isActive(f) ? "No picture yet" : "No picture"), pictureOf(f)),
    h("span", h("span", h("b", f.id), " ", stateOf(f)), h("span", h("b.count", whole(f.count)), " apples"), h("small", shows(uses.get(f.id))), backlog(f)));
  return [
    active.length ? heading(live.length ? "In the air" : "Being counted", h("small", several(active.length, "flight")))
      : heading("Latest flight", h("small", "No drone is streaming")),
    h("div.drones", (active.length ? active.slice(0, MOST_PICTURES) : flights.slice(-1)).map(drone)),
  ];
}

export function flightsCard(app) {
  if (!app.flights.length) return null;
  const uses = usesOf(app.forecast), flights = [...app.flights].reverse();
  const share = (key) => (f) => (uses.has(f.id) ? whole(uses.get(f.id)[key]) : "–");
  const unplaced = (f) => (uses.get(f.id)?.unplaced ? badge("warn", share("unplaced")(f)) : share("unplaced")(f));
  const toggle = () => {
    app.allFlights = !app.allFlights;
    app.showFlights();
  };
  return [
    heading("Flights", flights.length > FEW_FLIGHTS && h("button", { onclick: toggle }, app.allFlights ? "Show the latest" : `Show all ${whole(flights.length)}`)),
    table([
      ["Flight", (f) => h("button.link", { onclick: () => app.dialogs.flight(f.id) }, f.id)],
      ["State", stateOf, "text"],
      ["Received", (f) => moment(f.created), "text.wide"],
      ["Video", (f) => clock(Math.max(f.seconds, f.archived_seconds)), "wide"],
      ["Apples", (f) => h("b", whole(f.count))],
      ...(app.forecast ? [
        ["Used", share("used")],
        ["Repeated", share("repeated"), "wide"],
        ["Unplaced", unplaced],
        ["Shows", (f) => (uses.has(f.id) ? shows(uses.get(f.id)) : f.state === "done" && h("small", "Not in this survey")), "text"],
      ] : []),
    ], app.allFlights ? flights : flights.slice(0, FEW_FLIGHTS)),
  ];
}
