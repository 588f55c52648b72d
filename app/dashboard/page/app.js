// Holds what the page knows, asks the API for news, and has each card show it.

import { address, follower } from "./api.js";
import { blocksCard, gapsCard, notesCard, summaryCard, surveysCard, welcomeCard } from "./cards.js";
import { dialogs } from "./dialogs.js";
import { $, h, show } from "./dom.js";
import { flightsCard, liveCard } from "./flights.js";
import { sentence } from "./format.js";
import { OrchardMap } from "./map.js";

// The rest between two rounds of questions. Shorter is livelier, and costs a tablet more battery.
const REST_MS = 1000;

class App {
  orchards = [];
  flights = [];
  forecast = null;
  allFlights = false;
  #follow = { orchards: follower(), forecast: follower(), flights: follower() };
  #round = 0;
  #timer;

  constructor() {
    this.dialogs = dialogs(this);
    this.map = new OrchardMap((place) => this.dialogs.handCounts(place));
    addEventListener("hashchange", () => this.refresh());
    document.addEventListener("visibilitychange", () => this.refresh());
    this.refresh();
  }

  /** The choice of orchard and survey is in the address, so that a view can be bookmarked. */
  choose(orchard, survey = "") {
    location.hash = new URLSearchParams(survey ? { orchard, survey } : { orchard });
  }

  /** The current survey goes by no name, so that the page moves on when another begins. */
  chooseSurvey(survey) {
    this.choose(this.orchard, survey.current ? "" : survey.name);
  }

  async refresh() {
    const round = ++this.#round;
    clearTimeout(this.#timer);
    let trouble;
    try {
      await this.#ask(() => round === this.#round);
    } catch (error) {
      trouble = sentence(error.message) + (this.forecast ? " The figures below may be out of date." : "");
    }
    if (round !== this.#round) return;
    show($("#trouble"), trouble);
    if (!document.hidden) this.#timer = setTimeout(() => this.refresh(), REST_MS);
  }

  async #ask(stillWanted) {
    const chosen = new URLSearchParams(location.hash.slice(1));
    const orchards = await this.#follow.orchards("api/orchards");
    if (!stillWanted()) return;
    // An empty page moves on to the first orchard that appears, but not under a form that is being filled in.
    const stays = $("dialog").open || orchards.some(({ id }) => id === this.orchard);
    const orchard = chosen.get("orchard") || (stays ? this.orchard : orchards[0]?.id) || "default";
    const survey = chosen.get("survey") ?? "";
    const mapped = orchards.some(({ id, total }) => id === orchard && total);
    const forecast = mapped ? await this.#follow.forecast(address(orchard, "forecast", { survey })).catch(unlessMissing) : null;
    if (!stillWanted()) return;
    if (mapped && !forecast && survey) return this.choose(orchard); // it was renamed, or lost its flights
    this.#take({ orchards, orchard, survey, forecast, flights: orchard === this.orchard ? this.flights : [] });
    // The flights come second, so that hundreds of them do not hold up the map.
    const flights = await this.#follow.flights(address(orchard, "flights"));
    if (stillWanted()) this.#take({ flights });
  }

  #take(news) {
    const changed = Object.keys(news).filter((key) => news[key] !== this[key]);
    Object.assign(this, news);
    if (changed.some((key) => ["forecast", "orchard"].includes(key))) this.#showForecast();
    if (changed.length) this.showFlights();
  }

  #showForecast() {
    document.title = this.forecast ? `${this.forecast.name} · bushel` : "bushel";
    for (const [id, card] of Object.entries({ summary: summaryCard, gaps: gapsCard, notes: notesCard, blocks: blocksCard, surveys: surveysCard })) {
      show($(`#${id}`), this.forecast && card(this.forecast, this));
    }
    this.map.show(this.forecast, this.orchard);
  }

  showFlights() {
    this.#showHeader();
    show($("#welcome"), !this.forecast && welcomeCard(this));
    show($("#live"), liveCard(this));
    show($("#flights"), flightsCard(this));
    this.dialogs.update();
  }

  #showHeader() {
    const { orchard, forecast, dialogs } = this;
    const orchards = this.orchards.some(({ id }) => id === orchard) ? this.orchards : [...this.orchards, { id: orchard }];
    const label = ({ id, total }) => (!total ? id : orchards.length > 1 && total.name !== id ? `${total.name} (${id})` : total.name);
    const pickOrchard = ({ target }) => {
      if (target.value) return this.choose(target.value);
      target.value = orchard;
      dialogs.newOrchard();
    };
    const surveys = forecast?.surveys ?? [];
    show($("#choices"),
      h("select", { id: "orchard", "aria-label": "Orchard", onchange: pickOrchard },
        orchards.map((one) => h("option", { value: one.id }, label(one))), h("option", { value: "" }, "Add an orchard…")),
      surveys.length > 1 && h("select", { id: "survey", "aria-label": "Survey", onchange: ({ target }) => this.chooseSurvey(surveys[target.selectedIndex]) },
        surveys.map(({ name }) => h("option", { value: name }, name))));
    for (const [select, value] of [[$("#orchard"), orchard], [$("#survey"), forecast?.survey.name]]) {
      if (select && select.value !== value) select.value = value;
    }
    const action = (id, text, open, kind = "button") => h(kind, { id, onclick: () => open() }, text);
    show($("#actions"),
      forecast && [
        action("open-settings", "Settings", dialogs.settings),
        action("open-hand-counts", "Hand counts", dialogs.handCounts),
        action("open-report", "Report", dialogs.report),
      ],
      action("open-upload", "Upload", dialogs.upload, "button.primary"));
  }
}

function unlessMissing(error) {
  if (error.status !== 404) throw error;
  return null;
}

new App();
