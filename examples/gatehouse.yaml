# yaml-language-server: $schema=../schemas/config.schema.json
profile: default

servers:
  files:
    command: npx
    args: ["-y", "@modelcontextprotocol/server-filesystem", "./docs"]
    tools: [read_text_file, "list_*"]
  tracker:
    url: https://tracker.example/mcp
    headers: { Authorization: "Bearer ${TRACKER_TOKEN:-unset}" }

patterns:
  - id: production-database
    pattern: 'db\.prod\.example'
    message: it names the production database

audit:
  retentionDays: 90
