// The real Kubernetes provider, served without the generated files that its own main package embeds.
// The schema is only consulted for reads and imports, which talos-fleet never asks the provider for.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

func main() {
	provider.Serve("kubernetes", "4.25.0", []byte(`{"name":"kubernetes"}`), nil)
}
