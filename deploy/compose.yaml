# Two replicas on one PostgreSQL, behind nginx at http://127.0.0.1:8080. See docs/replicas.md.
name: gridroute

x-replica: &replica
  build: ..
  restart: unless-stopped
  environment:
    GRIDROUTE_STORE: postgres://gridroute@postgres/gridroute
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    GRIDROUTE_WRITE_KEY: ${GRIDROUTE_WRITE_KEY:?choose the key that writes need}
  depends_on:
    postgres:
      condition: service_healthy

services:
  replica-1: *replica
  replica-2: *replica

  postgres:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: gridroute
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gridroute]
      interval: 2s
      retries: 30

  balancer:
    image: docker.io/library/nginx:1.28
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
    # nginx looks the replicas' addresses up once, so it restarts when they are recreated.
    depends_on:
      replica-1: { condition: service_healthy, restart: true }
      replica-2: { condition: service_healthy, restart: true }

volumes:
  database:
