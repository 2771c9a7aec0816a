// What fits the search and the filters.

import { messages, newestFirst, speakers, threads } from "./chat.js";
import { filtersOf } from "./route.js";
import { patternsOf } from "./search.js";

let latest = {};

/** The `messages` that fit, their `threads`, and the first of them in each thread, by its number, in `hits`. */
export function selectionOf(route) {
  const key = JSON.stringify(filtersOf(route));
  if (latest.key !== key) {
    const fitting = messages.filter(testOf(route));
    const hits = new Array(threads.length).fill(null);
    for (const message of fitting) hits[message.thread.number] ??= message;
    latest = { key, messages: fitting, hits, threads: newestFirst.filter((thread) => hits[thread.number]) };
  }
  return latest;
}

function testOf({ q, channel, person, answers, from, until }) {
  const numbered = threads[q?.match(/^\s*#(\d+)\s*$/)?.[1]];
  const terms = patternsOf(q).map((pattern) => ({
    pattern,
    names: new Set([...speakers].filter((name) => pattern.test(name))),
  }));
  const hasTerms = ({ text, speaker }) => terms.every(({ pattern, names }) => pattern.test(text) || names.has(speaker));
  return (message) =>
    (!channel || message.thread.channel === channel) &&
    (!person || message.speaker === person) &&
    (!answers || message.answers === answers) &&
    (!from || message.day >= from) &&
    (!until || (message.day && message.day <= until)) &&
    (numbered ? message.thread === numbered : hasTerms(message));
}

/** How many items have each key. */
export function tally(items, keyOf) {
  const counts = new Map();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}
