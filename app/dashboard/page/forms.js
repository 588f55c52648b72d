// The parts of the dialogs' forms.

import { h } from "./dom.js";
import { sentence } from "./format.js";

/** Submit gets the form's fields and a way to report progress. What it returns or throws is shown under the button. */
export function form(id, children, label, submit) {
  const output = h("output", { role: "status" }), button = h("button.primary", label);
  const say = (text) => (output.textContent = text ?? "");
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    await attempt(output, () => submit(event.target.elements, say));
    button.disabled = false;
  };
  return h("form", { id, onsubmit }, children, button, output);
}

export async function attempt(output, work) {
  output.className = output.textContent = "";
  try {
    output.textContent = (await work()) ?? "";
  } catch (error) {
    output.className = "failed";
    output.textContent = error.message.replace(/^[a-z]+ /, sentence); // but a file's name stays as it is
  }
}

export const field = (label, name, attributes = {}) => h("label", label, h("input", { name, required: true, autocomplete: "off", ...attributes }));
export const fileField = (label) => field(label, "files", { type: "file", multiple: true });

/** Takes a point or a comma as the decimal mark, whichever the tablet's keypad has. Three digits after one would be ambiguous. */
export const decimalField = (label, name, value, attributes = {}) =>
  field(label, name, { ...attributes, value, inputmode: "decimal", pattern: String.raw`\s*\d+([.,]\d{1,2})?\s*`, title: "A number with up to two decimals, such as 12.5" });
export const wholeField = (label, name) => field(label, name, { inputmode: "numeric", pattern: String.raw`\s*\d+\s*`, title: "A whole number, in digits alone" });
export const numberIn = (input) => Number(input.value.replace(",", "."));

export const options = (names, chosen) => names.map((name) => h("option", { value: name, selected: name === chosen }, name));

/** A choice of block, and of one of its rows. */
export function rowFields(blocks, chosen = {}) {
  const rowsOf = (name) => options((blocks.find((block) => block.name === name) ?? blocks[0]).rows?.map((row) => row.name) ?? [], chosen.row);
  const rows = h("select", { name: "row" }, rowsOf(chosen.block));
  const onchange = ({ target }) => rows.replaceChildren(...rowsOf(target.value));
  return [h("label", "Block", h("select", { name: "block", onchange }, options(blocks.map((block) => block.name), chosen.block))), h("label", "Row", rows)];
}
