import assert from "node:assert/strict";
import { pages, withoutBlocks } from "../support/manual";

/** Words that a reader who knows Kubernetes would not know, or would take for something else. */
const terms = [
  "DataStore",
  "flavour",
  "golden",
  "receipt",
  "schematic",
  "shard",
  "signer",
  "stamp",
  "Stash",
  "substrate",
];

/** The terms that a page's prose uses before it links them or defines them in bold. */
function unexplainedIn(text) {
  const prose = withoutBlocks(text).replace(/^#.*|`[^`]*`|(?<=\])\([^)]*\)/gm, "");
  const explaining = /\[[^\]]*\]|\*\*[\w ]{1,20}\*\*/g;
  return terms.filter((term) => {
    const first = prose.search(new RegExp(`\\b${term}(e?s|ed)?\\b`, term === "DataStore" ? "" : "i"));
    const covers = ({ index, 0: span }) => index < first && first < index + span.length;
    return first >= 0 && ![...prose.matchAll(explaining)].some(covers);
  });
}

describe("the manual's terms", () => {
  it("are in the glossary, and are explained where a page first uses them", () => {
    const glossary = pages.find(({ path }) => path === "docs/glossary.md")!;
    for (const term of terms) assert.ok(new RegExp(`^### ${term}$`, "im").test(glossary.text), term);
    const others = pages.filter((page) => page !== glossary);
    assert.deepEqual(
      others.flatMap(({ path, text }) => unexplainedIn(text).map((term) => `${path}: ${term}`)),
      [],
    );
  });

  it("would be caught if explained too late", () => {
    const text =
      "# Stamps\n\nA **stamp** names two goldens. A [golden](a.md) has a `schematic`. See [this](signer.md).";
    assert.deepEqual(unexplainedIn(text), ["golden"]);
  });
});
