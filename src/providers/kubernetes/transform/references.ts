// The well-known places where one object names another.
import type { ValueMap } from "../../../model/value.ts";
import { CRD, type Draft, kindOf, listAt, mapsAt, textAt } from "../object.ts";

export interface Reference {
  readonly holder: Draft;
  readonly key: string;
  /** Without its group. */
  readonly kind: string;
  /** The holder has a `namespace` beside the name. Otherwise the namespace is that of the object that refers. */
  readonly qualified: boolean;
}

/** A path to a name, and the kind that it names; `*` if a `kind` stands beside it. */
type Place = readonly [path: string, kind: string, qualified?: "qualified"];

const POD_SPECS = ["spec.template.spec", "spec.jobTemplate.spec.template.spec"];
const CONTAINERS = ["containers", "initContainers", "ephemeralContainers"];

export function podSpecsOf(object: ValueMap): Draft[] {
  return (kindOf(object) === "Pod" ? ["spec"] : POD_SPECS).flatMap((path) => mapsAt(object, path));
}

export function containersOf(object: ValueMap): Draft[] {
  return podSpecsOf(object).flatMap((spec) => CONTAINERS.flatMap((list) => mapsAt(spec, list)));
}

const IN_CONTAINER: readonly Place[] = [
  ["env.valueFrom.configMapKeyRef.name", "ConfigMap"],
  ["env.valueFrom.secretKeyRef.name", "Secret"],
  ["envFrom.configMapRef.name", "ConfigMap"],
  ["envFrom.secretRef.name", "Secret"],
];

const IN_POD: readonly Place[] = [
  ["serviceAccountName", "ServiceAccount"],
  ["serviceAccount", "ServiceAccount"],
  ["priorityClassName", "PriorityClass"],
  ["runtimeClassName", "RuntimeClass"],
  ["subdomain", "Service"],
  ["imagePullSecrets.name", "Secret"],
  ["volumes.configMap.name", "ConfigMap"],
  ["volumes.secret.secretName", "Secret"],
  ["volumes.persistentVolumeClaim.claimName", "PersistentVolumeClaim"],
  ["volumes.projected.sources.configMap.name", "ConfigMap"],
  ["volumes.projected.sources.secret.name", "Secret"],
];

const BINDING: readonly Place[] = [
  ["roleRef.name", "*"],
  ["subjects.name", "*", "qualified"],
];
const WEBHOOKS: readonly Place[] = [["webhooks.clientConfig.service.name", "Service", "qualified"]];

const BY_KIND = new Map<string, readonly Place[]>([
  ["RoleBinding.rbac.authorization.k8s.io", BINDING],
  ["ClusterRoleBinding.rbac.authorization.k8s.io", BINDING],
  ["ValidatingWebhookConfiguration.admissionregistration.k8s.io", WEBHOOKS],
  ["MutatingWebhookConfiguration.admissionregistration.k8s.io", WEBHOOKS],
  ["ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io", [["spec.policyName", "ValidatingAdmissionPolicy"]]],
  ["APIService.apiregistration.k8s.io", [["spec.service.name", "Service", "qualified"]]],
  [CRD, [["spec.conversion.webhook.clientConfig.service.name", "Service", "qualified"]]],
  [
    "ServiceAccount",
    [
      ["secrets.name", "Secret"],
      ["imagePullSecrets.name", "Secret"],
    ],
  ],
  [
    "StatefulSet.apps",
    [
      ["spec.serviceName", "Service"],
      ["spec.volumeClaimTemplates.spec.storageClassName", "StorageClass"],
    ],
  ],
  ["HorizontalPodAutoscaler.autoscaling", [["spec.scaleTargetRef.name", "*"]]],
  [
    "PersistentVolumeClaim",
    [
      ["spec.storageClassName", "StorageClass"],
      ["spec.volumeName", "PersistentVolume"],
    ],
  ],
  [
    "PersistentVolume",
    [
      ["spec.storageClassName", "StorageClass"],
      ["spec.claimRef.name", "PersistentVolumeClaim", "qualified"],
    ],
  ],
  [
    "Ingress.networking.k8s.io",
    [
      ["spec.ingressClassName", "IngressClass"],
      ["spec.defaultBackend.service.name", "Service"],
      ["spec.rules.http.paths.backend.service.name", "Service"],
      ["spec.tls.secretName", "Secret"],
    ],
  ],
]);

export function referencesOf(object: ValueMap): Reference[] {
  const token = "kubernetes.io/service-account.name";
  const account = mapsAt(object, "metadata.annotations").filter((annotations) => annotations[token]);
  return [
    ...follow(object, BY_KIND.get(kindOf(object)) ?? []),
    ...podSpecsOf(object).flatMap((spec) => follow(spec, IN_POD)),
    ...containersOf(object).flatMap((container) => follow(container, IN_CONTAINER)),
    ...account.map((holder) => ({ holder, key: token, kind: "ServiceAccount", qualified: false })),
    ...resourceNames(object),
  ];
}

function follow(root: ValueMap, places: readonly Place[]): Reference[] {
  return places.flatMap(([path, kind, qualified]) => {
    const dot = path.lastIndexOf(".");
    return mapsAt(root, path.slice(0, Math.max(dot, 0))).map((holder) => ({
      holder,
      key: path.slice(dot + 1),
      kind: kind === "*" ? (textAt(holder, "kind") ?? "") : kind,
      qualified: qualified !== undefined,
    }));
  });
}

const KINDS_IN_RULES = new Map([
  ["configmaps", "ConfigMap"],
  ["secrets", "Secret"],
]);

/** The names to which a role's rule is limited. A list holds them, by index. */
function resourceNames(object: ValueMap): Reference[] {
  if (kindOf(object) !== "Role.rbac.authorization.k8s.io") return [];
  return mapsAt(object, "rules").flatMap((rule) => {
    const names = listAt(rule, "resourceNames");
    return listAt(rule, "resources").flatMap((plural) => {
      const kind = KINDS_IN_RULES.get(String(plural));
      const holder = names as unknown as Draft;
      return kind ? Object.keys(names).map((key) => ({ holder, key, kind, qualified: false })) : [];
    });
  });
}
