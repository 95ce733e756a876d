// One record: its standing, body, anchors, chain and links.

const SIDE_PAGE = 12;

const section = (title, content) => content && el("section", el("h2.label", title), content);

function prose(record) {
  const body = el("div.prose");
  body.innerHTML = record.html; // the page's only markup from data: prose.py made it safe
  body.addEventListener("click", ({ target }) => {
    if (!target.matches(".cite")) return;
    const labels = [...body.querySelectorAll(".footnote > b")];
    labels.find((label) => label.textContent === target.textContent)?.parentElement.focus();
  });
  return body;
}

// Oldest first. Sets end the walk where supersession runs in a circle.
function chainOf(record) {
  const reach = (direction) => {
    const ids = new Set([record.id]);
    for (const id of ids) for (const next of byId.get(id)[direction]) ids.add(next);
    return [...ids];
  };
  return [...new Set([...reach("replaces").reverse(), ...reach("replacedBy")])].map((id) =>
    byId.get(id),
  );
}

function chain(record) {
  const records = chainOf(record);
  const link = (each) =>
    el(
      `li.${each.standing}`,
      each === record ? el("strong", each.title) : recordLink(each.id),
      el("small", capital(each.standing)),
    );
  return records.length > 1 && paged("ol.chain", records, link, SIDE_PAGE);
}

const actor = ({ by }) => by !== "unknown" && ` by ${by}`;

function whyRetired(record) {
  if (record.standing === "superseded") {
    const head = (id) => [
      recordLink(id),
      byId.get(id).standing !== "current" && ` (${byId.get(id).standing})`,
    ];
    const words = record.heads.length
      ? ["Replaced by ", listed(record.heads.map(head))]
      : "No longer held.";
    return callout("quiet", "Superseded", words);
  }
  if (!record.forgotten)
    return (
      record.standing === "rejected" &&
      callout("quiet", "Rejected", "The team decided against this.")
    );
  const event = eventsOf(record).find(({ operation }) => operation === "forget");
  return event
    ? callout(
        "quiet",
        "Forgotten",
        capital(event.reason ?? ""),
        el("small", day(event.at), actor(event)),
      )
    : callout("quiet", "Forgotten", "It no longer holds, and the log does not say why.");
}

function callouts(record) {
  const concerns = record.concerns.filter(({ kind }) => kind !== "open");
  return [
    whyRetired(record),
    concerns.map((concern) => {
      const { tone, label } = ALL_CONCERNS[concern.kind];
      return callout(tone, label, concernNote(concern));
    }),
  ];
}

function anchors(record) {
  const changes = base.changes.filter(({ ids }) => ids.includes(record.id));
  const others = record.anchors.filter(
    ({ label, note }) => !changes.some(({ anchor, what }) => anchor === label && what === note),
  );
  const sharers = ({ ids }) =>
    ids.length > 1 &&
    el("p.aside", `The command settles ${counted(ids.length - 1, "other record")} too.`);
  const place = ({ label, state, note }) => el("li.place", placeCaption(label, state, note));
  return (
    record.anchors.length > 0 &&
    el(
      "ul.plain",
      changes.map((change) => changeCard(change, sharers(change))),
      others.map(place),
    )
  );
}

function verification(record) {
  const check = (made) => el("li", el("small", day(made.at), actor(made)), made.note);
  const step = (text) => el("li", el("small", "How to verify"), text);
  const items = [...record.verify.map(step), ...record.verified.map(check).reverse()];
  return items.length > 0 && el("ul.plain.checks", items);
}

function pastEvents(record) {
  const events = eventsOf(record);
  const item = (event) => el("li", el("small", day(event.at)), happening(event));
  return events.length > 1 && paged("ul.plain", events, item, SIDE_PAGE);
}

function files(record) {
  const item = (path) => el("li", el("a", { href: filesHref(path) }, pathCode(path)));
  return record.files.length > 0 && paged("ul.plain", record.files, item, SIDE_PAGE);
}

function details(record) {
  const stamp = (made) => made && [day(made.at), made.by !== "unknown" && el("small", made.by)];
  const facts = {
    Status: capital(record.status),
    Written: stamp(record.written),
    Answered: stamp(record.answered),
    Verified: stamp(record.verified.at(-1)) ?? "Never",
    "Stale after": record.staleAfter && day(record.staleAfter),
    Owner: record.owner,
    Materiality: record.materiality,
    Confidence: record.confidence,
    Tags:
      record.tags.length > 0 &&
      record.tags.map((tag) => el("a.tag", { href: listHref({ tag }) }, tag)),
  };
  return el(
    "dl",
    Object.entries(facts).map(([name, value]) => value && [el("dt", name), el("dd", value)]),
  );
}

function links(record) {
  const all = [
    ...record.links.map(({ target, rel }) => [phrase(rel), target]),
    ...record.backlinks.map(({ target, rel }) => [`← ${phrase(rel)} this`, target]),
  ];
  return (
    all.length > 0 &&
    paged("ul.plain", all, ([how, id]) => el("li", el("small", how), recordLink(id)), SIDE_PAGE)
  );
}

function sources(record) {
  const source = ({ title, resource }) => {
    const outside = { href: resource, target: "_blank", rel: "noopener noreferrer" };
    return el(
      "li",
      title && el("small", title),
      /^https?:\/\//i.test(resource) ? el("a", outside, resource) : el("code", resource),
    );
  };
  const { resource } = record;
  const all = [...(resource ? [{ title: "Resource", resource }] : []), ...record.sources];
  return all.length > 0 && paged("ul.plain", all, source, SIDE_PAGE);
}

function recordView(id) {
  const record = byId.get(own(base.renames, id) ?? id);
  if (!record)
    return [
      heading("No such record"),
      empty(id, "It is not in this report. Search for its title instead."),
    ];
  return el(
    "article.record",
    el(
      "header.heading",
      el("div.over", kind(record), standing(record), el("code", record.id)),
      el("h1", record.title),
      record.why && el("p", record.why),
    ),
    el(
      "div",
      callouts(record),
      prose(record),
      section("Anchors", anchors(record)),
      section("Verification", verification(record)),
      section("Neighbourhood", neighbourhood(record)),
    ),
    el(
      "aside",
      section("Details", details(record)),
      section("Chain", chain(record)),
      section("Links", links(record)),
      section("Sources", sources(record)),
      section("Files", files(record)),
      section("History", pastEvents(record)),
    ),
  );
}
