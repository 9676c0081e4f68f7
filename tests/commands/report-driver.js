// Uses a report as a person would, and leaves what it saw in the page for test_report.py.
{
  const seen = {}, one = query => document.querySelector(query);
  const all = query => [...document.querySelectorAll(query)];
  const click = element => element.dispatchEvent(new MouseEvent("click", {bubbles: true, clientX: 600}));
  const hover = element => {
    element.dispatchEvent(new MouseEvent("mousemove", {bubbles: true}));
    return one("#tip").textContent;
  };
  const choose = (id, index) => {
    one(id).selectedIndex = index;
    one(id).dispatchEvent(new Event("change"));
  };
  const search = text => {
    one("#search").value = text;
    one("#search").dispatchEvent(new Event("input"));
  };
  const rows = id => all(`${id} tbody tr`).map(row =>
    [...row.cells].map(cell => cell.tip ? hover(cell) : cell.lastChild?.textContent ?? ""));

  seen.notes = all(".note").map(element => element.textContent);
  seen.attributes = rows("#attributes");
  if (one("#matrix")) {
    seen.uses = rows("#uses");
    [seen.cells, seen.sizes, seen.periods] =
      ["#matrix .cell", "#sizes .bar", "#periods .bar"].map(query => all(query).slice(0, 200).map(hover));
    choose("#unit", 1);
    choose("#kinds", 2);
    if (one("#place")) choose("#place", 1);
    seen.cellsOfCollectives = all("#matrix .cell").slice(0, 200).map(hover);
  }

  seen.rows = rows("#table");
  click(one("[data-sort=name]"));
  seen.byName = rows("#table");
  click(one("[data-sort=name]").nextSibling);
  search(seen.rows.at(-1)[0].toUpperCase());
  seen.found = rows("#table");
  search("");
  click(one("#table tbody button"));
  seen.toggled = rows("#table");
  seen.spread = all("#spread .bar").map(hover);
  const boxes = () => all("#flame rect[data-node]");
  click(boxes()[1]);
  seen.zoomed = [hover(boxes()[1]), boxes()[1].getAttribute("width")];
  choose("#metric", one("#metric").length - 1);
  seen.lastMetric = [one("#metric").value, rows("#table")];

  seen.lanes = all(".lane").length;
  if (seen.lanes > 0) {
    const axis = () => one("#timeline svg").textContent, whole = axis();
    click(one(".lane"));
    const zoomed = axis();
    click(one("#whole"));
    seen.timelineZooms = zoomed !== whole && axis() === whole;
  }

  seen.saved = [];
  HTMLAnchorElement.prototype.click = function () { seen.saved.push(this.download); };
  all(".save").forEach(click);
  seen.flame = new XMLSerializer().serializeToString(one("#flame svg"));
  document.body.replaceChildren(`SEEN${encodeURIComponent(JSON.stringify(seen))}SEEN`);
}
