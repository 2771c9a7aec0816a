const rows = [...document.querySelectorAll("main .row")];
const back = document.getElementById("back");
let anchor = null;

function show(kind, value, around) {
  for (const row of rows) row.hidden = kind !== null && row.dataset[kind] !== value;
  for (const heading of document.querySelectorAll("main h2")) heading.hidden = kind !== null;
  for (const button of document.querySelectorAll("aside button")) {
    button.classList.toggle("chosen", kind !== null && button.dataset[kind] === value);
  }
  const shown = rows.filter((row) => !row.hidden);
  back.hidden = kind === null;
  back.textContent = `Showing ${shown.length} of ${rows.length} messages. Show all (Esc)`;
  anchor = around || shown[0];
  anchor?.scrollIntoView({ block: "center" });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button === back) {
    show(null, null, anchor);
  } else if (button) {
    const kind = "pair" in button.dataset ? "pair" : "thread";
    show(kind, button.dataset[kind], button.closest(".row"));
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && show(null, null, anchor));
