// What stays around every view: the links to the views, the search and the filters.

import { channels, days, isUnanswered, speakers } from "./chat.js";
import { element, link, spoken, unspoken, withAttributes } from "./parts.js";
import { changedAddress, FILTERS, filteredAddress, filtersOf } from "./route.js";
import { dayName, figure } from "./words.js";

const MOST_SUGGESTIONS = 30;
const WIDE = matchMedia("(min-width: 56rem)"); // as in page.css
const FILTER_NAMES = {
  q: "Search",
  channel: "Channel",
  person: "Person",
  answers: "Answers",
  from: "From",
  until: "Until",
};

export const fields = Object.fromEntries([...document.querySelectorAll("form [name]")].map((one) => [one.name, one]));

/** `change` gets the name and the value of a filter that the reader has set. */
export function prepareControls(change) {
  for (const channel of channels) fields.channel.append(new Option(channel, channel));
  for (const field of [fields.from, fields.until]) {
    if (days.length) Object.assign(field, { min: days[0], max: days.at(-1) });
    else field.parentNode.remove();
  }
  suggestNames();

  for (const field of [fields.q, fields.from, fields.until]) {
    field.addEventListener("input", (event) => event.isComposing || change(field.name, field.value));
  }
  fields.channel.addEventListener("change", () => change("channel", fields.channel.value));
  fields.q.addEventListener("compositionend", () => change("q", fields.q.value));
  fields.person.addEventListener("input", () => {
    suggestNames();
    if (!fields.person.value || speakers.has(fields.person.value)) change("person", fields.person.value);
  });
  fields.person.addEventListener("change", () => change("person", spellingOf(fields.person.value.trim())));

  const fold = () => document.getElementById("filter-panel").toggleAttribute("open", WIDE.matches);
  WIDE.addEventListener("change", fold);
  fold();
}

function suggestNames() {
  const typed = fields.person.value.toLowerCase();
  const names = [...speakers].filter((name) => name.toLowerCase().includes(typed)).slice(0, MOST_SUGGESTIONS);
  document.getElementById("names").replaceChildren(...names.map((name) => new Option(name, name)));
}

function spellingOf(typed) {
  return speakers.has(typed)
    ? typed
    : ([...speakers].find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed);
}

/** Setting a field that is being typed in would move its cursor, so `typedIn` names one to leave alone. */
export function updateControls(route, selection, typedIn) {
  for (const [name, field] of Object.entries(fields)) {
    if (name !== typedIn) field.value = route[name] ?? "";
  }
  const views = [
    ["overview", "Overview"],
    ["threads", "Threads", selection.threads.length],
    ["unanswered", "Unanswered", selection.threads.filter(isUnanswered).length],
    ["people", "People"],
    ["messages", "Messages", selection.messages.length],
  ];
  const links = views.map(([view, label, count]) => {
    const node = link(filteredAddress(view), "a", label, " ", count !== undefined && element("small", figure(count)));
    return withAttributes({ "aria-current": view === route.view ? "page" : null }, node);
  });
  document.getElementById("views").replaceChildren(...links);
}

/** A link for each filter that is set, which removes it. */
export function filterChips(route) {
  const chips = Object.entries(filtersOf(route)).map(([name, value]) => {
    const shown = element("bdi", name === "from" || name === "until" ? dayName(value) : value);
    const label = [spoken("Remove the filter "), `${FILTER_NAMES[name]}: `, shown, unspoken("span", " ✕")];
    return link(changedAddress({ [name]: null }), "a.chip", label);
  });
  const none = Object.fromEntries(FILTERS.map((name) => [name, null]));
  return (
    chips.length > 0 && element("p.chips", chips, chips.length > 1 && link(changedAddress(none), "a", "Remove all"))
  );
}
