import { expect, test } from 'vitest';
import {
  cgroupMountCommands,
  isUnified,
  parseHierarchies,
} from '../../../harness/clusters/local/node/cgroup-layout.ts';

const lines = (commands) => commands.map((command) => command.join(' '));

test('a cgroup v2 host has one hierarchy, at the root', () => {
  const hierarchies = parseHierarchies('0::/user.slice/user-0.slice/session-3.scope\n');

  expect(hierarchies.map(({ folder }) => folder)).toEqual(['/sys/fs/cgroup/user.slice/user-0.slice/session-3.scope']);
  expect(isUnified(hierarchies)).toBe(true);
  expect(lines(cgroupMountCommands(hierarchies))).toEqual(['mount -t cgroup2 cgroup2 /sys/fs/cgroup']);
});

test('a cgroup v1 host has joined, named and v2 hierarchies side by side', () => {
  const hierarchies = parseHierarchies('4:cpu,cpuacct:/\n3:memory:/jobs/a:b\n1:name=systemd:/init.scope\n0::/\n');

  expect(isUnified(hierarchies)).toBe(false);

  expect(hierarchies.map(({ folder }) => folder)).toEqual([
    '/sys/fs/cgroup/cpu,cpuacct',
    '/sys/fs/cgroup/memory/jobs/a:b',
    '/sys/fs/cgroup/systemd/init.scope',
    '/sys/fs/cgroup/unified',
  ]);

  expect(lines(cgroupMountCommands(hierarchies)).slice(2)).toEqual([
    'mount -t cgroup -o cpu,cpuacct cgroup /sys/fs/cgroup/cpu,cpuacct',
    'mount -t cgroup -o memory cgroup /sys/fs/cgroup/memory',
    'mount -t cgroup -o none,name=systemd cgroup /sys/fs/cgroup/systemd',
    'mount -t cgroup2 cgroup /sys/fs/cgroup/unified',
  ]);
});
