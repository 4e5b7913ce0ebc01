import * as z from "zod";
import * as field from "../../base/checks/fields";

/** The platform's defaults as they were when a pool was created. */
export const stampSchema = z.strictObject({
  clone: z.boolean().default(false).describe("Whether the pool clones a golden when it sets no `osImage`."),
  golden: field.text(field.objectName).optional().describe("The golden that it was created on."),
  imageFactoryURL: field.text(field.httpUrl).optional().describe("The default for `talos.imageFactoryURL`."),
  installerRepository: field.text(field.repository).optional().describe("The default for `talos.installerRepository`."),
});

export type Stamp = z.output<typeof stampSchema>;
