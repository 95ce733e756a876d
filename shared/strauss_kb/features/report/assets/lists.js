// The views of many records: attention, search and the timeline.

const FIRST_OF_A_GROUP = 5;
const MATERIALITIES = ["non-blocking", "important", "blocking"];
const OPERATIONS = {
  write: "Written",
  supersede: "Superseded",
  verify: "Verified",
  answer: "Answered",
  edit: "Edited",
};
const FILTERS = {
  type: (record) => [record.type],
  standing: (record) => [record.standing],
  tag: (record) => record.tags,
  concern: (record) => record.concerns.map((concern) => concern.kind),
};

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
  if (name === "open")
    return row(record, record.materiality && el("p.detail", capital(record.materiality)));
  if (name !== "drifted") return row(record, el("p.detail", concernNote(concernOf(record, name))));
  const drifted = record.anchors.filter(({ state }) => state !== "match" && state in ANCHOR_TONES);
  return row(record, drifted.map(place));
}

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
  const tile = ({ name, label, tone, records }) =>
    el(
      `a.tile.${records.length ? tone : "none"}`,
      { href: listHref({ concern: name }) },
      el("strong", number(records.length)),
      label,
    );
  const group = ({ name, label, heading = label, tone, about, records }) =>
    el(
      `section.group.${tone}`,
      el("header", el("h2", heading), el("p", about)),
      paged("ul.rows", records, (record) => concernRow(record, name), FIRST_OF_A_GROUP),
    );
  const title = total
    ? `${counted(total, "record")} need${total === 1 ? "s" : ""} attention`
    : "Nothing needs attention";
  return [
    el(
      "div.hero",
      heading(
        title,
        `${counted(base.records.length, "record")}, as they stood on ${day(base.madeAt)}.`,
      ),
      standingBar(),
    ),
    el(
      "div.tiles",
      groups.filter(({ name, records }) => name !== "unchecked" || records.length).map(tile),
    ),
    notices(),
    total
      ? groups.filter(({ records }) => records.length).map(group)
      : [
          el(
            "section.group",
            el("header", el("h2", "Records")),
            paged("ul.rows", found("", base.records), (record) => row(record)),
          ),
        ],
  ];
}

const notices = () =>
  base.notices.map((text) => el("p.callout.warn", el("strong", "Notice"), el("span", text)));

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };

function wordsOf(record) {
  const body = record.html
    .replace(/<[^>]*>/g, "")
    .replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);
  const places = [
    ...record.anchors.map((anchor) => anchor.label),
    ...record.sources.map((source) => source.resource),
  ];
  return [record.id, record.title, record.why, ...record.tags, ...places, body]
    .join("\n")
    .toLowerCase();
}

// Records with every word: those with more of them in the title first, then by standing.
function found(query, records) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return records
    .filter((record) => words.every((word) => (record.words ??= wordsOf(record)).includes(word)))
    .map((record) => {
      const inTitle = words.filter((word) => record.title.toLowerCase().includes(word)).length;
      return { record, rank: STANDINGS.indexOf(record.standing) - inTitle * STANDINGS.length };
    })
    .sort((a, b) => a.rank - b.rank)
    .map(({ record }) => record);
}

function filterMenu(name, filters) {
  const counts = tally(base.records.flatMap(FILTERS[name]));
  const chosen = filters.get(name);
  if (chosen && !counts.has(chosen)) counts.set(chosen, 0);
  const option = (value) =>
    el(
      "option",
      { value, selected: value === chosen ? "" : null },
      `${name === "tag" ? value : capital(spoken(value))} (${number(counts.get(value))})`,
    );
  const change = ({ target }) => {
    refine(name, target.value);
    document.getElementById(target.id).focus();
  };
  const attributes = {
    id: `filter-${name}`,
    "aria-label": capital(name),
    class: chosen ? "chosen" : null,
    change,
  };
  return el(
    "select",
    attributes,
    el("option", { value: "" }, `Any ${name}`),
    [...counts.keys()].sort().map(option),
  );
}

function recordsView(_, filters) {
  const names = Object.keys(FILTERS);
  const used = names.filter((name) => filters.get(name));
  const query = filters.get("q") ?? "";
  const records = found(
    query,
    base.records.filter((record) =>
      used.every((name) => FILTERS[name](record).includes(filters.get(name))),
    ),
  );
  return [
    heading("Records"),
    el(
      "div.filters",
      names.map((name) => filterMenu(name, filters)),
      (query || used.length > 0) && el("a", { href: "#/records" }, "Clear"),
      el("span.count", { role: "status" }, counted(records.length, "record")),
    ),
    records.length
      ? paged("ul.rows", records, (record) => row(record))
      : empty("Nothing matches", "Try fewer words, or clear a filter."),
  ];
}

function timelineView() {
  const event = ({ at, by, operation, id, target }, index) => {
    const startsDay = index === 0 || day(base.events[index - 1].at) !== day(at);
    const what = Object.hasOwn(OPERATIONS, operation)
      ? OPERATIONS[operation]
      : capital(spoken(operation));
    const record = byId.get(id);
    return el(
      `li.${record?.standing ?? "quiet"}`,
      el("time", { datetime: at }, startsDay && day(at)),
      el(
        "div",
        record ? titleLink(record) : recordLink(id),
        el(
          "p.why",
          what,
          byId.has(target) && [" → ", recordLink(target)],
          by !== "unknown" && ` by ${by}`,
        ),
      ),
    );
  };
  return [
    heading("Timeline", `${counted(base.events.length, "event")}, newest first.`),
    base.events.length
      ? paged("ol.timeline", base.events, event)
      : empty("No history yet", "The log is empty, and no record says when it was written."),
  ];
}
