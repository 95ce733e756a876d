// One record: its standing, body, anchors, chain and links.

const SIDE_PAGE = 12;

const section = (title, content) => content && el("section", el("h2.label", title), content);

function prose(record) {
  const body = el("div.prose");
  body.innerHTML = record.html; // the page's only markup from data: prose.py made it safe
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

function callouts(record) {
  const callout = (tone, label, ...words) =>
    el(`p.callout.${tone}`, el("strong", label), el("span", words));
  const successors = record.replacedBy.map((id, at) => [at > 0 && ", ", recordLink(id)]);
  return [
    record.standing === "superseded" &&
      callout(
        "quiet",
        "Superseded",
        successors.length ? ["Replaced by ", successors] : "No longer held.",
      ),
    record.standing === "rejected" &&
      callout("quiet", "Rejected", "The team decided against this."),
    record.concerns
      .filter((concern) => concern.kind !== "open")
      .map((concern) => {
        const { tone, label } = CONCERNS[concern.kind] ?? { tone: "warn", label: "Broken chain" };
        return callout(tone, label, concernNote(concern));
      }),
  ];
}

function details(record) {
  const stamp = (made) => made && [day(made.at), made.by !== "unknown" && el("small", made.by)];
  const facts = {
    Status: capital(record.status),
    Written: stamp(record.written),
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
  return record.sources.length > 0 && paged("ul.plain", record.sources, source, SIDE_PAGE);
}

function recordView(id) {
  const record = byId.get(id);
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
      section("Anchors", record.anchors.length > 0 && record.anchors.map(place)),
      section("Neighbourhood", neighbourhood(record)),
    ),
    el(
      "aside",
      section("Details", details(record)),
      section("Chain", chain(record)),
      section("Links", links(record)),
      section("Sources", sources(record)),
    ),
  );
}
