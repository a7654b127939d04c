# The server starts only once it has a key or sign-in: see docs/deployment.md.
name: headwater

services:
  headwater:
    build: ..
    image: headwater:local
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
    env_file: .env
    environment:
      HEADWATER_DB: postgres://headwater:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/headwater
    ports:
      # It speaks plain HTTP, so only a proxy on this host should reach it.
      - 127.0.0.1:5000:5000
    volumes:
      - ./headwater.yaml:/data/headwater.yaml:ro
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: headwater
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that first fills the volume listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, headwater]
      interval: 2s
      retries: 30

volumes:
  store:
