// The `rules` of a ClusterRole with an `aggregationRule` are the controller's, which overwrites whatever is given.
import type { ValueMap } from "../../../model/value.ts";
import { at, kindOf, without } from "../object.ts";

export const AGGREGATION_MANAGER = "clusterrole-aggregation-controller";

export function isAggregated(object: ValueMap): boolean {
  return kindOf(object) === "ClusterRole.rbac.authorization.k8s.io" && at(object, "aggregationRule") !== undefined;
}

export function withoutAggregatedRules(object: ValueMap): ValueMap {
  return isAggregated(object) ? without(object, "rules") : object;
}
