# NATS and each role in a container. docs/deploy.md has the first steps, the GPU profile and the cluster.
name: bushel

x-image: &image
  image: bushel:cpu
  pull_policy: never # the users service builds it
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-client: &client
  BUSHEL_NATS: nats://nats:4222
  BUSHEL_NATS_PASSWORD: ${BUSHEL_NATS_PASSWORD:?run deploy/make-env to make the passwords}

x-measured: &measured
  <<: *client
  BUSHEL_METRICS_LISTEN: :9090
  BUSHEL_METRICS_PASSWORD: ${BUSHEL_METRICS_PASSWORD:?run deploy/make-env to make the passwords}

x-role: &role
  <<: *image
  environment: *measured
  depends_on:
    nats: {condition: service_healthy}
  restart: unless-stopped
  stop_grace_period: 15s # ingest stores its buffers for up to 10 s
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9090/readyz"]
    interval: 10s

services:
  # Enters the roles' own user at each start. For other users: docker compose run --rm users user add ...
  users:
    <<: *image
    pull_policy: missing
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [user, add, bushel, --role, operator, --replace, --password-file, /run/secrets/nats-password]
    environment:
      BUSHEL_USERS: /etc/bushel/users/users.json
    read_only: false # Compose copies the secret in
    secrets: [nats-password]
    volumes: ["users:/etc/bushel/users"]

  nats:
    <<: *image
    entrypoint: [nats-server]
    command: [--config, /etc/bushel/nats/single.conf]
    depends_on:
      users: {condition: service_completed_successfully}
    restart: unless-stopped
    ports: ["${BUSHEL_BIND:-127.0.0.1}:4222:4222", "${BUSHEL_BIND:-127.0.0.1}:1883:1883"]
    volumes: ["./deploy/nats:/etc/bushel/nats:ro", "users:/etc/bushel/users:ro", "archive:/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8222/healthz?js-server-only=true"]
      interval: 5s
      start_period: 5m # a large archive takes a while to open

  # Does not start until a drone has a stream key.
  ingest:
    <<: *role
    command: [ingest, --rtmp-listen, ":1935"]
    ports: ["${BUSHEL_BIND:-127.0.0.1}:1935:1935"]

  detect:
    <<: *role
    command: [detect, --device, cpu]

  detect-gpu:
    <<: *role
    profiles: [gpu]
    image: bushel:cuda
    pull_policy: missing
    build: {context: ., dockerfile: deploy/Dockerfile, args: {DEVICE: cuda}}
    command: [detect, --device, cuda]
    deploy:
      resources:
        reservations:
          # video mounts NVDEC's library. Naming it replaces the image's own list, compute and utility.
          devices: [{driver: nvidia, count: 1, capabilities: [gpu, compute, utility, video]}]

  track:
    <<: *role
    command: [track]

  aggregate:
    <<: *role
    command: [aggregate]

  dashboard:
    <<: *role
    command: [dashboard, --http-listen, ":8080"]
    environment:
      <<: *measured
      BUSHEL_HTTP_PASSWORD: ${BUSHEL_HTTP_PASSWORD:?run deploy/make-env to make the passwords}
      TMPDIR: /data # uploads are too large for memory
    ports: ["${BUSHEL_BIND:-127.0.0.1}:8080:8080"]
    volumes: ["spool:/data"]

  # Any other command: docker compose run --rm cli flights
  cli:
    <<: *image
    profiles: [cli]
    environment: *client
    depends_on:
      nats: {condition: service_healthy}
    volumes: ["./deploy/orchard.geojson:/etc/bushel/orchard.geojson:ro"]

secrets:
  nats-password: {environment: BUSHEL_NATS_PASSWORD}

volumes: {users: {}, archive: {}, spool: {}}
