# A Citus coordinator with two workers. Put CITUS_PASSWORD in .env, beside this file. See docs/scaling.md.
name: rrwd-citus

x-node: &node
  image: &image citusdata/citus:13.2.0
  restart: unless-stopped
  environment: &environment
    POSTGRES_USER: rrwd
    POSTGRES_PASSWORD: ${CITUS_PASSWORD:?set it in docker/.env}
    # The nodes connect to each other with these.
    PGUSER: rrwd
    PGPASSWORD: ${CITUS_PASSWORD:?set it in docker/.env}
  command: [postgres, -c, citus.enable_statistics_collection=off, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
  shm_size: 256mb
  healthcheck:
    # Over TCP, since the server that sets up a new volume listens only on the socket.
    test: [CMD, pg_isready, --host=127.0.0.1]
    interval: 5s
    retries: 12

services:
  coordinator:
    <<: *node
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["coordinator:/var/lib/postgresql/data"]

  worker-1:
    <<: *node
    volumes: ["worker-1:/var/lib/postgresql/data"]

  worker-2:
    <<: *node
    volumes: ["worker-2:/var/lib/postgresql/data"]

  # Joins the nodes into a cluster, and exits. Running it again changes nothing.
  join:
    image: *image
    environment: *environment
    depends_on:
      coordinator: {condition: service_healthy}
      worker-1: {condition: service_healthy}
      worker-2: {condition: service_healthy}
    healthcheck: {disable: true}
    command:
      - psql
      - --host=coordinator
      - --set=ON_ERROR_STOP=1
      - --command=SELECT citus_set_coordinator_host('coordinator', 5432)
      - --command=SELECT citus_add_node('worker-1', 5432)
      - --command=SELECT citus_add_node('worker-2', 5432)
      - --command=SELECT citus_set_node_property('coordinator', 5432, 'shouldhaveshards', false)

volumes:
  coordinator:
  worker-1:
  worker-2:
