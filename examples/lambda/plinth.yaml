name: lambda
description: A TypeScript Lambda function, and a folder of files in a bucket
packages:
  aws: { terraform: hashicorp/aws, version: "~> 6.0" }
config:
  aws:region: us-east-1
