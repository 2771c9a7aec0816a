// The views that show messages: one thread, and the log in its own order.

import { messages, peopleIn, threads } from "./chat.js";
import {
  avatar,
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
  withAttributes,
} from "./parts.js";
import { addressOf, filteredAddress } from "./route.js";
import { statusOf } from "./threads.js";
import { counted, dayName, rangeName, timeName } from "./words.js";

const MESSAGES_ON_A_PAGE = 100;
const QUOTE_LENGTH = 90;
const LENGTH_IN_THE_LOG = 1000; // a thread shows all of a message

export function threadView({ number }) {
  return /^\d+$/.test(number) && threads[number] ? wholeThread(threads[number]) : null;
}

export function messageView({ number }) {
  return /^\d+$/.test(number) && messages[number] ? wholeThread(messages[number].thread, messages[number]) : null;
}

function wholeThread(thread, wanted) {
  const { number, channel, first } = thread;
  const last = thread.messages.at(-1);
  const size = `${counted(thread.messages.length, "message")}, ${counted(peopleIn(thread).length, "person", "people")}`;
  const span = rangeName(
    timeName(first),
    last.day === first.day && last.time !== first.time ? last.time : timeName(last),
  );
  const facts = element(
    "p.facts",
    statusOf(thread),
    link(addressOf({ view: "threads", channel }), "a", element("bdi", channel)),
    element("span", span || "no date"),
    element("span", size),
  );
  const actions = element(
    "div.toolbar",
    link(filteredAddress("threads"), "a.button.leave", unspoken("span", "← "), "Back to the list"),
    link(addressOf({ view: "messages", channel, at: (wanted ?? first).number }), "a.button", "Show in the channel"),
  );
  const addressOfPage = (page) => filteredAddress("thread", { number, page });
  const draw = (some) => transcript(some, wanted, true);
  return {
    title: `Thread ${number}`,
    summary: size,
    content: [
      actions,
      heading(`Thread #${number}`, facts),
      ...paged(thread.messages, MESSAGES_ON_A_PAGE, draw, { wanted, addressOfPage }),
    ],
  };
}

export function messagesView(route, selection) {
  const wanted = messages[route.at];
  const summary = counted(selection.messages.length, "message");
  const draw = (some) =>
    some.length ? transcript(some, wanted, false) : element("div.card", nothing("No message fits."));
  return {
    title: "Messages",
    summary,
    content: [
      heading("Messages", element("p.quiet", `${summary}, by channel and time`)),
      ...paged(selection.messages, MESSAGES_ON_A_PAGE, draw, { wanted }),
    ],
  };
}

/** Under a heading for each channel and day. */
function transcript(some, wanted, isOneThread) {
  const node = element("div.card.flush");
  some.forEach((message, at) => {
    const before = some[at - 1];
    if (message.day !== before?.day || message.thread.channel !== before.thread.channel) {
      const day = element("span", dayName(message.day));
      node.append(element("h2.day", element("bdi", message.thread.channel), " ", day), element("ol.messages"));
    }
    const row = messageRow(message, isOneThread && message.parent !== before, isOneThread);
    node.lastChild.append(message === wanted ? withAttributes({ id: "wanted", tabindex: -1 }, row) : row);
  });
  return node;
}

function messageRow(message, quotesParent, isOneThread) {
  const { number, speaker, addressee, parent, thread, text } = message;
  const time = message.time || "link";
  const own = link(addressOf({ view: "message", number }), "a.where", !isOneThread && threadTag(thread), time);
  const label = `${time}: this message of ${speaker}, in thread ${thread.number}`;
  return element(
    "li",
    avatar(speaker),
    element(
      "p.who",
      element("b", nameOf(speaker)),
      addressee && element("span.quiet", unspoken("span", " → "), spoken(" to "), element("bdi", addressee)),
      addressee && !message.isSure && element("small.quiet", " (unsure)"),
    ),
    withAttributes({ "aria-label": label, title: "A link to this message in its thread" }, own),
    parent && quotesParent && quoteOf(parent),
    element("div.text", excerpt(text, isOneThread ? Infinity : LENGTH_IN_THE_LOG)),
  );
}

function quoteOf(parent) {
  const said = [element("b", element("bdi", parent.speaker)), " ", ...excerpt(parent.text, QUOTE_LENGTH)];
  return link(filteredAddress("message", { number: parent.number }), "a.quote", spoken("In reply to "), said);
}
