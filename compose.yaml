# Two gateways on one Valkey and one PostgreSQL. docs/operations.md shows how to make the .env file.
name: gatehouse

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-gateway: &gateway
  <<: *confined
  build: .
  init: true # reaps what stdio servers leave behind
  read_only: true
  tmpfs: [/tmp]
  stop_grace_period: 45s # open calls get 30 s
  environment:
    REDIS_URL: redis://:${VALKEY_PASSWORD:?set it in .env}@valkey:6379
    POSTGRES_URL: postgresql://gatehouse:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/gatehouse
    AUDIT_KEY: ${AUDIT_KEY:?set it in .env}
    API_KEY_HASH: ${API_KEY_HASH:?set it in .env}
  networks: [default, stores]
  depends_on:
    valkey: { condition: service_healthy }
    postgres: { condition: service_healthy }

services:
  # Each has a volume of its own, where its audit records wait while PostgreSQL is down.
  gateway-a:
    <<: *gateway
    ports: ["127.0.0.1:8001:8000"]
    volumes: ["./examples/cluster.yaml:/etc/gatehouse/gatehouse.yaml:ro", "gateway-a:/var/lib/gatehouse"]
  gateway-b:
    <<: *gateway
    ports: ["127.0.0.1:8002:8000"]
    volumes: ["./examples/cluster.yaml:/etc/gatehouse/gatehouse.yaml:ro", "gateway-b:/var/lib/gatehouse"]

  valkey:
    <<: *confined
    image: valkey/valkey:8
    user: valkey
    # The password goes in on stdin, which keeps it out of the process list.
    command:
      - sh
      - -c
      - |
        exec valkey-server - <<CONFIG
        requirepass $$REDISCLI_AUTH
        appendonly yes
        maxmemory-policy noeviction
        CONFIG
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?set it in .env}
    healthcheck: { test: "valkey-cli ping | grep -q PONG", interval: 5s }
    networks: [stores]
    volumes: ["valkey:/data"]

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: gatehouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck: { test: "pg_isready -h 127.0.0.1 -U gatehouse", interval: 5s }
    networks: [stores]
    volumes: ["postgres:/var/lib/postgresql/data"]

networks:
  stores: { internal: true }

volumes:
  gateway-a:
  gateway-b:
  valkey:
  postgres:
