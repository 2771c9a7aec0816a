// The first view: activity, unanswered questions, and who answers whom.

import { activityCard } from "./activity.js";
import { channels, isUnanswered } from "./chat.js";
import { card, element, heading, link, nothing, paged, table } from "./parts.js";
import { helpersIn, helpersTable, pairsIn, pairsTable } from "./people.js";
import { filteredAddress } from "./route.js";
import { tally } from "./select.js";
import { threadList } from "./threads.js";
import { counted, dayName, figure, rangeName } from "./words.js";

const FIRST_QUESTIONS = 4;
const FIRST_ROWS = 6;
const CHANNELS_ON_A_PAGE = 50;

export function overview(route, selection) {
  const questions = selection.threads.filter((thread) => thread.isQuestion);
  const unanswered = questions.filter(isUnanswered);
  const [helpers, pairs, places] = [helpersIn(selection), pairsIn(route, selection), channelsIn(selection)];
  const dated = [...new Set(selection.messages.map((message) => message.day))].filter(Boolean).sort();
  const span = dated.length ? `, ${rangeName(dayName(dated[0]), dayName(dated.at(-1)))}` : "";
  const summary = `${counted(selection.messages.length, "message")} in ${counted(places.length, "channel")}${span}`;
  const answered = filteredAddress("threads", { kind: "answered" });

  const tiles = element(
    "div.tiles",
    tile(filteredAddress("threads"), selection.threads.length, "Threads"),
    tile(answered, questions.length - unanswered.length, "Answered questions"),
    tile(filteredAddress("unanswered"), unanswered.length, "Unanswered questions"),
    tile(filteredAddress("people"), helpers.length, "People"),
  );
  const waiting = unanswered.length
    ? threadList(unanswered.slice(0, FIRST_QUESTIONS), selection)
    : nothing(questions.length ? "Every question got a reply." : "No thread opens with a question.");
  const all = (items, noun, view, more) =>
    items.length > 0 && link(filteredAddress(view, more), "a", `See all ${counted(items.length, ...noun)}`);
  const cards = [
    activityCard(selection.messages),
    card("Latest unanswered questions", all(unanswered, ["question"], "unanswered"), waiting),
    element(
      "div.pair",
      card("Who helps", all(helpers, ["person", "people"], "people"), helpersTable(helpers.slice(0, FIRST_ROWS))),
      card(
        "Who answers whom",
        all(pairs, ["pair"], "people", { list: "pairs" }),
        pairsTable(pairs.slice(0, FIRST_ROWS)),
      ),
    ),
    channels.length > 1 &&
      card("Busiest channels", all(places, ["channel"], "channels"), channelsTable(places.slice(0, FIRST_ROWS))),
  ];
  const body = selection.messages.length ? [tiles, ...cards] : [element("div.card", nothing("There are no messages."))];
  return { title: "Overview", summary, content: [heading("Overview", element("p.quiet", summary)), ...body] };
}

export function channelsView(_route, selection) {
  const places = channelsIn(selection);
  const summary = counted(places.length, "channel");
  const pages = paged(places, CHANNELS_ON_A_PAGE, (some) => element("div.card", channelsTable(some)));
  return { title: "Channels", summary, content: [heading("Channels", element("p.quiet", summary)), ...pages] };
}

function tile(href, number, label) {
  return link(href, "a.card.tile", element("b", figure(number)), " ", element("span", label));
}

function channelsIn(selection) {
  const said = tally(selection.messages, (message) => message.thread.channel);
  const places = [...Map.groupBy(selection.threads, (thread) => thread.channel)];
  return places
    .map(([channel, own]) => ({ channel, own, said: said.get(channel) }))
    .sort((one, other) => other.said - one.said);
}

function channelsTable(places) {
  const rows = places.map(({ channel, own, said }) => [
    link(filteredAddress("threads", { channel }), "a", element("bdi", channel)),
    own.length,
    own.filter(isUnanswered).length,
    said,
  ]);
  return table(["Channel", "Threads", "Unanswered", "Messages"], rows);
}
