# See docs/production.md. Put a proxy that ends TLS in front of port 8000.
x-mnemosyne: &mnemosyne
  build: .
  image: mnemosyne:local
  pull_policy: build
  environment:
    DATABASE_URL: postgres://mnemosyne:${MAIN_PASSWORD:?choose one, in letters and digits}@main/mnemosyne
    VAULT_DATABASE_URL: postgres://vault:${VAULT_PASSWORD:?choose one, in letters and digits}@vault/vault
    CELERY_BROKER_URL: redis://redis/0
    MNEMOSYNE_URL: ${MNEMOSYNE_URL:?the https address that people open}
    EMAIL_URL: ${EMAIL_URL:?a mail server, as smtp+tls://user:password@host:587}
    MNEMOSYNE_PROXIES: 1
    MNEMOSYNE_METRICS_TOKEN: ${MNEMOSYNE_METRICS_TOKEN:-}
  volumes:
    - secrets:/etc/mnemosyne
    - data:/var/lib/mnemosyne
    - models:/var/cache/mnemosyne

x-process: &process
  <<: *mnemosyne
  restart: unless-stopped
  depends_on:
    prepare: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-postgres: &postgres
  image: postgres:15
  restart: unless-stopped
  command: [postgres, -c, max_connections=200]
  healthcheck:
    test: [CMD-SHELL, pg_isready -h 127.0.0.1 -U $$POSTGRES_USER]
    interval: 2s
    retries: 30

services:
  prepare:
    <<: *mnemosyne
    entrypoint: [sh, -c, mnemosyne migrate && mnemosyne fetch_models]
    command: []
    depends_on:
      main: {condition: service_healthy}
      vault: {condition: service_healthy}
  web:
    <<: *process
    ports: ["127.0.0.1:8000:8000"]
    command: [run, web, --host, 0.0.0.0, --workers, "2"]
  jobs:
    <<: *process
    command: [run, jobs]
    deploy: {replicas: 2}
  upkeep:
    <<: *process
    command: [run, upkeep]
    deploy: {replicas: 2}
  index:
    <<: *process
    command: [run, index]
  beat:
    <<: *process
    command: [run, beat]
  main:
    <<: *postgres
    environment: {POSTGRES_USER: mnemosyne, POSTGRES_PASSWORD: "${MAIN_PASSWORD}"}
    volumes: ["main:/var/lib/postgresql/data"]
  vault:
    <<: *postgres
    environment: {POSTGRES_USER: vault, POSTGRES_PASSWORD: "${VAULT_PASSWORD}"}
    volumes: ["vault:/var/lib/postgresql/data"]
  redis:
    image: redis:7
    restart: unless-stopped

volumes: {secrets: {}, data: {}, models: {}, main: {}, vault: {}}
