import { wordSet } from '../word-set.ts';

/**
 * Resources by API group. Each entry is the kind in lower case, then its short names; `!` marks one that belongs
 * to no namespace.
 */
export const knownResources: Record<string, string> = {
  '': `binding, !componentstatus cs, configmap cm, endpoints ep, event ev, limitrange limits, !namespace ns, !node no,
    persistentvolumeclaim pvc, !persistentvolume pv, pod po, podtemplate, replicationcontroller rc,
    resourcequota quota, secret, serviceaccount sa, service svc`,
  apps: 'controllerrevision, daemonset ds, deployment deploy, replicaset rs, statefulset sts',
  autoscaling: 'horizontalpodautoscaler hpa',
  batch: 'cronjob cj, job',
  policy: 'poddisruptionbudget pdb, !podsecuritypolicy psp',
  'admissionregistration.k8s.io': `!mutatingwebhookconfiguration, !validatingwebhookconfiguration,
    !mutatingadmissionpolicy, !mutatingadmissionpolicybinding, !validatingadmissionpolicy,
    !validatingadmissionpolicybinding`,
  'apiextensions.k8s.io': '!customresourcedefinition crd crds',
  'apiregistration.k8s.io': '!apiservice',
  'authentication.k8s.io': '!selfsubjectreview, !tokenreview',
  'authorization.k8s.io': `localsubjectaccessreview, !selfsubjectaccessreview, !selfsubjectrulesreview,
    !subjectaccessreview`,
  'certificates.k8s.io': '!certificatesigningrequest csr, !clustertrustbundle',
  'coordination.k8s.io': 'lease',
  'discovery.k8s.io': 'endpointslice',
  'flowcontrol.apiserver.k8s.io': '!flowschema, !prioritylevelconfiguration',
  'networking.k8s.io': '!ingressclass, ingress ing, !ipaddress ip, networkpolicy netpol, !servicecidr',
  'node.k8s.io': '!runtimeclass',
  'rbac.authorization.k8s.io': '!clusterrolebinding, !clusterrole, rolebinding, role',
  'resource.k8s.io': '!deviceclass, resourceclaim, resourceclaimtemplate, !resourceslice',
  'scheduling.k8s.io': '!priorityclass pc',
  'storage.k8s.io': `!csidriver, !csinode, csistoragecapacity, !storageclass sc, !volumeattachment,
    !volumeattributesclass vac`,
};

/** Short names of widespread custom resources. Their groups are left open, as other projects use the same kinds. */
export const customShortNames = new Map([
  ['app', 'applications'],
  ['apps', 'applications'],
  ['cert', 'certificates'],
  ['certs', 'certificates'],
  ['dr', 'destinationrules'],
  ['gtw', 'gateways'],
  ['gw', 'gateways'],
  ['hr', 'helmreleases'],
  ['ks', 'kustomizations'],
  ['vm', 'virtualmachines'],
  ['vms', 'virtualmachines'],
  ['vmi', 'virtualmachineinstances'],
  ['vpa', 'verticalpodautoscalers'],
]);

/** Widespread custom resources that belong to no namespace. Any other is taken to lie in one. */
export const customClusterResources = wordSet(`ciliumclusterwidenetworkpolicies clusterexternalsecrets clusterissuers
  clusterpolicies clustersecretstores clustertriggerauthentications clusterworkflowtemplates constrainttemplates
  gatewayclasses volumesnapshotclasses volumesnapshotcontents`);

/** What kubectl means by `all`. */
export const allCategory = ['po', 'rc', 'svc', 'ds', 'deploy', 'rs', 'sts', 'hpa', 'cj', 'job'];
