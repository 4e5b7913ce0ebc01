/** What a program fails with when a hook has refused a step. The hook gives the reason. */
export const refusedRun = "A change was refused, so this run deletes nothing.";
