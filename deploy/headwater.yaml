# The server's configuration: see docs/config.md. Secrets go in .env beside it, and are named here in ${...}.
sources: []
