/** `snapshot.storage.k8s.io`. */

export interface VolumeSnapshotClass {
  readonly apiVersion: "snapshot.storage.k8s.io/v1";
  readonly kind: "VolumeSnapshotClass";
  readonly driver: string;
}
