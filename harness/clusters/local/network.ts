// A cluster with a node has a network namespace to itself, so these are the same in every cluster and never clash.
export const nodeName = 'node-1';
export const nodeAddress = '10.200.0.1';
export const podRange = '10.244.0.0/24';
export const serviceRange = '10.96.0.0/16';
export const apiServiceAddress = '10.96.0.1';
export const apiPort = 6443;
export const registryPort = 5000;
export const metricsPort = 4443;
