import { Provider } from "plinth/kubernetes";
import { Website } from "./website.ts";

// This writes the objects to files, the key among them. To deploy them, name a `context` instead.
const cluster = new Provider("cluster", { renderYamlToDirectory: "out" });
const website = new Website("shop", { hostName: "shop.example.com" }, { providers: [cluster] });

export const expiresAt = website.expiresAt;
