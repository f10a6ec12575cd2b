# docker compose up --build                                        a server and two bots
# docker compose run --build --rm soak --matches 1000 --ticks 3000  a soak on four Dask workers

x-wayfield: &wayfield
  build: .
  init: true

x-not-a-server: &not-a-server
  <<: *wayfield
  healthcheck:
    disable: true

services:
  server:
    <<: *wayfield
    restart: unless-stopped # it resumes its matches
    environment:
      WAYFIELD_OBSERVERS: "true"
    ports:
      - 127.0.0.1:7777:7777
      - 127.0.0.1:7778:7778
    volumes:
      - replays:/replays

  bot:
    <<: *not-a-server
    command: [bot, "server:7777"]
    restart: unless-stopped # so they meet again when a match ends
    deploy:
      replicas: 2
    depends_on:
      server:
        condition: service_healthy

  # Whoever reaches a Dask scheduler can run code on its workers, so no port of it is published.
  # It closes half a minute after a soak's last job, and its workers close with it.
  scheduler:
    <<: *not-a-server
    profiles: [soak]
    entrypoint: [dask, scheduler, --host, scheduler, --port, "8786", --idle-timeout, 30s]
    command: &no-dashboard [--no-dashboard, --dashboard-address, "127.0.0.1:0"]
    networks: [farm]

  worker:
    <<: *not-a-server
    profiles: [soak]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --death-timeout, 60s]
    command: *no-dashboard
    deploy:
      replicas: ${WORKERS:-4}
    depends_on: [scheduler]
    networks: [farm]

  soak:
    <<: *not-a-server
    profiles: [soak]
    entrypoint: [wayfield, soak, --scheduler, "tcp://scheduler:8786"]
    depends_on: [worker]
    networks: [farm]
    volumes:
      - replays:/replays

networks:
  farm:
    internal: true

volumes:
  replays:
