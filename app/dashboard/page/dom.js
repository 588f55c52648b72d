// Builds the page from values. Strings only ever become text nodes or attribute values, never markup.

export const $ = (selector) => document.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Makes an element from "tag.class.class", optional attributes and handlers, and children. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (key === "style") element.style.cssText = value; // the page's policy forbids the attribute
    else if (value !== false && value !== undefined) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Gives an element new content, or hides it for none. What stays is kept in place, so taps, focus and pictures survive. */
export function show(element, ...children) {
  children = present(children);
  element.hidden = children.length === 0;
  patchChildren(element, h("div", children));
}

function patchChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  wanted.forEach((child, i) => (old.childNodes[i] ? patch(old.childNodes[i], child) : old.append(child)));
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const handler of ["onclick", "onchange", "onsubmit"]) old[handler] = fresh[handler];
  patchChildren(old, fresh);
}

export const heading = (title, ...rest) => h("div.heading", h("h2", title), rest);
export const badge = (tone, text) => h(`span.badge.${tone}`, text);
export const meter = (share) => h("span.meter", h("i", { style: `width: ${100 * share}%` }));

/** Columns are [heading, cell of a record, classes]. */
export function table(columns, records) {
  const cell = (tag, classes, content) => h(classes ? `${tag}.${classes}` : tag, content);
  return h("div.scroll", h("table",
    h("thead", h("tr", columns.map(([title, , classes]) => cell("th", classes, title)))),
    h("tbody", records.map((record) => h("tr", columns.map(([, of, classes]) => cell("td", classes, of(record))))))));
}
