import type { Command } from "commander";
import { isBroken, listImages } from "../../operations/images/listing";
import { type ClusterFlags, withClusterOptions } from "../flags";
import { imagesText } from "../images";
import { finish } from "../outcome";

export function register(program: Command): void {
  withClusterOptions(program.command("images"))
    .description("list the golden images with their phase and size, and everything that uses them")
    .action(async (options: ClusterFlags) => {
      const list = await listImages(options);
      finish({ findings: list.goldens.some(isBroken), json: list, text: () => imagesText(list.goldens) }, options);
    });
}
