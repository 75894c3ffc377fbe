# A whole farm on one host. docs/campaigns.md lists the variables and tells how to add other hosts.
#
#   export LDSFARM_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f deploy/compose.yaml up --build --scale worker=4

x-logging: &logging
  options: {max-size: 10m, max-file: "3"}
  driver: json-file

x-ldsfarm: &ldsfarm
  image: ${LDSFARM_IMAGE:-ldsfarm}
  init: true
  environment:
    LDSFARM_BROKER: redis://:${LDSFARM_PASSWORD:?set it to letters and digits}@redis:6379/0
  depends_on:
    redis: {condition: service_healthy}
  cap_drop: [ALL]
  logging: *logging

services:
  redis:
    image: ${LDSFARM_REDIS_IMAGE:-redis:7-alpine}
    # No persistence: the campaign's ledger asks again for whatever Redis loses.
    command: [redis-server, --save, "", --requirepass, "${LDSFARM_PASSWORD:?set it to letters and digits}"]
    environment:
      REDISCLI_AUTH: ${LDSFARM_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      timeout: 5s
      retries: 15
    restart: unless-stopped
    logging: *logging

  coordinator:
    <<: *ldsfarm
    # Only here: two services that build one image race for its name.
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE_IMAGE: ${LDSFARM_BASE_IMAGE:-python:3.11-slim-bookworm}
    command: run ${LDSFARM_COMPILERS:-} ${LDSFARM_RUN:---time 8h}
    volumes:
      - campaign:/home/ldsfarm/campaign
      - cache:/home/ldsfarm/cache
    restart: on-failure

  worker:
    <<: *ldsfarm
    pull_policy: never
    command: worker ${LDSFARM_COMPILERS:-} --jobs ${LDSFARM_JOBS:-1}
    volumes:
      - cache:/home/ldsfarm/cache
    restart: unless-stopped

volumes:
  campaign:
  cache:
