// Pieces that several views share.

const PAGE = 50;
const ANCHOR_TONES = {
  match: "good",
  changed: "bad",
  gone: "bad",
  moved: "warn",
  light: "warn",
  nearby: "warn",
  "wrong-code": "warn",
};
const DIFF_LINES = { "+": "added", "-": "removed", "@": "cut", "…": "cut" };

const badge = (text, tone) => el(`span.badge.${tone}`, text);
const standing = (record) => el(`span.standing.${record.standing}`, capital(record.standing));
const kind = (record) => el("span.kind", spoken(record.type));
const heading = (title, lead) => el("header.heading", el("h1", title), lead && el("p", lead));
const empty = (title, hint) => el("div.empty", el("strong", title), el("p", hint));

const callout = (tone, label, ...words) =>
  el(`div.callout.${tone}`, el("strong", label), el("div", words));
const pathCode = (path) =>
  el(
    "code",
    path.split(/(?<=[/#])/).map((part) => [part, el("wbr")]),
  );
const listed = (items) => items.map((item, at) => [at > 0 && ", ", item]);

function recordLink(id) {
  const record = byId.get(id);
  return record
    ? el("a", { href: recordHref(id) }, record.title)
    : el("code", { title: "Not in this base" }, id);
}

// Only what has been asked for is drawn, so a list costs the same however long it is.
function paged(selector, items, draw, first = PAGE) {
  const list = el(`${selector}.paged`);
  const more = el("button.more", {
    type: "button",
    click: () => add(PAGE)?.querySelector(".step, a")?.focus(),
  });
  function add(count) {
    const from = list.childElementCount;
    list.append(...items.slice(from, from + count).map((item, at) => draw(item, from + at)));
    const left = items.length - list.childElementCount;
    more.textContent = left > PAGE ? `Show ${PAGE} more of ${number(left)}` : `Show ${left} more`;
    more.hidden = !left;
    return list.children[from];
  }
  add(first);
  list.growTo = (length) => add(Math.max(length - list.childElementCount, 0));
  return [list, more];
}

const titleLink = (record) => el("a.title.step", { href: recordHref(record.id) }, record.title);

function row(record, ...details) {
  const flags = record.concerns.filter(
    (concern) => concern.kind !== "open" && concern.kind in CONCERNS,
  );
  const now =
    record.heads.length > 0 && el("p.aside", "Now: ", listed(record.heads.map(recordLink)));
  return el(
    "li.row",
    kind(record),
    el("div.words", titleLink(record), record.why && el("p.why", record.why), now, details),
    el(
      "div.flags",
      flags.map(({ kind }) => badge(CONCERNS[kind].label, CONCERNS[kind].tone)),
      standing(record),
    ),
  );
}

const rows = (records) => paged("ul.rows", records, (record) => row(record));

function command(text) {
  const code = el("code", text);
  async function copy({ target }) {
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      target.textContent = "Selected";
    }
  }
  const blur = ({ target }) => (target.textContent = "Copy");
  return el("div.command", code, el("button", { type: "button", click: copy, blur }, "Copy"));
}

function listing({ diff, code }) {
  const line = (text) => el(`span.${(diff && DIFF_LINES[text[0]]) || "same"}`, text || " ");
  const text = diff || code;
  return text && el("pre.diff", { tabindex: 0 }, el("code", text.split("\n").map(line)));
}

const placeCaption = (label, state, note) =>
  el(
    "header",
    badge(capital(spoken(state)), ANCHOR_TONES[state] ?? "quiet"),
    pathCode(label),
    note && el("span.note", note),
  );

const changeCard = (change, records) =>
  el(
    "li.place.change",
    placeCaption(change.anchor, change.grade, change.what),
    change.remarks.map((text) => el("p.aside", text)),
    listing(change),
    records,
    command(change.next),
  );

const concernNote = ({ note, others }) =>
  others ? ["Against ", listed(others.map(recordLink))] : note;
