// The first view: what needs attention.

const FIRST_OF_A_GROUP = 5;
const FIRST_CHANGES = 10;
const MATERIALITIES = ["non-blocking", "important", "blocking"];

function standingBar() {
  const counts = tally(base.records.map((record) => record.standing));
  const present = STANDINGS.filter((name) => counts.has(name));
  const share = (name) => {
    const part = el(`span.${name}`);
    part.style.flexGrow = counts.get(name);
    return part;
  };
  const key = (name) =>
    el(
      `a.standing.${name}`,
      { href: listHref({ standing: name }) },
      `${number(counts.get(name))} ${name}`,
    );
  return el("div.standings", el("div.bar", present.map(share)), el("div.legend", present.map(key)));
}

function concernRow(record, name) {
  const detail =
    name === "open" ? capital(record.materiality ?? "") : concernNote(concernOf(record, name));
  return row(record, detail && el("p.detail", detail));
}

function claim(id) {
  const record = byId.get(id);
  return el("li", titleLink(record), el("code", id), record.why && el("p.why", record.why));
}

function changeCards() {
  const card = (change) =>
    changeCard(change, paged("ul.claims", change.ids, claim, FIRST_OF_A_GROUP));
  return paged("ul.changes", base.changes, card, FIRST_CHANGES);
}

function group({ name, label, heading = label, tone, about, records }) {
  return el(
    `section.group.concern.${tone}`,
    el("header", el("h2", heading), el("p", about)),
    name === "drifted"
      ? changeCards()
      : paged("ul.rows", records, (record) => concernRow(record, name), FIRST_OF_A_GROUP),
  );
}

const tile = ({ name, label, tone, records }) =>
  el(
    `a.tile.${records.length ? tone : "none"}`,
    { href: listHref({ concern: name }) },
    el("strong", number(records.length)),
    label,
  );

const notWatched = () =>
  `${counted(base.unwatched, "anchor")} ${base.unwatched === 1 ? "is" : "are"} not being watched`;

// Code that nobody looked at is never an all clear.
function verdict(total) {
  if (total) return `${counted(total, "record")} need${total === 1 ? "s" : ""} attention`;
  if (base.codeIsElsewhere) return "Drift was not checked";
  return base.unwatched ? notWatched() : "Nothing needs attention";
}

const notices = () => [
  base.unwatched > 0 &&
    callout(
      "warn",
      "No stamp",
      el("a", { href: listHref({ concern: "unwatched" }) }, notWatched()),
      ". Only a stamped anchor notices a change to its code.",
      command(base.howToWatch),
    ),
  base.notices.map((text) => callout("warn", "Notice", text)),
];

function attentionView() {
  if (!base.records.length)
    return [
      heading("No records yet"),
      notices(),
      empty("This base is empty", "Write one with strauss-kb write."),
    ];
  const weight = (record) => MATERIALITIES.indexOf(record.materiality);
  const groups = Object.entries(CONCERNS).map(([name, concern]) => ({
    ...concern,
    name,
    records: base.records
      .filter((record) => concernOf(record, name))
      .sort((a, b) => weight(b) - weight(a)),
  }));
  const total = new Set(groups.flatMap((group) => group.records)).size;
  const lead = `${counted(base.records.length, "record")}, as they stood on ${day(base.madeAt)}.`;
  return [
    el("div.hero", heading(verdict(total), lead), standingBar()),
    el(
      "div.tiles",
      groups.filter(({ name, records }) => name !== "unchecked" || records.length).map(tile),
    ),
    notices(),
    total
      ? groups.filter(({ records }) => records.length).map(group)
      : el("section.group", el("header", el("h2", "Records")), rows(byStanding(base.records))),
  ];
}
