// The data, its indexes, and the one way an element is made. The scripts share one module scope.

const base = JSON.parse(document.getElementById("data").textContent);
const LISTS = ["tags", "verified", "concerns", "anchors", "sources", "links", "replacedBy"];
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
    tone: "bad",
    about: "The code has changed since these records were anchored to it.",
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

const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const spoken = (word) => word.replaceAll(/[-_]/g, " ");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const recordHref = (id) => `#/record/${encodeURIComponent(id)}`;
const listHref = (filters) => `#/records?${new URLSearchParams(filters)}`;
const concernOf = (record, kind) => record.concerns.find((concern) => concern.kind === kind);
const phrase = (rel) => (Object.hasOwn(base.phrases, rel) ? base.phrases[rel] : spoken(rel));

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const day = (text) => (Number.isNaN(Date.parse(text)) ? text : DAY.format(new Date(text)));

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
