"""What every other package uses: settings, errors, logs, times, schemas and pagination."""
