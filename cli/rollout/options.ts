import { Option } from "commander";

export const ignoreWindows = (): Option =>
  new Option("--ignore-windows", "disturb tenants outside their maintenance windows, and during freezes");
