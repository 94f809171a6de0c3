# What each gateway in compose.yaml runs. Put your own servers in place of the mock.
redis: "${REDIS_URL}"
audit:
  postgres: "${POSTGRES_URL}"
  key: "${AUDIT_KEY}"
auth:
  apiKeys:
    - { name: agent, hash: "${API_KEY_HASH}" }
servers:
  demo:
    command: gatehouse
    args: [mock]
