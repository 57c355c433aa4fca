"""Cases: groups that outlive runs. Here they change; `dashboard` reads them."""
