"""`.bnvar` files, as docs/file-format.md describes them."""
