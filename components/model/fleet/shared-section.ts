import type { Fleet } from "./load";
import type { Section } from "./section";

/** Where a fleet's platform or catalog is written, if it is. */
export const sharedSection = ({ shared }: Fleet, key: "platform" | "catalog"): Section | undefined =>
  shared.find(({ origin }) => origin([]).path[0] === key);
