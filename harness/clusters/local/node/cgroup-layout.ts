import { join } from 'node:path';

export interface Hierarchy {
  /** Such as `cpu,cpuacct` or `name=systemd`. Empty for cgroup v2. */
  controllers: string;
  mountPoint: string;
  /** The process's own cgroup, below the mount point. */
  folder: string;
}

export const cgroupRoot = '/sys/fs/cgroup';

/** Reads `/proc/self/cgroup`. A host with cgroup v2 has one hierarchy; one with v1 has many, perhaps a v2 among them. */
export function parseHierarchies(text: string): Hierarchy[] {
  const lines = [...text.matchAll(/^\d+:([^:]*):(.*)$/gm)];

  return lines.map(([, controllers = '', path = '/']) => {
    const name = lines.length === 1 ? controllers : controllers.replace('name=', '') || 'unified';
    const mountPoint = join(cgroupRoot, name);

    return { controllers, mountPoint, folder: join(mountPoint, path).replace(/\/$/, '') };
  });
}

export function isUnified(hierarchies: Hierarchy[]): boolean {
  return hierarchies.every(({ controllers }) => controllers === '');
}

/** Mounts each hierarchy again. In a cgroup namespace, that shows the cluster's own cgroup as the root. */
export function cgroupMountCommands(hierarchies: Hierarchy[]): string[][] {
  if (isUnified(hierarchies)) {
    return [['mount', '-t', 'cgroup2', 'cgroup2', cgroupRoot]];
  }

  const mounts = hierarchies.map(({ controllers, mountPoint }) => {
    const options = controllers.startsWith('name=') ? `none,${controllers}` : controllers;

    return ['mount', ...(controllers ? ['-t', 'cgroup', '-o', options] : ['-t', 'cgroup2']), 'cgroup', mountPoint];
  });

  return [
    ['mount', '-t', 'tmpfs', 'tmpfs', cgroupRoot],
    ['mkdir', ...hierarchies.map(({ mountPoint }) => mountPoint)],
    ...mounts,
  ];
}
