import { rmSync } from 'node:fs';
import { removeOwnObjects } from '../existing/own-objects.ts';
import { createKindCluster, deleteKindCluster } from '../kind/kind-cluster.ts';
import type { Daemons } from '../local/daemons.ts';
import { startLoopbackControlPlane } from '../local/loopback-control-plane.ts';
import { removeCgroups } from '../local/node/cgroups.ts';
import { launchNode } from '../local/node/launch.ts';
import { readPlan } from './plan.ts';

export async function bringUp(folder: string, daemons: Daemons): Promise<void> {
  const plan = readPlan(folder);

  if (plan.kind === 'control-plane') {
    await startLoopbackControlPlane(folder, plan, daemons);
  } else if (plan.kind === 'node') {
    await launchNode(folder, plan, daemons);
  } else if (plan.kind === 'kind') {
    await createKindCluster(folder, plan, daemons.signal);
  }
}

/** Removes what outlives the cluster's processes. It needs only the folder, and is safe after a start that failed. */
export async function tearDown(folder: string): Promise<void> {
  const plan = readPlan(folder);

  if (plan.kind === 'node') {
    await removeCgroups(plan.cgroups);
  } else if (plan.kind === 'kind') {
    await deleteKindCluster(folder);
  } else if (plan.kind === 'existing') {
    await removeOwnObjects(folder);
  }

  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
