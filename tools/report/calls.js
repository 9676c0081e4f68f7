// The call tree. A node is its position in `calls.nodes`, and ROOT stands above all.

const ROOT = -1, MOST_ROWS = 500, MOST_LEVELS = 40;

const nameOf = (calls, node) => node === ROOT ? "all"
  : calls.nodes[node][1] + (calls.nodes[node][2] ? ` [${calls.nodes[node][2]}]` : "");
const parentOf = (calls, node) => calls.nodes[node][0];
const widestView = metric => metric.inclusive ? "inclusive" : "exclusive";

function childrenOf(calls) {
  const children = new Map([ROOT, ...calls.nodes.keys()].map(node => [node, []]));
  calls.nodes.forEach(([parent], node) => children.get(parent).push(node));
  return children;
}

function colourOfName(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.codePointAt(0)) % 9973;
  return COLOURS[hash % COLOURS.length];
}

// Each level shares out its parent's width by value, so that a mean or a maximum fits as well.
function flameGraph({calls, children, metric, zoom}, zoomTo) {
  const width = 1100, row = 20, boxes = [], crowds = [], values = metric[widestView(metric)];
  const weight = node => node === ROOT ? sum(children.get(ROOT).map(weight)) : Math.max(values[node], 0);
  const describe = node => [nameOf(calls, node), ...["inclusive", "exclusive"]
    .filter(view => node !== ROOT && metric[view])
    .map(view => `${view}: ${withUnit(metric[view][node], metric.unit)}`)].join("\n");
  const add = (node, x, size, level) => boxes.push({node, x, size, level});
  const descend = (node, x, size, level) => {
    add(node, x, size, level);
    const whole = Math.max(weight(node), sum(children.get(node).map(weight)));
    let rest = 0;
    for (const child of [...children.get(node)].sort((a, b) => weight(b) - weight(a))) {
      const part = size * weight(child) / whole;
      if (part >= 0.5 && level < MOST_LEVELS) {
        descend(child, x, part, level + 1);
        x += part;
      } else {
        rest += part;
      }
    }
    if (rest > 0) crowds.push({x, size: rest, level: level + 1});
  };

  if (zoom !== ROOT) add(parentOf(calls, zoom), 0, width, 0);
  descend(zoom, 0, width, boxes.length);
  const bottom = (largest([...boxes, ...crowds].map(box => box.level)) + 1) * row + 4, total = weight(zoom);
  return canvas(width + 30, bottom + 42, svg("g", {class: "zoomable", transform: "translate(10 2)"},
    crowds.map(({x, size, level}) =>
      svg("rect", {x, y: level * row, width: size, height: row, fill: GRID,
                   tip: () => "calls too small or too deep to draw; zoom in, or see the table"})),
    boxes.map(({node, x, size, level}) => [
      svg("rect", {x, y: level * row, width: size, height: row, stroke: "#fff", "data-node": node,
                   fill: node === ROOT ? GREY : colourOfName(calls.nodes[node][1]),
                   "fill-opacity": 0.55, tip: () => describe(node), onclick: () => zoomTo(node)}),
      label(x + 4, level * row + 14, shorten(nameOf(calls, node), size - 6), "start")]),
    bottomAxis(0, width, bottom, total > 0 ? ticks(0, total).map(t => [t / total * width, brief(t)]) : [],
               `${metric.name}${metric.unit && ` (${metric.unit})`}, over all locations`)));
}

// Pairs of a node and its depth. A search opens the paths to what it finds.
function visibleRows({calls, children, metric, open, search, sortBy, ascending}) {
  const found = new Set(), rows = [], values = metric[sortBy] ?? metric[widestView(metric)];
  const order = sortBy === "name" ? (a, b) => nameOf(calls, a).localeCompare(nameOf(calls, b))
    : (a, b) => values[a] - values[b];

  for (let node = calls.nodes.length - 1; search && node >= 0; node--)
    if (found.has(node) || nameOf(calls, node).toLowerCase().includes(search))
      found.add(node).add(parentOf(calls, node));
  for (const waiting = [[ROOT, -1]]; waiting.length > 0 && rows.length <= MOST_ROWS;) {
    const [node, depth] = waiting.pop();
    if (node !== ROOT) rows.push([node, depth]);
    if (search || open.has(node))
      children.get(node).filter(child => !search || found.has(child))
        .sort((a, b) => (ascending ? order(b, a) : order(a, b)) || b - a)
        .forEach(child => waiting.push([child, depth + 1]));
  }
  return rows;
}

