# Pulumi has no language of this name, so it starts pulumi-analyzer-policy-talos-fleet from PATH.
description: Leads the engine to the policies that a running talos-fleet command serves
runtime: talos-fleet
