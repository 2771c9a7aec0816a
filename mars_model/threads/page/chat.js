// The log, from the data in the page. A thread's number and a message's number are their places in these arrays.

const stored = JSON.parse(document.getElementById("chat").textContent);

export const threads = stored.threads.map(([channel], number) => ({
  number,
  channel: stored.labels[channel],
  messages: [],
}));

export const messages = [];
for (const [thread, parent, speaker, addressee, isSure, day, time, text] of stored.messages) {
  const message = {
    number: messages.length,
    thread: threads[thread],
    parent: parent === null ? null : messages[parent],
    speaker: stored.labels[speaker],
    addressee: stored.labels[addressee],
    answers: parent === null ? null : stored.labels[addressee],
    isSure,
    day: stored.labels[day] ?? "",
    time,
    text,
  };
  messages.push(message);
  message.thread.messages.push(message);
}

for (const thread of threads) {
  const [, question] = stored.threads[thread.number];
  thread.first = thread.messages[0];
  thread.title = question === null ? thread.first : messages[question];
  thread.isQuestion = question !== null;
  thread.isAnswered = thread.messages.some((message) => message.speaker !== thread.first.speaker);
}

export const bots = new Set(stored.bots.map((label) => stored.labels[label]));
export const channels = [...new Set(threads.map((thread) => thread.channel))].sort();
export const speakers = new Set(messages.map((message) => message.speaker));
export const days = [...new Set(messages.map((message) => message.day))].filter(Boolean).sort();

export const newestFirst = threads.toSorted(
  (one, other) =>
    compare(other.first.day, one.first.day) ||
    (one.first.day && compare(other.first.time, one.first.time)) ||
    other.number - one.number,
);

function compare(one, other) {
  return one < other ? -1 : Number(one > other);
}

export function peopleIn(thread) {
  return [...new Set(thread.messages.map((message) => message.speaker))];
}

export function isUnanswered(thread) {
  return thread.isQuestion && !thread.isAnswered;
}