function callTable(state, change) {
  const {calls, children, metric, open} = state, rows = visibleRows(state);
  const views = ["inclusive", "exclusive"].filter(view => metric[view]);
  const heading = column => html("th", {
    class: column === "name" ? "" : "number", "data-sort": column,
    onclick: () => change({sortBy: column,
                           ascending: column === state.sortBy ? !state.ascending : column === "name"}),
  }, column, column !== "name" && metric.unit && ` (${metric.unit})`,
     column === state.sortBy && (state.ascending ? " ▲" : " ▼"));
  const toggle = node => html("button", {onclick: () => open.delete(node) || open.add(node)},
    children.get(node).length > 0 && (state.search || open.has(node) ? "▾" : "▸"));

  return figure("table", "Table",
    table(["name", ...views].map(heading), rows.slice(0, MOST_ROWS).map(([node, depth]) =>
      html("tr", {"data-node": node, class: node === state.chosen ? "chosen" : "",
                  onclick: () => change({chosen: node})},
           html("td", {style: `padding-left: ${14 * Math.min(depth, MOST_LEVELS)}px`}, toggle(node),
                html("span", {}, nameOf(calls, node))),
           views.map(view => numberCell(metric[view][node]))))),
    rows.length > MOST_ROWS && `Only the first ${MOST_ROWS} rows are shown. Search, or close some.`);
}

function spreadFigure({calls, metric, chosen}) {
  const values = metric.spread[chosen], title = `${nameOf(calls, chosen)} on each location`;

  if (!values)
    return figure("spread", title, note(`The page holds this for the ${metric.spread.length} heaviest nodes only.`));
  return figure("spread", title, barChart({
    bars: values.map((value, i) => ({parts: [value ?? 0], tip: () =>
      `${calls.perBar > 1 ? "from " : ""}${calls.bars[i]}\n${withUnit(value, metric.unit)}`})),
    series: [[metric.name, COLOURS[0]]], width: 1100, height: 190, xTitle: "location",
    marks: ticks(0, calls.locations - 1, true).map(n => [(n + 0.5) / calls.perBar, String(n)]),
    yTitle: `${widestView(metric)}${metric.unit && ` (${metric.unit})`}`,
  }), calls.perBar > 1 && `Each bar is the mean of ${calls.perBar} locations.`);
}

function callsSection(calls) {
  const state = {calls, children: childrenOf(calls), zoom: ROOT, chosen: 0, search: "",
                 sortBy: "inclusive", ascending: false, open: new Set([ROOT])};
  const figures = html("div");
  const change = (changes = {}) => {
    const scrolled = figures.querySelector(".scroll")?.scrollTop ?? 0;
    Object.assign(state, changes);
    figures.replaceChildren(
      figure("flame", "Flame graph",
             flameGraph(state, node => change({zoom: node, chosen: Math.max(node, 0)})),
             "Click a box to zoom in, and the top one to zoom out."),
      calls.locations > 1 ? spreadFigure(state) : "", callTable(state, change));
    figures.querySelector(".scroll").scrollTop = scrolled;
  };
  const metrics = calls.metrics.filter(metric => !metric.unavailable);
  const controls = html("div", {class: "controls"},
    menu("Metric", state, "metric", metrics.map(metric => [metric, metric.name]), change),
    html("label", {}, "Search the table ", html("input", {
      id: "search", type: "search", oninput: event => change({search: event.target.value.toLowerCase()})})));

  calls.nodes.slice(0, 12).forEach(([parent]) => state.open.add(parent));
  change();
  return html("section", {}, html("h2", {}, "Call tree"), controls,
    calls.nodes.length < calls.nodeCount && note(
      `The page holds the ${exact(calls.nodes.length)} heaviest of ${exact(calls.nodeCount)} nodes, ` +
      `by ${metrics[0].name}. Inclusive values still count the others.`),
    calls.metrics.length < calls.metricCount &&
      note(`The page holds ${calls.metrics.length} of ${calls.metricCount} metrics.`),
    figures);
}
