// Messages over time, as bars and as a table. Each period links to its threads or its messages.

import { card, element, link, nothing, table, unspoken, withAttributes } from "./parts.js";
import { filteredAddress } from "./route.js";
import { tally } from "./select.js";
import { counted, dayName, figure, monthName } from "./words.js";

const DAY_LENGTH = 86_400_000;
const MOST_BARS = 100;
const MOST_TICKS = 6;

const dateOf = (day) => new Date(`${day}T00:00Z`);
const dayOf = (date) => new Date(date).toISOString().slice(0, 10);
const daysLater = (day, count) => dayOf(dateOf(day).getTime() + count * DAY_LENGTH);
const monthsLater = (day, count) => dayOf(dateOf(day).setUTCMonth(dateOf(day).getUTCMonth() + count));

// `start` gives the first day of a day's period, and `next` that of the period after.
const UNITS = [
  { name: "day", days: 1, start: (day) => day, next: (day) => daysLater(day, 1), label: dayName },
  {
    name: "week",
    days: 7,
    start: (day) => daysLater(day, -((dateOf(day).getUTCDay() + 6) % 7)),
    next: (day) => daysLater(day, 7),
    label: dayName,
  },
  {
    name: "month",
    days: 30,
    start: (day) => `${day.slice(0, 7)}-01`,
    next: (day) => monthsLater(day, 1),
    label: monthName,
  },
  {
    name: "year",
    days: Infinity,
    start: (day) => `${day.slice(0, 4)}-01-01`,
    next: (day) => monthsLater(day, 12),
    label: (day) => day.slice(0, 4),
  },
];

export function activityCard(shown) {
  const perDay = tally(shown, (message) => message.day);
  perDay.delete("");
  const [unit, periods] = perDay.size > 1 ? byDate(perDay) : ["hour", byHour(shown)];
  const drawn = periods.reduce((sum, period) => sum + period.count, 0);
  if (!drawn) return card("Activity", null, nothing("These messages have no times."));

  const busiest = periods.reduce((best, period) => (period.count > best.count ? period : best));
  const rows = periods.filter(({ count }) => count).map(({ label, count, href }) => [link(href, "a", label), count]);
  return card(
    `Messages by ${unit}`,
    element("span.quiet", `Busiest: ${unit === "week" ? "the week of " : ""}${busiest.label}`),
    bars(periods, busiest.count),
    drawn < shown.length && element("p.quiet", `Not drawn: ${counted(shown.length - drawn, "message")} with no date.`),
    element("details", element("summary", "As a table"), table([`From the start of each ${unit}`, "Messages"], rows)),
  );
}

function byDate(perDay) {
  const dated = [...perDay.keys()].sort();
  const span = (dateOf(dated.at(-1)) - dateOf(dated[0])) / DAY_LENGTH;
  const unit = UNITS.find((one) => span / one.days < MOST_BARS);
  const periods = new Map();
  for (let from = unit.start(dated[0]); dateOf(from) <= dateOf(dated.at(-1)); from = unit.next(from)) {
    const href = filteredAddress("threads", { from, until: daysLater(unit.next(from), -1) });
    periods.set(from, { label: unit.label(from), count: 0, href });
  }
  for (const [day, count] of perDay) periods.get(unit.start(day)).count += count;
  return [unit.name, [...periods.values()]];
}

function byHour(shown) {
  const periods = Array.from({ length: 24 }, (_, hour) => ({ label: `${`${hour}`.padStart(2, "0")}:00`, count: 0 }));
  for (const message of shown.filter(({ time }) => time)) {
    const period = periods[Number(message.time.slice(0, 2)) % 24];
    period.count += 1;
    period.href ??= filteredAddress("messages", { at: message.number });
  }
  return periods;
}

/** For the eye and the mouse. The table has the same links, so the bars add no stops for the keyboard. */
function bars(periods, most) {
  const every = Math.ceil(periods.length / MOST_TICKS);
  const columns = periods.map(({ label, count, href }) => {
    const attributes = { tabindex: -1, title: `${label}: ${counted(count, "message")}`, "--share": count / most };
    return count ? withAttributes(attributes, link(href, "a")) : element("span");
  });
  const ticks = periods.flatMap(({ label }, at) =>
    at % every ? [] : withAttributes({ "--place": (at + 0.5) / periods.length }, element("span", label)),
  );
  const scale = element("div.scale", element("span", figure(most)), element("span", 0));
  return unspoken("div.chart", scale, element("div.bars", columns), element("div.ticks", ticks));
}
