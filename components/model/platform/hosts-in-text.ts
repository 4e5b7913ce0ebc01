const urlHost = /\b(?!unix:|file:)[a-z][a-z0-9+]{1,20}:\/\/(?:[^\s"'/?#]*@)?([a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])/gi;
/** An image outside an image field is told from a label or an API version by its tag or digest, or by its registry. */
const taggedImage = /(?<![\w./:@-])([a-z0-9-]+(?:\.[a-z0-9-]+)+)(?::\d+)?\/[\w./-]+(?::[a-z0-9]|@sha256:)/g;
const knownRegistry = /(?<![\w./:@-])((?:docker|ghcr|quay|gcr|nvcr|registry\.k8s)\.io|factory\.talos\.dev)\/\w/g;

/** The hosts of the URLs and images in a text. */
export function* hostsInText(text: string): Generator<string> {
  for (const pattern of [urlHost, taggedImage, knownRegistry])
    for (const match of text.matchAll(pattern)) yield match[1]!;
}
