terraform {
  required_providers {
    random = { source = "hashicorp/random", version = "~> 3.6" }
  }
}

variable "pages" {
  description = "The title of each page, by its file name."
  type        = map(string)
}

resource "random_pet" "release" {}

module "page" {
  source   = "./page"
  for_each = var.pages

  name    = each.key
  title   = each.value
  release = random_pet.release.id
}

output "files" {
  value = [for page in module.page : page.file]
}
