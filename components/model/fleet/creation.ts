/** What the command line and the fleet program tell each other around an update that writes no checkpoints. */

/** Names a file to which a preview's program writes the slice that it deploys. No other program can be run again. */
export const deployedVariable = "TALOS_FLEET_DEPLOYED";

/** Names a file with an `UnderIntent`, in the runs that an intent does not stop. */
export const intentVariable = "TALOS_FLEET_INTENT";

export interface UnderIntent {
  /** Set in a catch-up: a run that only puts into state what a killed update has created. */
  readonly catchUp?: {
    /** The objects not to wait for, as `Kind namespace/name`. */
    readonly unready: readonly string[];
  };
}
