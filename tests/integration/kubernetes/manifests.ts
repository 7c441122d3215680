// Objects for the tests to deploy.
export const SKIP = { "pulumi.com/skipAwait": "true" };

export const configMap = (name: string | undefined, data: object = { a: "1" }, metadata: object = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, ...metadata },
  data,
});

export const namespace = (name: string) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

export function deployment(name: string, { app = name, replicas = 1, metadata = {}, container = {}, pod = {} } = {}) {
  const containers = [{ name: "main", image: "nginx:1", resources: { limits: { cpu: 0.5 } }, ...container }];
  const template = { metadata: { labels: { app } }, spec: { containers, ...pod } };
  const spec = { replicas, selector: { matchLabels: { app } }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, ...metadata }, spec };
}

export function crd(kind: string, group: string, scope = "Namespaced", versions = ["v1"]) {
  const plural = `${kind.toLowerCase()}s`;
  const spec = { type: "object", properties: { size: { type: "integer" } } };
  const status = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec, status } } };
  const served = versions.map((name, index) => ({ name, served: true, storage: index === 0, schema }));
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: served },
  };
}

/** A shop of 48 objects, with what others need last. Nothing runs its Pods, so its workloads are not waited for. */
export function bundle() {
  const object = (apiVersion: string, kind: string, name: string, body: object, annotations?: object) => ({
    apiVersion,
    kind,
    metadata: { name, namespace: "shop", annotations },
    ...body,
  });
  const rbac = "rbac.authorization.k8s.io";
  const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get"] }];
  const binding = (kind: string, name: string, account = name) => ({
    roleRef: { apiGroup: rbac, kind, name },
    subjects: [{ kind: "ServiceAccount", name: account, namespace: "shop" }],
  });
  const services = ["web", "cart", "stock", "hooks"].flatMap((name) => [
    deployment(name, {
      metadata: { namespace: "shop", annotations: SKIP },
      container: { ports: [{ containerPort: 80 }], envFrom: [{ configMapRef: { name } }, { secretRef: { name } }] },
      pod: { serviceAccountName: name },
    }),
    object("v1", "Service", name, { spec: { selector: { app: name }, ports: [{ port: 443, targetPort: 80 }] } }),
    object("v1", "ConfigMap", name, { data: { LEVEL: "info" } }),
    object("v1", "Secret", name, { stringData: { TOKEN: `canary-${name}` }, data: { KEY: `${btoa("sesame")}\n` } }),
    object("v1", "ServiceAccount", name, {}),
    object(`${rbac}/v1`, "Role", name, { rules }),
    object(`${rbac}/v1`, "RoleBinding", name, binding("Role", name)),
  ]);
  const podOf = (name: string, pod = {}) => deployment(name, { pod }).spec;
  const once = { template: podOf("once", { restartPolicy: "Never" }).template };
  // Their rules match nothing, so the server never calls them.
  const webhook = {
    name: "check.shop.example.com",
    clientConfig: { service: { name: "hooks", namespace: "shop" } },
    rules: [{ apiGroups: ["none.example.com"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["things"] }],
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
  };
  const scaling = { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 3 };
  const backend = { service: { name: "web", port: { number: 443 } } };
  const storage = {
    accessModes: ["ReadWriteOnce"],
    storageClassName: "late",
    resources: { requests: { storage: "1024Mi" } },
  };
  const late = { "config.kubernetes.io/depends-on": "storage.k8s.io/StorageClass/late" };
  return [
    object("shop.example.com/v1", "Shelf", "front", { spec: { size: 1 } }),
    object("shop.example.com/v1", "Shelf", "back", { spec: { size: 2 } }),
    object("shop.example.com/v1", "Region", "north", { spec: { size: 3 } }),
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "shop", { webhooks: [webhook] }),
    object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "shop", { webhooks: [webhook] }),
    ...services,
    object("apps/v1", "StatefulSet", "db", { spec: { ...podOf("db"), serviceName: "db" } }, SKIP),
    object("apps/v1", "DaemonSet", "logs", { spec: { ...podOf("logs"), replicas: undefined } }),
    object("batch/v1", "Job", "migrate", { spec: once }, SKIP),
    object("batch/v1", "CronJob", "report", { spec: { schedule: "0 0 29 2 *", jobTemplate: { spec: once } } }),
    object("autoscaling/v2", "HorizontalPodAutoscaler", "web", { spec: scaling }),
    object("policy/v1", "PodDisruptionBudget", "web", { spec: { maxUnavailable: 1, selector: podOf("web").selector } }),
    object("networking.k8s.io/v1", "Ingress", "web", { spec: { defaultBackend: backend } }),
    object("networking.k8s.io/v1", "NetworkPolicy", "closed", { spec: { podSelector: {}, ingress: [] } }),
    object("v1", "PersistentVolumeClaim", "data", { spec: storage }, late),
    object("storage.k8s.io/v1", "StorageClass", "late", {
      provisioner: "example.com/none",
      volumeBindingMode: "WaitForFirstConsumer",
    }),
    object(`${rbac}/v1`, "ClusterRole", "shop", { rules }),
    object(`${rbac}/v1`, "ClusterRoleBinding", "shop", binding("ClusterRole", "shop", "web")),
    crd("Shelf", "shop.example.com"),
    crd("Region", "shop.example.com", "Cluster"),
    namespace("shop"),
  ];
}
