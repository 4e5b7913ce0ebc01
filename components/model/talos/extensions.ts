/** The names under which the Image Factory finds an extension. */
import { distance } from "fastest-levenshtein";
import { nearest } from "../../base/checks/nearest";
import { type Report, show } from "../../base/checks/problems";
import { withoutTrailingSlash } from "../../base/checks/url";
import { defaultFactoryUrl } from "./flavour";

const vendor = "siderolabs/";

/** What siderolabs/extensions builds for Talos v1.9 to v1.14, and the earlier names that the factory still takes. */
const official = `
  amazon-ena amd-ucode amdgpu binfmt-misc bird2 bnx2-bnx2x btrfs cachefilesd chelsio-drivers chelsio-firmware
  cloudflared crun ctr drbd dvb-cx23885 dvb-m88ds3103 ecr-credential-provider fuse3 gasket-driver glibc gpio-pinctrl
  gvisor gvisor-debug hailort harbor-credential-provider hello-world-service hyperv-guest-agent i915 intel-ice-firmware
  intel-npu intel-ucode iscsi-tools joydev kata-containers kata-containers-snp lldpd mdadm mei mellanox-mstflint
  metal-agent multipath-tools nebula netbird newt nfs-utils nfsd nfsrahead nonfree-kmod-nvidia-lts
  nonfree-kmod-nvidia-production nut-client nvidia-container-toolkit-lts nvidia-container-toolkit-production
  nvidia-fabricmanager-lts nvidia-fabricmanager-production nvidia-gdrdrv-device nvidia-open-gpu-kernel-modules-lts
  nvidia-open-gpu-kernel-modules-production nvme-cli panfrost px-fuse qemu-guest-agent qlogic-firmware realtek-firmware
  revpi-firmware rockchip-rknn soci-snapshotter spin stargz-snapshotter tailscale tenstorrent thunderbolt
  trident-iscsi-tools uhid uinput usb-audio-drivers usb-modem-drivers util-linux-tools v4l-uvc-drivers vc4
  vmtoolsd-guest-agent wasmedge xdma-driver xe xen-guest-agent youki zerotier zfs

  amdgpu-firmware gasket i915-ucode nonfree-kmod-nvidia nvidia-container-toolkit nvidia-fabricmanager
  nvidia-open-gpu-kernel-modules talos-vmtoolsd usb-modem v4l-uvc xe-guest-utilities`
  .trim()
  .split(/\s+/);

/** A repository as the factory compares it: with no registry, tag or digest. */
const repository = /^[a-z0-9][a-z0-9_-]*(\/[a-z0-9][a-z0-9._-]*)+$/;

/** @param factory Only the public one is known to have nothing but Sidero Labs' extensions. */
export function checkExtensions(names: readonly string[], factory: string, report: Report): void {
  const isPublic = withoutTrailingSlash(factory) === defaultFactoryUrl;
  names.forEach((name, i) => {
    const bare = name.slice(0, 200).toLowerCase().split("@")[0]!.split("/").at(-1)!.split(":")[0]!;
    if (name === vendor + bare && official.includes(bare)) return;
    const known = nearest(bare, official)!;
    const isTypo = distance(bare, known) <= Math.min(2, known.length / 4);
    if (!repository.test(name) || (isPublic && name !== vendor + bare)) {
      const reason = `The Image Factory has no extension named ${show(name)}, so it can never build this image.`;
      const remedy = isTypo
        ? `Write ${show(vendor + known)}, with no registry or tag.`
        : `Write it as the factory lists it, like ${vendor}iscsi-tools, with no registry or tag.`;
      report.at(i).hazard("extension-name", `${reason} ${remedy}`, name);
    } else if (name.startsWith(vendor)) {
      const remedy = isTypo ? `Write ${vendor}${known}, unless` : "Correct it, unless";
      const message = `${show(name)} is not an extension that is known here. ${remedy} your factory lists this one.`;
      report.at(i).warn("unknown-extension", message);
    }
  });
}
