// A record's neighbourhood: what points at it on the left, what it points at on the right.

const GRAPH = { width: 720, node: 222, hub: 150, height: 46, step: 58, perSide: 8 };

function clipped(text, most) {
  const letters = [...text];
  return letters.length > most
    ? `${letters
        .slice(0, most - 1)
        .join("")
        .trimEnd()}…`
    : text;
}

function graphNode(record, caption, x, y, width, isHub) {
  return svg(
    "a",
    { href: recordHref(record.id), class: `node ${record.standing}${isHub ? " hub" : ""}` },
    svg("title", {}, `${record.title} (${record.standing})`),
    svg("rect", { x, y: y - GRAPH.height / 2, width, height: GRAPH.height, rx: 9 }),
    svg("circle", { cx: x + 15, cy: y - 8.5, r: 3 }),
    svg("text", { x: x + 23, y: y - 5, class: "caption" }, clipped(caption, width / 7)),
    svg("text", { x: x + 12, y: y + 12 }, clipped(record.title, Math.floor((width - 20) / 6.4))),
  );
}

function graphEdge(x1, y1, x2, y2) {
  const middle = (x1 + x2) / 2;
  return [
    svg("path", {
      class: "edge",
      d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - 7} ${y2}`,
    }),
    svg("path", { class: "arrow", d: `M${x2 - 1} ${y2}l-7 -3.5v7z` }),
  ];
}

function neighbourhood(record) {
  const side = (links, ids) =>
    [...ids.map((target) => ({ target, rel: "supersedes" })), ...links].filter(({ target }) =>
      byId.has(target),
    );
  const sides = [side(record.backlinks, record.replacedBy), side(record.links, record.replaces)];
  const [left, right] = sides.map((links) => links.slice(0, GRAPH.perSide));
  const rows = Math.max(left.length, right.length);
  if (!rows) return null;

  const { width, node, hub, step } = GRAPH;
  const middle = (rows * step) / 2;
  const hubX = (width - hub) / 2;
  const column = (links, x, ending, edge) =>
    links.map(({ target, rel }, at) => {
      const y = middle + (at - (links.length - 1) / 2) * step;
      return [edge(y), graphNode(byId.get(target), phrase(rel).toLowerCase() + ending, x, y, node)];
    });
  const picture = svg(
    "svg",
    { viewBox: `-4 0 ${width + 8} ${rows * step}`, role: "group", "aria-label": "Linked records" },
    column(left, 0, " this", (y) => graphEdge(node, y, hubX, middle)),
    column(right, width - node, "", (y) => graphEdge(hubX + hub, middle, width - node, y)),
    graphNode(record, "this record", hubX, middle, hub, true),
  );
  const leftOut = sides.flat().length - left.length - right.length;
  return [
    el("div.graph", picture),
    leftOut > 0 && el("p.aside", `${number(leftOut)} more are listed under Links.`),
  ];
}
