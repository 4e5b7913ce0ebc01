import type { Command } from "commander";
import { Inventory } from "../../components/live/inventory";
import { imagesText, isBroken, listImages } from "../../operations/images/listing";
import { finish } from "../outcome";
import { type ClusterOptions, openCluster, withClusterOptions } from "../../operations/pulumi/target";

export function register(program: Command): void {
  withClusterOptions(program.command("images"))
    .description("list the goldens with their phase, size and every user")
    .action(async (options: ClusterOptions) => {
      const images = await listImages(new Inventory(openCluster(options)));
      finish({ findings: images.some(isBroken), json: { goldens: images }, text: () => imagesText(images) }, options);
    });
}
