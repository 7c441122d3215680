name: mixed
description: A Terraform module, a TypeScript component and a ConfigGroup in one stack
runtime: plinth
packages:
  certificate: ./certificate
  tls: { terraform: hashicorp/tls, version: "~> 4.1" }
