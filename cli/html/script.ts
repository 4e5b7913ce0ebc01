/** The filter, and links that open a tenant. A page is whole without it. It reads the page, and is given no data. */
export const script = `
const form = document.getElementById("filter");
const rows = [...document.querySelectorAll(".tenant")].map((row) => ({ row, text: row.textContent.toLowerCase() }));
const choices = ["ring", "version", "state"];

function filter() {
  const words = form.elements.words.value.toLowerCase().split(/\\s+/);
  const chosen = choices.map((name) => [name, form.elements[name]]).filter(([, list]) => list.selectedIndex > 0);
  let shown = 0;
  for (const { row, text } of rows) {
    const fits = words.every((word) => text.includes(word)) && chosen.every(([name, list]) => row.dataset[name] === list.value);
    row.hidden = !fits;
    if (fits) shown++;
  }
  form.elements.count.value = shown + " of " + rows.length + " shown";
}

function choose(wanted) {
  form.elements.words.value = "";
  for (const name of choices) {
    if (name in wanted) form.elements[name].value = wanted[name];
    else form.elements[name].selectedIndex = 0;
  }
  filter();
}

function open(hash) {
  const row = document.getElementById(hash.slice(1));
  if (!row?.matches(".tenant")) return;
  if (row.hidden) choose({});
  row.open = true;
  row.scrollIntoView();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.elements.clear.addEventListener("click", () => choose({}));
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a");
    if (link?.dataset.state) choose(link.dataset);
    else if (link) open(link.hash);
  });
  filter();
  open(location.hash);
}
`;
