// The names that resources get under the tokens of Pulumi's AWS SDK, where that is not `name` with a random suffix.
//
// Where the facts come from. The table was written from memory, and is no copy of Pulumi's. Most lengths were then
// compared with AWS's API models in botocore 1.43. Those models state none for backup_restore_testing_plan,
// eks_fargate_profile, eks_node_group, launch_template, s3_bucket and s3_object, and allow 100 for Lex's aliases, intents
// and slot types. Separators, case and the choice of attribute were only spot-checked against provider/resources.go of
// pulumi-aws 3, which differs in places: it lets several names run to 255, and names aws_rds_cluster too.
import type { Quirks } from "../quirks.ts";

const DATABASE = { maxLength: 63, separator: "", lowerCase: true } as const;
const SEARCH_DOMAIN = { key: "domain_name", maxLength: 28, lowerCase: true } as const;
const UNDERSCORE = { separator: "_" } as const;
const LEX = { separator: "_", maxLength: 50, lettersOnly: true } as const;
const OBJECT = { key: "key", maxLength: 1024, exact: true } as const;

export const NAMING: Quirks["naming"] = {
  alb: { maxLength: 32 },
  alb_target_group: { maxLength: 32 },
  appsync_datasource: UNDERSCORE,
  appsync_function: UNDERSCORE,
  athena_database: { ...UNDERSCORE, lowerCase: true },
  backup_restore_testing_plan: { ...UNDERSCORE, maxLength: 50 },
  cloudwatch_event_rule: { maxLength: 64 },
  cloudwatch_event_target: { key: "target_id", maxLength: 64 },
  cloudwatch_metric_alarm: { key: "alarm_name" },
  codedeploy_deployment_config: { key: "deployment_config_name", maxLength: 100 },
  db_instance: { ...DATABASE, key: "identifier" },
  db_parameter_group: { lowerCase: true },
  db_subnet_group: { lowerCase: true },
  directory_service_directory: { generated: false },
  ecr_repository: { lowerCase: true },
  efs_file_system: { key: "creation_token", maxLength: 64 },
  eks_cluster: { maxLength: 100 },
  eks_fargate_profile: { key: "fargate_profile_name", maxLength: 63 },
  eks_node_group: { key: "node_group_name", maxLength: 63 },
  elastic_beanstalk_environment: { maxLength: 40 },
  elasticache_cluster: { key: "cluster_id", maxLength: 50, lowerCase: true },
  elasticache_parameter_group: { lowerCase: true },
  elasticache_replication_group: { key: "replication_group_id", maxLength: 40, lowerCase: true },
  elasticache_subnet_group: { lowerCase: true },
  elasticsearch_domain: SEARCH_DOMAIN,
  elb: { maxLength: 32 },
  glue_catalog_database: { ...UNDERSCORE, lowerCase: true },
  glue_catalog_table: { ...UNDERSCORE, lowerCase: true },
  iam_group: { maxLength: 128 },
  iam_instance_profile: { maxLength: 128 },
  iam_policy: { maxLength: 128 },
  iam_role: { maxLength: 64 },
  iam_role_policy: { maxLength: 128 },
  iam_user: { maxLength: 64 },
  iot_topic_rule: { ...UNDERSCORE, maxLength: 128 },
  key_pair: { key: "key_name" },
  kms_alias: { generated: false },
  lambda_function: { key: "function_name", maxLength: 64 },
  lambda_permission: { key: "statement_id", maxLength: 100 },
  launch_template: { maxLength: 125 },
  lb: { maxLength: 32 },
  lb_target_group: { maxLength: 32 },
  lex_bot: LEX,
  lex_bot_alias: LEX,
  lex_intent: LEX,
  lex_slot_type: LEX,
  mq_broker: { key: "broker_name", maxLength: 50 },
  msk_cluster: { key: "cluster_name", maxLength: 64 },
  msk_serverless_cluster: { key: "cluster_name", maxLength: 64 },
  opensearch_domain: SEARCH_DOMAIN,
  route53_record: { generated: false },
  s3_bucket: { key: "bucket", maxLength: 63, lowerCase: true },
  s3_bucket_object: OBJECT,
  s3_object: OBJECT,
  sns_topic: { ending: { text: ".fifo", when: "fifo_topic" } },
  sqs_queue: { maxLength: 80, ending: { text: ".fifo", when: "fifo_queue" } },
};
