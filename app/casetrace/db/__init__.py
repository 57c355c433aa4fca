"""The database: connections, the base of all tables, migrating, and outages."""
