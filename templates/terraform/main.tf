# To change it, run: plinth up --var 'names=["Ada"]'
variable "names" {
  type    = set(string)
  default = ["world"]
}

# Replace this with the resources of any provider. Plinth installs those that the files use.
resource "terraform_data" "greeting" {
  for_each = var.names
  input    = "Hello, ${each.key}!"
}

# To see them, run: plinth stack output
output "greetings" {
  value = [for greeting in terraform_data.greeting : greeting.output]
}
