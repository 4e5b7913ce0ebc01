import * as z from "zod";
import * as field from "../../base/checks/fields";
import { wrongType } from "../../base/checks/shape";

export const patchesSchema = z
  .array(field.freeform())
  .register(wrongType, { message: 'This is not a list. Start each patch with "- ", even if there is only one.' })
  .optional()
  .describe(
    "Talos's strategic merge patches and extra documents, each written out or as `{file: PATH}`. Those of the " +
      "platform, the classes, the tenant and the pool add up in that order.",
  );

/** As written, with every file read. An entry is one document, or `{documents: [...]}`. */
export type WrittenPatches = z.output<typeof patchesSchema>;
