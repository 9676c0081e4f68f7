// What each location was doing. Times are in nanoseconds.

const NOTHING = -1;

// [start, stop, name], with neighbours of one name joined.
function stretchesOf(lane, names) {
  const stretches = [];

  for (let i = 0; i + 2 < lane.changes.length; i += 2) {
    const [start, region, stop] = lane.changes.slice(i, i + 3), last = stretches.at(-1);
    const name = names[region] ?? "another region";
    if (region === NOTHING) continue;
    if (lane.grain > 1 && last?.[1] === start && last[2] === name) last[1] = stop;
    else stretches.push([start, stop, name]);
  }
  return stretches;
}

// The names that take the most time get the colours.
function paletteOf(stretches) {
  const times = new Map();

  for (const [start, stop, name] of stretches) times.set(name, (times.get(name) ?? 0) + stop - start);
  return new Map([...times].sort((a, b) => b[1] - a[1]).slice(0, COLOURS.length - 1)
    .map(([name], i) => [name, COLOURS[i]]));
}

// One path for each colour keeps a strip light, however many stretches it has.
function strip(stretches, palette, x, y, height) {
  const paths = new Map();

  for (const [start, stop, name] of stretches) {
    const colour = palette.get(name) ?? GREY;
    if (x(stop) > x(start))
      paths.set(colour, (paths.get(colour) ?? "") +
        `M${x(start).toFixed(2)} ${y}H${x(stop).toFixed(2)}v${height}H${x(start).toFixed(2)}z`);
  }
  return [...paths].map(([colour, d]) => svg("path", {d, fill: colour}));
}

function timelineChart(lanes, [from, until], zoomTo) {
  const left = 130, width = 970, hasRanges = lanes.some(lane => lane.ranges.length > 0);
  const top = hasRanges ? 44 : 26, row = lanes.length > 24 ? 12 : 24, bottom = top + lanes.length * row;
  const [calls, ranges] = ["stretches", "ranges"].map(key => paletteOf(lanes.flatMap(lane => lane[key])));
  const x = time => left + Math.min(Math.max((time - from) / (until - from), 0), 1) * width;
  const timeAt = event => {
    const box = chart.getBoundingClientRect();
    return from + ((event.clientX - box.left) / box.width * (left + width + 30) - left) / width * (until - from);
  };
  const describe = (lane, time) => [lane.location[0], ...[...lane.ranges, ...lane.stretches]
    .filter(([start, stop]) => start <= time && time < stop)
    .map(([start, stop, name]) => `${name}: ${start / 1e9} to ${stop / 1e9} s`)].join("\n");
  const chart = canvas(left + width + 30, bottom + 44,
    legend(left, 14, [...calls, ["others", GREY]]),
    hasRanges && [label(left - 6, 32, "lower strips", "end"), legend(left, 32, [...ranges])],
    lanes.map((lane, i) => svg("g", {
      class: "lane zoomable", tip: event => describe(lane, timeAt(event)),
      onclick: event => zoomTo(timeAt(event)),
    }, svg("rect", {x: left, y: top + i * row, width, height: row - 2, fill: "#f1f2f5"}),
       strip(lane.stretches, calls, x, top + i * row, (row - 2) * (hasRanges ? 0.65 : 1)),
       strip([...lane.ranges].sort((a, b) => a[0] - b[0]), ranges, x,
             top + i * row + (row - 2) * 0.72, (row - 2) * 0.28),
       label(left - 6, top + (i + 0.5) * row + 3, shorten(lane.location[0], left), "end",
             {"font-size": 11}))),
    bottomAxis(left, left + width, bottom, ticks(from / 1e9, until / 1e9).map(t => [x(t * 1e9), String(t)]),
               "time since the first event on each host (s)"));
  return chart;
}

function timelineSection({lanes, names, locations, rangesLeftOut}) {
  lanes.forEach(lane => lane.stretches = stretchesOf(lane, names));
  const end = largest(lanes.flatMap(lane => [...lane.stretches, ...lane.ranges]).map(s => s[1])) || 1;
  const grain = largest(lanes.map(lane => lane.grain)), holder = html("div");
  const show = (middle, span) => {
    const from = Math.min(Math.max(middle - span / 2, 0), end - span);
    holder.replaceChildren(figure("timeline", "Innermost region",
      timelineChart(lanes, [from, from + span], time => show(time, Math.min(span, Math.max(span / 4, 10)))),
      "Click to zoom in.",
      lanes.length < locations && `${lanes.length} of ${exact(locations)} locations are shown.`,
      grain > 1 && `Busy lanes show what was going on at instants up to ${grain / 1e9} s apart.`,
      rangesLeftOut > 0 && `${exact(rangesLeftOut)} later time ranges are left out.`));
  };

  show(0, end);
  return html("section", {}, html("h2", {}, "Timeline"),
    html("div", {class: "controls"}, html("button", {id: "whole", onclick: () => show(0, end)}, "Whole run")),
    holder);
}
