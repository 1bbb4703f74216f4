
// The maps. Plotly reads markup and templates in text, so it gets only numbers and colours:
// the legend and the values at a point are the page's own.

const SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-left"];
const MARKS = "●■▲◆▼✚◀";
const PLOT = {
  responsive: true, displaylogo: false, displayModeBar: true, showTips: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]],
};
let library;

// The policy allows this script by the hash of its inflated text.
function plotly() {
  const run = (textContent) => document.head.append(element("script", { textContent }));
  return (library ??= inflated(document.getElementById("plotly")).then(run));
}

const plain = (number) => String(number).replaceAll("-", "−");

function valueOf(variable, point) {
  const value = variable.values[point];
  return value === null ? "–" : variable.levels ? variable.levels[value] : plain(value);
}

const entryOf = (variable, point) => variable.entries[variable.values[point]] ?? -1;

// A few extreme values must not take the whole ramp.
function limits(variable) {
  const values = Float64Array.from(variable.values.filter((value) => value !== null)).sort();
  const trimmed = Math.floor(values.length / 100);
  let [low, high] = [values[trimmed], values.at(-1 - trimmed)];
  if (low === high) [low, high] = [values[0], values.at(-1)];
  if (variable.signed) [low, high] = [-Math.max(-low, high), Math.max(-low, high)];
  return { low, high, below: values[0] < low, above: values.at(-1) > high };
}

async function explore(holder) {
  const part = (name) => holder.querySelector(`.${name}`);
  const [method, number, colour, find, plot, tip] = ["method", "clusters", "colour", "find", "plot", "tip"].map(part);
  const [{ ids, layouts, shapes, unknown }, ...known] = await Promise.all([...holder.querySelectorAll("script")].map(unpacked));
  await plotly();
  // In a scrambled order, so that no class lies on top of the others.
  const scramble = (point) => (point * 0.6180339887) % 1;
  const order = ids.map((_, point) => point).sort((a, b) => scramble(a) - scramble(b));
  const size = Math.min(Math.max(150 / Math.sqrt(ids.length), 3.5), 11);
  const shapeOf = (entry) => (shapes && entry > 0 ? entry % SHAPES.length : 0);
  let layout, solution, variables = [], variable, picked = null, pinned = null;

  function offer(select, names, chosen) {
    select.replaceChildren(...names.map((name, place) => new Option(name, place, false, place === chosen)));
    select.parentElement.hidden = names.length < 2;
  }

  function chooseMethod() {
    layout = layouts[method.value];
    const names = layout.solutions.map((own) => own.name + (own.leads ? " (chosen)" : ""));
    offer(number, names, layout.solutions.findIndex((own) => own.leads));
    return chooseNumber();
  }

  function chooseNumber() {
    solution = layout.solutions[number.value];
    part("summary").textContent = solution.summary ?? "";
    variables = [...solution.variables, ...known];
    const kept = known.includes(variable) ? variable : solution.variables.find((own) => own.name === variable?.name);
    const groups = new Map();
    variables.forEach((own, place) => {
      const label = own.group ?? "Found";
      if (!groups.has(label)) groups.set(label, element("optgroup", { label }));
      groups.get(label).append(new Option(own.name, place));
    });
    colour.replaceChildren(...groups.values());
    colour.value = Math.max(variables.indexOf(kept), 0);
    return chooseColour();
  }

  function chooseColour() {
    [variable, picked] = [variables[colour.value], null];
    const placed = order.filter((point) => layout.x[point] !== null);
    const swatch = (entry, shade) =>
      element("span", { className: "swatch", ariaHidden: true, style: `color: ${shade}` }, MARKS[shapeOf(entry)]);
    if (variable.levels) {
      const counts = new Map();
      for (const point of placed) counts.set(entryOf(variable, point), (counts.get(entryOf(variable, point)) ?? 0) + 1);
      const entries = [...variable.key.entries(), [-1, ["none", unknown]]].filter(([entry]) => counts.has(entry));
      const buttons = entries.map(([entry, [name, shade]]) => {
        const onclick = () => {
          picked = picked === entry ? null : entry;
          buttons.forEach((button, place) => (button.ariaPressed = entries[place][0] === picked));
          draw();
        };
        const tally = element("span", { className: "tally" }, ` (${written(counts.get(entry))})`);
        return element("button", { type: "button", ariaPressed: false, onclick }, swatch(entry, shade), name, tally);
      });
      part("legend").replaceChildren(...buttons);
    } else {
      const { low, high, below, above } = limits(variable);
      const ramp = element("span", { className: "ramp", style: `background: linear-gradient(to right, ${variable.ramp})` });
      const gaps = placed.filter((point) => variable.values[point] === null).length;
      part("legend").replaceChildren(
        element("span", {}, (below ? "≤ " : "") + plain(low), ramp, (above ? "≥ " : "") + plain(high)),
        gaps ? element("span", {}, swatch(-1, unknown), `none (${written(gaps)})`) : "",
      );
    }
    describe(pinned);
    return draw();
  }

  function trace(points, marker) {
    const [x, y] = [layout.x, layout.y].map((values) => points.map((point) => values[point]));
    const line = { width: shapes ? 0.6 : 0, color: "rgba(0, 0, 0, 0.4)" };
    return { type: "scatter", mode: "markers", hoverinfo: "none", x, y, customdata: points, marker: { size, line, ...marker } };
  }

  function traces() {
    const placed = order.filter((point) => layout.x[point] !== null), entry = (point) => entryOf(variable, point);
    const isKnown = (point) => variable.values[point] !== null;
    const stands = !variable.levels ? isKnown : (point) => (picked === null ? entry(point) >= 0 : entry(point) === picked);
    const front = placed.filter(stands), back = trace(placed.filter((point) => !stands(point)), { color: unknown });
    if (variable.levels) {
      const color = front.map((point) => variable.key[entry(point)]?.[1] ?? "#555");
      const symbol = shapes ? front.map((point) => SHAPES[shapeOf(entry(point))]) : "circle";
      return [back, trace(front, { color, symbol })];
    }
    const { low, high } = limits(variable), { ramp, values } = variable;
    const colorscale = ramp.map((shade, place) => [place / (ramp.length - 1), shade]);
    return [back, trace(front, { color: front.map((point) => values[point]), colorscale, cmin: low, cmax: high })];
  }

  function draw() {
    const axis = (text) => (text ? { title: { text }, zeroline: false, automargin: true } : { visible: false });
    const [x, y] = [layout.x[pinned] ?? null, layout.y[pinned] ?? null];
    const ring = { size: size + 12, symbol: "circle-open", color: "#1f2933", line: { width: 2.5 } };
    return Plotly.react(plot, [...traces(), { x: [x], y: [y], mode: "markers", hoverinfo: "skip", marker: ring }], {
      xaxis: axis(layout.axes[0]),
      yaxis: { ...axis(layout.axes[1]), ...(layout.axes.length ? {} : { scaleanchor: "x" }) },
      margin: { l: 8, r: 8, t: 28, b: 8 }, showlegend: false, hovermode: "closest", uirevision: `map ${method.value}`,
      font: { family: getComputedStyle(plot).fontFamily },
      // On a touch screen, a drag must scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    }, PLOT);
  }

  function describe(point) {
    part("hint").hidden = point !== null;
    part("name").textContent = ids[point] ?? "";
    const rows = point === null ? [] : variables.flatMap((own) => [element("dt", {}, own.name), element("dd", {}, valueOf(own, point))]);
    part("values").replaceChildren(...rows);
  }

  function pin(point) {
    describe(point);
    if (point !== pinned) { pinned = point; draw(); }
  }

  function search() {
    const typed = find.value.trim(), lower = typed.toLowerCase();
    const like = typed ? ids.filter((id) => id.toLowerCase().includes(lower)) : [];
    const id = like.find((own) => own === typed) ?? like.find((own) => own.toLowerCase() === lower) ?? (like.length === 1 ? like[0] : null);
    find.list.replaceChildren(...(id === typed ? [] : like.slice(0, 20)).map((own) => new Option(own)));
    pin(id === null ? null : ids.indexOf(id));
    const absent = pinned !== null && layout.x[pinned] === null ? "This method left it out." : "";
    part("found").textContent = !typed || id !== null ? absent : like.length ? `${written(like.length)} IDs match.` : "No ID on this map matches.";
  }

  offer(method, layouts.map((own) => own.name), 0);
  await chooseMethod();
  method.onchange = () => { chooseMethod(); if (find.value) search(); };
  [number.onchange, colour.onchange, find.oninput] = [chooseNumber, chooseColour, search];
  plot.on("plotly_hover", ({ points: [{ customdata: point }], event }) => {
    const shown = [...new Set([variables[0], variable])].map((own) => element("div", {}, `${own.name}: ${valueOf(own, point)}`));
    tip.replaceChildren(element("strong", {}, ids[point]), ...shown);
    tip.hidden = false;
    const frame = plot.getBoundingClientRect();
    tip.style.left = `${Math.max(Math.min(event.clientX - frame.left + 14, frame.width - tip.offsetWidth), 0)}px`;
    tip.style.top = `${event.clientY - frame.top + 14}px`;
    if (pinned === null) describe(point);
  });
  plot.on("plotly_unhover", () => { tip.hidden = true; });
  plot.on("plotly_click", ({ points: [{ customdata: point }] }) => {
    pin(point === pinned ? null : point);
    [find.value, part("found").textContent] = [ids[pinned] ?? "", ""];
  });
  holder.ariaBusy = false;
}

// The library takes a moment to start, so a map waits until the reader nears it.
if (canInflate) {
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      explore(target);
    }
  }, { rootMargin: "200px" });
  document.querySelectorAll(".scripted").forEach((part) => (part.hidden = false));
  document.querySelectorAll(".explorer").forEach((holder) => watcher.observe(holder));
}
