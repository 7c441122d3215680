name: shop
runtime: go
packages:
  aws: { terraform: hashicorp/aws, version: "~> 6.0" }
  eks: ../component/index.ts
config:
  aws:region: us-east-1
