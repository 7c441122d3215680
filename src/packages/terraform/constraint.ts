export * from "../../protocols/terraform/constraint.ts";
