# The whole service on one machine, with the demo warehouse. Its passwords are public, so it listens on loopback only.
name: analyst

x-analyst: &analyst
  image: analyst
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-state: &state
  DATABASE_URL: postgres://postgres:analyst@postgres/postgres?sslmode=disable
  NATS_URL: nats://nats:4222
  ANALYST_DAILY_TOKENS:

x-slack: &slack
  ANALYST_SLACK_BOT_TOKEN:
  ANALYST_SLACK_API_URL:
  ANALYST_PUBLIC_URL:

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment: {POSTGRES_PASSWORD: analyst}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 30

  nats:
    image: nats:2.12-alpine
    restart: unless-stopped
    command: [--jetstream, --store_dir, /data]
    ports: ["127.0.0.1:4222:4222"]
    volumes: [nats:/data]

  migrate:
    <<: *analyst
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    command: [migrate]
    environment: *state
    depends_on:
      postgres: {condition: service_healthy}

  demo:
    <<: *analyst
    command: [demo, --context-file, /demo/context.yaml]
    environment:
      <<: *state
      ANALYST_DEMO_PASSWORD: analyst
    volumes: [demo:/demo]
    depends_on:
      migrate: {condition: service_completed_successfully}

  api:
    <<: *analyst
    command: [api]
    restart: unless-stopped
    environment: *state
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      migrate: {condition: service_completed_successfully}
      nats: {condition: service_started}

  worker:
    <<: *analyst
    command: [worker]
    restart: unless-stopped
    stop_grace_period: 30s
    tmpfs: [] # DuckDB spills to /tmp, which must not take memory.
    environment:
      <<: [*state, *slack]
      WAREHOUSE_URL: postgres://demo_reader:analyst@postgres/demo?sslmode=disable
      DATA_AGENT_CONTEXT: /demo/context.yaml
      # With no value, each is passed on from your environment, or from .env in this folder.
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      OPENAI_MODEL:
      OPENAI_ORG_ID:
      OPENAI_PROJECT_ID:
      OPENAI_CUSTOM_HEADERS:
      ANALYST_MODEL_API:
      ANALYST_REASONING_EFFORT:
      ANALYST_HOSTED_TOOLS:
      ANALYST_PRICE_INPUT:
      ANALYST_PRICE_CACHED:
      ANALYST_PRICE_OUTPUT:
      ANALYST_SMTP_URL:
      ANALYST_SMTP_FROM:
    # For a model on this machine, such as http://host.docker.internal:11434/v1.
    extra_hosts: ["host.docker.internal:host-gateway"]
    volumes: ["demo:/demo:ro", /tmp]
    depends_on:
      demo: {condition: service_completed_successfully}
      nats: {condition: service_started}

  slack:
    <<: *analyst
    profiles: [slack]
    command: [slack]
    restart: unless-stopped
    environment:
      <<: [*state, *slack]
      ANALYST_SLACK_APP_TOKEN:
    depends_on:
      migrate: {condition: service_completed_successfully}
      nats: {condition: service_started}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/analyst/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/warehouse.json
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/analyst.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/analyst.yaml:ro
      - ../helm/analyst/files/dashboards:/dashboards:ro

volumes:
  postgres:
  nats:
  demo:
