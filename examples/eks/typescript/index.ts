import { ConfigGroup } from "plinth/kubernetes";
import { Provider } from "#aws/Provider";
import eks from "../component/index.ts";

const uswest2 = new Provider("uswest2", { region: "us-west-2" });
const cluster = new eks.Cluster("demo", {}, { provider: uswest2 });

// An option cannot be an output. This one is known in a preview, so the workloads are listed there too.
const app = cluster.kubernetesProvider.apply(
  (provider) => new ConfigGroup("app", { files: ["../app.yaml"] }, { provider }),
);

export const { clusterArn, kubeconfig } = cluster;
export const namespaceUid = app.resources[0].metadata.uid;
