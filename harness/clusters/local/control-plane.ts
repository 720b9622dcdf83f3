import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type ApiClient, createApiClient, succeeds } from './api-client.ts';
import {
  apiServerDaemon,
  controllerManagerDaemon,
  etcdDaemon,
  etcdSocket,
  type Flags,
} from './control-plane-commands.ts';
import type { Daemons } from './daemons.ts';

export interface Site {
  folder: string;
  tools: string;
  daemons: Daemons;
}

export async function startApiServer({ folder, tools, daemons }: Site, flags: Flags): Promise<ApiClient> {
  const api = createApiClient(join(folder, 'node.kubeconfig'));

  daemons.start(etcdDaemon(tools));
  await daemons.waitFor('etcd', () => existsSync(join(folder, etcdSocket)));

  daemons.start(apiServerDaemon(tools, flags));
  await daemons.waitFor('the API server', () => succeeds(api('/readyz')));

  return api;
}

export async function startControllers({ tools, daemons }: Site, api: ApiClient, flags: Flags = {}): Promise<void> {
  daemons.start(controllerManagerDaemon(tools, flags));

  await daemons.waitFor('the controllers', () => succeeds(api('/api/v1/namespaces/default/serviceaccounts/default')));

  // The controller manager fills `edit` and then `admin` from other roles. Until then, binding them grants nothing.
  await daemons.waitFor('the admin role', async () => {
    const role = JSON.stringify(await api('/apis/rbac.authorization.k8s.io/v1/clusterroles/admin'));

    return role.includes('"pods/exec"') && role.includes('"pods/log"');
  });
}
