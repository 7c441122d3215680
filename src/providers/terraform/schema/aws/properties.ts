// Where a property of Pulumi's AWS SDK is not what the rules give. scripts/aws-sdk-reach.mjs checks both tables.
// The notation is that of `parseExceptions`: `a` is one item, `a[]` is a list, and `a=b` is named b.
import type { Quirks } from "../quirks.ts";

export const PROPERTIES: NonNullable<Quirks["properties"]> = {
  BucketV2: `logging[] replication_configuration[] server_side_encryption_configuration[] versioning[] website[]
    expiration[] noncurrent_version_expiration[] rule[] default_retention[] destination[] filter[]
    source_selection_criteria[] apply_server_side_encryption_by_default[] access_control_translation[] metrics[]
    replication_time[] sse_kms_encrypted_objects[]`,
  api_gateway_authorizer: "rest_api_id=restApi",
  api_gateway_base_path_mapping: "api_id=restApi",
  api_gateway_deployment: "rest_api_id=restApi",
  api_gateway_domain_name: "types",
  api_gateway_integration: "rest_api_id=restApi",
  api_gateway_integration_response: "rest_api_id=restApi",
  api_gateway_method: "rest_api_id=restApi",
  api_gateway_method_response: "rest_api_id=restApi",
  api_gateway_method_settings: "rest_api_id=restApi",
  api_gateway_model: "rest_api_id=restApi",
  api_gateway_request_validator: "rest_api_id=restApi",
  api_gateway_resource: "rest_api_id=restApi",
  api_gateway_rest_api: "types",
  api_gateway_stage: ".deployment_id=deployment rest_api_id=restApi",
  api_gateway_vpc_link: "target_arns[0]=targetArn",
  apigatewayv2_routing_rule: "action[] condition[]",
  appfabric_app_authorization: "tenant[] api_key_credential[]",
  appsync_api: "auth_provider[] connection_auth_mode[] default_publish_auth_mode[] default_subscribe_auth_mode[]",
  appsync_channel_namespace: "publish_auth_mode[] subscribe_auth_mode[]",
  arcregionswitch_plan: `triggers[] workflow[] conditions[] step[] arc_routing_control_config[]
    custom_action_lambda_config[] document_db_config[] ec2_asg_capacity_increase_config[]
    ecs_capacity_increase_config[] eks_resource_scaling_config[] execution_approval_config[] global_aurora_config[]
    parallel_config[] region_switch_plan_config[] route53_health_check_config[] lambda[]
    custom_action_lambda_config.ungraceful[] document_db_config.ungraceful[] asg[] service[] eks_clusters[]
    kubernetes_resource_type[] scaling_resources[] eks_resource_scaling_config.ungraceful[]
    global_aurora_config.ungraceful[] record_set[] routing_control[]`,
  arczonalshift_zonal_autoshift_configuration: "blocking_alarms[] outcome_alarms[]",
  auditmanager_control: "source_keyword",
  backup_restore_testing_selection: "string_equals[] string_not_equals[]",
  batch_job_queue: "compute_environment_order[] job_state_time_limit_action[]",
  bcmdataexports_export:
    "data_query[] destination_configurations[] refresh_cadence[] s3_destination[] s3_output_configurations[]",
  bedrock_custom_model: "validator[]",
  bedrock_guardrail: `filters_config[] pii_entities_config[] regexes_config[] topics_config[]
    managed_word_lists_config[] words_config[]`,
  bedrockagent_agent_action_group: "functions[]",
  bedrockagent_data_source: "level_configuration[] pattern_object_filter[] seed_urls[] filters[]",
  bedrockagent_flow: `connection[] node[] node.input[] node.output[] condition.condition[] input_variable[] message[]
    system[] tool_configuration.tool[]`,
  bedrockagent_knowledge_base: "storage_location[] curated_query[] table[] column[]",
  bedrockagent_prompt: "variant[] metadata[] input_variable[] message[] system[] tool_configuration.tool[]",
  bedrockagentcore_agent_runtime: "filesystem_configuration[]",
  bedrockagentcore_gateway: "interceptor_configuration[]",
  bedrockagentcore_gateway_target: "tool_schema.inline_payload[]",
  bedrockagentcore_harness: "skill[] system_prompt[] tool[]",
  billing_view: "tags[]",
  budgets_budget: "metrics",
  chimesdkmediapipelines_media_insights_pipeline_configuration: "elements[]",
  cloudfront_multitenant_distribution: `active_trusted_key_groups[] cache_behavior[] custom_error_response[]
    origin_group[] items[] member[] custom_header[] custom_origin_config[] origin_shield[] vpc_origin_config[]
    parameter_definition[] definition[] string_schema[]`,
  cloudwatch_log_subscription_filter: "log_group_name=logGroup",
  cloudwatch_log_transformer: `transformer_config[] csv[] date_time_converter[] delete_keys[] list_to_map[]
    lower_case_string[] move_keys[] parse_json[] parse_key_value[] rename_keys[] split_string[] substitute_string[]
    trim_string[] type_converter[] upper_case_string[] entry[]`,
  cloudwatch_metric_alarm: "alarm_name=name",
  codebuild_fleet: "vpc_config[] target_tracking_scaling_configs[]",
  cognito_log_delivery_configuration: "log_configurations[]",
  computeoptimizer_recommendation_preferences: "preferred_resource[] utilization_preference[]",
  "data.alb": "access_logs",
  "data.alb_target_group": "health_check stickiness",
  "data.bedrockagent_agent_versions": "agent_version_summaries[] guardrail_configuration[]",
  "data.devopsguru_notification_channel": "filters[] sns[]",
  "data.dynamodb_table": `global_secondary_index=globalSecondaryIndexes local_secondary_index=localSecondaryIndexes
    point_in_time_recovery ttl`,
  "data.ecr_lifecycle_policy_document": "rule[]",
  "data.ecrpublic_images": "image_ids[]",
  "data.eks_cluster": "vpc_config",
  "data.elastic_beanstalk_application": "appversion_lifecycle",
  "data.elb": "access_logs health_check",
  "data.lambda_function": "dead_letter_config environment tracing_config vpc_config",
  "data.lb": "access_logs",
  "data.lb_listener_rule": `action[] authenticate_cognito[] authenticate_oidc[] fixed_response[] forward[] redirect[]
    host_header[] http_header[] http_request_method[] path_pattern[] query_string[] source_ip[] jwt_validation[]
    host_header_rewrite_config[] url_rewrite_config[] stickiness[] rewrite[]`,
  "data.lb_target_group": "health_check stickiness",
  "data.mq_broker": "configuration logs maintenance_window_start_time",
  "data.opensearch_domain": "off_peak_window_options",
  "data.opensearchserverless_security_config": "saml_options[]",
  "data.organizations_organizational_units": "children=children",
  "data.polly_voices": "voices[]",
  "data.s3files_access_point": "posix_user[] root_directory[] creation_permissions[]",
  "data.s3files_file_systems": "file_systems[]",
  "data.savingsplans_offerings": "filter[]",
  "data.ssm_patch_baselines": "filter[]",
  "data.ssoadmin_principal_application_assignments": "application_assignments[]",
  dataexchange_revision_assets: "kms_keys_to_grant[]",
  datazone_environment: "user_parameters[]",
  datazone_environment_profile: "user_parameters[]",
  default_network_acl: "egress=egress ingress=ingress",
  default_security_group: "egress=egress ingress=ingress",
  devopsguru_event_sources_config: "event_sources[] amazon_code_guru_profiler[]",
  dlm_lifecycle_policy: "resource_locations times",
  drs_replication_configuration_template: "pit_policy[]",
  dynamodb_global_secondary_index: "key_schema[]",
  dynamodb_table: "global_secondary_index=globalSecondaryIndexes local_secondary_index=localSecondaryIndexes",
  ec2_allowed_images_settings: "image_criterion[]",
  ec2_network_insights_access_scope: "exclude_paths[] match_paths[] through_resources[]",
  ecs_express_gateway_service: "environment[] secret[]",
  ecs_service: "client_alias[]=clientAlias",
  eks_cluster: "certificate_authority",
  elastic_beanstalk_environment: "version_label=version",
  elasticache_cluster: "snapshot_arns",
  elasticache_serverless_cache: "ecpu_per_second[]",
  emr_cluster: "hadoop_jar_step",
  finspace_kx_environment: "custom_dns_configuration[]",
  fms_resource_set: "resource_set[]",
  fsx_lustre_file_system: "subnet_ids",
  fsx_openzfs_volume: "delete_volume_options",
  glue_catalog: "create_database_default_permissions[] create_table_default_permissions[]",
  guardduty_member_detector_feature: "additional_configuration[]",
  inspector2_filter: "filter_criteria[] epoch[]",
  invoicing_invoice_unit: "rule[]",
  iot_topic_rule: ".elasticsearch=elasticsearch .s3=s3",
  lakeformation_opt_in: `condition[] principal[] resource_data[] catalog[] data_cells_filter[] data_location[]
    lf_tag_expression[] lf_tag_policy[]`,
  lambda_event_source_mapping: "queues",
  lambda_function: "filename=code function_name=name",
  lambda_layer_version: "filename=code",
  lambda_permission: "function_name=function",
  lexv2models_bot: "data_privacy[] members[]",
  lexv2models_intent: `input_context[] output_context[] sample_utterance[] slot_priority[] message_group[]
    conditional_branch[] variation[] button[]`,
  lexv2models_slot: `multiple_values_setting[] obfuscation_setting[] sub_slot_setting[] default_value_specification[]
    sample_utterance[] slot_resolution_setting[] wait_and_continue_specification[]
    slot_specification.value_elicitation_setting[] default_value_list[] message_group[] continue_response[]
    still_waiting_response[] waiting_response[] variation[] button[]`,
  lexv2models_slot_type: `composite_slot_type_setting[] external_source_setting[] slot_type_values[] sub_slots[]
    grammar_slot_type_setting[] sample_value[] synonyms[] advanced_recognition_setting[] regex_filter[] source[]`,
  network_acl: "egress=egress ingress=ingress",
  networkfirewall_tls_inspection_configuration:
    "scope[] server_certificate[] destination_ports[] destination[] source_ports[] source[]",
  opsworks_stack: "custom_cookbooks_source[]",
  outposts_capacity_task: "instance_pool[]",
  paymentcryptography_key: "key_attributes[] key_modes_of_use[]",
  pinpoint_email_template: "email_template[] header[]",
  pipes_pipe: "path_parameter_values",
  prometheus_query_logging_configuration: "destination[]",
  prometheus_workspace_configuration: "limits_per_label_set[]",
  rekognition_stream_processor: "regions_of_interest[] polygon[]",
  resourceexplorer2_view: "included_property[]",
  route53_record: `alias[] failover_routing_policy[] geolocation_routing_policy[] latency_routing_policy[]
    weighted_routing_policy[]`,
  route53_records_exclusive: "resource_records[]",
  route53domains_domain: "extra_param[]",
  s3_bucket_lifecycle_configuration: "rule[]",
  s3_bucket_website_configuration: "routing_rules=routingRuleDetails routing_rule=routingRules",
  s3files_access_point: "posix_user[] root_directory[] creation_permissions[]",
  s3tables_table: "field[]",
  sagemaker_algorithm: `containers[] metric_definitions[] supported_hyper_parameters[]
    supported_tuning_job_objective_metrics[] training_channels[] input_data_config[] instance_groups[]
    placement_specifications[]`,
  sagemaker_hyper_parameter_tuning_job: `training_job_definitions[] input_data_config[]
    parent_hyper_parameter_tuning_jobs[] auto_parameters[] categorical_parameter_ranges[]
    continuous_parameter_ranges[] integer_parameter_ranges[] metric_definitions[] instance_configs[]
    instance_groups[] placement_specifications[]`,
  sagemaker_training_job: `debug_rule_configurations[] input_data_config[] profiler_rule_configurations[]
    metric_definitions[] collection_configurations[] instance_groups[] placement_specifications[]`,
  security_group: "egress=egress ingress=ingress",
  shield_proactive_engagement: "emergency_contact[]",
  sns_topic_subscription: "topic_arn=topic",
  ssmcontacts_rotation: "daily_settings[] monthly_settings[] shift_coverages[] weekly_settings[] coverage_times[]",
  ssoadmin_customer_managed_policy_attachments_exclusive: "customer_managed_policy_reference[]",
  timestreamquery_scheduled_query: `last_run_summary[] recently_failed_runs[] error_report_location[]
    execution_stats[] query_insights_response[] s3_report_location[] query_spatial_coverage[] query_temporal_range[]
    dimension_mapping[] mixed_measure_mapping[] max[] multi_measure_attribute_mapping[]`,
  wafv2_web_acl: "statement.not_statement.statement",
  wafv2_web_acl_rule: `rule_label[] and_statement.statement[] or_statement.statement[] insert_header[]
    response_header[] text_transformation[] managed_rule_group_configs[] rule_action_override[] custom_keys[]
    excluded_rule[] header_order[] headers[] cookies.match_pattern[] exempt_uri_regular_expression[]`,
  wafv2_web_acl_rule_group_association:
    "rule_action_override[] exempt_uri_regular_expression[] insert_header[] response_header[]",
  workspacesweb_data_protection_settings: "inline_redaction_pattern[] redaction_place_holder[]",
  workspacesweb_ip_access_settings: "ip_rule[]",
  workspacesweb_user_settings: "allowlist[] blocklist[]",
};

/** What differs in SDK 6, which was generated from version 5 of the provider. */
export const PROPERTIES_OF_5: NonNullable<Quirks["properties"]> = {
  batch_job_definition: "containers",
  "data.devopsguru_resource_collection": "cloudformation[] tags[]",
  "data.efs_file_system": "lifecycle_policy",
  "data.emr_supported_instance_types": "supported_instance_types[]",
  "data.redshift_data_shares": "data_shares[]",
  "data.redshift_producer_data_shares": "data_shares[]",
  "data.servicequotas_templates": "templates[]",
  "data.ssoadmin_application": "portal_options[] sign_in_options[]",
  "data.ssoadmin_application_assignments": "application_assignments[]",
  "data.ssoadmin_application_providers": "application_providers[] display_data[]",
  "data.synthetics_runtime_versions": "runtime_versions[]",
  lexv2models_slot_type:
    "composite_slot_type_setting external_source_setting slot_type_values grammar_slot_type_setting source",
  s3_bucket: "logging[]",
  sagemaker_app_image_config: "kernel_spec",
  securitylake_subscriber: "source",
  wafv2_web_acl: `statement.not_statement.statement[] api_gateway[] app_runner_service[] cloudfront[]
    cognito_user_pool[] verified_access_instance[]`,
};
