name: aws-example
description: The same network in two AWS regions, and a bucket that one role may read
packages:
  aws: { terraform: hashicorp/aws, version: "~> 6.0" }
config:
  aws:region: us-east-1
  standbyRegion: { type: string, default: us-west-2 }
