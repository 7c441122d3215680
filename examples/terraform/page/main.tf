variable "name" { type = string }
variable "title" { type = string }
variable "release" { type = string }

resource "local_file" "html" {
  filename = "out/${var.name}.html"
  content  = "<h1>${var.title}</h1><p>Release ${var.release}</p>\n"
}

output "file" {
  value = local_file.html.filename
}
