// Figures are written as the report writes them.

const wholes = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 0 });
const kilometres = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 1 });
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" }); // cameras name no zone
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const whole = (n) => wholes.format(n);
export const figure = (n) => (n === 0 ? "–" : n >= 99.95 ? whole(n) : n < 0.005 ? "under 0.01" : n.toFixed(n >= 9.995 ? 1 : 2));
/** Never rounds a share that falls short up to all. */
export const percent = (share) => Math.min(Math.round(100 * share), Math.max(Math.floor(100 * share + 0.1), 99));
export const several = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
export const length = (metres) => (metres < 1000 ? `${whole(metres)} m` : `${kilometres.format(metres / 1000)} km`);
export const span = (fromM, toM) => `${whole(fromM)}–${whole(toM)} m`;
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const moment = (time) => moments.format(new Date(time));
export const day = (date) => (date ? days.format(new Date(date)) : "–");
export const period = ({ from, to }) => days.formatRange(new Date(from), new Date(to));
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
