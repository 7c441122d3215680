pages = {
  index = "Welcome"
  about = "About us"
}
