import { join } from 'node:path';
import { auditFlags } from '../audit-log.ts';
import type { Daemon } from './daemons.ts';
import { serviceRange } from './network.ts';

export type Flags = Record<string, string | number | boolean>;

/** etcd takes a socket's name for a host and port. Sockets in the cluster's folder cannot clash, as ports can. */
export const etcdSocket = 'etcd:0';

/** Every daemon runs in the cluster's folder, so the files here are relative to it. */
export function kubernetesDaemon(tools: string, name: string, flags: Flags): Daemon {
  const words = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);

  // Collecting garbage less often saves much of the CPU time of a start.
  return { name, command: [join(tools, 'kubernetes/bin', name), ...words], env: { GOGC: '400' } };
}

export function etcdDaemon(tools: string): Daemon {
  const peer = 'unix://etcd-peer:0';

  const daemon = kubernetesDaemon(tools, 'etcd', {
    'data-dir': 'etcd',
    logger: 'zap',
    'unsafe-no-fsync': true,
    'listen-client-urls': `unix://${etcdSocket}`,
    'advertise-client-urls': `unix://${etcdSocket}`,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  });

  return process.arch === 'arm64' ? { ...daemon, env: { ETCD_UNSUPPORTED_ARCH: 'arm64' } } : daemon;
}

export function apiServerDaemon(tools: string, extraFlags: Flags): Daemon {
  return kubernetesDaemon(tools, 'kube-apiserver', {
    'etcd-servers': `unix://${etcdSocket}`,
    'tls-cert-file': 'tls.crt',
    'tls-private-key-file': 'tls.key',
    'token-auth-file': 'tokens.csv',
    'authorization-mode': 'RBAC',
    'anonymous-auth': false,
    'allow-privileged': true,
    'service-cluster-ip-range': serviceRange,
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': 'service-account.key',
    'service-account-signing-key-file': 'service-account.key',
    'enable-priority-and-fairness': false,
    ...auditFlags('audit'),
    ...extraFlags,
  });
}

export function controllerManagerDaemon(tools: string, extraFlags: Flags): Daemon {
  return kubernetesDaemon(tools, 'kube-controller-manager', {
    ...componentFlags('controller-manager'),
    'service-account-private-key-file': 'service-account.key',
    'root-ca-file': 'tls.crt',
    'flex-volume-plugin-dir': 'volume-plugins',
    'kube-api-qps': 200,
    'kube-api-burst': 400,
    // etcd 3.4 cannot serve streamed lists, and each controller would try one first.
    'feature-gates': 'WatchListClient=false',
    ...extraFlags,
  });
}

export function schedulerDaemon(tools: string): Daemon {
  return kubernetesDaemon(tools, 'kube-scheduler', componentFlags('scheduler'));
}

function componentFlags(user: string): Flags {
  return { kubeconfig: `${user}.kubeconfig`, 'leader-elect': false, 'secure-port': 0 };
}
