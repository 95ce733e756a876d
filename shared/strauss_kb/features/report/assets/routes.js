// The address after `#` says what is shown, so any view can be linked to.

const VIEWS = new Map([
  ["", attentionView],
  ["records", recordsView],
  ["record", recordView],
  ["files", filesView],
  ["timeline", timelineView],
]);
const search = document.getElementById("search");
const pageTitle = document.title;

function route() {
  const [, view, id, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)/);
  // Unlike decodeURIComponent, this does not throw on a mistyped address.
  const decoded = new URLSearchParams(`id=${id}`).get("id");
  return { view: VIEWS.has(view) ? view : "", id: decoded, filters: new URLSearchParams(query) };
}

function draw() {
  const { view, id, filters } = route();
  main.replaceChildren(el("div", VIEWS.get(view)(id, filters)));
  search.value = filters.get("q") ?? "";
  document.title = `${main.querySelector("h1").textContent} · ${pageTitle}`;
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.ariaCurrent = tab.dataset.view === (view === "record" ? "records" : view) ? "page" : null;
  }
}

function arrive() {
  leavePlace();
  draw();
  enterPlace();
}

// Refining a list replaces its history entry, so Back does not retrace every keystroke.
function refine(name, value) {
  const { view, filters } = route();
  if (value) filters.set(name, value);
  else filters.delete(name);
  if (view === "records") {
    history.replaceState(history.state, "", listHref(filters));
    refillRecords(filters, name);
    scrollTo(0, 0);
  } else {
    history.pushState(null, "", listHref({ [name]: value }));
    arrive();
  }
}

const selectFirst = () => steps()[0]?.focus();
const KEYS = { "/": () => (search.focus(), search.select()), j: () => move(1), k: () => move(-1) };
const SEARCH_KEYS = { Enter: selectFirst, ArrowDown: selectFirst, Escape: () => main.focus() };

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("select") && event.key !== "/") return;
  const act = (event.target === search ? SEARCH_KEYS : KEYS)[event.key];
  if (act) {
    event.preventDefault();
    act();
  }
});
addEventListener("hashchange", () => {
  arrive();
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
});
search.addEventListener("input", () => refine("q", search.value));
document.getElementById("made").textContent =
  `Made by strauss-kb report on ${day(base.madeAt)}. Times are in your time zone, ${ZONE}.`;
arrive();
indexInSlices();
