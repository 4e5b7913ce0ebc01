import { chromium } from "playwright-core";
import { findOnPath } from "../../../sandbox/tools/commands";

export const chromiumPath = findOnPath("chromium");

export const launch = () => chromium.launch({ executablePath: chromiumPath });
