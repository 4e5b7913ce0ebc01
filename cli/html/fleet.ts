/** The parts that show a whole fleet: its totals, its rings against its versions, and the list of its tenants. */
import { minorOf } from "../../components/base/values/version";
import { byName, groupBy } from "../../operations/common/lists";
import { badge, type Content, type Html, html, section, table, type Tone } from "./markup";

export interface State {
  readonly name: string;
  readonly tone: Tone;
}

/** One tenant. */
export interface Entry {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly ring?: string;
  readonly version?: string;
  readonly state: State;
  /** A few words for its line in the list. */
  readonly summary: string;
  readonly details: Content;
}

export interface FleetView {
  readonly entries: readonly Entry[];
  /** The gravest first, which is also the order of the list. */
  readonly states: readonly State[];
  /** In the order in which they are rolled out, as far as that is declared. */
  readonly rings?: readonly string[];
  /** What the states and the summaries tell. */
  readonly titles: { readonly state: string; readonly summary: string };
}

/** No ring and no version has a space in its name. */
const ringOf = ({ ring }: Entry) => ring ?? "no ring";
const minorIn = ({ version }: Entry) => (version ? minorOf(version) : "not known");

const anchorOf = (tenant: string) => `tenant-${encodeURIComponent(tenant).replace("%2F", ".")}`;

/** The first few as links to their details. */
export function tenantLinks(tenants: readonly string[], most = 3): Content {
  const links = tenants.slice(0, most).map((id, i) => html`${i > 0 && ", "}<a href="#${anchorOf(id)}">${id}</a>`);
  return [links, tenants.length > most && ` and ${tenants.length - most} more`];
}

function axesOf({ entries, rings: declared = ["canary"] }: FleetView) {
  const named = [...new Set(entries.flatMap(({ ring }) => ring ?? []))].sort(byName);
  const rings = [...new Set([...declared.filter((ring) => named.includes(ring)), ...named, ...entries.map(ringOf)])];
  return { rings, versions: [...new Set(entries.map(minorIn))].sort(byName) };
}

/** Only those that some of these tenants are in. */
const statesAmong = (states: readonly State[], entries: readonly Entry[]) =>
  states
    .map((state) => ({ ...state, members: entries.filter((entry) => entry.state === state) }))
    .filter(({ members }) => members.length > 0);

export const tiles = ({ entries, states }: FleetView, totals: Record<string, string | number>): Html =>
  html`<div class="tiles">
    ${Object.entries(totals).map(([title, value]) => html`<div><b>${value}</b> ${title}</div>`)}
    ${statesAmong(states, entries).map(
      ({ name, tone, members }) =>
        html`<a href="#tenants" data-state="${name}"><b>${members.length}</b> ${badge(tone, name)}</a>`,
    )}
  </div>`;

/** A mark for each tenant, and the same in words, as links that filter the list. */
function cell(states: readonly State[], entries: readonly Entry[], ring: string, version: string): Content {
  const groups = statesAmong(states, entries);
  const marks = groups.map(({ tone, members }) =>
    members.map(({ tenant }) => html`<i class="${tone}" title="${tenant}"></i>`),
  );
  const counts = groups.map(
    ({ name, tone, members }) =>
      html`<a href="#tenants" data-ring="${ring}" data-version="${version}" data-state="${name}"
        >${badge(tone, `${members.length} ${name}`)}</a
      >`,
  );
  return (
    entries.length > 0 &&
    html`<div class="dots" aria-hidden="true">${marks}</div>
      <div class="counts">${counts}</div>`
  );
}

export function matrix(view: FleetView): Content {
  const { rings, versions } = axesOf(view);
  const cells = groupBy(view.entries, (entry) => `${ringOf(entry)}/${minorIn(entry)}`);
  const rows = rings.map((ring) => [
    ring,
    ...versions.map((version) => cell(view.states, cells.get(`${ring}/${version}`) ?? [], ring, version)),
  ]);
  const title = "By ring and version";
  const density = view.entries.length > 300 && "crowded";
  const header = ["Ring", ...versions.map((version) => `Kubernetes ${version}`)];
  return section(
    "rings",
    title,
    rows.length > 0 && html`<div class="matrix ${density}">${table(title, header, rows)}</div>`,
  );
}

const choice = (name: string, title: string, options: readonly string[]) =>
  html`<label
    >${title}
    <select name="${name}">
      <option>All</option>
      ${options.map((it) => html`<option value="${it}">${it}</option>`)}
    </select></label
  >`;

const row = (entry: Entry) =>
  html`<details
    class="tenant"
    id="${anchorOf(entry.tenant)}"
    data-ring="${ringOf(entry)}"
    data-version="${minorIn(entry)}"
    data-state="${entry.state.name}"
  >
    <summary>
      <b>${entry.tenant}</b> <span>${ringOf(entry)}</span> <span>${entry.version ?? "not known"}</span>
      <span>${entry.summary}</span> ${badge(entry.state.tone, entry.state.name)}
    </summary>
    <div>${entry.details}</div>
  </details>`;

export function tenantList(view: FleetView): Content {
  const { rings, versions } = axesOf(view);
  const groups = statesAmong(view.states, view.entries);
  if (groups.length === 0) return section("tenants", "Tenants", html`<p>There are none.</p>`);
  const { state, summary } = view.titles;
  return section(
    "tenants",
    "Tenants",
    html`<form id="filter" role="search" autocomplete="off" hidden>
        <label>Search <input name="words" type="search" /></label>
        ${choice("ring", "Ring", rings)} ${choice("version", "Kubernetes", versions)}
        ${choice(
          "state",
          state,
          groups.map(({ name }) => name),
        )}
        <button name="clear" type="button">Clear</button>
        <output name="count" class="quiet"></output>
      </form>
      <div class="columns quiet" aria-hidden="true">
        ${["Tenant", "Ring", "Kubernetes", summary, state].map((title) => html`<span>${title}</span>`)}
      </div>
      ${groups.map(({ members }) => members.toSorted((a, b) => byName(a.tenant, b.tenant)).map(row))}`,
  );
}
