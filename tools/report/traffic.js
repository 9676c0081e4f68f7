// The messages. A bin is [index, own messages, own bytes, collectives' messages, collectives' bytes].

const KINDS = [["program's own", COLOURS[0]], ["collectives'", COLOURS[1]]];

const amountOf = (bin, kind, unit) => bin ? bin[1 + 2 * kind + (unit === "bytes")] : 0;
const totalOf = (bin, kinds, unit) => sum(kinds.map(kind => amountOf(bin, kind, unit)));
const describe = (bin, kinds) =>
  ["messages", "bytes"].map(unit => withUnit(totalOf(bin, kinds, unit), unit)).join(", ");

function heatMap(matrix, {place, kinds, unit}) {
  const left = 58, top = 8, size = 410, side = Math.ceil(matrix.places / matrix.perBin);
  const step = size / side, at = value => (value + 0.5) / matrix.perBin * step;
  const cells = matrix.cells.filter(bin => totalOf(bin, kinds, unit) > 0);
  const logs = cells.map(bin => Math.log10(totalOf(bin, kinds, unit)));
  const high = largest(logs), low = Math.min(high - largest(logs.map(log => high - log)), high - 1);
  const name = bin => {
    const first = bin * matrix.perBin, last = Math.min(first + matrix.perBin, matrix.places) - 1;
    return first === last ? `${place} ${first}` : `${place}s ${first}–${last}`;
  };
  const marks = ticks(0, matrix.places - 1, true), key = left + size + 14;
  const decades = ticks(Math.max(low, 0), high, true).filter(log => high - log > 0.04 * (high - low));

  return canvas(540, top + size + 44,
    svg("rect", {x: left, y: top, width: size, height: size, fill: "#f1f2f5"}),
    svg("g", {"shape-rendering": "crispEdges"}, cells.map((bin, i) => {
      const from = Math.floor(bin[0] / matrix.stride), to = bin[0] % matrix.stride;
      return svg("rect", {class: "cell", x: left + to * step, y: top + from * step, width: step,
                          height: step, fill: rampColour((logs[i] - low) / (high - low)),
                          tip: () => `${name(from)} → ${name(to)}\n${describe(bin, kinds)}`});
    }), Array.from({length: 82}, (_, i) =>
      svg("rect", {x: key, y: top + i * 5, width: 12, height: 5, fill: rampColour(1 - i / 81)}))),
    cells.length > 0 && [high, ...decades].map(log =>
      label(key + 16, top + 5 + (high - log) / (high - low) * (size - 5), brief(10 ** log), "start")),
    label(key + 24, top + size + 17, unit),
    leftAxis(left, top, top + size, marks.map(n => [top + at(n), String(n)]), `sending ${place}`),
    bottomAxis(left, left + size, top + size, marks.map(n => [left + at(n), String(n)]),
               `receiving ${place}`));
}

// Bars for the bins from `first` to the last one that has anything.
function binChart(bins, first, {kinds, unit}, nameOf, marksOf, xTitle, yTitle) {
  const byIndex = new Map(bins.map(bin => [bin[0], bin]));
  const count = largest(bins.map(bin => bin[0])) - first + 1;
  const bars = Array.from({length: count}, (_, i) => ({
    parts: kinds.map(kind => amountOf(byIndex.get(first + i), kind, unit)),
    tip: () => `${nameOf(first + i)}\n${describe(byIndex.get(first + i), kinds)}`}));

  return barChart({bars, series: kinds.map(kind => KINDS[kind]), marks: marksOf(count), xTitle,
                   yTitle, height: 203});
}

function sizeChart(sizes, state) {
  const first = sizes.length ? sizes[0][0] : 0, lowest = index => index ? 2 ** (index - 1) : 0;
  const short = index => index === 0 ? "0"
    : 2 ** ((index - 1) % 10) + ["", "Ki", "Mi", "Gi", "Ti"][Math.floor((index - 1) / 10)];

  return binChart(sizes, first, state,
    index => index < 2 ? `${index} bytes` : `${exact(lowest(index))} to ${exact(2 ** index - 1)} bytes`,
    count => Array.from({length: count + 1}, (_, i) => [i, short(first + i)])
      .filter((_, i) => i % Math.ceil(count / 10) === 0),
    "message size (bytes)", state.unit);
}

function timeChart({periods, period}, state) {
  const time = index => Number((index * period).toPrecision(12));

  return binChart(periods, 0, state, index => `${time(index)} to ${time(index + 1)} s`,
    count => ticks(0, count * period).map(t => [t / period, String(t)]),
    "time since MPI_Init (s)", `${state.unit} per ${withPrefix(period).replace(/([\d.]+)/, "$1 ")}s`);
}

const usesTable = uses => table(
  [["call"], ["algorithm"], ["messages", "number"], ["bytes", "number"]]
    .map(([name, style = ""]) => html("th", {class: style}, name)),
  [...uses].sort((a, b) => b[3] - a[3]).map(([call, algorithm, messages, bytes]) =>
    html("tr", {}, html("td", {}, call), html("td", {}, algorithm || "–"), numberCell(messages),
         numberCell(bytes))));

function trafficSection(traffic) {
  const state = {}, charts = html("div", {class: "pair"});
  const places = ["rank", "node"].filter(place => traffic[place]).map(place => [place, place]);
  const draw = () => {
    const matrix = traffic[state.place];
    charts.replaceChildren(
      matrix ? figure("matrix", "Traffic matrix", heatMap(matrix, state), "The colour scale is logarithmic." +
        (matrix.perBin > 1 ? ` Each row and column sums ${matrix.perBin} ${state.place}s.` : ""))
        : note("There is no matrix, as the size of the world is not known."),
      html("div", {}, figure("sizes", "Message sizes", sizeChart(traffic.sizes, state)),
           figure("periods", "Traffic over time", timeChart(traffic, state))));
  };
  const controls = html("div", {class: "controls"},
    places.length > 1 && menu("By", state, "place", places, draw),
    menu("Count", state, "unit", [["bytes", "bytes"], ["messages", "messages"]], draw),
    menu("Messages", state, "kinds", [[[0, 1], "all"], [[0], KINDS[0][0]], [[1], KINDS[1][0]]], draw));

  state.place = "rank";
  draw();
  return html("section", {}, html("h2", {}, "Messages"), controls,
    traffic.unknown > 0 && note(`${exact(traffic.unknown)} messages have an unknown peer or size.`),
    charts, figure("uses", "Calls and algorithms", usesTable(traffic.uses)));
}
