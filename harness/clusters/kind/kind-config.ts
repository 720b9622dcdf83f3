import { stringify } from 'yaml';
import { auditFlags } from '../audit-log.ts';

/** As published with kind 0.31. */
const nodeImage = 'kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48';
const mountedAuditFolder = '/var/log/mcpmeter';

/** One node. The audit folder is mounted twice over: from the host into the node, and from there into the API server. */
export function kindConfig(auditFolder: string): string {
  const patch = {
    kind: 'ClusterConfiguration',
    apiServer: {
      extraArgs: auditFlags(mountedAuditFolder),
      extraVolumes: [
        { name: 'audit', hostPath: mountedAuditFolder, mountPath: mountedAuditFolder, pathType: 'Directory' },
      ],
    },
  };

  const node = {
    role: 'control-plane',
    image: nodeImage,
    kubeadmConfigPatches: [stringify(patch)],
    extraMounts: [{ hostPath: auditFolder, containerPath: mountedAuditFolder }],
  };

  return stringify({ apiVersion: 'kind.x-k8s.io/v1alpha4', kind: 'Cluster', nodes: [node] }, { lineWidth: 0 });
}
