# They run the archhook on PATH, or else install one: see dist/pre-commit.
- id: archhook-check
  name: archhook check
  description: Check the staged source files against the boundary rules
  entry: dist/pre-commit check
  language: script
  files: '\.(java|kts?|rs)$'
  require_serial: true

- id: archhook-schema
  name: archhook schema
  description: Check Claude Code's skills, agents, rules and settings
  # The files refer to each other, so a change to one checks all.
  entry: dist/pre-commit schema .
  language: script
  files: '(^|/)(\.claude/|\.mcp\.json$)'
  pass_filenames: false
