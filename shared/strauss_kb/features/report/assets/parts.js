// Pieces that several views share.

const PAGE = 50;
const ANCHOR_TONES = {
  match: "good",
  changed: "bad",
  gone: "bad",
  moved: "warn",
  cosmetic: "warn",
  light: "warn",
  nearby: "warn",
  overloaded: "warn",
  "wrong-code": "warn",
};
const DIFF_LINES = { "+": "added", "-": "removed", "…": "cut" };

const badge = (text, tone) => el(`span.badge.${tone}`, text);
const standing = (record) => el(`span.standing.${record.standing}`, capital(record.standing));
const kind = (record) => el("span.kind", spoken(record.type));
const heading = (title, lead) => el("header.heading", el("h1", title), lead && el("p", lead));
const empty = (title, hint) => el("div.empty", el("strong", title), el("p", hint));

function recordLink(id) {
  const record = byId.get(id);
  return record
    ? el("a", { href: recordHref(id) }, record.title)
    : el("code", { title: "Not in this base" }, id);
}

// Only what has been asked for is drawn, so a list costs the same however long it is.
function paged(selector, items, draw, first = PAGE) {
  const list = el(selector);
  const more = el("button.more", {
    type: "button",
    click: () => add(PAGE)?.querySelector("a")?.focus(),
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
  return [list, more];
}

const titleLink = (record) => el("a.title.step", { href: recordHref(record.id) }, record.title);

function row(record, ...details) {
  const flags = record.concerns.filter(
    (concern) => concern.kind !== "open" && concern.kind in CONCERNS,
  );
  return el(
    "li.row",
    kind(record),
    el("div.words", titleLink(record), record.why && el("p.why", record.why), details),
    el(
      "div.flags",
      flags.map(({ kind }) => badge(CONCERNS[kind].label, CONCERNS[kind].tone)),
      standing(record),
    ),
  );
}

function diffLines(diff) {
  if (diff.status !== "ok")
    return el(
      "p.aside",
      "The code as it was stamped is not in git's history, so there is no diff.",
    );
  const line = (text) => el(`span.${DIFF_LINES[text[0]] ?? "same"}`, text);
  return el("pre.diff", { tabindex: 0 }, el("code", diff.unified.split("\n").slice(1).map(line)));
}

function place({ label, state, note, diff, next }) {
  const size = diff?.status === "ok" && [
    el("ins", `+${diff.added}`),
    el("del", `−${diff.removed}`),
  ];
  return el(
    "figure.place",
    el(
      "figcaption",
      el("code", label),
      note && el("span.note", note),
      size,
      badge(capital(state), ANCHOR_TONES[state] ?? "quiet"),
    ),
    diff && diffLines(diff),
    next && el("p.aside", "Next: ", el("code", next)),
  );
}

const concernNote = ({ note, others }) =>
  others ? ["Against ", others.map((id, at) => [at > 0 && ", ", recordLink(id)])] : note;
