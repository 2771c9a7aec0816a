// Lists of threads.

import { isUnanswered, peopleIn } from "./chat.js";
import {
  avatar,
  choices,
  chosenOf,
  element,
  excerpt,
  heading,
  link,
  nameOf,
  nothing,
  paged,
  spoken,
  threadTag,
  unspoken,
} from "./parts.js";
import { currentRoute, filteredAddress } from "./route.js";
import { counted, figure, timeName } from "./words.js";

const THREADS_ON_A_PAGE = 50;
const TITLE_LENGTH = 160;
const MOST_AVATARS = 4;
const KINDS = { all: "All", questions: "Questions", answered: "Answered" };
const KIND_TESTS = {
  all: () => true,
  questions: (thread) => thread.isQuestion,
  answered: (thread) => thread.isQuestion && thread.isAnswered,
};
const ORDERS = { newest: "Newest", oldest: "Oldest", longest: "Longest" };
const SORTERS = {
  newest: (list) => list,
  oldest: (list) => list.toReversed(),
  longest: (list) => list.toSorted((one, other) => other.messages.length - one.messages.length),
};

export function threadsView(_route, selection) {
  const listed = selection.threads.filter(KIND_TESTS[chosenOf("kind", KINDS)]);
  return listView("Threads", counted(listed.length, "thread"), listed, selection, choices("Kind", "kind", KINDS));
}

export function unansweredView(_route, selection) {
  const listed = selection.threads.filter(isUnanswered);
  const summary = `${counted(listed.length, "question")} to which nobody else replied`;
  return listView("Unanswered questions", summary, listed, selection, null);
}

function listView(title, summary, listed, selection, kinds) {
  const sorted = SORTERS[chosenOf("order", ORDERS)](listed);
  const draw = (some) =>
    element("div.card.flush", some.length ? threadList(some, selection) : nothing("No thread fits."));
  return {
    title,
    summary,
    content: [
      heading(title, element("p.quiet", summary)),
      element("div.toolbar", kinds, choices("Order", "order", ORDERS)),
      ...paged(sorted, THREADS_ON_A_PAGE, draw),
    ],
  };
}

export function threadList(some, selection) {
  const rows = some.map((thread) => threadRow(thread, selection.hits[thread.number]));
  return element("ol.threads", rows);
}

/** A search or a pair of people may have found a later message. The row then shows it too, and leads to it. */
function threadRow(thread, hit) {
  const { q, answers } = currentRoute();
  const showsHit = (q || answers) && hit !== thread.title;
  const href = filteredAddress(showsHit ? "message" : "thread", { number: (showsHit ? hit : thread).number });
  const [people, size] = [peopleIn(thread), thread.messages.length];
  const more = people.length - MOST_AVATARS;
  const facts = [element("bdi", thread.channel), element("span", nameOf(thread.first.speaker))];
  return element(
    "li",
    threadTag(thread),
    element(
      "div.about",
      link(href, "a.title", excerpt(thread.title.text, TITLE_LENGTH)),
      showsHit && element("p.hit", element("b", nameOf(hit.speaker)), " ", excerpt(hit.text, TITLE_LENGTH)),
      element("p.facts", statusOf(thread), facts, element("span", timeName(thread.first) || "no date")),
    ),
    unspoken("span.faces", people.slice(0, MOST_AVATARS).map(avatar), more > 0 && element("small", `+${more}`)),
    element(
      "span.size",
      element("b", figure(size)),
      size === 1 ? " message" : " messages",
      spoken(`, ${counted(people.length, "person", "people")}`),
    ),
  );
}

export function statusOf(thread) {
  if (!thread.isQuestion) return null;
  return thread.isAnswered ? element("span.pill.good", "Answered") : element("span.pill.warning", "Unanswered");
}
