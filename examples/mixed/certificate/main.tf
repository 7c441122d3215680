variable "host_name" {
  description = "The name that the certificate is for."
  type        = string
}

variable "valid_days" {
  description = "How long it is valid."
  type        = number
  default     = 90
}

resource "tls_private_key" "this" {
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "this" {
  private_key_pem       = tls_private_key.this.private_key_pem
  dns_names             = [var.host_name]
  validity_period_hours = var.valid_days * 24
  allowed_uses          = ["digital_signature", "server_auth"]
}

output "certificate_pem" {
  value = tls_self_signed_cert.this.cert_pem
}

output "key_pem" {
  value     = tls_private_key.this.private_key_pem
  sensitive = true
}

output "expires_at" {
  value = tls_self_signed_cert.this.validity_end_time
}
