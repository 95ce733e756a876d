// The data, its indexes, and the one way an element is made. The scripts share one module scope.

const base = JSON.parse(document.getElementById("data").textContent);
// The data leaves out lists that are empty.
const LISTS = "tags verified verify concerns anchors files sources links replacedBy heads".split(
  " ",
);
const byId = new Map(base.records.map((record) => [record.id, record]));

for (const record of base.records) {
  for (const list of [...LISTS, "backlinks", "replaces"]) record[list] ??= [];
}
for (const record of base.records) {
  for (const { target, rel } of record.links)
    byId.get(target)?.backlinks.push({ target: record.id, rel });
  for (const id of record.replacedBy) byId.get(id).replaces.push(record.id);
}

const STANDINGS = ["current", "open", "unsettled", "superseded", "rejected"];
const CONCERNS = {
  drifted: {
    label: "Drifted",
    heading: "Changes to judge",
    tone: "bad",
    about: "Each change to anchored code, with the records that it puts in doubt.",
  },
  "source-changed": {
    label: "Source changed",
    tone: "warn",
    about: "What these records were taken from has changed.",
  },
  expired: {
    label: "Expired",
    tone: "warn",
    about: "These records are past the date when someone should look again.",
  },
  open: {
    label: "Open",
    heading: "Open questions and risks",
    tone: "info",
    about: "Nobody has resolved these yet.",
  },
  conflict: {
    label: "In conflict",
    tone: "bad",
    about: "These records say different things under one key.",
  },
  unchecked: {
    label: "Unchecked",
    tone: "quiet",
    about: "These anchors could not be held against their code.",
  },
};
// These two are shown on a record and can be filtered by, but put it in no group.
const ALL_CONCERNS = {
  ...CONCERNS,
  unwatched: { label: "Not watched", tone: "quiet" },
  chain: { label: "Broken chain", tone: "warn" },
};

// Children that are strings become text nodes, so a record's words never become markup.
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

// el("a.row.quiet", { href }, ...children); the attributes may be left out.
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return filled(
    document.createElement(tag),
    { class: classes.join(" ") || null, ...attributes },
    rest,
  );
}

function refill(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const spoken = (word) => word.replaceAll(/[-_]/g, " ");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const recordHref = (id) => `#/record/${encodeURIComponent(id)}`;
const listHref = (filters) => `#/records?${new URLSearchParams(filters)}`;
const concernOf = (record, kind) => record.concerns.find((concern) => concern.kind === kind);
const phrase = (rel) => own(base.phrases, rel) ?? spoken(rel);
const filesHref = (path) => `#/files/${path.split("/").map(encodeURIComponent).join("/")}`;
const own = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);
const byStanding = (records) =>
  records.toSorted((a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing));

function once(make) {
  let made;
  return () => (made ??= make());
}

// A browser may refuse storage. The page then works, and only forgets.
function stored(storage, key, value) {
  try {
    if (value === undefined) return JSON.parse(window[storage].getItem(`strauss-kb ${key}`));
    window[storage].setItem(`strauss-kb ${key}`, JSON.stringify(value));
  } catch {}
  return null;
}

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
