// The parts that views are made of. A string only ever becomes a text node, so chat text stays text.

import { bots } from "./chat.js";
import { changedAddress, currentRoute } from "./route.js";
import { anyTermOf } from "./search.js";
import { counted, figure } from "./words.js";

const GOLDEN_ANGLE = 137.5; // neighbouring numbers get distant hues
const SLACK = 20; // characters by which an excerpt may run over
const LEAD = 50; // characters that an excerpt shows before a search's term

/** `kind` is a tag and its classes, as in "p.quiet". Children that are false, null or undefined are left out. */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

/** A name that starts with -- is a variable of the styles. */
export function withAttributes(attributes, node) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  return node;
}

export function link(href, kind, ...children) {
  return withAttributes({ href }, element(kind, ...children));
}

export function spoken(text) {
  return element("span.unseen", text);
}

export function unspoken(kind, ...children) {
  return withAttributes({ "aria-hidden": true }, element(kind, ...children));
}

export function coloured(number, node) {
  return withAttributes({ "--hue": Math.round((number * GOLDEN_ANGLE) % 360) }, node);
}

export function threadTag(thread) {
  return coloured(thread.number, element("span.tag", spoken("Thread "), unspoken("span", "#"), thread.number));
}

export function avatar(name) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0);
  const initial = name.match(/[\p{L}\p{N}]/u)?.[0] ?? "·";
  return coloured(hash, withAttributes({ title: name }, unspoken("span.avatar", initial.toUpperCase())));
}

export function nameOf(name) {
  return [element("bdi", name), bots.has(name) && " ", bots.has(name) && element("span.pill", "bot")];
}

/** With the search's terms marked. Past `most` characters, it keeps the part with a term and says what it leaves out. */
export function excerpt(text, most = Infinity) {
  const term = anyTermOf(currentRoute().q);
  const found = term ? text.search(term) : 0;
  const start = text.length > most + SLACK && found > most - LEAD ? wholeLetter(text, found - LEAD) : 0;
  const end = text.length - start <= most + SLACK ? text.length : endOfWord(text, start + most);
  const parts = term ? text.slice(start, end).split(term) : [text.slice(start, end)];
  const omitted = text.length - (end - start);
  return [
    element("bdi", start > 0 && "…", ...parts.map((part, at) => (at % 2 ? element("mark", part) : part))),
    omitted > 0 && element("span.omitted", `… ${counted(omitted, "more character")}`),
  ];
}

function endOfWord(text, at) {
  const rest = text.slice(at, at + SLACK).search(/\s/);
  return rest < 0 ? wholeLetter(text, at) : at + rest;
}

function wholeLetter(text, at) {
  return text.codePointAt(at - 1) > 0xffff ? at + 1 : at;
}

export function heading(title, ...below) {
  return element("header.heading", withAttributes({ tabindex: -1 }, element("h1", title)), ...below);
}

/** `more` is a link to the whole of what the card shows a part of. */
export function card(title, more, ...content) {
  return element("section.card", element("header", element("h2", title), more), ...content);
}

export function nothing(text) {
  return element("p.nothing", text);
}

/** The first column holds words, and the others numbers. */
export function table(header, rows) {
  const row = (tag, [first, ...rest]) =>
    element(
      "tr",
      element(`${tag}.words`, first),
      rest.map((cell) => element(tag, typeof cell === "number" ? figure(cell) : cell)),
    );
  const body = rows.map((cells) => row("td", cells));
  return element("table.figures", element("thead", row("th", header)), element("tbody", body));
}

/** Links that set one key of the route. The first of `labels` is the default. */
export function choices(title, key, labels) {
  const chosen = chosenOf(key, labels);
  const links = Object.entries(labels).map(([value, label]) =>
    withAttributes({ "aria-current": value === chosen }, link(changedAddress({ [key]: value }), "a", label)),
  );
  return withAttributes({ role: "group", "aria-label": title }, element("div.choices", links));
}

export function chosenOf(key, labels) {
  const value = currentRoute()[key];
  return Object.hasOwn(labels, value) ? value : Object.keys(labels)[0];
}

/** One page of `items`, drawn by `draw`, and links to the others. It is the page with `wanted`, or else the route's. */
export function paged(items, size, draw, { wanted, addressOfPage = (page) => changedAddress({ page }) } = {}) {
  const pages = Math.ceil(items.length / size);
  const asked = Math.floor(items.indexOf(wanted) / size) + 1 || Number.parseInt(currentRoute().page, 10) || 1;
  const page = Math.max(Math.min(asked, pages), 1);
  const [start, end] = [(page - 1) * size, Math.min(page * size, items.length)];
  if (pages <= 1) return [draw(items)];

  const step = (label, to) =>
    to >= 1 && to <= pages && to !== page ? link(addressOfPage(to), "a.button", label) : null;
  const place = `${figure(start + 1)}–${figure(end)} of ${figure(items.length)}`;
  const steps = [step("First", 1), step("Previous", page - 1), step("Next", page + 1), step("Last", pages)];
  return [
    element("p.quiet.place", place, step("Previous", page - 1), step("Next", page + 1)),
    draw(items.slice(start, end)),
    withAttributes({ "aria-label": "Pages" }, element("nav.pager", element("span.quiet", place), steps)),
  ];
}
