# Two set-ups. Run one of them. See "In containers" in docs/operations.md.
#
#   docker compose --profile embedded up --detach
#   docker compose --profile scaled up --detach    (with POSTGRES_PASSWORD set, as in .env)
name: dojo

# Confinement needs no capability, and works under Docker's own seccomp profile.
x-dojo: &dojo
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]

x-server: &server
  <<: *dojo
  ports: ["127.0.0.1:8000:8000"]
  # The first start prints a sign-in link with this name.
  hostname: localhost
  healthcheck:
    test:
      - CMD
      - python
      - -Ic
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
    interval: 10s
    start_period: 60s

x-addresses: &addresses
  DOJO_DATABASE_URL: postgresql://dojo@postgres/dojo
  DOJO_BROKER_URL: redis://redis:6379/0
  # Apart from the address, where some characters would need escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:-}

services:
  embedded:
    <<: *server
    profiles: [embedded]
    volumes: ["class:/var/lib/dojo"]

  server:
    <<: *server
    profiles: [scaled]
    environment: *addresses
    networks: [default, inside]
    volumes: ["class:/var/lib/dojo"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}

  worker:
    <<: *dojo
    profiles: [scaled]
    command: [dojo, worker]
    environment: *addresses
    networks: [inside]
    depends_on:
      server: {condition: service_healthy}

  postgres:
    image: postgres:17
    profiles: [scaled]
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: dojo
      # The image refuses to make a database with an empty one.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    networks: [inside]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dojo]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    profiles: [scaled]
    user: redis
    restart: unless-stopped
    command: [redis-server, --save, "", --protected-mode, "no"]
    networks: [inside]

networks:
  inside:
    internal: true

volumes:
  class:
  postgres:
