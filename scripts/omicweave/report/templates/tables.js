
// Tables: sorting, searching, and the rows beyond the first.

const NUMBER = /^([<>]?)\s*([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?:$|[%\s])/;
const natural = new Intl.Collator("en", { numeric: true }).compare;

// "< 0.001" lies just below 0.001, and "1.4 (1.1 to 2.0)" is 1.4.
function sortKey(text) {
  const [, bound, digits] = text.replaceAll("−", "-").replace("∞", "1e308").match(NUMBER) ?? [];
  const number = digits && Number(digits.replaceAll(",", ""));
  return { text, rank: digits ? 0 : text && text !== "–" ? 1 : 2, number, nudge: { "<": -1, ">": 1 }[bound] ?? 0 };
}

// Either way round, numbers come before text and gaps come last.
function sorted(rows, column, direction) {
  const within = (a, b) => (a.rank ? natural(a.text, b.text) : a.number - b.number || a.nudge - b.nudge);
  return rows
    .map((row) => [sortKey(row[column]), row])
    .sort(([a], [b]) => a.rank - b.rank || direction * within(a, b))
    .map(([, row]) => row);
}

async function enliven(holder) {
  const body = holder.querySelector("tbody"), heads = [...holder.querySelectorAll("th")];
  const [search, more, status] = ["input", ".more", ".status"].map((part) => holder.querySelector(part));
  const rows = [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
  const first = rows.length, total = Number(holder.dataset.total), further = holder.querySelector("script");
  if (further) rows.push(...(await unpacked(further)));
  let column = null, direction = 0, whole = false;

  function show() {
    const folded = (text) => text.toLowerCase().replaceAll("−", "-");
    const words = folded(search?.value ?? "").split(/\s+/).filter(Boolean);
    let found = rows.filter((row) => words.every((word) => folded(row.join(" ")).includes(word)));
    if (direction) found = sorted(found, column, direction);
    const shown = whole ? found : found.slice(0, first);
    const cell = (text, place) => element("td", { className: heads[place].className || (text.length > 24 ? "long" : "") }, text);
    body.replaceChildren(...shown.map((row) => element("tr", {}, ...row.map(cell))));
    heads.forEach((head, place) => {
      if (place === column && direction) head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      else head.removeAttribute("aria-sort");
    });
    status.textContent = [
      words.length && `Rows with “${search.value.trim()}”: ${written(found.length)}.`,
      shown.length < found.length && `The first ${first} of ${written(words.length ? found.length : total)} rows.`,
      rows.length < total && (whole || words.length || direction) &&
        `The page holds only the first ${written(rows.length)} of ${written(total)} rows.`,
    ].filter(Boolean).join(" ");
    if (more) {
      more.hidden = found.length <= first;
      more.textContent = whole ? "Show fewer" : `Show ${written(found.length)} rows`;
    }
  }

  heads.forEach((head, place) => {
    const onclick = () => {
      direction = place !== column || !direction ? 1 : direction > 0 ? -1 : 0;
      column = place;
      show();
    };
    head.replaceChildren(element("button", { type: "button", title: "Sort", onclick }, head.textContent));
  });
  if (search) Object.assign(search, { hidden: false, oninput: show });
  if (more) more.onclick = () => { whole = !whole; show(); if (!whole) more.scrollIntoView({ block: "nearest" }); };
  show();
}

if (canInflate) document.querySelectorAll(".table[data-total]").forEach(enliven);
