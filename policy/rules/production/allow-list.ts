import * as z from "zod";
import * as field from "../../../components/base/checks/fields";
import { show } from "../../../components/base/checks/problems";

/** The settings of a rule that restricts nothing until it is given a list. */
export const allowList = (entry: field.TextRule, what: string) =>
  z.strictObject({ allowed: z.array(field.text(entry)).min(1).optional().describe(`${what} By default any.`) });

export const useOneOf = (allowed: readonly string[]): string =>
  `Use ${allowed.map(show).join(" or ")}, or add it to this rule's \`allowed\`.`;
