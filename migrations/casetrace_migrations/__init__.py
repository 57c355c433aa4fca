"""Alembic migrations of the service's database. They ship in the wheel and run at start-up."""
