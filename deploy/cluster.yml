# Three NATS servers, with three copies of every stream: docker compose -f docker-compose.yml -f deploy/cluster.yml up
x-routes: &routes
  # NATS reads a variable as configuration, so these are quoted twice.
  ROUTE_PASSWORD: '"${BUSHEL_ROUTE_PASSWORD:?run deploy/make-env to make the passwords}"'
  ROUTES: >-
    ["nats://route:${BUSHEL_ROUTE_PASSWORD}@nats:6222",
    "nats://route:${BUSHEL_ROUTE_PASSWORD}@nats-2:6222",
    "nats://route:${BUSHEL_ROUTE_PASSWORD}@nats-3:6222"]

x-client: &client
  environment:
    BUSHEL_NATS: nats://nats:4222,nats://nats-2:4222,nats://nats-3:4222
  depends_on:
    nats-2: {condition: service_healthy}
    nats-3: {condition: service_healthy}

services:
  nats:
    command: &command [--config, /etc/bushel/nats/cluster.conf]
    environment: {<<: *routes, SERVER_NAME: nats-1}
    volumes: ["archive-1:/data"]
  nats-2:
    extends: {file: docker-compose.yml, service: nats}
    ports: !reset []
    command: *command
    environment: {<<: *routes, SERVER_NAME: nats-2}
    volumes: ["archive-2:/data"]
  nats-3:
    extends: {file: docker-compose.yml, service: nats}
    ports: !reset []
    command: *command
    environment: {<<: *routes, SERVER_NAME: nats-3}
    volumes: ["archive-3:/data"]
  ingest: *client
  detect: *client
  detect-gpu: *client
  track: *client
  aggregate: *client
  dashboard: *client
  cli: *client

volumes: {archive-1: {}, archive-2: {}, archive-3: {}}
