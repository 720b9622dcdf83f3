import type { ImageRole } from './cluster.ts';
import { kubernetesVersion } from './tools/location.ts';

export const publicImages: Record<ImageRole, string> = {
  busybox: 'docker.io/library/busybox:1.36.1',
  kubectl: `registry.k8s.io/kubectl:v${kubernetesVersion}`,
};
