// Who helps, and who answers whom.

import { peopleIn } from "./chat.js";
import {
  avatar,
  choices,
  chosenOf,
  element,
  heading,
  link,
  nameOf,
  nothing,
  paged,
  spoken,
  table,
  unspoken,
} from "./parts.js";
import { filteredAddress } from "./route.js";
import { tally } from "./select.js";
import { counted } from "./words.js";

const PEOPLE_ON_A_PAGE = 50;
const LISTS = { people: "Who helps", pairs: "Who answers whom" };

export function peopleView(route, selection) {
  const showsPairs = chosenOf("list", LISTS) === "pairs";
  const rows = showsPairs ? pairsIn(route, selection) : helpersIn(selection);
  const summary = showsPairs ? counted(rows.length, "pair") : counted(rows.length, "person", "people");
  const draw = (some) => element("div.card", showsPairs ? pairsTable(some) : helpersTable(some));
  return {
    title: LISTS[chosenOf("list", LISTS)],
    summary,
    content: [
      heading("People", element("p.quiet", summary)),
      choices("List", "list", LISTS),
      ...paged(rows, PEOPLE_ON_A_PAGE, draw),
    ],
  };
}

/** Everyone who speaks in the selection. Those who replied to the most questions of others come first. */
export function helpersIn(selection) {
  const people = new Map();
  for (const [name, said] of tally(selection.messages, (message) => message.speaker)) {
    people.set(name, { name, said, asked: 0, answered: 0 });
  }
  for (const thread of selection.threads.filter((one) => one.isQuestion)) {
    for (const name of peopleIn(thread).filter((one) => people.has(one))) {
      people.get(name)[name === thread.first.speaker ? "asked" : "answered"] += 1;
    }
  }
  return [...people.values()].sort((one, other) => other.answered - one.answered || other.said - one.said);
}

/** With a filter for a person, also those who answer that person. */
export function pairsIn({ person, answers }, selection) {
  const theirs = (thread) => thread.messages.filter((message) => message.answers === person);
  const received = person && !answers ? selection.threads.flatMap(theirs) : [];
  const replies = selection.messages.filter((message) => message.answers).concat(received);
  const pairs = [];
  for (const [speaker, own] of Map.groupBy(replies, (reply) => reply.speaker)) {
    for (const [other, count] of tally(own, (reply) => reply.answers)) pairs.push({ speaker, other, count });
  }
  return pairs.sort((one, other) => other.count - one.count);
}

export function helpersTable(people) {
  if (!people.length) return nothing("Nobody speaks here.");
  const rows = people.map(({ name, answered, asked, said }) => [
    link(filteredAddress("threads", { person: name }), "a.person", avatar(name), element("span", nameOf(name))),
    answered,
    asked,
    said,
  ]);
  return table(["Person", "Questions answered", "Asked", "Messages"], rows);
}

export function pairsTable(pairs) {
  if (!pairs.length) return nothing("Nobody answers anyone here.");
  const rows = pairs.map(({ speaker, other, count }) => {
    const names = element("span", nameOf(speaker), unspoken("span.quiet", " → "), spoken(" answers "), nameOf(other));
    return [
      link(filteredAddress("threads", { person: speaker, answers: other }), "a.person", avatar(speaker), names),
      count,
    ];
  });
  return table(["Pair", "Replies"], rows);
}
