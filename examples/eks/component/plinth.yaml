# Nothing is deployed from here. This file lets `plinth install` generate the bindings that the component imports.
name: eks-component
packages:
  aws: { terraform: hashicorp/aws, version: "~> 6.0" }
