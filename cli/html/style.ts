export const style = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #dcdfe5; --text: #1b2029; --quiet: #565f6e; --link: #1a56b8;
  --good: #17753f; --busy: #1a56b8; --warn: #8a5700; --bad: #bd2430; --idle: #5d6675;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111419; --card: #1a1e26; --line: #313845; --text: #e7eaef; --quiet: #a3acba; --link: #8ab7ff;
    --good: #5fce8c; --busy: #8ab7ff; --warn: #f0bb55; --bad: #ff9099; --idle: #a3acba;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  max-width: 76rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; background: var(--page); color: var(--text);
  font: 0.9375rem/1.5 Inter, system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: break-word;
}
h1 { margin: 0; font-size: 1.75rem; letter-spacing: -0.02em; }
h2 { margin: 0 0 0.6rem; font-size: 1.1rem; }
h3 { margin: 1rem 0 0.3rem; font-size: 0.9375rem; }
p, ul { margin: 0.25rem 0; }
ul { padding-left: 1.25rem; }
a { color: var(--link); }
summary { min-height: 24px; cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
.quiet, dt, thead th, label { color: var(--quiet); font-size: 0.8125rem; font-weight: 400; }
section { margin-top: 1rem; padding: 1rem 1.25rem; background: var(--card); border: 1px solid var(--line); border-radius: 0.6rem; }

.good { --tone: var(--good); --shape: circle(50%); }
.busy { --tone: var(--busy); --shape: polygon(0 0, 100% 50%, 0 100%); }
.warn { --tone: var(--warn); --shape: polygon(50% 0, 100% 100%, 0 100%); }
.bad { --tone: var(--bad); --shape: inset(0); }
.idle { --tone: var(--idle); --shape: inset(36% 0); }
.badge { color: var(--tone); font-weight: 550; white-space: nowrap; }
.badge::before, .dots i {
  content: ""; display: inline-block; width: 0.65em; height: 0.65em; background: var(--tone); clip-path: var(--shape);
  forced-color-adjust: none; print-color-adjust: exact;
}
.badge::before { margin-right: 0.4em; }
.dots { display: flex; flex-wrap: wrap; gap: 3px; margin: 0.3rem 0; font-size: 1.1rem; }

.crowded .dots { gap: 2px; font-size: 0.7rem; }

.tiles { display: flex; flex-wrap: wrap; gap: 0.75rem; margin-top: 1rem; }
.tiles > * { flex: 1 0 7.5rem; white-space: nowrap; padding: 0.6rem 1rem; background: var(--card); border: 1px solid var(--line); border-radius: 0.6rem; color: inherit; text-decoration: none; }
.tiles a:hover { border-color: var(--link); }
.tiles b { display: block; font-size: 1.6rem; line-height: 1.25; }
.counts { display: flex; flex-wrap: wrap; gap: 0 0.9rem; font-size: 0.8125rem; }
.counts a { min-height: 24px; text-decoration: none; }
.counts a:hover { text-decoration: underline; }

.scroll { overflow-x: auto; }
table { width: 100%; min-width: 36rem; border-collapse: collapse; }
th, td { padding: 0.4rem 1rem 0.4rem 0; text-align: left; vertical-align: top; }
tbody tr { border-top: 1px solid var(--line); }
tbody th { font-weight: 550; }
.matrix table { table-layout: fixed; min-width: 0; }
.matrix thead th:first-child { width: 14%; min-width: 5rem; }
.timeline table { min-width: 52rem; }
.timeline .scroll { max-height: 27rem; }
.timeline td:last-child { width: 44%; padding: 0.7rem 0 0; }
.timeline th, .timeline td:nth-child(4) { white-space: nowrap; }
.timeline svg { display: block; width: 100%; height: 0.85rem; background: var(--page); border-radius: 3px; }
.timeline rect { fill: var(--tone); }
.timeline .soak { opacity: 0.35; }

form { display: flex; flex-wrap: wrap; align-items: end; gap: 0.5rem 0.75rem; margin-bottom: 0.75rem; }
label > * { display: block; }
input, select, button {
  height: 2.1rem; max-width: 14rem; padding: 0 0.6rem; font: inherit; font-size: 0.9375rem; color: var(--text); background: var(--card);
  border: 1px solid var(--idle); border-radius: 0.4rem;
}
output { margin-left: auto; }
.tenant { border-top: 1px solid var(--line); }
.tenant > summary, .columns { display: grid; grid-template-columns: 1rem 3fr 1.3fr 1.3fr 2.4fr 2fr; gap: 0 0.75rem; padding: 0.45rem 0; }
.tenant > summary > *, .columns > * { min-width: 0; }
.tenant > summary { list-style: none; }
.tenant > summary:hover { background: var(--page); }
.tenant > summary::before, .columns::before { content: ""; }
.tenant > summary::before { place-self: center; width: 0.4rem; height: 0.4rem; border: solid var(--quiet); border-width: 0 2px 2px 0; rotate: -45deg; }
.tenant[open] > summary::before { rotate: 45deg; }
.tenant > summary b { font-weight: 550; }
.tenant > div { padding: 0 0 1rem 1.75rem; }
dl { display: flex; flex-wrap: wrap; gap: 0.4rem 2rem; margin: 0.4rem 0; }
dl > div { max-width: 100%; }
dd { margin: 0; }
blockquote { margin: 0.25rem 0; padding: 0.4rem 0.9rem; background: var(--page); border-left: 3px solid var(--line); }
@media (max-width: 44rem) {
  .columns { display: none; }
  .matrix table { table-layout: auto; }
  .tenant > summary { display: flex; flex-wrap: wrap; }
  .tenant > summary b { width: calc(100% - 1.5rem); }
}
@media print { form { display: none; } }
`;
