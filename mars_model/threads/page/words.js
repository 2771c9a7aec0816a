// Numbers and dates in words. Times are shown as the log has them, in no other zone.

const NUMBERS = new Intl.NumberFormat("en");
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export function figure(number) {
  return NUMBERS.format(number);
}

export function counted(number, one, many = `${one}s`) {
  return `${figure(number)} ${number === 1 ? one : many}`;
}

export function monthName(day) {
  return `${MONTHS[day.slice(5, 7) - 1]} ${day.slice(0, 4)}`;
}

export function dayName(day) {
  return day && `${Number(day.slice(8))} ${monthName(day)}`;
}

export function timeName({ day, time }) {
  return [dayName(day), time].filter(Boolean).join(", ");
}

export function rangeName(first, last) {
  return first === last ? first : `${first} to ${last}`;
}
