// Shows the view of the address, and keeps the reader's place in each entry of the browser's history.

import { fields, filterChips, prepareControls, updateControls } from "./controls.js";
import { messagesView, messageView, threadView } from "./messages.js";
import { channelsView, overview } from "./overview.js";
import { element, heading, link } from "./parts.js";
import { peopleView } from "./people.js";
import { changedAddress, currentRoute, filteredAddress } from "./route.js";
import { selectionOf } from "./select.js";
import { threadsView, unansweredView } from "./threads.js";

const VIEWS = new Map([
  ["overview", overview],
  ["threads", threadsView],
  ["unanswered", unansweredView],
  ["people", peopleView],
  ["channels", channelsView],
  ["messages", messagesView],
  ["thread", threadView],
  ["message", messageView],
]);
const SEARCHED_IN_PLACE = ["threads", "unanswered", "messages"];
const main = document.getElementById("main");
const logName = document.title;

function isInThread() {
  return ["thread", "message"].includes(currentRoute().view);
}

function missingView() {
  const advice = element("p", "The link may be for another log. ", link("#overview", "a", "Go to the overview."));
  return { title: "Not found", summary: "", content: [heading("This page has no such view", advice)] };
}

function draw(typedIn) {
  const route = currentRoute();
  const selection = selectionOf(route);
  const { title, summary, content } = VIEWS.get(route.view)?.(route, selection) ?? missingView();
  const [first, ...rest] = content;
  main.replaceChildren(...[first, !isInThread() && filterChips(route), ...rest].filter(Boolean));
  updateControls(route, selection, typedIn);
  document.title = `${title} · ${logName}`;
  document.getElementById("status").textContent = summary;
}

/** Draws the view, and goes to where the reader was in it, or else to its message or its top. */
function arrive() {
  draw();
  const { scroll, focused, unfolded = [] } = history.state ?? {};
  const wanted = document.getElementById("wanted");
  for (const [at, details] of main.querySelectorAll("details").entries()) details.open = unfolded[at];
  (main.querySelectorAll("a")[focused] ?? wanted ?? main.querySelector("h1")).focus({ preventScroll: true });
  if (scroll === undefined && wanted)
    wanted.scrollIntoView({ block: wanted.offsetHeight > innerHeight / 2 ? "start" : "center" });
  else scrollTo(0, scroll ?? 0);
}

function keepPlace(active = document.activeElement) {
  const focused = [...main.querySelectorAll("a")].indexOf(active);
  const unfolded = [...main.querySelectorAll("details")].map((details) => details.open);
  history.replaceState({ ...history.state, scroll: scrollY, focused, unfolded }, "");
}

/** `stepsFromList` counts the entries since the last list, and is 0 if the reader came straight to a thread. */
function follow(anchor) {
  const steps = history.state?.stepsFromList ?? 0;
  if (anchor.hash === location.hash) {
    history.replaceState({ stepsFromList: steps }, "");
  } else {
    keepPlace(anchor);
    history.pushState({ stepsFromList: isInThread() ? steps && steps + 1 : 1 }, "", anchor.hash);
  }
  arrive();
}

function leaveThread() {
  const steps = history.state?.stepsFromList;
  if (steps) history.go(-steps);
  else follow(main.querySelector(".leave"));
}

/** All that is typed into one field in a row makes one entry of the history. */
function setFilter(name, value) {
  const route = currentRoute();
  if (value === (route[name] ?? "")) return;
  const stays = name === "q" ? SEARCHED_IN_PLACE.includes(route.view) : !isInThread();
  const address = stays ? changedAddress({ [name]: value }) : filteredAddress("threads", { [name]: value });
  if (history.state?.typedIn === name && name !== "channel") {
    history.replaceState({ typedIn: name }, "", address);
  } else {
    keepPlace();
    history.pushState({ typedIn: name }, "", address);
  }
  draw(name);
  scrollTo(0, 0);
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (anchor.matches(".skip")) main.focus();
  else if (anchor.matches(".leave")) leaveThread();
  else follow(anchor);
});

document.addEventListener("keydown", (event) => {
  if (event.target.closest("form") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && main.querySelector(".leave")) leaveThread();
  if (event.key === "/") {
    event.preventDefault();
    fields.q.focus();
    fields.q.select();
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  main.querySelector("h1").focus();
});

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("scrollend", () => keepPlace());
prepareControls(setFilter);
if (location.hash || history.state) arrive();
else draw();
