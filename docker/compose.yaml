# Put POSTGRES_PASSWORD and RRWD_TOKEN in .env, beside this file. See docs/operations.md.
name: rrwd

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: rrwd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
    shm_size: 256mb
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["data:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=rrwd]
      interval: 5s
      retries: 12

  rrwd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      RRWD_DSN: postgres://rrwd@postgres/rrwd
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
      RRWD_TOKEN: ${RRWD_TOKEN:?set it in docker/.env}
      RRWD_READ_TOKEN: ${RRWD_READ_TOKEN:-}
    ports: ["127.0.0.1:8420:8420"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
