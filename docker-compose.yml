x-casetrace: &casetrace
  build:
    context: .
    args: [PIP_EXTRA_INDEX_URL]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    CASETRACE_API_KEY: ${CASETRACE_API_KEY:?Set CASETRACE_API_KEY to a long random string}
    CASETRACE_DATABASE_URL: postgresql://casetrace@database/casetrace
    # Apart from the URL, so that it needs no escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a long random string}
  volumes: [data:/data]
  depends_on:
    database: {condition: service_healthy}

services:
  api:
    <<: *casetrace
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["8000:8000"]

  worker:
    <<: *casetrace
    command: [worker]
    healthcheck: {disable: true}

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: casetrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a long random string}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, casetrace]
      interval: 5s
      retries: 12

volumes:
  data:
  database:
