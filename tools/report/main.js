// Puts together the sections that the data has.

function runSection({attributes, attributeCount}) {
  return html("section", {}, html("h2", {}, "The run"),
    figure("attributes", "Attributes",
      table([html("th", {}, "name"), html("th", {}, "value")],
            attributes.map(pair => html("tr", {}, pair.map(text => html("td", {}, text))))),
      attributes.length < attributeCount && `These are ${attributes.length} of ${attributeCount}.`));
}

function showReport(data) {
  const name = data.title.split("/").filter(Boolean).slice(-2).join("/");
  const missing = [...data.notes, ...(data.calls?.metrics ?? []).filter(metric => metric.unavailable)
    .map(metric => `The metric ${metric.name} is unavailable: ${metric.unavailable}`)];

  document.title = `${name} – Cortex`;
  fill(document.querySelector("main"), {}, [
    html("h1", {}, name),
    note(`${data.format}, as read by Cortex.` + (data.sources > 1
      ? ` The call tree merges ${data.sources} sources; the rest shows the first.` : "")),
    missing.map(text => html("p", {class: "note warning"}, text)),
    data.traffic && trafficSection(data.traffic),
    data.calls && callsSection(data.calls),
    data.timeline?.lanes.length > 0 && timelineSection(data.timeline),
    data.attributes.length > 0 && runSection(data)]);
}

document.addEventListener("mousemove", followPointer);
showReport(JSON.parse(document.getElementById("data").textContent));
