name: ${PROJECT}
description: A Terraform configuration that needs no account and no download
runtime: terraform
