"""A whole tenant: a control plane, a pool that it inherits from a class, and an addon."""

import pulumi
import pulumi_kubernetes as k8s
import pulumi_talos_fleet as fleet

provider = k8s.Provider(
    "management",
    context=pulumi.Config().require("context"),
    # New credentials or a new endpoint then replace nothing.
    cluster_identifier="management",
    # Rotating a token would otherwise replace a protected Secret.
    enable_secret_mutable=True,
    # A run that was killed may have created objects which state does not hold.
    upsert_existing_objects=True,
)
opts = pulumi.ResourceOptions(providers=[provider])

# It lets a later edit delete the last tenant.
fleet.Teardown("teardown", opts=opts)

namespace = k8s.core.v1.Namespace(
    "lab", metadata={"name": "tenant-lab"}, opts=pulumi.ResourceOptions(provider=provider)
)

catalog = fleet.GoldenImageCatalog(
    "images", namespace="lab-images", platform=fleet.PlatformArgs(create_namespaces=True), opts=opts
)

standard = fleet.ClassArgs(
    version="v1.35",
    node_groups={
        "main": fleet.PoolArgs(min_replicas=2, max_unavailable=0, disk_size="20Gi"),
        "batch": fleet.PoolArgs(max_replicas=3),
    },
)

tenant = fleet.TenantCluster(
    "lab",
    name="lab",
    namespace=namespace.metadata.name,
    platform=fleet.PlatformArgs(data_store="tenant-root"),
    catalog=catalog,
    classes={"standard": standard},
    class_="standard",
    drop_node_groups=["batch"],
    deletion_protection=True,
    # A dict serves wherever an Args class does. The keys of Helm values stay as they are written.
    control_plane={"replicas": 1},
    addons={"cert_manager": {"enabled": True, "values_override": {"log_level": 4}}},
    opts=opts,
)

pulumi.export("endpoint", tenant.endpoint)
pulumi.export("templates", tenant.pools["main"].template_names)
