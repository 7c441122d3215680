import * as plinth from "plinth";
import * as local from "plinth/local";
import { Site } from "./site.ts";

const config = new plinth.Config();
const title = config.get("title") ?? "Hello from Plinth";
const stylesheet = config.get("stylesheet") ?? "style.css";

// Each provider keeps its resources inside its own folder, as a cloud provider keeps them in one region.
const stagingFolder = new local.Provider("staging-folder", { root: "out/staging" });
const productionFolder = new local.Provider("production-folder", { root: "out/production" });

// Nothing inside the component names a provider: its resources inherit the one given here.
const staging = new Site("staging", { title: `${title} (staging)`, stylesheet }, { providers: [stagingFolder] });
const production = new Site("production", { title, stylesheet }, { providers: [productionFolder] });

export const checksums = { staging: staging.checksum, production: production.checksum };
export const adminPassword = production.adminPassword;
