import * as plinth from "plinth";
import * as local from "plinth/local";

// To change it, run: plinth config set name Ada
const name = new plinth.Config().get("name") ?? "world";

const visitor = new local.RandomId("visitor", { byteLength: 4 });

const greeting = new local.File("greeting", {
  path: `out/${plinth.getStack()}.txt`,
  content: plinth.interpolate`Hello, ${name}! You are visitor ${visitor.hex}.\n`,
});

// Exports are the stack's outputs: plinth stack output
export const path = greeting.path;
