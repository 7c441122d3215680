name: ${PROJECT}
description: A private, versioned S3 bucket on AWS, in TypeScript
runtime: plinth
packages:
  aws: { terraform: hashicorp/aws, version: "~> 6.0" }
