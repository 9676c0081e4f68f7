// What all sections draw with. Text only ever enters the page as text nodes.
// Charts are SVG that carries its own styles, so that a saved one looks the same.

const INK = "#1d2430", GRID = "#e1e4ea", GREY = "#b9bfca";

// Okabe and Ito's colours, and stops of viridis. Both suit colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];
const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

function rampColour(part) {
  const at = Math.min(Math.max(part, 0), 0.9999) * (RAMP.length - 1), stop = Math.floor(at);
  return `rgb(${RAMP[stop].map((low, i) => Math.round(low + (RAMP[stop + 1][i] - low) * (at - stop)))})`;
}

// Attributes are set, except that `on...` listens and `tip` is a function that gives the hover text.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "tip" || name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = text => html("p", {class: "note"}, text);
const label = (x, y, text, anchor = "middle", more = {}) =>
  svg("text", {x, y, "text-anchor": anchor, fill: INK, "pointer-events": "none", ...more}, text);

const sum = values => values.reduce((a, b) => a + b, 0);
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const exact = value => value === null ? "no value"
  : Number.isInteger(value) ? value.toLocaleString("en-US") : String(value);
const withUnit = (value, unit) => `${exact(value)} ${unit}`.trim();
const rounded = value => value === null ? "–"
  : Number.isInteger(value) ? exact(value) : String(Number(value.toPrecision(5)));

// Such as 0.25, 12k or 3e-7.
function brief(value) {
  return Math.abs(value) >= 1 ? withPrefix(value) : String(Number(value.toPrecision(4)));
}

function withPrefix(value) {
  if (value === 0) return "0";
  const power = Math.min(Math.max(Math.floor(Math.log10(Math.abs(value)) / 3 + 1e-9), -3), 6);
  return Number((value / 1000 ** power).toPrecision(4)) + "nµm kMGTPE"[power + 3].trim();
}

// Round numbers from `low` to `high`.
function ticks(low, high, whole = false) {
  const rough = (high - low) / 6 || 1, power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find(n => n * power >= rough) * power, whole ? 1 : 0);
  const first = Math.ceil(low / step), count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({length: Math.max(count, 0)}, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

const canvas = (width, height, ...children) =>
  svg("svg", {viewBox: `0 0 ${width} ${height}`, width, height, "font-size": 12,
              "font-family": "Helvetica, Arial, sans-serif"},
      svg("rect", {width, height, fill: "#fff"}), children);

// `marks` are pairs of a position and a text.
const bottomAxis = (left, right, y, marks, title) => [
  svg("path", {d: `M${left} ${y}H${right}` + marks.map(([x]) => `M${x} ${y}v4`).join(""), stroke: INK}),
  marks.map(([x, text]) => label(x, y + 17, text)),
  label((left + right) / 2, y + 34, title)];

const leftAxis = (x, top, bottom, marks, title) => [
  marks.map(([y, text]) => label(x - 6, y + 4, text, "end")),
  label(0, 0, title, "middle", {transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)`})];

// `entries` are pairs of a name and a colour.
function legend(x, y, entries) {
  return entries.map(([name, colour]) => {
    const text = shorten(name, 130), left = x;
    x += 30 + 6.6 * text.length;
    return [svg("rect", {x: left, y: y - 10, width: 11, height: 11, fill: colour}),
            label(left + 15, y, text, "start")];
  });
}

function shorten(text, width) {
  const room = Math.floor(width / 6.8), letters = [...text];
  return letters.length <= room ? text : room < 3 ? "" : letters.slice(0, room - 1).join("") + "…";
}

// Stacked bars. A bar has `parts`, one for each series, and `tip`. Marks are placed in units of bars.
function barChart({bars, series, marks, xTitle, yTitle, width = 540, height = 220}) {
  const left = 64, right = width - 18, top = 24, bottom = height - 42;
  const step = (right - left) / bars.length, highest = largest(bars.map(bar => sum(bar.parts))) || 1;
  const y = value => bottom - value / highest * (bottom - top);
  const levels = ticks(0, highest, bars.every(bar => bar.parts.every(Number.isInteger)));

  return canvas(width, height,
    levels.map(level => svg("path", {d: `M${left} ${y(level)}H${right}`, stroke: GRID})),
    bars.map((bar, i) => svg("g", {tip: bar.tip, class: "bar"},
      svg("rect", {x: left + i * step, y: top, width: step, height: bottom - top, "fill-opacity": 0}),
      bar.parts.map((part, n) => part > 0 && svg("rect", {
        x: left + (i + 0.06) * step, width: 0.88 * step, y: y(sum(bar.parts.slice(0, n + 1))),
        height: bottom - y(part), fill: series[n][1]})))),
    series.length > 1 && legend(left, 14, series),
    leftAxis(left, top, bottom, levels.map(level => [y(level), brief(level)]), yTitle),
    bottomAxis(left, right, bottom, marks.map(([at, text]) => [left + at * step, text]), xTitle));
}

function save(chart, name) {
  const text = new XMLSerializer().serializeToString(chart);
  html("a", {download: `${name}.svg`,
             href: URL.createObjectURL(new Blob([text], {type: "image/svg+xml"}))}).click();
}

function figure(id, title, content, ...notes) {
  const saves = content instanceof SVGElement;
  return html("figure", {id},
    html("figcaption", {}, title,
         saves && html("button", {class: "save", onclick: () => save(content, id)}, "Save as SVG")),
    content, notes.filter(Boolean).map(note));
}

// A menu that keeps its choice in `state[key]`, and then calls `redraw`.
function menu(title, state, key, choices, redraw) {
  state[key] = choices[0][0];
  const onchange = event => {
    state[key] = choices[event.target.selectedIndex][0];
    redraw();
  };
  return html("label", {}, `${title} `,
              html("select", {id: key, onchange}, choices.map(([, text]) => html("option", {}, text))));
}

const numberCell = value => html("td", {class: "number", tip: () => exact(value)}, rounded(value));

const table = (head, rows) => html("div", {class: "scroll"},
  html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows)));

function followPointer(event) {
  const tip = document.getElementById("tip");
  let target = event.target;

  while (target && !target.tip) target = target.parentNode;
  tip.textContent = target ? target.tip(event) : "";
  tip.hidden = !tip.textContent;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}
