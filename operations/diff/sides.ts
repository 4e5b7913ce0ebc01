/** Loads the two fleets that a diff compares, each from a path or from a git revision. */
import { existsSync, realpathSync } from "node:fs";
import { devNull } from "node:os";
import { join, posix, relative, resolve, sep } from "node:path";
import { type Problem, show } from "../../components/base/checks/problems";
import { type Reader, readSources, UnreadableFleet } from "../../components/model/fleet/files";
import { type LoadedFleet, loadFleet, loadFleetWith } from "../../components/model/fleet/load";
import { isFleetFile } from "../../components/model/fleet/unread";
import { CannotRun } from "../common/outcome";
import { Checkout, findRevision, type Revision } from "./revision";

export interface Side extends LoadedFleet {
  /** A path, or `REVISION:PATH`. */
  readonly name: string;
  /** The fleet's file or folder. */
  readonly path: string;
  /** Makes a problem name its files as the user knows them, and not by their copies. */
  readonly named: (problem: Problem) => Problem;
}

interface Operand {
  readonly revision?: Revision & { readonly name: string };
  /** In a revision, from the top of the repository. Absent if it is the other side's. */
  readonly path?: string;
}

/** A colon between braces belongs to the revision, as in `main@{2025-01-01 10:00}`. */
const revisionAndPath = /^((?:[^:{]|\{[^}]*\}|\{(?![^}]*\}))*)(?::([^]*))?$/;

const withoutEndSlash = (path: string) => posix.normalize(path).replace(/\/$/, "");

function operandOf(given: string): Operand {
  if (existsSync(given)) return { path: given };
  const [, name = "", path] = revisionAndPath.exec(given) ?? [];
  try {
    const revision = { ...findRevision(name, "."), name };
    // As in git, only a path that starts with a dot is relative to the current folder.
    const start = /^\.\.?(\/|$)/.test(path ?? "") ? revision.prefix : "";
    return { revision, path: path === undefined ? undefined : withoutEndSlash(start + path) };
  } catch (error) {
    if (!(error instanceof CannotRun)) throw error;
    const remedy = /[^./]\.\.+[^./]/.test(name)
      ? "A range of revisions is not read. Give its two ends as the two sides."
      : "Give a fleet's file or folder, a revision, or REVISION:PATH.";
    throw new CannotRun(`There is no file or folder ${show(given)}, and ${error.message}\n${remedy}`, { cause: error });
  }
}

function pathFrom(other: Operand, { top }: Revision): string {
  if (other.path === undefined || other.path === devNull)
    throw new CannotRun(
      "Neither side names the fleet. Give one of them as REVISION:PATH, such as main:stacks/staging.",
    );
  if (other.revision) return other.path;
  // The fleet may itself be a link, which the revision may have pointed elsewhere.
  const inPlace = join(realpathSync(resolve(other.path, "..")), posix.basename(resolve(other.path)));
  return withoutEndSlash(relative(top, inPlace).replaceAll(sep, "/"));
}

/** Today's content of a file outside the repository says nothing of what it held then. */
const readerOf =
  (checkout: Checkout): Reader =>
  (path, problems) => {
    const wanted = relative(checkout.root, path).replaceAll(sep, "/") || ".";
    const outside = checkout.bring(wanted).find((name) => name === wanted || isFleetFile(posix.basename(name)));
    if (outside === undefined) return readSources(path, problems);
    throw new UnreadableFleet(
      `${show(outside)} leads out of the repository, so git does not know what it held. Give the path of a copy of ` +
        "that fleet in place of the revision.",
    );
  };

function loadRevision(revision: Revision & { readonly name: string }, path: string): Side {
  return Checkout.of(revision, (checkout) => {
    const shown = (text: string) => text.replaceAll(checkout.root + sep, () => `${revision.name}:`);
    const named = (problem: Problem) => ({
      ...problem,
      file: problem.file && shown(problem.file),
      message: shown(problem.message),
    });
    try {
      const { fleet, problems } = loadFleetWith(readerOf(checkout), join(checkout.root, path));
      return { name: `${revision.name}:${path}`, path, fleet, problems: problems.map(named), named };
    } catch (error) {
      if (!(error instanceof UnreadableFleet)) throw error;
      const isAbsent = !path.startsWith("..") && !existsSync(join(checkout.root, path));
      const hint = isAbsent ? ` For a fleet that is new or gone, give ${devNull} as that side.` : "";
      throw new UnreadableFleet(shown(error.message) + hint, { cause: error });
    }
  });
}

function load({ revision, path }: Operand, other: Operand): Side {
  try {
    if (revision) return loadRevision(revision, path ?? pathFrom(other, revision));
    return { name: path!, path: path!, ...loadFleet(path!), named: (problem) => problem };
  } catch (error) {
    throw error instanceof UnreadableFleet ? new CannotRun(error.message, { cause: error }) : error;
  }
}

/** Each is a path, `REVISION:PATH`, or a revision alone, which takes the other's path. A path that exists wins. */
export function loadSides(old: string, next: string): [Side, Side] {
  const [before, after] = [operandOf(old), operandOf(next)];
  return [load(before, after), load(after, before)];
}
