// @ts-check
// The page works without this script. It adds keyboard navigation, a row filter, copy buttons,
// and a card layout for tables that overflow a narrow viewport.
"use strict";

const MIN_ROWS_FOR_FILTER = 30;

/** @type {Record<string, [number, number]>} */
const KEY_DIRECTIONS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/**
 * Returns the nearest link from `cell` in `direction` (row step, column step), in a visible row.
 * @param {HTMLTableCellElement} cell
 * @param {[number, number]} direction
 * @returns {HTMLElement | null}
 */
function findAdjacentLink(cell, [rowStep, columnStep]) {
  const startRow = /** @type {HTMLTableRowElement} */ (cell.parentElement);
  const rows = /** @type {HTMLTableElement} */ (cell.closest("table")).rows;
  for (let distance = 1; ; distance++) {
    const row = rows[startRow.rowIndex + distance * rowStep];
    const next = row?.cells[cell.cellIndex + distance * columnStep];
    if (!next) return null;
    if (!row.hidden && next.querySelector("a")) return next.querySelector("a");
  }
}

/** @returns {HTMLElement | null} The link of the cell whose panel is open. */
function getActiveLink() {
  const panel = document.querySelector("aside:target");
  return panel && document.getElementById(panel.id.replace("evidence", "cell"));
}

/** Closes the panel without the scrolling that following its close link would cause. */
function closePanel() {
  const link = getActiveLink();
  if (!link) return;
  location.hash = "grid";
  markOverflowingTables();
  link.focus();
}

/** @param {HTMLTableElement} table */
function labelCells(table) {
  const [headerRow, ...rows] = table.rows;
  const labels = [...headerRow.cells].map((cell) => cell.textContent ?? "");
  for (const row of rows) for (const cell of row.cells) cell.dataset.label = labels[cell.cellIndex];
}

/** Marks the tables that overflow. DOM reads and writes are batched to cause a single reflow. */
function markOverflowingTables() {
  /** @type {NodeListOf<HTMLElement>} */
  const visibleContainers = document.querySelectorAll(
    ":is(main, details[open], aside:target) > .scroll",
  );
  const containers = [...visibleContainers].filter(
    (container) => container.dataset.width !== String(container.clientWidth),
  );
  for (const container of containers) container.classList.remove("cut", "cards");
  const sizes = containers.map((container) => ({
    container,
    width: container.clientWidth,
    contentWidth: container.scrollWidth,
  }));
  for (const { container, width, contentWidth } of sizes) {
    const table = /** @type {HTMLTableElement} */ (container.firstElementChild);
    container.dataset.width = String(width);
    if (contentWidth <= width + 1) continue;
    container.classList.add("cut");
    if (table.matches(".crowded, .pairs")) continue;
    labelCells(table);
    container.classList.add("cards");
  }
}

function showPanel() {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  getActiveLink()?.setAttribute("aria-current", "true");
  getActiveLink()?.closest("details")?.setAttribute("open", "");
  markOverflowingTables();
  getActiveLink()?.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const panel = document.querySelector("aside:target");
  for (const block of panel?.querySelectorAll("pre") ?? []) addCopyButton(block);
}

/** @param {HTMLPreElement} block */
function addCopyButton(block) {
  if (!navigator.clipboard || block.querySelector("button")) return;
  const text = block.textContent ?? "";
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", () =>
    navigator.clipboard.writeText(text).then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "Not allowed"),
    ),
  );
  block.prepend(button);
}

/** @param {HTMLTableElement} table */
function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length < MIN_ROWS_FOR_FILTER) return;
  const label = "Filter rows";
  const field = document.createElement("input");
  Object.assign(field, { type: "search", placeholder: label, ariaLabel: label });
  field.addEventListener("input", () => {
    const terms = field.value.toLowerCase().split(" ");
    for (const row of rows) {
      const text = (row.textContent ?? "").toLowerCase();
      row.hidden = !terms.every((term) => text.includes(term));
    }
  });
  table.parentElement?.before(field);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closePanel();
  const cell = /** @type {Element} */ (event.target).closest(".grid td");
  const direction = event.altKey || event.metaKey ? undefined : KEY_DIRECTIONS[event.key];
  if (!(cell instanceof HTMLTableCellElement) || !direction) return;
  event.preventDefault();
  findAdjacentLink(cell, direction)?.focus();
});

document.addEventListener("click", (event) => {
  if (!(/** @type {Element} */ (event.target).closest(".close"))) return;
  event.preventDefault();
  closePanel();
});

addEventListener("hashchange", showPanel);
addEventListener("load", showPanel);
addEventListener("resize", markOverflowingTables);
addEventListener("toggle", markOverflowingTables, true);
addEventListener("beforeprint", () => {
  for (const section of document.querySelectorAll("details")) section.open = true;
});
for (const main of document.querySelectorAll("main")) {
  main.querySelectorAll("pre").forEach(addCopyButton);
  main.querySelectorAll("table").forEach(addFilter);
}
