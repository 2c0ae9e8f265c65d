"""Hook specifications, and finding what plugins register through them."""
